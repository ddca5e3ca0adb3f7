"""Small records, and short ways to ask a graph about them."""

import io
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import httpx

from scholargraph import ScholarGraph
from scholargraph.rdf.namespaces import PREFIXES

from measure import DATA as DATA

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
CASES = ROOT / "tests" / "cases"
COMMAND = [sys.executable, "-m", "scholargraph"]

DOI, OA, ROR = "https://doi.org/10.5555/", "https://openalex.org/", "https://ror.org/"
ORCIDS = [f"https://orcid.org/0009-9999-0000-{end}" for end in ("0019", "0035", "102X")]
HEAD = "".join(f"@prefix {name}: <{space}> .\n" for name, space in {**PREFIXES, "": "urn:x:"}.items())
TOKEN = "only-for-these-tests"
_names = count()


class Scratch(ScholarGraph):
    def file(self, content, name=None):
        path = self.path.parent / (name or f"input-{next(_names)}")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def add(self, *records, **options):
        return self.load(self.file(json_lines(records)), **options)

    def fix(self, *rows, name="corrections.csv", **options):
        return self.correct(self.file("\n".join(["action,subject,field,value,note", *rows]), name), **options)

    def rows(self, query):
        return [tuple(row.values()) for row in self.query(query)]

    def values(self, pattern):
        """Each ?x that the pattern binds, sorted."""
        return sorted(row["x"] for row in self.query(f"SELECT ?x {{ {pattern} }}"))

    def count(self, pattern):
        return self.rows(f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}")[0][0]

    def authors(self):
        pattern = "?a kg:position ?n ; pro:isHeldBy/rdfs:label ?name"
        return [name for _, name in self.rows(f"SELECT ?n ?name {{ {pattern} }} ORDER BY ?n")]

    def lines(self):
        output = io.BytesIO()
        self.export(output, "nq")
        return sorted(output.getvalue().split(b"\n")[:-1])

    def found(self, action=None):
        return {(finding.field, finding.value) for finding in self.findings(action)}

    def indexed_words(self):
        """Each word in the search files: those of the base, without the removed, and with the added."""

        def words(name):
            path = self.path / "generations" / (self.path / "CURRENT").read_text().strip() / name
            if not path.exists():
                return set()
            with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
                db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, texts, instance)")
                sql = (
                    "SELECT iri, kind, doc % 2, col, offset, term FROM words LEFT JOIN things ON id = doc / 2"
                )
                return set(db.execute(sql))

        base, removed = words("search.sqlite"), words("search-removed.sqlite")
        assert removed <= base
        return base - removed | words("search-added.sqlite")

    def assert_equals_rebuild(self):
        def state():
            findings = sorted(map(repr, self.findings()))
            return self.lines(), findings, self.status().totals, self.indexed_words()

        before = state()
        self.rebuild()
        assert before == state()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def crossref(name, year=2025, **fields):
    """A Crossref work with the DOI 10.5555/NAME, indexed in that year."""
    return {
        "DOI": f"10.5555/{name}",
        "source": "Crossref",
        "indexed": {"date-time": f"{year}-01-01T00:00:00Z"},
        "type": "journal-article",
        "title": [f"Study {name}"],
        "issued": {"date-parts": [[2021, 3, 4]]},
        "author": [person("Ilse Varnholt")],
        **{key.replace("_", "-"): value for key, value in fields.items()},
    }


def person(name, orcid=None, **fields):
    given, _, family = name.rpartition(" ")
    return {"given": given, "family": family, **({"ORCID": orcid} if orcid else {}), **fields}


def cites(*names):
    return [{"key": name, "DOI": f"10.5555/{name}"} for name in names]


def openalex(number, doi=None, year=2025, **fields):
    return {
        "id": f"{OA}W{number}",
        "doi": doi and DOI + doi,
        "ids": {},
        "display_name": f"Study {doi or number}",
        "type": "article",
        "publication_year": 2021,
        "publication_date": "2021-03-04",
        "authorships": [authorship("Ilse Varnholt")],
        "referenced_works": [],
        "updated_date": f"{year}-01-01",
        **fields,
    }


def authorship(name, number=None, orcid=None, **fields):
    return {"author": {"id": number and f"{OA}A{number}", "display_name": name, "orcid": orcid}, **fields}


