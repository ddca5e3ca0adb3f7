"""Looking keys up in a table that is spread out.

Only the keys travel, each once from a partition, and the answers come back. A join would send
every work that mentions a large university to the one worker that holds its aliases.
"""

from collections.abc import Iterable

import msgspec

from scholargraph.cluster.tables import Rows, Table, Tables, pairs, rows

_decode = msgspec.msgpack.Decoder(dict[str, str]).decode


def questions(keys: Iterable[str], asker: Rows) -> Rows:
    """Make a row for each key to look up, with the address that its answer is to go to.

    `asker` is a partition of a shuffled table, so any of its keys serves as that address.
    """
    address = asker["key"].iloc[0].encode() if len(asker) else b""
    return rows((key, address) for key in set(keys))


def look_up(tables: Tables, asked: Table, table: Table) -> Table:
    """Look keys up in `table`, and return each answer in the partition that asked for it.

    `table` must be shuffled, and its values must be text.
    """
    return tables.shuffle(tables.step(_answer, tables.shuffle(asked), table))


def answers_in(answers: Rows) -> dict[str, str]:
    return {key: value for _, encoded in pairs(answers) for key, value in _decode(encoded).items()}


def as_dict(partition: Rows) -> dict[str, str]:
    return {key: value.decode() for key, value in pairs(partition)}


def _answer(asked: Rows, partition: Rows) -> Rows:
    known = as_dict(partition)
    answers: dict[bytes, dict[str, str]] = {}
    for key, address in pairs(asked):
        if key in known:
            answers.setdefault(address, {})[key] = known[key]
    return rows((address.decode(), msgspec.msgpack.encode(found)) for address, found in answers.items())
