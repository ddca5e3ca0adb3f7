"""The HTTP server: the SPARQL protocol, linked data, and the dataset's description."""
