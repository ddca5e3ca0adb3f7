"""The built-in shapes: the file in `ontology/`, and what follows from the registry of sources."""

from pyoxigraph import RdfFormat, parse

from scholargraph.loaders import registry
from scholargraph.ontology import SHAPES
from scholargraph.rdf.terms import string
from scholargraph.validation.shape_graph import ShapeGraph


def built_in_shapes() -> bytes:
    """Return the built-in shapes as Turtle."""
    names = registry.sources_of_works()
    allowed = " ".join(map(string, names))
    listed = ", ".join(names)
    from_registry = f"""
# The sources that this installation has.
:Publication sh:property
    [ sh:path kg:source ; sh:in ( {allowed} ) ;
      sh:message "Name each source of the work as one of: {listed}." ] .
"""
    return SHAPES.read_bytes() + from_registry.encode()


def built_in_shape_graph() -> ShapeGraph:
    """Parse the built-in shapes. Each call gives a new graph, which the caller may change."""
    return ShapeGraph(parse(built_in_shapes(), RdfFormat.TURTLE))
