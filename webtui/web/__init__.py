"""All web content comes through `gate.Web`, which applies one agent's rules to every request."""
