"""People, organisations, venues, grants, subjects, events and licences as triples."""

from scholargraph.model import keys
from scholargraph.model.descriptions import Event, Grant, License, Organization, Person, Subject, Venue
from scholargraph.model.types import SUBJECT_SCHEMES, VENUE_CLASSES
from scholargraph.rdf.namespaces import TERMS
from scholargraph.rdf.terms import TRUE, Properties, date, decimal, integer, iri, node, string
from scholargraph.rdf.writer import EntityWriter, person_properties
from scholargraph.resolve.entities import ThingEntity


def thing_properties(entity: ThingEntity, writer: EntityWriter) -> Properties:
    """Return the properties of a thing's own node, and add any further nodes to the writer."""
    thing = entity.thing
    match thing:
        case Person():
            properties = _person(thing, writer)
        case Organization():
            properties = _organization_links(thing, writer)
            if not entity.is_described:
                return properties
            properties |= _organization(entity.key, thing)
        case Venue():
            properties = _venue(thing, writer)
        case Grant():
            properties = _grant(entity.key, thing, writer)
        case Subject():
            properties = _subject(thing, writer)
        case Event():
            properties = _event(thing)
        case License():
            return _license(thing, writer)
    if isinstance(thing, Organization | Venue | Subject) and thing.wikidata:
        properties[TERMS["kg:wikidata"]] = [f"<http://www.wikidata.org/entity/{thing.wikidata}>"]
    if isinstance(thing, Person | Organization | Venue | Subject) and thing.other_names:
        properties |= node(
            {}, {"skos:altLabel": [string(one) for one in thing.other_names if one != thing.name]}
        )
    return properties | writer.identifiers()


def _person(person: Person, writer: EntityWriter) -> Properties:
    properties = person_properties(person)
    if person.last_known_at:
        properties |= node({}, {"kg:lastKnownInstitution": map(writer.link, person.last_known_at)})
    return properties


def _organization(key: str, organization: Organization) -> Properties:
    # Never foaf:name: FRAPO's axioms would make the organisation a person. Never foaf:homepage:
    # two organisations that share one would become the same.
    classes = (
        ["foaf:Organization", "frapo:FundingAgency"] if organization.is_funder else ["foaf:Organization"]
    )
    return node(
        {
            "rdfs:label": organization.name and string(organization.name),
            "frapo:hasCountryCode": organization.country and string(organization.country),
            "kg:city": organization.city and string(organization.city),
            "kg:status": organization.status and string(organization.status),
            "rdfs:seeAlso": organization.homepage and iri(organization.homepage),
            "kg:unresolved": TRUE if key.startswith(keys.NAME_ONLY) else None,
        },
        {
            "rdf:type": [TERMS[name] for name in classes],
            "kg:organizationType": map(string, organization.types),
        },
    )


def _organization_links(organization: Organization, writer: EntityWriter) -> Properties:
    return node(
        {},
        {
            "org:transitiveSubOrganizationOf": writer.others(organization.parents),
            "kg:listedUnder": writer.others(organization.listed_under),
            "kg:successor": writer.others(organization.successors),
        },
    )


def _venue(venue: Venue, writer: EntityWriter) -> Properties:
    name = venue.name and string(venue.name)
    series = writer.link_if(venue.series)
    return node(
        {
            "rdfs:label": name,
            "dcterms:title": name,
            "fabio:hasIssnL": venue.issn_l and string(venue.issn_l),
            "bibo:doi": venue.doi and string(venue.doi),
            "dcterms:publisher": writer.link_if(venue.publisher),
            "frbr:partOf": None if series == writer.subject else series,
            "rdfs:seeAlso": venue.homepage and iri(venue.homepage),
            "kg:inDoaj": TRUE if venue.in_doaj else None,
        },
        {
            "rdf:type": [TERMS["kg:Venue"], *(TERMS[one] for one in VENUE_CLASSES[venue.kind or "other"])],
            "bibo:issn": writer.values("issn"),
            "bibo:isbn": writer.values("isbn"),
        },
    )


def _grant(key: str, grant: Grant, writer: EntityWriter) -> Properties:
    label = grant.name or grant.number
    people = (writer.agent(person, f"investigator-{n}") for n, person in enumerate(grant.investigators, 1))
    if key.startswith("award:"):
        funder: str | None = writer.canonical(keys.award_parts(key)[0])
    else:
        funder = writer.link_if(grant.funder)
    return node(
        {
            "rdf:type": TERMS["frapo:Grant"],
            "rdfs:label": label and string(label),
            "dcterms:title": grant.name and string(grant.name),
            "dcterms:description": grant.summary and string(grant.summary),
            "frapo:hasGrantNumber": grant.number and string(grant.number),
            "frapo:isAwardedBy": funder,
            "kg:amount": None if grant.amount is None else decimal(grant.amount),
            "kg:currency": grant.currency and string(grant.currency),
            "kg:startDate": grant.start and date(grant.start),
            "kg:endDate": grant.end and date(grant.end),
        },
        {"kg:investigator": [person for person in people if person]},
    )


def _subject(subject: Subject, writer: EntityWriter) -> Properties:
    name = subject.name and string(subject.name)
    broader = (writer.canonical(one.keys[0]) for one in subject.broader)
    return node(
        {
            "rdf:type": TERMS["skos:Concept"],
            "rdfs:label": name,
            "skos:prefLabel": name,
            "skos:definition": subject.definition and string(subject.definition),
            "skos:inScheme": TERMS[SUBJECT_SCHEMES[subject.scheme]],
            "kg:level": None if subject.depth is None else integer(subject.depth),
        },
        {"skos:broader": [term for term in broader if term != writer.subject]},
    )


def _license(license: License, writer: EntityWriter) -> Properties:
    return node(
        {"rdf:type": TERMS["dcterms:LicenseDocument"], "rdfs:label": license.name and string(license.name)},
        {"owl:sameAs": [term for term in map(iri, license.spellings) if term != writer.subject]},
    )


def _event(event: Event) -> Properties:
    return node(
        {
            "rdf:type": TERMS["bibo:Conference"],
            "rdfs:label": event.name and string(event.name),
            "kg:acronym": event.acronym and string(event.acronym),
            "kg:place": event.place and string(event.place),
            "kg:startDate": event.start and date(event.start),
            "kg:endDate": event.end and date(event.end),
        }
    )
