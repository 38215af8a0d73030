"""The parts of the main screen. They show jobs and post intents, and never call the engine."""
