"""Typed JSON decoding that gives up a field rather than a record.

The fast path is one msgspec call. Only a record that fails it is walked beside its schema.
"""

import json
import math
import re
from functools import cache
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, inspect

from scholargraph.loaders.reading import Reading

T = TypeVar("T")

# Numbers that the store can hold exactly.
Integer = Annotated[int, Meta(ge=-(10**18), le=10**18)]
Number = Annotated[float, Meta(ge=-1e18, le=1e18)]

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_DROP: Any = object()


class Schema(msgspec.Struct, gc=False):
    """The base of the source schemas. They name the fields that we map; the rest is skipped unread."""


class Redirect(Schema):
    """How the archive keeps an id that has given way to another, from Crossref or OpenAlex."""

    merge_into_id: str | None = None


def decode(body: bytes, schema: type[T], reading: Reading) -> T:
    """Decode JSON into a schema. A field that does not fit is repaired or dropped, with a finding."""
    try:
        return _decoder(schema).decode(body)  # type: ignore[no-any-return, arg-type]
    except (msgspec.DecodeError, UnicodeDecodeError):
        # Python's parser also accepts NaN and half a surrogate pair, which Python's own writer produces.
        return convert(json.loads(body), schema, reading)


def convert(value: object, schema: type[T], reading: Reading) -> T:
    """Fit parsed JSON to a schema. A field that does not fit is repaired or dropped, with a finding."""
    shape = _shape(schema)  # type: ignore[arg-type]
    return msgspec.convert(_conform(value, shape, "", reading), schema, strict=False)


@cache
def _decoder(schema: type) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(schema, strict=False)


@cache
def _shape(schema: type) -> inspect.Type:
    return inspect.type_info(schema)


def _conform(value: Any, shape: inspect.Type, path: str, reading: Reading) -> Any:
    """Return `value` made to fit `shape`, or _DROP if it cannot be."""
    options = shape.types if isinstance(shape, inspect.UnionType) else (shape,)
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)).startswith("$number"):
        (value,) = value.values()  # mongoexport wraps numbers
    if value is None or (isinstance(value, float) and math.isnan(value)):
        if any(isinstance(option, inspect.NoneType | inspect.AnyType) for option in options):
            return None
    else:
        for option in options:
            if (fitted := _fit(value, option, path, reading)) is not _DROP:
                return fitted
        if (fitted := _reshape(value, options[0], path, reading)) is not _DROP:
            return fitted
    if value not in ([], {}):
        reading.note("dropped", path, value, f"expected {_expected(options[0])}")
    return _DROP


def _fit(value: Any, shape: inspect.Type, path: str, reading: Reading) -> Any:
    match shape, value:
        case inspect.StructType(fields=fields), dict():
            members = ((f.encode_name, f.type) for f in fields if f.encode_name in value)
            return _kept((k, _conform(value[k], t, f"{path}.{k}".lstrip("."), reading)) for k, t in members)
        case inspect.DictType(value_type=inner), dict():
            return _kept(
                (_whole(k, path, reading), _conform(v, inner, path, reading)) for k, v in value.items()
            )
        case inspect.ListType(item_type=inner), list():
            items = (_conform(item, inner, path, reading) for item in value)
            return [item for item in items if item is not _DROP]
        case inspect.StrType(), str():
            return _whole(value, path, reading)
        case inspect.IntType(), str() | int() | float():
            return _scalar(value, Integer)
        case inspect.FloatType(), str() | int() | float():
            return _scalar(value, Number)
        case inspect.BoolType(), str() | int():
            return _scalar(value, bool)
        case inspect.AnyType(), _:
            return value
    return _DROP


def _reshape(value: Any, shape: inspect.Type, path: str, reading: Reading) -> Any:
    """Read a value whose meaning is plain although its type is wrong."""
    fitted = _DROP
    if isinstance(shape, inspect.StrType) and type(value) is int:
        fitted = str(value)
    elif isinstance(shape, inspect.ListType) and isinstance(value, dict | str):
        if (item := _fit(value, shape.item_type, path, reading)) not in (_DROP, {}):
            fitted = [item]
    elif isinstance(value, list) and len(value) == 1:
        fitted = _fit(value[0], shape, path, reading)
    if fitted is not _DROP:
        reading.note("repaired", path, value, f"expected {_expected(shape)}, and read it as such")
    return fitted


def _kept(members: Any) -> dict[str, Any]:
    return {name: value for name, value in members if value is not _DROP}


def _scalar(value: object, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError, OverflowError):
        return _DROP


def _whole(text: str, path: str, reading: Reading) -> str:
    """Replace each half of a surrogate pair in a text by U+FFFD."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    reading.note("repaired", path, text, "half of a surrogate pair was replaced by U+FFFD")
    return _SURROGATE.sub("\ufffd", text)


def _expected(shape: inspect.Type) -> str:
    names: dict[type, str] = {
        inspect.StrType: "text",
        inspect.IntType: "a whole number",
        inspect.FloatType: "a number",
        inspect.BoolType: "true or false",
        inspect.ListType: "a list",
    }
    return names.get(type(shape), "an object")
