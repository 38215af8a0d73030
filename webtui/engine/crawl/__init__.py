"""`library add`: reading a site's folder through the gate, one page at a time."""
