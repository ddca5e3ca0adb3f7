"""A work as triples."""

from collections import defaultdict

from scholargraph.model import keys
from scholargraph.model.descriptions import Person, Work
from scholargraph.model.licenses import license_iri
from scholargraph.model.types import WORK_TYPES
from scholargraph.rdf.namespaces import TERMS
from scholargraph.rdf.terms import TRUE, Properties, date, decimal, integer, iri, node, string
from scholargraph.rdf.writer import EntityWriter
from scholargraph.resolve.conflicts import Conflict
from scholargraph.resolve.entities import WorkEntity
from scholargraph.resolve.licenses import embargoes

# OpenAlex's own threshold for showing a concept. Every concept keeps its tagging whatever it scores.
_SUBJECT_SCORE = 0.3
_ROLES = {
    "editor": "bibo:editor",
    "translator": "bibo:translator",
    "chair": "dcterms:contributor",
    "contributor": "dcterms:contributor",
}
# bibo:volume and the pages belong to documents.
_COLLECTIONS = ("bibo:Collection", "bibo:MultiVolumeBook")


def work_properties(entity: WorkEntity, writer: EntityWriter) -> Properties:
    """Return the properties of a work's own node, and add its authorships and the like to the writer."""
    properties = _relations(entity.work, writer)
    if entity.is_loaded:
        properties |= _bibliographic(entity, writer)
        properties |= _identifiers(entity, writer)
        properties |= _authors(entity, writer)
        properties |= _access(entity.work, writer)
        properties |= _citations(entity, writer)
        work = entity.work
        if work.taggings or work.terms or work.keywords or work.author_keywords or work.index_keywords:
            properties |= _subjects(work, writer)
    else:
        properties |= writer.same_as()
    return properties


def citation_count_line(subject: str, count: int) -> str:
    """Write a work's local citation count as a line of N-Triples.

    It is the only triple of a work that other works decide, so it is maintained apart from the rest.
    """
    return f"{subject} {TERMS['kg:localCitationCount']} {integer(count)} .\n"


def _identifiers(entity: WorkEntity, writer: EntityWriter) -> Properties:
    properties = writer.identifiers()
    for key in (entity.key, *entity.aliases):
        if key.startswith("scopus:"):
            properties.setdefault(TERMS["kg:scopusId"], []).append(string(keys.value(key)))
        elif key.startswith("wos:"):
            # A number from outside the Core Collection has its own prefix, such as "MEDLINE:".
            written = keys.value(key) if ":" in keys.value(key) else key.upper()
            properties.setdefault(TERMS["kg:wosId"], []).append(string(written))
        elif entity.has_pubmed_iri and key.startswith("pmid:") and key != entity.key:
            properties.setdefault(TERMS["owl:sameAs"], []).append(writer.canonical(key))
    return properties


def _relations(work: Work, writer: EntityWriter) -> Properties:
    properties: Properties = {TERMS["kg:retracted"]: [TRUE]} if work.retracted else {}
    if work.retracted and work.retracted_on:
        properties[TERMS["kg:retractionDate"]] = [date(work.retracted_on)]
    for name, target in work.relations:
        properties.setdefault(TERMS[name], []).append(writer.canonical(target))
    return properties


def _bibliographic(entity: WorkEntity, writer: EntityWriter) -> Properties:
    work = entity.work
    fabio, bibo, _ = WORK_TYPES[work.type or "other"]
    types = [TERMS["kg:Publication"], TERMS[fabio], TERMS[bibo]]
    if entity.is_output:
        types.append(TERMS["kg:ResearchOutput"])
    title = work.title and string(work.title)
    is_document = bibo not in _COLLECTIONS
    return node(
        {
            "rdfs:label": title,
            "dcterms:title": title,
            "dcterms:abstract": work.abstract and string(work.abstract),
            "bibo:doi": string(keys.value(entity.key)) if entity.key.startswith("doi:") else None,
            "bibo:pmid": work.pmid and string(work.pmid),
            "dcterms:issued": work.issued and date(work.issued),
            "kg:year": _integer_if(work.year),
            "kg:printDate": work.print_date and date(work.print_date),
            "kg:onlineDate": work.online_date and date(work.online_date),
            "kg:receivedDate": work.received_date and date(work.received_date),
            "kg:acceptedDate": work.accepted_date and date(work.accepted_date),
            "dcterms:language": work.language and f"<http://id.loc.gov/vocabulary/iso639-1/{work.language}>",
            "frbr:partOf": writer.link_if(work.venue),
            "bibo:volume": string(work.volume) if work.volume and is_document else None,
            "prism:issueIdentifier": work.issue and string(work.issue),
            "bibo:pageStart": string(work.first_page) if work.first_page and is_document else None,
            "bibo:pageEnd": string(work.last_page) if work.last_page and is_document else None,
            "bibo:number": string(work.number) if work.number and is_document else None,
            "dcterms:publisher": writer.link_if(work.publisher),
            "bibo:presentedAt": writer.without_aliases(work.event),
        },
        {
            "rdf:type": types,
            "kg:sourceType": map(string, work.source_types),
            "kg:source": map(string, entity.sources),
            "dcterms:alternative": [string(other) for other in work.other_titles if other != work.title],
            "bibo:isbn": work.isbns and map(string, work.isbns),
            "frapo:hasFundingAgency": map(writer.link, work.funders),
            "frapo:isFundedBy": map(writer.link, work.grants),
            "kg:conflict": [_conflict(conflict, writer) for conflict in entity.conflicts],
        },
    )


