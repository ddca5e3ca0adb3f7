"""The vocabulary, its axioms and the shapes, as files."""

from pathlib import Path

ONTOLOGY = Path(__file__).with_name("scholargraph.ttl")
HIERARCHY = Path(__file__).with_name("hierarchy.ttl")
ALIGNMENT = Path(__file__).with_name("alignment.ttl")
BUILT_IN = (ONTOLOGY, HIERARCHY, ALIGNMENT)
"""What the reasoner always uses."""
SHAPES = Path(__file__).with_name("shapes.ttl")
