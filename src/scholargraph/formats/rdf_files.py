"""Reading RDF files. Oxigraph's parsers never fetch anything, not even a JSON-LD context."""

import io
import re
import xml.sax
from collections.abc import Iterator
from pathlib import PurePath
from xml.sax.saxutils import XMLGenerator

from pyoxigraph import BlankNode, Quad, RdfFormat, parse

from scholargraph.errors import InputError
from scholargraph.model import keys

_COMMENTS = r"(?:\s|#[^\n]*+)*+"
_TURTLE = re.compile(
    _COMMENTS + r"(?:@prefix\s|@base\s|(?i:prefix)\s+[^\s,;]*:\s*<|(?i:base)\s*<|(?i:graph)\s*<|"
    r"(?:<[^<>\s]*>|_:\S+|\[\s*\])\s*(?:<[a-zA-Z][\w+.-]*:[^<>\s]*>|<#|a\s|\{))"
)
_RDF_XML = re.compile(
    r"<[\s\S]{0,20000}?xmlns(?::\w+)?\s*=\s*[\"'](?:http://www\.w3\.org/1999/02/22-rdf-syntax-ns#|&rdf;)"
)
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_OUTSIDE_ENTITY = re.compile(r"<!ENTITY\s[^\"'>]*\s(?:SYSTEM|PUBLIC)\s")
_OTHER_OWL = {
    "OWL/XML": r"(?s)(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\])?\s*>|\s)*+"
    r"<(?:\w+:)?Ontology\b(?![^>]*\srdf:about)",
    "the functional syntax": _COMMENTS + r"(?:Prefix|Ontology)\s*\(",
    "the Manchester syntax": _COMMENTS + r"(?:Prefix:\s+[\w-]*:\s*<|Ontology:\s)",
}
_JSON_LD_KEY = re.compile(r'"@(?:context|graph|id|type)"\s*:')
_RECORD_KEY = re.compile(r'"DOI"\s*:|"id"\s*:\s*"https:[\\/]+(?:openalex|ror)\.org')
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"\s*:?|[\[\]{}]')
_EXTENSIONS = {
    ".ttl": RdfFormat.TRIG,
    ".trig": RdfFormat.TRIG,
    ".nt": RdfFormat.N_QUADS,
    ".nq": RdfFormat.N_QUADS,
}


def rdf_syntax(name: str, head: str) -> RdfFormat | None:
    """Return the RDF syntax that a file starts in, or None.

    TriG covers Turtle, and N-Quads covers N-Triples.
    """
    by_name = PurePath(name).suffix.lower()
    if _is_json_ld(head) or (by_name == ".jsonld" and head[:1] in "{["):
        return RdfFormat.JSON_LD
    if _TURTLE.match(head):
        return RdfFormat.TRIG
    if _RDF_XML.match(head) and not re.match(r"(?i)<!doctype html|<html", head):
        return RdfFormat.RDF_XML
    return _EXTENSIONS.get(by_name) if not re.match(r'\{\s*"|\[\s*\{|(?i:<!doctype|<html)', head) else None


def _is_json_ld(head: str) -> bool:
    """Whether the first JSON object has a keyword among its own keys, and is not plainly a record."""
    start = re.match(r"\[?\s*\{\s*", head)
    if not start or not _JSON_LD_KEY.search(head):
        return False
    if _JSON_LD_KEY.match(head, start.end()):
        return True
    places = list(_own_keys(head, start.end()))
    is_record = any(_RECORD_KEY.match(head, place) for place in places)
    return not is_record and any(_JSON_LD_KEY.match(head, place) for place in places)


def _own_keys(head: str, start: int) -> Iterator[int]:
    """Yield where each key begins, in the JSON object whose opening brace ends at `start`."""
    depth = 1
    for token in _JSON_TOKEN.finditer(head, start):
        if token[0] in "[{":
            depth += 1
        elif token[0] in "]}":
            depth -= 1
        if depth == 0:
            return
        if depth == 1 and token[0].endswith(":"):
            yield token.start()


def other_owl_syntax(head: str) -> str | None:
    """Say what to do with a file that is OWL, but in a syntax that is not RDF."""
    name = next((name for name, start in _OTHER_OWL.items() if re.match(start, head)), None)
    return name and f"OWL in {name}, which is not RDF. Save it as Turtle or RDF/XML, as Protégé can"


def parse_rdf(
    data: bytes, syntax: RdfFormat, base_iri: str, scope: str, prefixes: dict[str, str] | None = None
) -> list[Quad]:
    """Parse a whole RDF file, or raise InputError and return none of it.

    Blank nodes are numbered within `scope`, the same way every time. Its prefixes are added to `prefixes`.
    """
    if syntax == RdfFormat.RDF_XML:
        data = _plain_xml(data)
    errors = []
    attempts = (RdfFormat.TRIG, RdfFormat.N_QUADS) if syntax in _EXTENSIONS.values() else (syntax,)
    for attempt in attempts:
        try:
            quads = list(parser := parse(data, attempt, base_iri=base_iri))
            if prefixes is not None:
                prefixes.update(parser.prefixes)
            return numbered_blank_nodes(quads, keys.digest(scope))
        except SyntaxError as error:
            errors.append(error)
    error_at = max(errors, key=lambda error: (error.lineno or 0, error is errors[0]))
    if "remote context" in str(error_at).lower() or "LoadDocumentCallback" in str(error_at):
        raise InputError(
            "JSON-LD with a remote @context, which is never fetched. Paste the context into the file"
        )
    raise InputError(f"not valid RDF ({error_at.msg}), so none of it was read. Mend it and try again")


def _plain_xml(data: bytes) -> bytes:
    """Rewrite XML in UTF-8 with its entities expanded. Oxigraph reads only some of what XML allows."""
    declared, output = _XML_ENCODING.match(data), io.BytesIO()
    try:
        text = data.decode(declared[1].decode() if declared else "utf-8")
        if _OUTSIDE_ENTITY.search(text):  # which the parser would take for empty text
            raise xml.sax.SAXException("an entity names another file, which is never read")
        xml.sax.parseString(text.lstrip(), XMLGenerator(output, "utf-8"))
    except (xml.sax.SAXException, UnicodeError, LookupError) as error:
        said = str(error).replace("<unknown>:", "at line ")
        raise InputError(f"not valid RDF ({said}), so none of it was read. Mend it and try again") from None
    return output.getvalue()


def numbered_blank_nodes(quads: list[Quad], scope: str) -> list[Quad]:
    """Rename the blank nodes by `scope` and their order of appearance."""
    names: dict[BlankNode, BlankNode] = {}

    def renamed(term: object) -> object:
        return (
            names.setdefault(term, BlankNode(f"b{scope}n{len(names)}"))
            if isinstance(term, BlankNode)
            else term
        )

    return [Quad(*map(renamed, quad)) if BlankNode in map(type, quad) else quad for quad in quads]  # type: ignore[arg-type]
