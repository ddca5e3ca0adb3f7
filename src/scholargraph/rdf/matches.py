"""The matches of an entity as triples."""

from scholargraph.model import keys
from scholargraph.rdf.namespaces import TERMS
from scholargraph.rdf.terms import Properties, decimal, node, string
from scholargraph.rdf.writer import EntityWriter
from scholargraph.resolve.entities import MatchedLink


def match_properties(links: list[MatchedLink], writer: EntityWriter) -> Properties:
    """Add a node for each match, and return the entity's `kg:match` links to them.

    An authorship that got a link from a match points to that match too.
    """
    property, of_entity = TERMS["kg:match"], []
    for name, text, match, position, is_new_to_work in links:
        described: dict[str, str | None] = {
            "rdf:type": TERMS["kg:Match"],
            "kg:matchedProperty": TERMS[name],
            "kg:matchedTo": writer.canonical(match.target),
            "kg:matchedText": string(text),
            "kg:matchMethod": string(match.method),
            "kg:matchScore": decimal(match.score),
        }
        own = writer.add(
            writer.own("match", keys.digest(f"{name} {match.target} {text}")[:12]), node(described)
        )
        if position:
            listed = writer.nodes[writer.own("authorship", position)].setdefault(property, [])
            if own not in listed:
                listed.append(own)
        if is_new_to_work:
            of_entity.append(own)
    return node({}, {"kg:match": of_entity})
