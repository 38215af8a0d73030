"""From a PDF to paragraphs in reading order."""
