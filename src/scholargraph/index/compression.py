"""Compressing the index's rows one by one, with a dictionary for each kind of row.

A row is too short to compress well alone, and rows of one kind are much alike. So the first rows of
a kind become its dictionary, which the index keeps. That halves them again, and is no slower.
"""

import re

from scholargraph.formats.compression import zstd
from scholargraph.index.database import Database

SCHEMA = "CREATE TABLE dictionaries (number INTEGER PRIMARY KEY, kind TEXT NOT NULL, body BLOB NOT NULL);"

# A value's first byte says how the rest is stored: as one of these, or with the dictionary of that number.
_AS_IT_IS, _NO_DICTIONARY = 0, 1
_LAST_DICTIONARY = 255
_SHORTEST_WORTH_IT = 100
_LEVEL = 6  # which makes the index a twentieth smaller than 1 does, at no cost that shows in a load
_SAMPLE_BYTES, _SAMPLE_ROWS = 200_000, 50
_DICTIONARY_BYTES, _MOST_FROM_ONE_ROW = 65_536, 4000
_KIND_OF_KEY = re.compile("[a-z]*:?[A-Z]?")  # such as "doi:" or "openalex:W"


class Compression:
    """The dictionaries of one index."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._dictionaries: dict[int, zstd.ZstdDict] = {}
        self._compressors: dict[str, tuple[bytes, zstd.ZstdCompressor]] = {}
        """The first byte and the compressor of each kind that has been met."""
        self._samples: dict[str, _Samples] = {}
        """The rows so far of each kind that has no dictionary yet."""

    def compress(self, what: str, key: str, value: bytes) -> bytes:
        """Compress a value. What it is, and the way that its key begins, say which kind it is of."""
        if len(value) < _SHORTEST_WORTH_IT:
            return bytes([_AS_IT_IS]) + value
        kind = f"{what} {_KIND_OF_KEY.match(key)[0]}"  # type: ignore[index]  # it always matches
        mark, compressor = self._compressors.get(kind) or self._open(kind)
        if kind in self._samples:
            self._learn(kind, value)
        return mark + compressor.compress(value, compressor.FLUSH_FRAME)

    def decompress(self, stored: bytes) -> bytes:
        number = stored[0]
        if number == _AS_IT_IS:
            return stored[1:]
        return zstd.decompress(stored[1:], None if number == _NO_DICTIONARY else self._dictionary(number))

    def _dictionary(self, number: int) -> zstd.ZstdDict:
        if number not in self._dictionaries:
            body = self._db.one("SELECT body FROM dictionaries WHERE number = ?", number)
            self._dictionaries[number] = zstd.ZstdDict(body)
        return self._dictionaries[number]

    def _open(self, kind: str) -> tuple[bytes, zstd.ZstdCompressor]:
        number = self._db.one("SELECT number FROM dictionaries WHERE kind = ?", kind)
        if number is None:
            self._samples[kind] = _Samples()
        options: dict[int, int] = {
            zstd.CompressionParameter.compression_level: _LEVEL,
            zstd.CompressionParameter.dict_id_flag: 0,
        }
        dictionary = self._dictionary(number).as_digested_dict if number else None
        self._compressors[kind] = (
            bytes([number or _NO_DICTIONARY]),
            zstd.ZstdCompressor(None, options, dictionary),
        )
        return self._compressors[kind]

    def _learn(self, kind: str, value: bytes) -> None:
        samples = self._samples[kind]
        samples.add(value)
        if samples.are_enough():
            del self._samples[kind]
            number = 1 + self._db.one("SELECT coalesce(max(number), ?) FROM dictionaries", _NO_DICTIONARY)
            if number <= _LAST_DICTIONARY:
                self._db.run("INSERT INTO dictionaries VALUES (?, ?, ?)", number, kind, samples.dictionary())
                self._open(kind)


class _Samples:
    def __init__(self) -> None:
        self._rows: list[bytes] = []
        self._size = 0

    def add(self, value: bytes) -> None:
        self._rows.append(value[: 4 * _MOST_FROM_ONE_ROW])
        self._size += len(self._rows[-1])

    def are_enough(self) -> bool:
        return self._size >= _SAMPLE_BYTES and len(self._rows) >= _SAMPLE_ROWS

    def dictionary(self) -> bytes:
        """Make a dictionary of some rows as they are.

        Training one takes twenty times as long, and gains nothing.
        """
        spread = self._rows[:: self._size // _DICTIONARY_BYTES]
        content = b"".join(row[:_MOST_FROM_ONE_ROW] for row in spread)[:_DICTIONARY_BYTES]
        raw = zstd.ZstdDict(content, is_raw=True)
        return zstd.finalize_dict(raw, self._rows, _DICTIONARY_BYTES + 1024, _LEVEL).dict_content