def entity(id, name, year=2025, **fields):
    """An OpenAlex record of something other than a work."""
    return {
        "id": OA + id,
        "display_name": name,
        "updated_date": f"{year}-01-01",
        "created_date": "2020-01-01",
        **fields,
    }


def datacite(name, year=2025, related=(), **fields):
    """A DataCite dataset with the DOI 10.5555/NAME. `related` has pairs of a relation and a name or a DOI."""
    links = [
        {"relationType": relation, "relatedIdentifier": doi if "/" in doi else f"10.5555/{doi}"}
        for relation, doi in related
    ]
    attributes = {
        "doi": (doi := name if "/" in name else f"10.5555/{name}"),
        "creators": [{"name": "Varnholt, Ilse"}],
        "titles": [{"title": f"Study {name}"}],
        "publicationYear": 2021,
        "types": {"resourceTypeGeneral": "Dataset"},
        "relatedIdentifiers": [{**link, "relatedIdentifierType": "DOI"} for link in links],
        "updated": f"{year}-01-01T00:00:00Z",
        **fields,
    }
    return {"id": doi, "type": "dois", "attributes": attributes}


def pubmed_xml(pmid, doi=None, year=2025, article="", citation="", references=(), title=None):
    """A PubmedArticle. `article` and `citation` are more XML. A reference is a PMID and a DOI's name."""

    def ids(pmid, doi):
        listed = f'<ArticleId IdType="pubmed">{pmid}</ArticleId>' * bool(pmid)
        listed += f'<ArticleId IdType="doi">10.5555/{doi}</ArticleId>' * bool(doi)
        return f"<ArticleIdList>{listed}</ArticleIdList>"

    cited = "".join(f"<Reference><Citation>A work</Citation>{ids(*one)}</Reference>" for one in references)
    return f"""<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID>
<DateRevised><Year>{year}</Year><Month>01</Month><Day>01</Day></DateRevised>
<Article><Journal><JournalIssue><PubDate><Year>2021</Year><Month>Mar</Month></PubDate></JournalIssue>
</Journal><ArticleTitle>{title or f"Study {doi or pmid}"}.</ArticleTitle>{article}</Article>
{citation}</MedlineCitation>
<PubmedData><ReferenceList>{cited}</ReferenceList>{ids(pmid, doi)}</PubmedData></PubmedArticle>
"""


def ror(id, name, funder_ids=(), preferred=None, **fields):
    return {
        "id": ROR + id,
        "names": [{"value": name, "types": ["ror_display"]}],
        "external_ids": [{"type": "fundref", "all": list(funder_ids), "preferred": preferred}]
        if funder_ids
        else [],
        "admin": {"last_modified": {"date": "2026-01-01"}},
        **fields,
    }


def run(*arguments, input=None, **options):
    """The command line, as a process of its own."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], input=input, capture_output=True, text=True, timeout=300, **options
    )


class Server:
    """`scholargraph serve` as a process of its own, on a free port of the loopback address."""

    def __init__(self, store, *options, env=None):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [*COMMAND, "serve", "--store", store, "--port", "0", *map(str, options)]
        self.process = subprocess.Popen(command, stderr=self._log, env=env)
        wait_until(lambda: "Serving" in self.log or self.process.poll() is not None)
        assert "Serving" in self.log, self.log
        self.url = re.search(r"Serving (\S+)", self.log)[1]
        self.endpoint = self.url + "sparql"
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def ask(self, query, accept="application/sparql-results+json", **options):
        return self.http.post("sparql", data={"query": query}, headers={"accept": accept}, **options)

    def write(self, update):
        return self.http.post("sparql", data={"update": update})

    def workers(self):
        return children(self.process.pid)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.http.close()
        self.process.terminate()
        self.process.wait(30)
        log = self.log
        self._log.close()
        assert "Traceback" not in log, log


def writable(store, *options):
    """A server that takes writes, with a client that has its token."""
    server = Server(store, *options, env={**os.environ, "SCHOLARGRAPH_WRITE_TOKEN": TOKEN})
    server.http.headers["authorization"] = f"Bearer {TOKEN}"
    return server


def children(pid):
    return [
        int(child)
        for task in Path(f"/proc/{pid}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def interruptible():
    """For preexec_fn: a test run that was started in the background passes on its deafness to Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
