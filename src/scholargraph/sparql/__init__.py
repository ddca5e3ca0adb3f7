"""Running SPARQL on a generation, in worker processes that can be stopped, and reading the results."""
