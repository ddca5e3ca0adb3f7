"""SPARQL as a tree: reading a query into it, asking about it, and writing it out again."""
