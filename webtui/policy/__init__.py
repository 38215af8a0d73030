"""Who may reach what: patterns, rules and address classes. Pure functions, no I/O."""