def _conflict(conflict: Conflict, writer: EntityWriter) -> str:
    name = writer.own("conflict", conflict.field)
    writer.add(name, {})  # so that it comes before the nodes of its values
    values = [
        _stated_by(source, string(value), writer.own("conflict", f"{conflict.field}-{source}"), writer)
        for source, value in conflict.values.items()
    ]
    properties = node(
        {
            "rdf:type": TERMS["kg:Conflict"],
            "kg:field": string(conflict.field),
            "kg:crossrefValue": conflict.crossref and string(conflict.crossref),
            "kg:openalexValue": conflict.openalex and string(conflict.openalex),
        },
        {"kg:sourceValue": values},
    )
    return writer.add(name, properties)


def _stated_by(source: str, value: str, name: str, writer: EntityWriter) -> str:
    """Add a node for what one source says, and return its name."""
    return writer.add(name, node({"kg:statedBy": string(source), "kg:statedValue": value}))


def _authors(entity: WorkEntity, writer: EntityWriter) -> Properties:
    links: defaultdict[str, list[str]] = defaultdict(list)
    for position, author in enumerate(entity.authors, 1):
        person = writer.agent(author.person, position)
        if person and author.is_joined:
            writer.keep_earlier_iri(person, position)
        institutions = list(map(writer.link, author.institutions))
        # Written out, without `node`, since a graph has several of these for each work.
        authorship = {TERMS["rdf:type"]: [TERMS["kg:Authorship"]], TERMS["kg:position"]: [integer(position)]}
        if person:
            authorship[TERMS["pro:isHeldBy"]] = [person]
        # A shared person's label comes from all their works, so it may differ from any one byline.
        if author.byline and author.person.keys:
            authorship[TERMS["kg:bylineName"]] = [string(author.byline)]
        if author.printed and (author.person.keys or author.printed.suffix):
            authorship |= _name_parts(author.printed, is_shared=bool(author.person.keys))
        if author.corresponding:
            authorship[TERMS["kg:corresponding"]] = [TRUE]
        if institutions:
            authorship[TERMS["pro:relatesToOrganization"]] = list(dict.fromkeys(institutions))
        if author.affiliations:
            authorship[TERMS["kg:affiliationText"]] = list(dict.fromkeys(map(string, author.affiliations)))
        links["kg:authorship"].append(writer.add(writer.own("authorship", position), authorship))
        links["kg:institution"] += institutions
        if person:
            links["dcterms:creator"].append(person)
    links["kg:institution"] += map(writer.link, entity.work.institutions)
    if entity.work.addresses:
        links["kg:addressText"] += map(string, entity.work.addresses)
    for position, contribution in enumerate(entity.work.contributors, 1):
        if person := writer.agent(contribution.person, f"{contribution.role}-{position}"):
            links[_ROLES[contribution.role]].append(person)
            if contribution.role == "editor":
                editorships = links["kg:editorship"]
                editorships.append(_editorship(contribution.person, person, len(editorships) + 1, writer))
    return node({"kg:authorsIncomplete": TRUE if entity.work.authors_cut else None}, dict(links))


def _editorship(editor: Person, term: str, position: int, writer: EntityWriter) -> str:
    properties = node({"kg:editorPosition": integer(position), "kg:editor": term})
    properties |= _name_parts(editor, is_shared=bool(editor.keys))
    return writer.add(writer.own("editorship", position), properties)


def _name_parts(parts: Person, *, is_shared: bool) -> Properties:
    """State the parts of a name as one work prints it.

    A person who is not shared with other works has the given and family name on their own node, so only the
    suffix is stated here.
    """
    properties = {TERMS["kg:bylineSuffix"]: [string(parts.suffix)]} if parts.suffix else {}
    if is_shared:
        if parts.family:
            properties[TERMS["kg:bylineFamilyName"]] = [string(parts.family)]
        if parts.given:
            properties[TERMS["kg:bylineGivenName"]] = [string(parts.given)]
    return properties


