"""Two SQLite files: a disposable cache, and the durable store of history and library."""
