"""Recognising a response that stands in for the page, or holds only part of it."""
