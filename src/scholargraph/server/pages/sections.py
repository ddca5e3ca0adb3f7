"""The key figures and panels of a thing's page: one section for each role in which it has works."""

from typing import NamedTuple

from scholargraph.queries.selection import Chosen, narrowed
from scholargraph.server.http.refusal import Refusal
from scholargraph.server.pages.links import Linker
from scholargraph.server.pages.panels import KEY_FIGURES, NAMED_ONLY, Filled, Panel, fill_all
from scholargraph.server.replies import plain_rows
from scholargraph.server.served import Served
from scholargraph.server.site import Site
from scholargraph.snapshots.searching import ROLE_PATHS, roles_of

# Each is a title, a query, and whether it takes the page's whole width.
_PER_YEAR, _CITED = ("Works per year", "works-per-year", True), ("Most cited", "top-cited", True)
_AUTHORS, _TOPICS = ("Authors", "top-authors", False), ("Topics", "top-subjects", False)
_VENUES, _ACCESS = ("Venues", "top-venues", False), ("Open access", "open-access", False)
_INSTITUTIONS, _FUNDERS = ("Institutions", "top-institutions", False), ("Funders", "top-funders", False)
_OWN_AUTHORS = ("Authors", "author-metrics", False)  # and not their co-authors elsewhere
_NETWORK = ("Co-author network", "coauthor-network", True)
_EXPOSURE = ("Citations of retracted works", "retraction-exposure", True)
_LATEST = ("Latest works", "works", True)
_PANELS = {
    "work": (
        ("Cited by", "cited-by", True),
        ("References", "references", True),
        ("Citation network", "citation-network", True),
        ("Cited together with", "co-cited", False),
        ("Shares references with", "coupled", False),
    ),
    "person": (
        _PER_YEAR,
        _LATEST,
        _CITED,
        ("h-index", "h-index", False),
        ("Place in the author list", "author-positions", False),
        ("Co-authors", "coauthors", False),
        ("Affiliations", "affiliation-history", False),
        _NETWORK,
        _TOPICS,
        _VENUES,
        ("Citations per year, without self-citations", "citations-per-year", False),
        ("Cited most by", "citing-authors", False),
        _EXPOSURE,
    ),
    "institution": (
        _PER_YEAR,
        _ACCESS,
        _TOPICS,
        ("Partner institutions", "partner-institutions", False),
        ("Partner countries", "partner-countries", False),
        _OWN_AUTHORS,
        _VENUES,
        _FUNDERS,
        ("Sub-units", "sub-units", False),
        ("Types", "top-types", False),
        ("Units of the staff table", "units", True),
        _CITED,
        ("Co-author network, with partners elsewhere", "coauthor-network", True),
        _EXPOSURE,
    ),
    "unit": (
        _PER_YEAR,
        _LATEST,
        _ACCESS,
        _OWN_AUTHORS,
        ("This unit and those below it", "units", True),
        _TOPICS,
        _VENUES,
        _INSTITUTIONS,
        _FUNDERS,
        _CITED,
        _EXPOSURE,
    ),
    "publisher": (
        ("Published works per year", "works-per-year", True),
        ("Its venues", "top-venues", False),
        ("Open access of published works", "open-access", False),
        ("Institutions that publish with it", "top-institutions", False),
        ("Published topics", "top-subjects", False),
        ("Most cited published works", "top-cited", True),
        ("Retracted works", "retracted-works", True),
    ),
    "grant": (_LATEST, _AUTHORS, _INSTITUTIONS, _ACCESS, _TOPICS),
    "funder": (
        ("Funded works per year", "works-per-year", True),
        ("Open access of funded works", "open-access", False),
        ("Funded topics", "top-subjects", False),
        ("Funded institutions", "top-institutions", False),
        ("Venues of funded works", "top-venues", False),
        ("Co-funders", "co-funders", True),
        ("Most cited funded works", "top-cited", True),
        ("Funded works with no open copy known", "funded-not-open", True),
    ),
    "venue": (
        _PER_YEAR,
        _CITED,
        _AUTHORS,
        _INSTITUTIONS,
        _TOPICS,
        _ACCESS,
        ("Two-year mean citedness", "two-year-mean", False),
        ("Cites most", "cited-venues", False),
        ("Cited by", "venue-citations", True),
        ("Retracted works", "retracted-works", True),
    ),
    "topic": (
        ("Narrower topics", "narrower-topics", True),
        _PER_YEAR,
        _CITED,
        _AUTHORS,
        _INSTITUTIONS,
        _VENUES,
        _FUNDERS,
        ("Topics that occur together", "subject-pairs", True),
    ),
}
_RANKINGS = ("top-institutions", "top-funders", "partner-institutions")


class Section(NamedTuple):
    """What a page says of a thing in one role, such as that of a funder."""

    role: str
    selection: Chosen
    outputs: int | None = None
    """Its number of research outputs, or None if they could not be counted in time."""
    others: int = 0
    """Its number of works that are not research outputs, which no panel counts."""
    figures: Filled | None = None
    panels: tuple[Filled, ...] = ()

    @property
    def selection_of_others(self) -> Chosen:
        return {**narrowed(self.selection, "lacks", "output"), "include": ["all"]}


async def sections(site: Site, served: Served, linker: Linker, iri: str, kind: str) -> list[Section]:
    """Fill a thing's sections, with the role that has most works first."""
    found = [Section("work", {"work": [iri]})] if kind == "work" else await _counted(site, served, iri, kind)
    wanted = [_panels(section, iri) for section in found]
    filled = await fill_all(site, served, linker, [panel for panels in wanted for panel in panels])
    return [
        _with_panels(section, [one for one in filled if one.panel in panels])
        for section, panels in zip(found, wanted, strict=True)
    ]


def _with_panels(section: Section, filled: list[Filled]) -> Section:
    figures = next((one for one in filled if one.panel.query == KEY_FIGURES), None)
    return section._replace(figures=figures, panels=tuple(one for one in filled if one is not figures))


async def _counted(site: Site, served: Served, iri: str, kind: str) -> list[Section]:
    """Make an empty section for each role in which a thing has works."""
    found = []
    for role in roles_of(served.store, iri, kind):
        section = Section(role, narrowed({}, role, iri))
        counting = (
            "SELECT (COUNT(*) AS ?works) (SUM(IF(EXISTS { ?work a kg:ResearchOutput }, 1, 0)) AS ?outputs) "
            f"{{ SELECT DISTINCT ?work {{ ?work {ROLE_PATHS[role]} <{iri}> ; a kg:Publication }} }}"
        )
        try:
            [row] = plain_rows(await site.querier.ask_shared(served, counting))
        except Refusal:  # each panel will say why
            found.append(section)
            continue
        if works := int(row["works"]):
            found.append(section._replace(outputs=int(row["outputs"]), others=works - int(row["outputs"])))
    return sorted(found, key=lambda section: -(section.outputs or 0))


def _panels(section: Section, iri: str) -> list[Panel]:
    if section.outputs == 0:
        every_kind = {**section.selection, "include": "all"}
        return [Panel("Works that are not research outputs", "works", every_kind, is_wide=True)]
    panels = [] if section.role == "work" else [Panel("Key figures", KEY_FIGURES, section.selection)]
    for title, query, is_wide in _PANELS[section.role]:
        params = {**section.selection, **(NAMED_ONLY if query in _RANKINGS else {})}
        panels.append(
            Panel(title, query, {"broader": iri} if query == "narrower-topics" else params, is_wide)
        )
    return panels
