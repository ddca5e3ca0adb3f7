"""A generation's triples as typed columns in DuckDB, with their statistics."""
