"""What is seen: the parts of the main screen. They show state, and never call the engine."""
