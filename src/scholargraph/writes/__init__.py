"""SPARQL Update and Graph Store writes, which change only the user's own triples."""
