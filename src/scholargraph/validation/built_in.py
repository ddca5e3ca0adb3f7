"""The built-in shapes: the file in `ontology/`, and what follows from the registry of sources."""

from scholargraph.loaders import registry
from scholargraph.ontology import SHAPES
from scholargraph.rdf.terms import string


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
