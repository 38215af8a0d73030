"""The viewer: a pager for markdown that parses and wraps only what is on screen.

Textual's `Markdown` mounts a widget for each block, which takes seconds on an ordinary manual page.
"""
