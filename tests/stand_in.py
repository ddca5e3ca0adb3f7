"""Crossref, DataCite, OpenAlex and ROR as one HTTP server on loopback.

It keeps to the services' documented rules, notes each one that a client breaks, and can be told
to fail. It shares no code with the product.
"""

import base64
import json
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from support import DATA, OA

KEY, PAID_KEY = "free-key-0123456789", "paid-key-0123456789"


class Asked(NamedTuple):
    service: str
    path: str
    query: dict
    headers: dict


class Answer(Exception):
    def __init__(self, status, body, **headers):
        self.status, self.headers = status, {name.replace("_", "-"): value for name, value in headers.items()}
        self.body = body if isinstance(body, bytes) else json.dumps(body).encode()


def saved(name, fallback):
    """A real error body, where those are at hand."""
    path = DATA / "as-saved" / name
    return path.read_bytes() if path.exists() else fallback


def token(offset):
    return base64.b64encode(b"\xfb\xef\xff" + str(offset).encode()).decode()  # has + and /, and often =


def offset_of(cursor):
    return 0 if cursor == "*" else int(base64.b64decode(cursor, validate=True)[3:])


def short(url):
    return (url or "").removeprefix("https://doi.org/").removeprefix(OA).removeprefix("https://orcid.org/")


def places(work):
    return [one for author in work["authorships"] for one in author.get("institutions", ())]


OPENALEX_VALUES = {
    "doi": lambda w: [short(w.get("doi"))],
    "ids.openalex": lambda w: [short(w["id"])],
    "cites": lambda w: map(short, w["referenced_works"]),
    "type": lambda w: [w["type"]],
    "publication_year": lambda w: [str(w["publication_year"])],
    "authorships.author.orcid": lambda w: [short(one["author"].get("orcid")) for one in w["authorships"]],
    "authorships.institutions.lineage": lambda w: [short(id) for one in places(w) for id in one["lineage"]],
    "primary_location.source.issn": lambda w: ((w.get("primary_location") or {}).get("source") or {}).get(
        "issn", ()
    ),
    "funders.id": lambda w: [short(one["id"]) for one in w.get("funders", ())],
    "topics.id": lambda w: [short(one["id"]) for one in w.get("topics", ())],
}
OPENALEX_TESTS = {
    "title.search": lambda w, value: value in w["display_name"],
    "from_publication_date": lambda w, value: w["publication_date"] >= value,
    "to_publication_date": lambda w, value: w["publication_date"] <= value,
    "from_updated_date": lambda w, value: w["updated_date"] >= value,
}
CROSSREF_TESTS = {
    "type": lambda w, value: w["type"] == value,
    "license.url": lambda w, value: any(one["URL"] == value for one in w.get("license", ())),
    "relation.type": lambda w, value: value in w.get("relation", ()),
    "doi": lambda w, value: w["DOI"].lower() == value.lower(),
    "orcid": lambda w, value: any(short(one.get("ORCID")) == value for one in w["author"]),
    "issn": lambda w, value: value in w.get("ISSN", ()),
    "ror-id": lambda w, value: value in json.dumps([w["author"], w.get("funder")]),
    "funder": lambda w, value: any(one.get("DOI") == value for one in w.get("funder", ())),
    "from-index-date": lambda w, value: w["indexed"]["date-time"] >= value,
    "from-pub-date": lambda w, value: (w["issued"]["date-parts"][0][0] or 0) >= int(value[:4]),
    "until-pub-date": lambda w, value: (w["issued"]["date-parts"][0][0] or 9999) <= int(value[:4]),
}


