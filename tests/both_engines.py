"""A graph that both engines answer from in this process, for tests that ask many thousands of queries."""

import shutil
import tempfile
from collections import Counter
from decimal import Decimal
from itertools import count
from pathlib import Path

import pyoxigraph as ox

from scholargraph.columns.change_log import ChangeLog, as_stored
from scholargraph.columns.files import BASE_FILE, Job
from scholargraph.columns.writer import write_columns
from scholargraph.planning.arithmetic import FUNCTIONS
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.sparql.answering import Answerer, Parts
from scholargraph.sparql.messages import ReplyKind, Request
from scholargraph.store.manifest import Manifest, seal

XSD = PREFIXES["xsd"]


class Declined(Exception):
    pass


class Engines:
    """One generation after another in a folder, each with columns however small it is."""

    def __init__(self, folder, quads):
        self._folders = (folder / str(number) for number in count())
        self.store, self.folder, self._answerers = ox.Store(), None, {}
        self.change(added=quads)

    def change(self, added=(), removed=()):
        parent, self.folder = self.folder, next(self._folders)
        (self.folder / "plain").mkdir(parents=True)
        for quad in removed:
            self.store.remove(quad)
        self.store.extend(added)
        for name in set(self.store.named_graphs()) - {quad.graph_name for quad in self.store}:
            self.store.remove_graph(name)  # as an update does
        self.close()
        with tempfile.TemporaryDirectory() as scratch:
            log = ChangeLog(Path(scratch))
            log.remove(as_stored(list(removed)))
            log.add(as_stored(list(added)))
            if parent:
                shutil.copy(parent / BASE_FILE, self.folder)
            write_columns(Job(self.folder, log.files, log.longest_line, Path(scratch), parent))
        on_disk = ox.Store(self.folder / "graph")
        on_disk.extend(self.store)
        on_disk.flush()
        del on_disk
        seal(self.folder, Manifest(1, "", 0, "", "", "", "", {}, 0), None)
        (self.folder / "plain" / "graph").symlink_to(self.folder / "graph")
        self._answerers = {
            has_columns: Answerer(str(self.folder / path))
            for has_columns, path in ((True, "graph"), (False, "plain/graph"))
        }

    def close(self):
        for answerer in self._answerers.values():
            answerer.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def ask(self, query, engine, *, has_columns=True, **options):
        """Return a boolean, a set of triples, or the columns' names and a list of rows of terms."""
        sent = []
        request = Request(("", ""), query, "tsv", "nt", engine=engine, **options)
        reply = self._answerers[has_columns].answer(request, Parts(sent.append))
        if reply.kind is ReplyKind.DECLINED:
            assert b"DuckDB failed" not in reply.body, reply.body
            raise Declined(reply.body.decode())
        if reply.kind is ReplyKind.PLAN:
            return reply
        last_start = max((place for place, part in enumerate(sent) if not part), default=0)
        body = b"".join([*sent[last_start:], reply.body])
        if reply.kind is ReplyKind.TRIPLES:
            return set(ox.parse(body, ox.RdfFormat.N_TRIPLES))
        return plain(ox.parse_query_results(body, ox.QueryResultsFormat.TSV))

    def repaired(self, query, **options):
        """Oxigraph's answer with its known faults mended, and with the patterns in the order of the text."""
        return self.ask(query, "auto", has_columns=False, **options)

    def reordered(self, query):
        """Oxigraph's answer to the text that it would be given if the statistics chose it."""
        planner = self._answerers[True]._planner
        plan = planner.plan(Request(("", ""), query, "tsv", "nt"), query, None, lambda *_: None)
        return plain(self.store.query(plan.for_oxigraph, prefixes=PREFIXES, custom_functions=FUNCTIONS))


def plain(result):
    if isinstance(result, ox.QueryBoolean):
        return bool(result)
    if isinstance(result, ox.QuerySolutions):
        return [variable.value for variable in result.variables], [tuple(row) for row in result]
    return {ox.Quad(*triple) for triple in result}


def rounded(term):
    """A decimal or a double to 15 significant digits, a float to 6, and any other term as it is."""
    digits = {XSD + "decimal": 15, XSD + "double": 15, XSD + "float": 6}
    if isinstance(term, ox.Literal) and term.datatype.value in digits and term.value[-1:].isdigit():
        try:
            return term.datatype, f"{Decimal(term.value):.{digits[term.datatype.value] - 1}e}".replace(
                "e+0", ""
            )
        except ArithmeticError:
            pass
    return term


def comparable(answer, *, in_order=False):
    """An answer as a multiset of rows, or a list. The blank nodes of triples get canonical labels."""
    if isinstance(answer, set):
        dataset = ox.Dataset(answer)
        dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
        return set(dataset)
    if isinstance(answer, bool):
        return answer
    rows = [tuple(map(rounded, row)) for row in answer[1]]
    return answer[0], rows if in_order else Counter(rows)
