"""Finding whatever in a user's file of shapes the engines would skip without a word."""

from collections.abc import Iterator
from difflib import get_close_matches

from scholargraph.errors import InputError
from scholargraph.rdf.namespaces import PREFIXES, TERMS, compact
from scholargraph.validation.shape_graph import SHACL, ShapeGraph

_PYTHON_KEYWORDS = {"and", "class", "in", "not", "or"}  # which rdflib does not list with the other terms
# The terms that no engine here can run, each with what to do instead.
_CANNOT_BE_RUN = {
    "entailment": "Remove it, and use --infer",
    "js": "Write that constraint in SPARQL",
    "jsFunctionName": "Write that constraint in SPARQL",
}
_TAKING_LISTS = ("in", "or", "and", "xone", "languageIn", "ignoredProperties")


def unchecked_notes(shapes: ShapeGraph) -> list[str]:
    """List a note for each part of the shapes that goes unchecked. Raises InputError for unusable shapes."""
    used = {
        predicate[len(SHACL) : -1]
        for properties in shapes.nodes.values()
        for predicate in properties
        if predicate.startswith(SHACL)
    }
    _refuse_unusable(shapes, used)
    notes = list(_unknown_terms(used))
    referred_to = {one for name in ("sh:node", "sh:not", "sh:property") for one in shapes.objects(name)}
    for one in sorted(referred_to - shapes.nodes.keys()):
        if one.startswith("<"):
            notes.append(f"The shape {compact(one)} is not defined, so everything passes it.")
    if "rule" in used:
        notes.append("The file's sh:rule entries were not run: validation adds no triples.")
    notes += [f"{one} was not fetched: imports never are." for one in shapes.objects("owl:imports")]
    if not shapes.targeted():
        notes.append("No shape has a target, so nothing was checked. Add one, such as sh:targetClass.")
    return notes


def _refuse_unusable(shapes: ShapeGraph, used: set[str]) -> None:
    if not used:
        raise InputError(
            "The file of shapes has no SHACL in it, so there is nothing to check. Check the file."
        )
    for name, fix in _CANNOT_BE_RUN.items():
        if name in used:
            raise InputError(f"The shapes use sh:{name}, which cannot be run. {fix}.")
    for name in _TAKING_LISTS:
        for head in shapes.objects(f"sh:{name}"):
            if head != TERMS["rdf:nil"] and not shapes.values(head, "rdf:first"):
                raise InputError(f"sh:{name} takes a list, not {compact(head)}. Put the values in ( ).")


def _unknown_terms(used: set[str]) -> Iterator[str]:
    from rdflib import SH  # slow to import

    known = {str(term).removeprefix(PREFIXES["sh"]) for term in dir(SH)} | _PYTHON_KEYWORDS
    for name in sorted(used - known):
        near = get_close_matches(name, known, n=1)
        hint = f" Did you mean sh:{near[0]}?" if near else ""
        yield f"sh:{name} is not a term of SHACL 1.0, so it was NOT CHECKED.{hint}"
