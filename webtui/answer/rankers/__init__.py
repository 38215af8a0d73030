"""The ways to order gathered passages. A new one is a `Ranker` in a file here, listed in `choice.py`."""
