"""Random graphs, with mixed datatypes and cycles, and random queries about them."""

import pyoxigraph as ox

PROLOGUE = "PREFIX : <urn:x:> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> "
IRIS = [":a", ":b", ":c", ":d", ":e", "<http://example.org/é#a>"]
LATER_IRIS = [":aa", ":b1", ":b2", "<a:a>", "<z:z>"]
INTEGERS = ["0", "1", "2", "3", "-2", "10", '"02"^^xsd:int', "9223372036854775807"]
NUMBERS = [*INTEGERS, "0.5", "2.0", "-2.5", "-0.55", "0.0", "1234.125", "1.5e0", "2e0", "1e21", "-0e0"]
NUMBERS += ['"2.5"^^xsd:float', '"NaN"^^xsd:double', '"INF"^^xsd:double', "1.25e-7"]
STRINGS = ['""', '"a"', '"ab"', '"Ab c"', '"10"', '"-1.5"', '"true"', '"urn:x:a"', '"2020"', r'"q\"\\\n\t"']
STRINGS += ['"a"@en', '"ab"@en', '"a"@de', '"b"@en-GB', '"Straße İ ΟΔΟΣ 😀"', '"2020-02-29"']
DATES = ['"2020"^^xsd:gYear', '"2021"^^xsd:gYear', '"2020-02"^^xsd:gYearMonth', '"2020-02-29"^^xsd:date']
DATES += ['"2019-12-31"^^xsd:date']
TIMES = [f'"2020-02-29T{time}"^^xsd:dateTime' for time in ("10:00:00Z", "11:00:00+01:00", "09:30:00.5Z")]
TIMES += ['"2020-02-29T10:00:00"^^xsd:dateTime', '"2021-01-01T00:00:00-03:30"^^xsd:dateTime']
OTHERS = ["true", "false", '"x"^^:type', '"y"^^:type', '"x"^^xsd:integer', '"http://a/"^^xsd:anyURI']
RARE = ['"P1D"^^xsd:duration', '"2020-02-29Z"^^xsd:date', '"10:00:00"^^xsd:time']
ANY = [*IRIS, *NUMBERS, *STRINGS, *DATES, *TIMES, *OTHERS]
OBJECTS = {
    ":p": [*IRIS, "_:x", "_:y"],
    ":q": IRIS,
    ":i": INTEGERS[:-1],
    ":n": NUMBERS,
    ":s": STRINGS,
    ":t": [*DATES, *TIMES],
    ":m": [*ANY, "_:x"],
}
VARIABLES = ["?a", "?b", "?c", "?d"]
ONE_ARGUMENT = """STR LANG DATATYPE isIRI isBlank isLiteral isNumeric ABS CEIL FLOOR ROUND STRLEN UCASE LCASE
    IRI ENCODE_FOR_URI YEAR MONTH DAY HOURS MINUTES SECONDS TZ MD5 SHA1 SHA256 ! - + xsd:string xsd:integer
    xsd:decimal xsd:double xsd:float xsd:boolean xsd:date xsd:dateTime xsd:gYear xsd:gYearMonth"""
TWO_ARGUMENTS = (
    "CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER CONCAT SUBSTR sameTerm COALESCE LANGMATCHES".split()
)
COMPARISONS = ["=", "!=", "<", "<=", ">", ">="]
REGEXES = [
    "a",
    "^a",
    "b$",
    "A|c",
    r"\\d+",
    r"^\\w+$",
    r"\\s",
    "[^a-c]",
    "(a)(b)?",
    ".*",
    r"\\bab\\b",
    "(",
    "a*",
]


def random_quads(random, count, subjects=IRIS):
    lines = []
    for _ in range(count):
        predicate = random.choice([":p", ":p", ":q", *OBJECTS])
        object = random.choice(RARE if predicate == ":m" and random.random() < 0.05 else OBJECTS[predicate])
        if predicate == ":q":
            object = random.choice(subjects)
        graph = random.choice(["", "", "", "", ":g", ":h"])
        lines.append(f"{graph} {{ {random.choice([*subjects, '_:x'])} {predicate} {object} }}")
    return list(ox.parse(PROLOGUE + "\n".join(lines), ox.RdfFormat.TRIG))


