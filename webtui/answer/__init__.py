"""From a question to an answer with sources: locally, or with models whose words are checked."""
