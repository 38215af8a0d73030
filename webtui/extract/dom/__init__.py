"""From the elements of an HTML page to a flat list of markdown blocks."""