class Queries:
    """Writes queries, but none whose answer may rightly differ between engines, as a SAMPLE's may."""

    def __init__(self, random):
        self.random, self.choice, self._made = random, random.choice, 0
        self._sub_selects = []

    def chance(self, share):
        return self.random.random() < share

    def new_variable(self):
        self._made += 1
        return f"?v{self._made}"

    def query(self):
        """Return a query, and whether the order of its rows is settled."""
        form = self.random.random()
        dataset = (
            self.choice(["FROM :g", "FROM :g FROM :h", "FROM :h FROM NAMED :g"]) if self.chance(0.04) else ""
        )
        if form < 0.05:
            return f"{PROLOGUE} ASK {dataset} {self.group(2)}", False
        if form < 0.1:
            template = "?a :r ?b . ?b ?c ?d . ?c :r 1" + self.choice(["", " . [] :r ?a"])
            return f"{PROLOGUE} CONSTRUCT {{ {template} }} {dataset} {self.group(1)}", False
        if form < 0.4:
            patterns = " ".join(f"[] {self.choice([*OBJECTS][1:])} {one} ." for one in VARIABLES[:2])
            return (
                f"{PROLOGUE} SELECT ?a ?b ({self.expression(2, VARIABLES[:2])} AS ?x) {{ {patterns} }}",
                False,
            )
        if form < 0.47:
            key = self.choice(["?b", "DESC(?b)", "STR(?b)", "DESC(STR(?b))"])
            text = f"SELECT DISTINCT ?a {{ ?a {self.choice([*OBJECTS])} ?b }} ORDER BY {key} DESC(?a)"
            return f"{PROLOGUE} {text}", True
        select, is_ordered = self.select(2, dataset)
        return PROLOGUE + select, is_ordered

    def report(self, dataset):
        """Links between nodes and some of their values, grouped or made distinct, as in most real queries."""
        nodes = VARIABLES[:3]
        links = [self.random.sample(nodes, 2) for _ in range(self.choice([1, 2, 3]))]
        members = [f"{one} {self.choice([':p', ':q', ':q', ':q+'])} {other} ." for one, other in links]
        keys = self.random.sample(nodes, self.choice([1, 2]))
        for node, value in zip(keys[:], ("?d", "?f"), strict=False):
            members.append(f"{node} {self.choice([*OBJECTS])} {value} .")
            keys += [value] * self.chance(0.8)
        members += [self.member(1)] * self.chance(0.3)
        pattern, keys = f"{dataset} {{ {' '.join(members)} }}", " ".join(keys)
        if self.chance(0.3):
            return f"SELECT DISTINCT {keys} {pattern}"
        return f"SELECT {keys} ({self.aggregate()} AS ?e) {pattern} GROUP BY {keys}"

    def select(self, depth, dataset=""):
        if self.chance(0.12):
            return self.report(dataset), False
        pattern, distinct = self.group(depth), self.choice(["", "", "DISTINCT"])
        chosen = self.random.sample(VARIABLES, self.random.randint(1, 3))
        if self.chance(0.3):
            keys = chosen[1:]
            made = self.new_variable()
            grouping = f"GROUP BY {' '.join(keys)}" if keys else ""
            having = f"HAVING ({self.aggregate()} {self.choice(COMPARISONS)} 2)" if self.chance(0.2) else ""
            columns = f"{' '.join(keys)} ({self.aggregate()} AS {self.choice([made, made, '?e'])})"
            return f"SELECT {distinct} {columns} {dataset} {pattern} {grouping} {having}", False
        if self.chance(0.2):
            # Terms such as 2 and 2.0 tie, so their texts and datatypes follow.
            keys = " ".join(f"{self.choice(['ASC', 'DESC'])}({one})" for one in chosen)
            keys += "".join(f" STR({one}) DATATYPE({one})" for one in chosen)
            part = self.choice(["", "LIMIT 3", "OFFSET 1", "LIMIT 2 OFFSET 2"])
            return f"SELECT {distinct} {' '.join(chosen)} {dataset} {pattern} ORDER BY {keys} {part}", True
        values = self.values() if self.chance(0.05) else ""
        return f"SELECT {distinct} {self.choice([' '.join(chosen), '*'])} {dataset} {pattern} {values}", False

    def aggregate(self):
        distinct, variable = self.choice(["", "", "DISTINCT "]), self.choice(VARIABLES)
        extreme, is_middling = self.choice(["MIN", "MAX"]), f"ABS({variable}) < 9999 && ABS({variable}) > 0.1"
        argument = self.expression(1) if self.chance(0.2) else variable
        return self.choice(
            [
                f"COUNT({distinct}*)",
                f"COUNT({distinct}{argument})",
                f"COUNT({distinct}{argument})",
                # The order of adding matters to large numbers, and which of two equal terms is least is open.
                f"{self.choice(['SUM', 'AVG'])}({distinct}IF({is_middling}, {variable}, 1))",
                f"{self.choice(['SUM', 'AVG'])}({distinct}STRLEN({variable}))",
                f"{extreme}(STR({argument}))",
                f"{extreme}(IF(isNumeric({variable}), xsd:decimal({variable}), {variable})) < 2",
                f"{extreme}(IF(isNumeric({variable}) || HOURS({variable}) > 0, 1, {variable}))",
                f"STRLEN(GROUP_CONCAT({distinct}{argument}; SEPARATOR = '--'))",
                f"isLiteral(SAMPLE(STR({variable})))",
            ]
        )

    def group(self, depth):
        members = [self.triple()] if self.chance(0.85) else []
        members += [
            self.member(depth) for _ in range(self.choice([0, 1, 1, 2, 2, 3] if depth else [0, 0, 1]))
        ]
        return f"{{ {' '.join(members)} }}"

    def member(self, depth):
        kind = self.choice(
            "triple triple path filter filter values bind".split() + ["nested"] * 5 * bool(depth)
        )
        match kind:
            case "triple":
                return self.triple()
            case "path":
                return f"{self.node()} {self.path(2)} {self.node()} ."
            case "filter":
                return f"FILTER({self.condition(depth)})"
            case "values":
                return self.values()
            case "bind":
                return f"BIND({self.expression(1)} AS {self.choice([self.new_variable(), '?d'])})"
        if self._sub_selects and self.chance(0.1):
            return self.choice(self._sub_selects)
        inner = self.group(depth - 1)
        self._sub_selects.append(sub_select := f"{{ {self.select(depth - 1)[0]} }}")
        return self.choice(
            [
                f"OPTIONAL {inner}",
                f"OPTIONAL {inner}",
                f"MINUS {inner}",
                f"{inner} UNION {self.group(depth - 1)}",
                f"FILTER {self.choice(['', 'NOT'])} EXISTS {inner}",
                f"GRAPH {self.choice([':g', '?g', '?g', '?a', ':absent'])} {inner}",
                sub_select,
                f"{sub_select} {self.choice(['', 'UNION', 'MINUS'])} {sub_select}",
                inner,
            ]
        )

    def node(self):
        return self.choice([*IRIS, ":absent", ":b1"] if self.chance(0.15) else VARIABLES[:3])

    def triple(self):
        predicate = self.choice([":p", ":p", ":p", ":q", ":q", ":q", *OBJECTS, "?c", "?d"])
        object = self.choice(OBJECTS.get(predicate, ANY)) if self.chance(0.1) else self.choice(VARIABLES)
        return f"{self.node()} {predicate} {'?b' if object.startswith('_') else object} ."

    def path(self, depth):
        if not depth:
            return self.choice([":p", ":q", ":p", ":q", ":m", ":absent"])
        one, other = self.path(depth - 1), self.path(self.choice([0, depth - 1]))
        forms = [
            f"({one})*",
            f"({one})+",
            f"({one})?",
            f"^({one})",
            f"({one}/{other})",
            f"({one}|{other})",
            one,
        ]
        return self.choice([*forms, self.choice(["!:p", "!(:m|^:q)", "!^:p"])])

    def values(self):
        variables = self.random.sample(VARIABLES, self.choice([1, 1, 2]))
        terms = [*IRIS, *IRIS, ":absent", "UNDEF", "UNDEF", "1", "02", '"a"', ":p", ":q"]
        rows = [" ".join(self.choice(terms) for _ in variables) for _ in range(self.choice([0, 1, 2, 3, 4]))]
        return f"VALUES ({' '.join(variables)}) {{ {' '.join(f'({row})' for row in rows)} }}"

    def condition(self, depth):
        one, other = self.choice(VARIABLES), self.choice(VARIABLES)
        text = self.choice([f"STR({other})", "'urn:x:b'", "'urn:x:b0'"])
        simple = [
            f"{one} {self.choice(COMPARISONS)} {other}",
            f"{one} {self.choice(['=', '!='])} {self.choice(IRIS + ANY)}",
            f"{self.choice(['', '!'])}BOUND({one})",
            f"STR({one}) {self.choice(COMPARISONS)} {text}",
            f"STRSTARTS(STR({one}), {self.choice([repr('urn:x:b'), repr('urn'), repr(''), repr('#')])})",
            f"{one} {self.choice(['IN', 'NOT IN'])} ({', '.join(self.random.sample(IRIS + ANY[:12], 2))})",
            self.expression(2),
        ]
        if depth and self.chance(0.15):
            return f"{self.choice(simple)} || {self.choice(['', 'NOT'])} EXISTS {self.group(depth - 1)}"
        if self.chance(0.2):
            return f"{self.choice(simple)} {self.choice(['&&', '||'])} {self.choice(simple)}"
        return self.choice(simple)

    def expression(self, depth, variables=VARIABLES):
        if not depth:
            return self.choice(variables if self.chance(0.75) else ANY)
        a, b, c = (self.expression(self.choice([0, depth - 1]), variables) for _ in range(3))
        flags = self.choice(["", "", ', "i"', ', "s"', ', "q"'])
        return self.choice(
            [
                *[f"{self.choice(ONE_ARGUMENT.split())}({a})" for _ in range(6)],
                *[f"{self.choice(TWO_ARGUMENTS)}({a}, {b})" for _ in range(3)],
                *[f"(({a}) {self.choice('+-*/')} ({b}))" for _ in range(3)],
                *[f"(({a}) {self.choice([*COMPARISONS, '&&', '||'])} ({b}))" for _ in range(3)],
                f"IF({a}, {b}, {c})",
                self.choice(
                    [f"SUBSTR({a}, 2, {b})", f"(({a}) IN ({b}, {c}))", f'LANGMATCHES(LANG({a}), "en")']
                ),
                f'REGEX({a}, "{self.choice(REGEXES)}"{flags})',
                f'REPLACE({a}, "{self.choice(REGEXES)}", "{self.choice(["", "-", "[$1]", "$0$0"])}"{flags})',
                self.choice(
                    [
                        f'STRLANG({a}, "EN")',
                        f"STRDT({a}, {self.choice([':type', 'xsd:integer', 'xsd:date'])})",
                    ]
                ),
            ]
        )
