"""SPARQL's operators and functions, as SQL. An error is NULL, as an unbound variable is."""
