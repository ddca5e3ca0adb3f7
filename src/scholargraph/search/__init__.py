"""Ranked text search over one generation, in SQLite's FTS5."""
