"""Queries that exercise one feature of SPARQL each, over the whole graph, as a newcomer might write them."""


def _count(pattern):
    return f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}"


def _sum(expression, pattern):
    return f"SELECT (SUM({expression}) AS ?n) {{ {pattern} }}"


UNTUNED = {
    "triples": _count("?s ?p ?o"),
    "subjects": "SELECT (COUNT(DISTINCT ?s) AS ?n) { ?s ?p ?o }",
    "predicates": "SELECT (COUNT(DISTINCT ?p) AS ?n) { ?s ?p ?o }",
    "objects": "SELECT (COUNT(DISTINCT ?o) AS ?n) { ?s ?p ?o }",
    "literals": _count("?s ?p ?o FILTER(isLiteral(?o))"),
    "blank nodes": _count("?s ?p ?o FILTER(isBlank(?s))"),
    "by predicate": "SELECT ?p (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?p ORDER BY DESC(?n) ?p",
    "by class": "SELECT ?c (COUNT(?s) AS ?n) { ?s a ?c } GROUP BY ?c ORDER BY DESC(?n) ?c",
    "by datatype": "SELECT ?d (COUNT(*) AS ?n) { ?s ?p ?o BIND(DATATYPE(?o) AS ?d) } GROUP BY ?d",
    "predicates of a class": "SELECT DISTINCT ?p { ?s a foaf:Person ; ?p ?o }",
    "largest subjects": "SELECT ?s (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY ?s ORDER BY DESC(?n) ?s LIMIT 10",
    "class links": "SELECT ?p ?c (COUNT(*) AS ?n) { ?s a kg:Publication ; ?p ?o . ?o a ?c } GROUP BY ?p ?c",
    "join": _count("?w dcterms:creator ?a . ?a foaf:name ?name"),
    "join with a large result": _count("?w dcterms:creator ?a ; cito:cites ?c"),
    "join on two variables": _count("?a cito:cites ?b . ?b cito:cites ?a"),
    "join on a literal": _count("?w dcterms:title ?t . ?x rdfs:label ?t"),
    "star": _count(
        "?w a fabio:JournalArticle ; kg:year ?y ; dcterms:title ?t ; bibo:volume ?v ; bibo:doi ?d"
    ),
    "chain": _count("?w kg:authorship ?a . ?a pro:relatesToOrganization ?o . ?o frapo:hasCountryCode ?c"),
    "two citations": _count("?a cito:cites ?b . ?b cito:cites ?c . ?a kg:year 2020"),
    "triangle": _count("?a cito:cites ?b, ?c . ?b cito:cites ?c"),
    "union": _count("?w kg:year ?y { ?w dcterms:creator ?x } UNION { ?w kg:institution ?x }"),
    "optional": _count("?p a foaf:Person OPTIONAL { ?p foaf:givenName ?g } OPTIONAL { ?p kg:openalexId ?i }"),
    "optional chain": _count("?w kg:year ?y OPTIONAL { ?w frbr:partOf ?j OPTIONAL { ?j bibo:issn ?i } }"),
    "optional and unbound": _count("?w a kg:Publication OPTIONAL { ?c cito:cites ?w } FILTER(!BOUND(?c))"),
    "minus": _count("?a a kg:Authorship MINUS { ?a pro:relatesToOrganization ?o }"),
    "minus a join": _count("?w dcterms:title ?t MINUS { ?w cito:cites ?c . ?c kg:year ?y }"),
    "exists": _count("?w cito:cites ?c FILTER EXISTS { ?c dcterms:abstract ?a }"),
    "not exists": _count(
        "?a cito:cites ?b FILTER NOT EXISTS { ?a frbr:partOf ?j . ?b frbr:partOf ?j }",
    ),
    "sequence path": _count("?w kg:authorship/pro:isHeldBy/foaf:familyName ?name"),
    "alternative path": _count("?w dcterms:creator|kg:institution|frbr:partOf ?x"),
    "negated path": _count("?w !(rdf:type|cito:cites) ?x"),
    "plus": _count("?w fabio:hasSubjectTerm/skos:broader+ ?field"),
    "star path": _count("?w kg:institution/org:transitiveSubOrganizationOf* ?top"),
    "citations onward": _count(
        "{ SELECT ?w { ?w kg:year 2020 ; cito:cites/kg:year ?y } ORDER BY ?w LIMIT 1 } ?w cito:cites+ ?x"
    ),
    "contains": _count("?s rdfs:label ?l FILTER(CONTAINS(?l, 'ion'))"),
    "contains in any case": _count("?s dcterms:abstract ?a FILTER(CONTAINS(LCASE(STR(?a)), 'data'))"),
    "regex": _count("?s rdfs:label ?l FILTER(REGEX(?l, '^[A-M].*(an|on)$'))"),
    "regex in any case": _count("?s dcterms:title ?t FILTER(REGEX(?t, 'ba.a', 'i'))"),
    "text anywhere": _count("?s ?p ?o FILTER(isLiteral(?o) && CONTAINS(STR(?o), 'Univ'))"),
    "start of an IRI": _count("?w cito:cites ?c FILTER(STRSTARTS(STR(?c), 'https://doi.org/10.1'))"),
    "part of an IRI": _count("?w dcterms:creator ?a FILTER(CONTAINS(STR(?a), 'orcid'))"),
    "language": _count("?s rdfs:label ?l FILTER(LANGMATCHES(LANG(?l), 'en'))"),
    "lengths": _sum("STRLEN(?l)", "?s rdfs:label ?l"),
    "replace": _sum("STRLEN(REPLACE(?n, '[aeiou]', ''))", "?s foaf:name ?n"),
    "upper case": _sum("STRLEN(UCASE(?n))", "?s foaf:name ?n"),
    "prefixes": "SELECT ?p (COUNT(*) AS ?n) { ?w bibo:doi ?d BIND(STRBEFORE(?d, '/') AS ?p) } GROUP BY ?p",
    "numbers": "SELECT (AVG(?s) AS ?mean) (MIN(?s) AS ?least) (MAX(?s) AS ?most) { ?t kg:score ?s }",
    "arithmetic": _sum("ROUND(?s * 100)", "?t kg:score ?s"),
    "division": _sum("?n / (2027 - ?y)", "?w kg:citedByCount ?n ; kg:year ?y"),
    "cast": _count("?w bibo:volume ?v FILTER(xsd:integer(?v) > 50)"),
    "dates": "SELECT ?m (COUNT(*) AS ?n) { ?w dcterms:issued ?d } GROUP BY (MONTH(?d) AS ?m)",
    "date range": _count("?w dcterms:issued ?d FILTER(?d >= '2015-01-01'^^xsd:date)"),
    "mean of counts": "SELECT (AVG(?n) AS ?m) { SELECT (COUNT(*) AS ?n) { ?w cito:cites ?c } GROUP BY ?w }",
    "having": "SELECT ?f (COUNT(*) AS ?n) { ?p foaf:familyName ?f } GROUP BY ?f HAVING(COUNT(*) > 100)",
    "concatenation": _sum(
        "STRLEN(?all)", "SELECT (GROUP_CONCAT(?n) AS ?all) { ?w dcterms:creator/foaf:name ?n } GROUP BY ?w"
    ),
    "sample": _count("SELECT ?w (SAMPLE(?n) AS ?one) { ?w dcterms:creator/foaf:name ?n } GROUP BY ?w"),
    "sorted labels": "SELECT ?s ?l { ?s rdfs:label ?l } ORDER BY ?l ?s LIMIT 100 OFFSET 1000",
    "large result": "SELECT ?w ?t ?y { ?w dcterms:title ?t ; kg:year ?y }",
}