def _access(work: Work, writer: EntityWriter) -> Properties:
    locations = [
        writer.add(
            writer.own("location", number),
            node(
                {
                    "rdf:type": TERMS["kg:Location"],
                    "kg:venue": writer.link_if(location.venue),
                    "kg:landingPage": location.url and iri(location.url),
                    "kg:fullText": location.pdf and iri(location.pdf),
                    "kg:version": location.version and string(location.version),
                    "dcterms:license": location.license and _license(location.license),
                    "kg:openAccess": TRUE if location.is_open else None,
                }
            ),
        )
        for number, location in enumerate(work.locations, 1)
    ]
    delayed = [
        writer.add(
            writer.own("embargo", keys.digest(license)[:12]),
            node({"kg:embargoedLicense": iri(license), "kg:licenseStartDate": date(start)}),
        )
        for license, start in (embargoes(work).items() if work.license_starts else ())
    ]
    return node(
        {
            "kg:landingPage": work.landing_page and iri(work.landing_page),
            "kg:oaStatus": work.oa_status and string(work.oa_status),
            "kg:oaUrl": work.oa_url and iri(work.oa_url),
            "kg:apcListUsd": _integer_if(work.apc_list),
            "kg:apcPaidUsd": _integer_if(work.apc_paid),
        },
        {
            "dcterms:license": work.licenses and map(_license, work.licenses),
            "kg:tdmLicense": work.tdm_licenses and map(_license, work.tdm_licenses),
            "kg:embargo": delayed,
            "kg:fullText": work.full_texts and map(iri, work.full_texts),
            "kg:location": locations,
        },
    )


def _license(url: str) -> str:
    return iri(license_iri(url))


def _citations(entity: WorkEntity, writer: EntityWriter) -> Properties:
    work = entity.work
    year_property, count_property = TERMS["kg:citationYear"], TERMS["kg:citationCount"]
    years = [
        writer.add(
            writer.own("citations", year), {year_property: [integer(year)], count_property: [integer(count)]}
        )
        for year, count in work.yearly_citations
    ]
    other_counts = [
        _stated_by(source, integer(count), writer.own("citations", source), writer)
        for source, count in entity.cited_by.items()
        if source not in ("crossref", "openalex")  # which have properties of their own
    ]
    return node(
        {
            "kg:citedByCount": _integer_if(work.cited_by),
            "kg:crossrefCitedByCount": _integer_if(entity.cited_by.get("crossref")),
            "kg:openalexCitedByCount": _integer_if(entity.cited_by.get("openalex")),
            "kg:referenceCount": _integer_if(entity.reference_count or None),
            "kg:fwci": None if work.fwci is None else decimal(work.fwci),
            "kg:citationPercentile": None if work.percentile is None else decimal(work.percentile),
        },
        {
            "cito:cites": work.cites and writer.all_canonical(work.cites),
            "kg:unresolvedReference": entity.unresolved_references
            and writer.all_canonical(entity.unresolved_references),
            "kg:referenceText": work.reference_texts and map(string, work.reference_texts),
            "kg:yearlyCitations": years,
            "kg:sourceCitedByCount": other_counts,
        },
    )


def _subjects(work: Work, writer: EntityWriter) -> Properties:
    terms: list[str] = []
    keywords: list[str] = []
    taggings = []
    term_property, score_property = TERMS["kg:term"], TERMS["kg:score"]
    for tagging in work.taggings:
        key, score = tagging.term.keys[0], tagging.score
        term = writer.canonical(key)
        properties = {term_property: [term]}
        if score is not None:
            properties[score_property] = [decimal(score)]
        taggings.append(writer.add(writer.own("tagging", keys.value(key)), properties))
        if tagging.term.scheme == "topics" or round(score or 0, 4) >= _SUBJECT_SCORE:
            terms.append(term)
    for subject in work.terms:
        (keywords if subject.scheme == "keywords" else terms).append(writer.canonical(subject.keys[0]))
    return node(
        {"fabio:hasPrimarySubjectTerm": writer.without_aliases(work.primary_topic)},
        {
            "fabio:hasSubjectTerm": terms,
            "kg:tagging": taggings,
            "kg:keywordTerm": keywords,
            "prism:keyword": map(string, work.keywords + work.author_keywords),
            "kg:authorKeyword": work.author_keywords and map(string, work.author_keywords),
            "kg:indexKeyword": work.index_keywords and map(string, work.index_keywords),
        },
    )


def _integer_if(number: int | None) -> str | None:
    return None if number is None else integer(number)
