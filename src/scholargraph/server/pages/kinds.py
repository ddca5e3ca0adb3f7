"""What a thing is, in the word that heads its page."""

import re

from pyoxigraph import Store

from scholargraph.model.types import plain_type
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import compact

_ORGANISATIONS = {
    "education": "Educational institution",
    "healthcare": "Healthcare organisation",
    "government": "Government body",
    "company": "Company",
    "facility": "Research facility",
    "nonprofit": "Non-profit organisation",
    "archive": "Archive",
}
_SCHEMES = {
    "kg:OpenAlexTopics": "Topic",
    "kg:OpenAlexConcepts": "Concept",
    "kg:OpenAlexKeywords": "Keyword",
    "kg:MeSH": "MeSH heading",
    "kg:SustainableDevelopmentGoals": "Sustainable development goal",
}
_LEVELS = {"domains": "Domain", "fields": "Field", "subfields": "Subfield"}


def kind_in_words(store: Store, iri: str, kind: str) -> str:
    """Name a thing's kind as closely as the graph allows. `kind` is its kind in the search index."""
    types = sorted(map(compact, stored.linked(store, iri, "rdf:type")))
    if kind == "work" and (word := plain_type(types)) not in (None, "other"):
        return str(word).replace("-", " ").capitalize()
    if kind == "venue":
        classes = [name[6:] for name in types if name.startswith("fabio:")]
        if classes and not classes[0].startswith("Expression"):
            return re.sub("(?<=[a-z])(?=[A-Z])", " ", classes[0]).capitalize()
    if kind == "subject":
        schemes = map(compact, stored.linked(store, iri, "skos:inScheme"))
        return _LEVELS.get(iri.split("/")[-2:][0]) or _SCHEMES.get(min(schemes, default=""), "Subject")
    if kind == "organization":
        return _organisation(store, iri, types)
    return "Unit" if "org:OrganizationalUnit" in types else kind.capitalize()


def _organisation(store: Store, iri: str, types: list[str]) -> str:
    """Go by the registry's type, since many a university funds a few works and publishes a journal."""
    stated = stored.texts(store, iri, "kg:organizationType")
    if word := next((word for name, word in _ORGANISATIONS.items() if name in stated), None):
        return word
    if stored.is_linked_to(store, "kg:institution", iri):
        return "Organisation"
    if stored.is_linked_to(store, "dcterms:publisher", iri):
        return "Publisher"
    return "Funder" if "frapo:FundingAgency" in types else "Organisation"
