"""Answers with no model: gather passages, rank them, and quote the best."""
