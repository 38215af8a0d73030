"""Keeping slow work off the event loop: subprocesses for computing, threads for waiting."""
