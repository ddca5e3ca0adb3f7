"""The routes for programs: SPARQL, linked data and the description of the dataset."""
