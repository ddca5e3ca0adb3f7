"""From an entity of any kind to its triples."""

from scholargraph.rdf.matches import match_properties
from scholargraph.rdf.terms import Nodes
from scholargraph.rdf.things import thing_properties
from scholargraph.rdf.works import work_properties
from scholargraph.rdf.writer import EntityWriter
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import ThingEntity, WorkEntity


def entity_nodes(entity: WorkEntity | ThingEntity, context: Context, base: str) -> Nodes:
    """Return an entity's triples, grouped by subject, with the entity's own node first."""
    writer = EntityWriter(entity, context, base)
    if isinstance(entity, WorkEntity):
        properties = work_properties(entity, writer)
    else:
        properties = thing_properties(entity, writer)
    if entity.matched_links:
        properties |= match_properties(entity.matched_links, writer)
    writer.add(writer.subject, properties)
    for position, other in entity.different_from:
        writer.state_difference(position, other)
    return writer.nodes