def fits_datacite(work, query):
    """Unknown parameters are ignored, and affiliation-id and funder-id are alternatives."""
    people, funding = (
        work["creators"] + work.get("contributors", []),
        json.dumps(work.get("fundingReferences")),
    )
    either = {"affiliation-id": json.dumps([one.get("affiliation") for one in people]), "funder-id": funding}
    asked = [query[name] in text for name, text in either.items() if name in query]
    tests = [any(asked) or not asked, work.get("source") != "levriero", query.get("funded-by", "") in funding]
    tests.append("published" not in query or str(work["publicationYear"]) in query["published"].split(","))
    for term in filter(None, query.get("query", "").split(" AND ")):
        field, _, value = term.partition(":")
        if field == "updated":
            tests.append(work["updated"] >= value[1:11])
        elif field == "creators.nameIdentifiers.nameIdentifier":
            ids = [id["nameIdentifier"] for one in work["creators"] for id in one.get("nameIdentifiers", ())]
            tests.append(any(f'"{id}"' in value for id in ids))
        else:
            raise Answer(400, {"errors": {"title": "failed to parse the query"}})
    return all(tests)


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.records = {"crossref": {}, "openalex": {}, "ror": {}, "datacite": {}}
        self.moved = {}
        """An aliased DOI or a merged id, with its successor."""
        self.files = {}
        self.asked, self.broken_rules = [], []
        self.fault = lambda asked: None
        """May return "drop", "cut", "repeat" or an Answer."""
        self.credits, self.crossref_rate, self.concurrency, self.overstated = 1000, 200, 3, 0
        self.ror_allowance, self.ror_pause = 50, 300
        """Requests without a client id, and the seconds to wait after them."""
        self._lock, self._running = threading.Lock(), 0
        self._times, self._last_page = defaultdict(deque), {}

    def add(self, *records):
        for record in records:
            if "DOI" in record:
                self.records["crossref"][record["DOI"].lower()] = record
            elif "attributes" in record:
                self.records["datacite"][record["id"]] = record
            else:
                self.records["ror" if "ror.org" in record["id"] else "openalex"][
                    record["id"].rpartition("/")[2]
                ] = record

    def count(self, service, text=""):
        return sum(one.service == service and text in f"{one.path} {one.query}" for one in self.asked)

    def answer(self, asked):
        with self._lock:
            self.asked.append(asked)
            self._running += asked.service == "crossref"
            running = self._running
        try:
            self._police(asked, running)
            fault = self.fault(asked)
            if isinstance(fault, Answer):
                raise fault
            page = (asked.service, asked.query.get("filter"))
            if fault == "repeat" and page in self._last_page:
                return self._last_page[page], None
            body = getattr(self, "_" + asked.service)(asked)
            if "cursor" in asked.query or "page" in asked.query:
                self._last_page[page] = Answer(200, body)
            return Answer(200, body), fault
        except Answer as answer:
            return answer, None
        finally:
            with self._lock:
                self._running -= asked.service == "crossref"

    def _police(self, asked, running):
        rate = (
            self.crossref_rate
            if asked.service == "crossref"
            else (3 if "mailto" in asked.headers["user-agent"] else 2)
            if asked.service == "datacite"
            else 30
            if "authorization" in asked.headers
            else 10
        )
        with self._lock:
            times = self._times[asked.service, "/" in asked.path]
            times.append(time.monotonic())
            while times[0] < times[-1] - 0.9:
                times.popleft()
            # One more, for a machine so busy that it reads two requests at once.
            if len(times) > rate + 1 or (asked.service == "crossref" and running > self.concurrency):
                self.broken_rules.append(f"too fast for {asked.service}")
                raise Answer(429, b"Too many requests")
        if "key-" in f"{asked.path}{asked.query}":
            self.broken_rules.append("a key in the address")

    def limits(self, service):
        if service == "crossref":
            return {
                "x-rate-limit-limit": self.crossref_rate,
                "x-rate-limit-interval": "1s",
                "x-concurrency-limit": self.concurrency,
            }
        return {"x-ratelimit-limit": 1000, "x-ratelimit-remaining": self.credits}

    def _crossref(self, asked):
        works, query = self.records["crossref"], asked.query
        time.sleep(0.005)  # long enough for requests to overlap
        if asked.path != "works":
            doi = asked.path.removeprefix("works/").lower()
            if doi in self.moved:
                raise Answer(301, b"", location="/crossref/works/" + quote(self.moved[doi], safe=""))
            if doi not in works:
                raise Answer(404, saved("crossref-error-404-not-found.txt", b"Resource not found."))
            return {"status": "ok", "message-type": "work", "message": works[doi]}
        filters = defaultdict(list)
        for part in filter(None, query.get("filter", "").split(",")):
            filters[part.partition(":")[0]].append(part.partition(":")[2])
        rows = int(query.get("rows", 20))
        if filters.keys() - CROSSREF_TESTS.keys() or rows > 1000:
            fallback = {
                "status": "failed",
                "message": [{"type": "filter-not-available", "message": "no such filter"}],
            }
            raise Answer(400, saved("crossref-error-400-validation-failure.json", fallback))
        found = [works[doi] for doi in filters["doi"] if doi in works] if "doi" in filters else works.values()
        found = [
            w
            for w in found
            if all(any(CROSSREF_TESTS[name](w, v) for v in values) for name, values in filters.items())
        ]
        found = [work for work in found if query.get("query.bibliographic", "") in str(work["title"])]
        if query.get("sort") == "score":  # without which a cursor gives matches in no useful order
            found.sort(key=lambda work: -work.get("score", 0))
        start = offset_of(query.get("cursor", "*"))
        total = len(found) + self.overstated * ("cursor" in query)
        message = {
            "total-results": total,
            "items": found[start : start + rows],
            "next-cursor": token(start + rows),
        }
        return {"status": "ok", "message-type": "work-list", "message": message}

    def _openalex(self, asked):
        key = asked.headers.get("authorization", "").removeprefix("Bearer ")
        if key not in ("", KEY, PAID_KEY):
            raise Answer(
                401, saved("openalex-error-401-api-key.json", {"error": "Invalid or missing API key"})
            )
        route, _, id = asked.path.partition("/")
        letter = {"concepts": "C", "sources": "S"}.get(route, route[0].upper())
        records = [one for name, one in self.records["openalex"].items() if name[0] == letter]
        if "corpus" in asked.query and (route != "works" or id):
            self.broken_rules.append("the corpus parameter on something other than a list of works")
            raise Answer(400, {"error": "Invalid query parameters error.", "message": "corpus is not valid"})
        if route == "rate-limit":
            return {}
        if not id:
            return self._openalex_list(records, asked.query, key)
        wanted = self.moved.get(id, id).removeprefix("doi:").removeprefix("ror:")
        wanted = wanted.replace("pmid:", "https://pubmed.ncbi.nlm.nih.gov/")
        for record in records:
            known = (
                record["id"],
                record.get("doi"),
                record.get("ids", {}).get("doi"),
                record.get("ids", {}).get("pmid"),
                (record.get("ror") or "")[16:],
            )
            if wanted in map(short, known):
                return record
        raise Answer(404, saved("openalex-error-404-not-found.html", b"<html>Not Found</html>"))

    def _openalex_list(self, found, query, key):
        size, page = int(query.get("per_page", 25)), int(query.get("page", 1))
        found = [one for one in found if not one.get("is_xpac") or query.get("corpus") == "all"]
        for part in filter(None, query.get("filter", "").split(",")):
            name, _, value = part.partition(":")
            name = name.replace("-", "_")
            values = set(value.split("|"))
            if name == "from_updated_date" and key != PAID_KEY:
                raise Answer(403, {"error": "Plan upgrade required", "message": "This filter needs Member+."})
            if name not in {*OPENALEX_VALUES, *OPENALEX_TESTS} or len(values) > 100 or ":" in value:
                raise Answer(
                    400, {"error": "Invalid query parameters error.", "message": f"{name} is not valid"}
                )
            test = OPENALEX_TESTS.get(name) or (
                lambda w, _, name=name, values=values: values & set(OPENALEX_VALUES[name](w))
            )
            found = [work for work in found if test(work, value)]
        found = [work for work in found if query.get("search", "") in work["display_name"]]
        if size > 100 or page * size > 10_000 or ("cursor" in query and "page" in query):
            self.broken_rules.append("paging beyond OpenAlex's limits")
            raise Answer(400, {"error": "Pagination error."})
        if query.get("cursor", "*") != "*" and not key:
            self.broken_rules.append("a cursor without a key")
            raise Answer(401, {"error": "A cursor needs a key."})
        with self._lock:
            if self.credits <= 0:
                raise Answer(
                    429, {"error": "Rate limit exceeded", "reason": "daily_budget"}, retry_after=40_000
                )
            self.credits -= 10 if "search" in query or ".search" in query.get("filter", "") else 1
        start = offset_of(query["cursor"]) if "cursor" in query else (page - 1) * size
        results = [
            {**one, "authorships": one["authorships"][:100]} if "authorships" in one else one
            for one in found[start : start + size]
        ]
        if "select" in query:
            results = [{name: one.get(name) for name in query["select"].split(",")} for one in results]
        cursor = token(start + size) if "cursor" in query and len(results) == size else None
        return {"meta": {"count": len(found), "next_cursor": cursor}, "results": results}

    def _datacite(self, asked):
        records, query = self.records["datacite"], asked.query
        if (query.get("affiliation"), query.get("publisher")) != ("true", "true"):
            self.broken_rules.append("affiliations asked for without their ids")
        if asked.path != "dois":
            if found := records.get(asked.path.removeprefix("dois/").lower()):
                return {"data": found}
            raise Answer(404, {"errors": [{"status": "404", "title": "The resource doesn't exist."}]})
        if "ids" in query:
            found = [records[doi] for doi in query["ids"].lower().split(",") if doi in records]
        else:
            found = [one for one in records.values() if fits_datacite(one["attributes"], query)]
        size, cursor = min(1000, int(query.get("page[size]", 25))), query.get("page[cursor]", "1")
        start = 0 if cursor == "1" else offset_of(cursor)
        page, links = found[start : start + size], {}
        if len(page) == size:  # and with none of the selection's parameters
            links["next"] = f"{self.url}/datacite/dois?page%5Bcursor%5D={quote(token(start + size), safe='')}"
        return {"data": page, "meta": {"total": len(found) + self.overstated}, "links": links}

    def _ror(self, asked):
        if "client-id" not in asked.headers and self.count("ror") > self.ror_allowance:
            raise Answer(429, {"detail": "Request was throttled."}, retry_after=self.ror_pause)
        if found := self.files.get(asked.path) or self.records["ror"].get(
            asked.path.removeprefix("v2/organizations/")
        ):
            return found
        raise Answer(404, {"errors": ["not found"]})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        address = urlsplit(self.path)
        service, _, path = address.path[1:].partition("/")
        headers = {name.lower(): value for name, value in self.headers.items()}
        if len(self.requestline) > 8190:
            self.server.broken_rules.append("a request line that is too long")
        answer, fault = self.server.answer(
            Asked(service, unquote(path), dict(parse_qsl(address.query)), headers)
        )
        self.close_connection = fault in ("drop", "cut")
        with suppress(OSError):
            if fault != "drop":
                self.send_response(answer.status)
                for name, value in {
                    **self.server.limits(service),
                    **answer.headers,
                    "content-length": len(answer.body),
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(answer.body[: len(answer.body) // 2] if fault == "cut" else answer.body)

    def log_message(self, *arguments):
        pass
