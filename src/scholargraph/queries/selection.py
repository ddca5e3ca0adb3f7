"""The works that a query covers, as a sub-select that gives each of them once."""

import re
from collections.abc import Iterator, Mapping

from scholargraph.errors import UsageError
from scholargraph.model.types import OPEN_ROUTES, PLAIN_TYPES, WORK_TYPES
from scholargraph.queries.conditions import CONDITIONS, FIELDS, FUNDER_PARENT, PARENT
from scholargraph.queries.header import SELECTION
from scholargraph.rdf.namespaces import INFERRED

Chosen = Mapping[str, list[str]]
"""Each parameter's values as plain text, as the query string of a page's address has them."""
BETWEEN_TERMS = "\t"
"""The separator between a condition's name and each of its terms. No term has it unescaped."""

PATHS = {
    "person": "dcterms:creator",
    "unit": "kg:creditedTo",
    "venue": "frbr:partOf/frbr:partOf?",
    "institution": f"kg:institution/{PARENT}*",
    "partner": f"kg:institution/{PARENT}*",
    "funder": f"frapo:hasFundingAgency/{FUNDER_PARENT}*",
    "topic": "fabio:hasSubjectTerm/skos:broader*",
    "publisher": "dcterms:publisher",
    "country": "kg:institution/frapo:hasCountryCode",
    "source": "kg:source",
    "type": "a",
}
"""The path from a work to the value of each parameter that has one."""
_OUTPUT_TYPES = {PLAIN_TYPES[one.fabio] for one in WORK_TYPES.values() if one.is_output}


def in_one_spelling(name: str, values: list[str]) -> list[str]:
    """Spell a selection parameter's values as the graph does, and split any that list several words.

    An unknown word raises UsageError, because an answer of zero would be believed.
    """
    if name not in ("type", "access", "country", "source"):
        return values
    if name == "country":
        return [code for value in values for code in _country_codes(value)]
    words = ["-".join(part.lower().split()) for value in values for part in value.split(",") if part.strip()]
    if values and not words:
        raise UsageError(f"The parameter {name} has no value.")
    if name == "source" and words:
        from scholargraph.loaders.registry import sources_of_works  # most queries need not import it

        choices = tuple(sources_of_works())
    else:
        choices = SELECTION[name].choices
    for word in words:
        if word not in choices:
            raise UsageError(f"{word!r} is not a value for {name}. Choose from {', '.join(choices)}.")
    return words


def _country_codes(text: str) -> Iterator[str]:
    """Yield the ISO code of a country that is given by name or code, or those of a list of codes."""
    import pycountry  # slow to import

    is_list = re.fullmatch(r"\w\w(\s*,\s*\w\w)+", text.strip())
    for part in map(str.strip, text.split(",") if is_list else [text]):
        if part.upper() == "XK":  # the sources use this for Kosovo, which has no ISO code
            yield "XK"
            continue
        try:
            yield pycountry.countries.lookup(part).alpha_2
        except LookupError:
            raise UsageError(
                f"{part!r} is not a country's ISO code. Give its two letters, such as GB for the United "
                "Kingdom."
            ) from None


def selection_lines(terms: Mapping[str, list[str]]) -> list[str]:
    """Write the lines of a sub-select that binds ?work to the works that these criteria choose.

    There are none if nothing was chosen, so that the query runs as it is written.
    """
    includes_all = terms.get("include") == ['"all"']
    lines = [_path_line(name, terms[name], includes_all) for name in PATHS if name in terms]
    for condition in terms.get("also", ()):
        lines.append(_condition_line(condition, lines, includes_all))
    limits = (("from", ">="), ("to", "<="))
    if years := [f"?year {sign} {terms[name][0]}" for name, sign in limits if name in terms]:
        lines.append(f"?work kg:year ?year FILTER({' && '.join(years)})")
    if "search" in terms:
        lines.append(f"FILTER(kg:matches(?work, {terms['search'][0]}))")
    access = [_access_line(terms["access"])] if "access" in terms else []
    if not (lines or access or includes_all):
        return []
    lines.append("?work a kg:Publication ." if includes_all else "?work a kg:ResearchOutput .")
    return ["{ SELECT DISTINCT ?work {", *(f"    {line}" for line in (*lines, *access)), "} }"]


