"""Calling a model over the Messages API. Only `sdk` imports the Anthropic SDK, which takes two seconds."""
