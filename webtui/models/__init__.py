"""Calling a model. `service.Models` takes the types of `messages`; one adapter knows each protocol."""
