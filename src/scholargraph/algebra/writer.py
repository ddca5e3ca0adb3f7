"""Writing a query's algebra as SPARQL that Oxigraph reads as the same algebra."""

from pyoxigraph import Literal, NamedNode, Variable

from scholargraph.algebra.scope import fresh_variables, mentioned
from scholargraph.algebra.tree import (
    Aggregate,
    Alternatives,
    AnyBut,
    Bind,
    Call,
    Exists,
    Expression,
    Filter,
    Graph,
    Inverse,
    Join,
    Lateral,
    LeftJoin,
    Minus,
    Named,
    Path,
    PathPattern,
    Pattern,
    Query,
    Repeated,
    Select,
    Service,
    Steps,
    Triple,
    Union,
    Values,
)

_INDENT = "  "


def write_query(query: Query) -> str:
    """Write a query with its IRIs in full.

    Only a SELECT of no variables does not read back the same. It has to be written with a star, which also
    shows the variables that stand for blank nodes.
    """
    lines = [f"BASE <{query.base_iri}>"] if query.base_iri else []
    if query.form == "SELECT":
        lines.append(_select_clause(query.select, "*"))
    elif query.form == "CONSTRUCT":
        lines += ["CONSTRUCT {", *(f"{_INDENT}{s} {p} {o} ." for s, p, o in query.template), "}"]
    elif query.form == "DESCRIBE":
        described = query.described or [column.variable for column in query.select.columns]
        lines.append("DESCRIBE " + (" ".join(map(str, described)) or _unused_variable(query)))
    else:
        lines.append(query.form)
    if query.dataset:
        lines += [f"FROM {graph}" for graph in query.dataset.default]
        lines += [f"FROM NAMED {graph}" for graph in query.dataset.named]
    return "\n".join(lines + _body(query.select)) + "\n"


def _unused_variable(node: object) -> str:
    return str(next(fresh_variables(" ".join(map(str, mentioned(node))), "unused")))


def _select_clause(select: Select, if_no_columns: str) -> str:
    columns = " ".join(map(_named, select.columns)) or if_no_columns
    return " ".join(filter(None, ("SELECT", select.duplicates, columns)))


def _named(named: Named) -> str:
    if named.expression == named.variable:
        return str(named.variable)
    return f"({write_expression(named.expression)} AS {named.variable})"


def _body(select: Select) -> list[str]:
    """Write the WHERE clause and the solution modifiers."""
    lines = _braced("WHERE ", _members(select.pattern))
    if select.group_by:
        lines.append("GROUP BY " + " ".join(map(_named, select.group_by)))
    if select.having is not None:
        lines.append(f"HAVING ({write_expression(select.having)})")
    if select.order_by:
        keys = (
            f"{'DESC' if is_down else 'ASC'}({write_expression(key)})" for key, is_down in select.order_by
        )
        lines.append("ORDER BY " + " ".join(keys))
    if select.offset:
        lines.append(f"OFFSET {select.offset}")
    if select.limit is not None:
        lines.append(f"LIMIT {select.limit}")
    return lines + (_members(select.values) if select.values else [])


def _braced(start: str, lines: list[str]) -> list[str]:
    return [start + "{", *(_INDENT + line for line in lines), "}"]


def _members(pattern: Pattern) -> list[str]:
    """Write what stands between the braces of a group that is this pattern."""
    match pattern:
        case Triple(subject, predicate, object):
            return [f"{subject} {predicate} {object} ."]
        case PathPattern(subject, path, object):
            return [f"{subject} {_path(path)} {object} ."]
        case Join(parts):
            return [line for place, part in enumerate(parts) for line in _part(part, is_first=not place)]
        case Union(branches):
            groups = [_braced("UNION " if place else "", _members(one)) for place, one in enumerate(branches)]
            return [line for group in groups for line in group]
        case LeftJoin(left, right, condition):
            inside = _part(right) if condition is None else _members(Filter(right, condition))
            return _part(left) + _braced("OPTIONAL ", inside)
        case Minus(left, right):
            return _part(left) + _braced("MINUS ", _members(right))
        case Lateral(left, right):
            return _part(left) + _braced("LATERAL ", _members(right))
        case Filter(inner, condition):
            return [*_part(inner), f"FILTER ({write_expression(condition)})"]
        case Bind(inner, variable, expression):
            return [*_part(inner), f"BIND ({write_expression(expression)} AS {variable})"]
        case Values(variables, rows):
            written = [
                "(" + " ".join("UNDEF" if one is None else str(one) for one in row) + ")" for row in rows
            ]
            return _braced(f"VALUES ({' '.join(map(str, variables))}) ", written)
        case Graph(name, inner):
            return _braced(f"GRAPH {name} ", _members(inner))
        case Service(name, inner, is_silent):
            return _braced(f"SERVICE {'SILENT ' if is_silent else ''}{name} ", _members(inner))
        case Select():
            return [
                _select_clause(pattern, "" if pattern.columns else _unused_variable(pattern)),
                *_body(pattern),
            ]


def _part(pattern: Pattern, *, is_first: bool = True) -> list[str]:
    """Write a pattern that stands among others in a group.

    It gets braces of its own if it would otherwise apply to the others too, as a FILTER or an OPTIONAL does.
    """
    takes_in_earlier = isinstance(pattern, LeftJoin | Minus | Lateral | Bind)
    if isinstance(pattern, Filter | Select) or (takes_in_earlier and not is_first):
        return _braced("", _members(pattern))
    return _members(pattern)


def _path(path: Path) -> str:
    match path:
        case NamedNode():
            return str(path)
        case Inverse(inner):
            return f"(^{_path(inner)})"
        case Steps(steps):
            return f"({'/'.join(map(_path, steps))})"
        case Alternatives(choices):
            return f"({'|'.join(map(_path, choices))})"
        case Repeated(inner, times):
            return f"({_path(inner)}{times})"
        case AnyBut(predicates):
            return f"(!({'|'.join(map(str, predicates))}))"


def write_expression(expression: Expression) -> str:
    """Write an expression on one line, with brackets around each operator."""
    match expression:
        case NamedNode() | Literal() | Variable():
            return str(expression)
        case Exists(pattern):
            return f"EXISTS {{ {' '.join(line.strip() for line in _members(pattern))} }}"
        case Aggregate(name, argument, is_distinct, separator):
            inside = "*" if argument is None else write_expression(argument)
            options = "" if separator == " " else f"; SEPARATOR = {Literal(separator)}"
            return f"{name}({'DISTINCT ' if is_distinct else ''}{inside}{options})"
        case Call(name, arguments):
            return _call(name, [write_expression(argument) for argument in arguments])


def _call(name: str, arguments: list[str]) -> str:
    if name == "IN":
        return f"({arguments[0]} IN ({', '.join(arguments[1:])}))"
    if name[0].isalpha():
        function = f"<{name}>" if ":" in name else name
        return f"{function}({', '.join(arguments)})"
    if len(arguments) == 1:
        return f"({name}{arguments[0]})"
    return "(" + f" {name} ".join(arguments) + ")"
