"""Content negotiation."""

from functools import lru_cache

from scholargraph.server.http.refusal import Refusal

# Each format's media types: first its own, then others that clients ask for. Earlier formats win ties.
SOLUTIONS = (
    ("json", ("application/sparql-results+json", "application/json")),
    ("xml", ("application/sparql-results+xml", "application/xml", "text/xml")),
    ("csv", ("text/csv",)),
    ("tsv", ("text/tab-separated-values",)),
)
TRIPLES = (
    ("ttl", ("text/turtle", "application/x-turtle", "application/turtle")),
    ("nt", ("application/n-triples", "text/plain")),
    ("jsonld", ("application/ld+json", "application/json")),
    ("rdfxml", ("application/rdf+xml", "application/xml", "text/xml")),
    ("nq", ("application/n-quads",)),
    ("trig", ("application/trig",)),
)
DESCRIPTIONS = (*TRIPLES, ("html", ("text/html", "application/xhtml+xml")))
_PAGE_OR_JSON = (("html", ("text/html",)), ("json", ("application/json",)))

Offers = tuple[tuple[str, tuple[str, ...]], ...]

CONTENT_TYPES = {
    name: f"{types[0]}; charset=utf-8" if types[0].startswith("text/") else types[0]
    for name, types in (*SOLUTIONS, *DESCRIPTIONS)
}


@lru_cache(maxsize=256)
def choose(accept: str, offers: Offers) -> str | None:
    """Return the format that the client likes best, or None if it accepts none."""
    wanted = _qualities(accept)
    best, best_rank = None, (0.0, 0)
    for name, (own, *others) in offers:
        # The most specific range decides, so that "text/turtle;q=0, */*" rules Turtle out.
        ranges = ((own, 3), *((other, 2) for other in others), (own.partition("/")[0] + "/*", 1), ("*/*", 0))
        rank = next(((wanted[one], specific) for one, specific in ranges if one in wanted), (0.0, 0))
        if rank[0] > 0 and rank > best_rank:
            best, best_rank = name, rank
    return best


@lru_cache(maxsize=256)
def for_query(accept: str) -> tuple[str | None, str | None]:
    """Choose a format for solutions and one for triples, as only the worker learns which a query gives."""
    return choose(accept, SOLUTIONS), choose(accept, TRIPLES)


def require(accept: str, offers: Offers) -> str:
    """Return the format that the client likes best, or raise a 406 Refusal."""
    if chosen := choose(accept, offers):
        return chosen
    raise not_acceptable(offers)


def page_or_json(named: str, accept: str) -> str:
    """Choose "html" or "json": the one that a request's `format` has named, or else the preferred one."""
    if named and named not in dict(_PAGE_OR_JSON):
        raise Refusal(400, "format must be html or json.")
    return named or require(accept, _PAGE_OR_JSON)


def not_acceptable(offers: Offers) -> Refusal:
    """Make the 406 Refusal that lists the formats on offer."""
    return Refusal(
        406, f"This answer is available as {', '.join(types[0] for _, types in offers)}. Accept one of them."
    )


def _qualities(accept: str) -> dict[str, float]:
    qualities: dict[str, float] = {}
    for entry in accept.lower().split(","):
        media, *parameters = (part.strip() for part in entry.split(";"))
        try:
            quality = next((float(one[2:]) for one in parameters if one.startswith("q=")), 1.0)
        except ValueError:
            quality = 1.0
        if media:
            media = "*/*" if media == "*" else media  # as Java's HttpURLConnection writes it
            qualities[media] = max(quality, qualities.get(media, 0.0))
    return qualities or {"*/*": 1.0}
