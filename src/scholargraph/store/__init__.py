"""Generations: whole, unchanging Oxigraph stores, and the queries that run on them."""
