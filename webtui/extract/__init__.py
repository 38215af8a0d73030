"""Turning a response body into a `Document`. Nothing here does I/O."""