def only_asserted(type: str) -> str:
    """Write the filter that keeps a work to its own class, when inference gives it every broader one too."""
    return f"MINUS {{ GRAPH <{INFERRED}> {{ ?work a {type} }} }}"


def narrowed(chosen: Chosen, name: str, value: str) -> Chosen:
    """Narrow a selection by a parameter or a condition. Any other name is a query's own, and is just set.

    A parameter that already has other values gets a condition, since one more value would widen it.
    """
    if name == "year":
        return narrowed(narrowed(chosen, "from", value), "to", value)
    if name == "from" and name in chosen:
        value = max(value, chosen[name][0], key=int)
    if name == "to" and name in chosen:
        value = min(value, chosen[name][0], key=int)
    can_be_set = name in SELECTION and (name not in chosen or value in chosen[name])
    if can_be_set or name not in CONDITIONS:
        return {**chosen, name: [value]}
    conditions = dict.fromkeys([*chosen.get("also", ()), f"{name}:{value}"])
    return {**chosen, "also": list(conditions)}


def _condition_line(condition: str, earlier: list[str], includes_all: bool) -> str:
    """Write the pattern for one value of `also`. `earlier` has the lines that stand before it."""
    name, value, *others = condition.split(BETWEEN_TERMS)
    if name in PATHS:
        return _path_line(name, [value], includes_all)
    if name == "access":
        if value == '"unknown"':
            return "FILTER NOT EXISTS { ?work kg:oaStatus ?status }"
        routes = ", ".join(_routes([value]))
        return f"FILTER EXISTS {{ ?work kg:oaStatus ?status FILTER(?status IN ({routes})) }}"
    if name in ("has", "lacks"):
        test = "EXISTS" if name == "has" else "NOT EXISTS"
        field = FIELDS[value.strip('"')]
        return f"FILTER {test} {{ {field.pattern} }}"
    # Counting authors is cheap only among a person's works, so $people repeats the lines that choose those.
    by_people = [line for line in earlier if line.startswith(f"?work {PATHS['person']} ")]
    parts = {"$value": value, "$others": " ".join(others), "$people": " ".join(by_people)}
    return re.sub(r"\$\w+", lambda found: parts[found[0]], CONDITIONS[name].pattern)


def _path_line(name: str, terms: list[str], includes_all: bool) -> str:
    """Write the pattern for the works that have any of these terms as the value of a parameter."""
    if name == "type":
        classes = _classes([term.strip('"') for term in terms], includes_all)
        return " UNION ".join(f"{{ ?work a {one} {only_asserted(one)} }}" for one in classes)
    # This is a UNION because, with VALUES, Oxigraph would follow a path with a * from every node.
    patterns = [f"?work {PATHS[name]} {term}" for term in terms]
    return f"{patterns[0]} ." if len(terms) == 1 else " UNION ".join(f"{{ {one} }}" for one in patterns)


def _classes(types: list[str], includes_all: bool) -> list[str]:
    """List the classes that have these plain words as their types."""
    if not includes_all and (others := set(types) - _OUTPUT_TYPES):
        raise UsageError(f"Works of the type {min(others)} are not research outputs. Add include=all.")
    return [name for name, word in PLAIN_TYPES.items() if word in types]


def _routes(terms: list[str]) -> list[str]:
    """List the terms of `access`, with every open route added if they include the word open."""
    if '"open"' in terms:
        terms = [*terms, *(f'"{route}"' for route in OPEN_ROUTES)]
    return list(dict.fromkeys(terms))


def _access_line(terms: list[str]) -> str:
    listed = ", ".join(_routes(terms))
    if '"unknown"' in terms:
        return f'OPTIONAL {{ ?work kg:oaStatus ?route }} FILTER(COALESCE(?route, "unknown") IN ({listed}))'
    return f"?work kg:oaStatus ?route FILTER(?route IN ({listed}))"
