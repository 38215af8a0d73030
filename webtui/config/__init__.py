"""The user's config file, the administrator's policy, and where webtui keeps its files."""
