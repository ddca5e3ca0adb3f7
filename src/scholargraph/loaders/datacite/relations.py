"""A DataCite record's links to other works: citations, versions and the rest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from scholargraph.loaders.datacite import schema
from scholargraph.loaders.reading import Reading
from scholargraph.model import claims, keys
from scholargraph.model.descriptions import Work

_VERSION_OF = "dcterms:isVersionOf"
# Each reads "this record, relation, that one". The second of a pair says the same from the other end.
_PAIRS = {
    ("IsVersionOf", "HasVersion"): _VERSION_OF,
    ("IsNewVersionOf", "IsPreviousVersionOf"): _VERSION_OF,
    ("Obsoletes", "IsObsoletedBy"): _VERSION_OF,
    ("IsSupplementTo", "IsSupplementedBy"): "frbr:supplementOf",
    ("IsPartOf", "HasPart"): "kg:componentOf",
    ("Reviews", "IsReviewedBy"): "bibo:reviewOf",
    ("IsTranslationOf", "HasTranslation"): "bibo:translationOf",
}
_FORWARD = {forward: property for (forward, _), property in _PAIRS.items()}
_BACKWARD = {backward: property for (_, backward), property in _PAIRS.items()}
_NUMBERED = re.compile(r"(.+)\.v[0-9]+")
_FIGSHARE = "doi:10.6084/"


@dataclass
class Relations:
    """What a record's related identifiers say about it and about other works."""

    cites: dict[str, None] = field(default_factory=dict)
    outgoing: set[tuple[str, str]] = field(default_factory=set)
    originals: set[str] = field(default_factory=set)
    asides: list[Work] = field(default_factory=list)


def relations(record: schema.Attributes, own: str, *, is_preprint: bool, reading: Reading) -> Relations:
    """Read the related identifiers, and claim that the versions among them are one family."""
    found = Relations()
    for relation, other in _statements(record, own, reading):
        is_doi = other.startswith("doi:")
        if relation in ("References", "Cites") and not other.startswith("url:"):
            found.cites[other] = None
        elif relation == "IsVersionOf" and is_preprint and is_doi and _prefix(other) != _prefix(own):
            found.outgoing.add(("kg:preprintOf", other))
        elif relation in _BACKWARD and is_doi:
            is_version = _BACKWARD[relation] == _VERSION_OF
            versions = (keys.version(other),) if is_version else ()
            found.asides.append(
                Work((other,), **reading.aside, relations=((_BACKWARD[relation], own),), versions=versions)
            )
            if is_version:
                reading.together([keys.version(own), keys.version(other)])
        elif relation in _FORWARD and is_doi:
            found.outgoing.add((_FORWARD[relation], other))
            if _FORWARD[relation] == _VERSION_OF:
                reading.together([keys.version(own), keys.version(other)])
                found.originals.add(other)  # which may have a record from another source alone
        elif relation == "IsIdenticalTo" and is_doi:
            found.outgoing.add(("dcterms:relation", other))
            found.originals.add(other)
            reading.together([keys.version(own), keys.version(other)])
        else:
            found.outgoing.add(("dcterms:relation", other))
    return found


def claim_deposit(own: str, found: Relations, issued: str | None, created: str, reading: Reading) -> None:
    """Enter a version in the choice of the one that counts: the one that is of no other, else the first."""
    is_of_another = any(property == _VERSION_OF for property, _ in found.outgoing)
    reading.together([keys.version(own), keys.deposit(own)])
    reading.mark(keys.version(own), claims.DEPOSITED, f"{is_of_another:d} {(issued or '9999')[:4]} {created}")


def _prefix(doi: str) -> str:
    return doi.partition("/")[0]


def _statements(record: schema.Attributes, own: str, reading: Reading) -> Iterator[tuple[str, str]]:
    """Yield each relation with its target's key. figshare's word for a version is IsIdenticalTo."""
    numbered = _NUMBERED.fullmatch(own)
    if numbered and own.startswith(_FIGSHARE):  # whose older records do not say it
        yield "IsVersionOf", numbered[1]
    for raw in record.related_identifiers or ():
        relation, other = raw.relation_type or "", _target(raw, reading)
        if other == own:
            reading.note("dropped", "relatedIdentifiers", keys.value(own), "a link from the work to itself")
        elif other and numbered and other == numbered[1] and relation == "IsIdenticalTo":
            yield "IsVersionOf", other
        elif other and relation == "IsIdenticalTo" and other.rpartition(".v")[0] == own:
            yield "HasVersion", other
        elif other:
            yield relation, other


def _target(raw: schema.Related, reading: Reading) -> str | None:
    """Return a target's key. Kinds of identifier that have no IRI here stay in the archive."""
    id, kind = (raw.related_identifier or "").strip(), (raw.related_identifier_type or "").lower()
    if kind == "doi":
        return reading.key("relatedIdentifiers", id, keys.cited_doi, "DOI")
    if kind == "arxiv":
        return keys.cited_doi(keys.doi_of_arxiv(id.rpartition("/abs/")[2]))
    if kind == "pmid":
        return reading.key("relatedIdentifiers", id, keys.pmid, "PubMed id")
    if not id.lower().startswith("http"):
        return None
    return keys.doi(id) or ((url := reading.url("relatedIdentifiers", id)) and "url:" + url)
