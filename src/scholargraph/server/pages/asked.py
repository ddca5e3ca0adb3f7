"""A named query with its parameters resolved, and what a page makes of its answer."""

from collections.abc import Mapping
from typing import NamedTuple

from scholargraph.queries.binding import EVERY_ROW, Identify, plain_values, terms_of, with_terms
from scholargraph.queries.counts import BASES
from scholargraph.queries.header import Query
from scholargraph.queries.roll_up import roll_up_notes, rolls_up
from scholargraph.queries.selection import Chosen
from scholargraph.queries.source_counts import source_count_notes
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages import charts
from scholargraph.server.pages.count_links import with_count_links
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.tables import Table
from scholargraph.server.querying import USUAL, Mode
from scholargraph.server.replies import plain_rows
from scholargraph.server.served import Served
from scholargraph.server.site import Site


class Asked(NamedTuple):
    """A query, and its parameters' values as terms."""

    query: Query
    terms: Mapping[str, list[str]]
    is_built_in: bool = False
    mode: Mode = USUAL

    @classmethod
    def of(
        cls,
        site: Site,
        query: Query,
        params: Mapping[str, object],
        identify: Identify,
        mode: Mode = USUAL,
    ) -> "Asked":
        """Check a query's parameters, and find the things that they name."""
        return cls(query, terms_of(query, params, identify), site.catalogue.is_built_in(query), mode)

    @property
    def sparql(self) -> str:
        return with_terms(self.query, self.terms)

    @property
    def given(self) -> Chosen:
        """Every parameter that has a value, with each thing as its IRI."""
        return plain_values(self.terms)

    def with_limit(self, limit: object) -> "Asked":
        return self._replace(terms={**self.terms, "limit": [str(limit)]})

    def is_at_limit(self, table: Table) -> bool:
        """Say whether the query's `limit` may have cut its answer."""
        limit = self.terms.get("limit", [EVERY_ROW])[0]
        is_of_nodes = self.is_built_in and self.query.name == "citation-network"
        return limit == str(table.total) or (is_of_nodes and limit != EVERY_ROW)

    async def count_all(self, site: Site, served: Served) -> int | None:
        """Count the rows that it has with no limit, or return None if that cannot be done."""
        counting = f"SELECT (COUNT(*) AS ?rows) {{\n{self.with_limit(EVERY_ROW).sparql}\n}}"
        try:
            counted = await site.querier.ask_shared(served, counting, self.mode)
            return int(plain_rows(counted)[0]["rows"])
        except Refusal:  # it takes too long, or has a PREFIX, which a sub-select cannot
            return None

    def linked(self, table: Table, linker: Linker) -> Table:
        """Link each count to its works, which is possible only for a built-in query."""
        if not self.is_built_in:
            return table
        return with_count_links(table, self.query, self.given, linker, infer=self.mode.infer)

    def chart(self, table: Table, whole: int | None) -> charts.Chart:
        """Draw its chart, or guess one if it asks for none. `whole` is its number of rows with no limit."""
        is_silent = self.query.chart == ("table",) and "# chart:" not in self.query.text
        wanted = charts.guessed(table) if is_silent else self.query.chart
        chart = charts.draw(table, wanted, BASES.get(self.query.name, "") if self.is_built_in else "")
        if chart.network and chart.network.links != whole:
            of = f"{whole:,}" if whole else f"more than {table.total:,}"
            chart = chart._replace(
                caption=f"{chart.network.links:,} of {of} links are drawn, so each node may have others."
            )
        return chart

    def notes(self, table: Table, served: Served) -> tuple[str, ...]:
        """Return notes on a partial roll-up, and on citations that may be another source's count."""
        given, notes = self.given, list[str]()
        if rolls_up(self.query, given):
            notes += roll_up_notes(served.store, (row[0].iri for row in table.rows))
        notes += source_count_notes(given, table.columns, served.generation.manifest.sources)
        return tuple(notes)
