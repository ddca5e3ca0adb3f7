"""Deciding, from the statistics and without DuckDB, which engine runs a query and in what order."""
