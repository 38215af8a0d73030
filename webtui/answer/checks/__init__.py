"""Checking a model's words against the pages. This checks wording, never truth.

Each check finds its places in the masked text of `answer.prose`, so code is left alone, and gives edits.
"""
