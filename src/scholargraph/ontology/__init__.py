"""The vocabulary and the shapes, as files."""

from pathlib import Path

ONTOLOGY = Path(__file__).with_name("scholargraph.ttl")
SHAPES = Path(__file__).with_name("shapes.ttl")
