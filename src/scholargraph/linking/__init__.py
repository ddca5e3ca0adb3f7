"""Matching affiliations, funders and references by their text. Each result depends only on the candidates."""
