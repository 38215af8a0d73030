"""Markdown as styled, wrapped lines, for the app and the commands alike.

Each step knows only the one before it:

    chunks   cuts a page into pieces that can be parsed alone
    parse    makes a piece a flow: plain text with styled ranges, the same at every width
    layout   wraps a flow into lines
    palette  gives the lines' roles their colours
"""
