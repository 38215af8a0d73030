"""Small widgets that know nothing of the web.

They paint spans, never markup, and clean each one. So no text that they are given can act on the terminal.
"""
