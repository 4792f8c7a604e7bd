"""Holding a user's data to a record type, and saying in plain words where it does not fit.

msgspec converts. When it refuses, the data is walked beside msgspec's description of the type, to find the place.
"""

import operator
import re
from collections.abc import Iterator, Mapping
from datetime import date, time
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import inspect

from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.wording import Phrase, phrase

T = TypeVar("T")
# For each sort of value: its word, the types of data that are of it, and the record types that ask for it.
_SORTS: dict[str, tuple[Any, Any]] = {
    "flag": (bool, inspect.BoolType),
    "whole": (int, inspect.IntType),
    "number": (float, inspect.FloatType),
    "text": (str, inspect.StrType),
    "list": (list | tuple, inspect.CollectionType | inspect.TupleType),
    "table": (Mapping, inspect.StructType | inspect.DictType),
    "time": (date | time, inspect.DateTimeType | inspect.DateType | inspect.TimeType),
}
_BOUNDS = {"gt": (">", operator.gt), "ge": ("≥", operator.ge), "lt": ("<", operator.lt), "le": ("≤", operator.le)}


class Fault(NamedTuple):
    cause: Phrase
    place: str


def convert(data: object, shape: type[T]) -> T:
    """Convert data to a record. An error names the key, counting from 1 as people do."""
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        top = inspect.type_info(shape)
        fault = next(_faults(data, top, "", top), Fault(phrase("files.wrong-value", cause=error), ""))
        raise InputError(fault.cause, fault.place.lstrip(".")) from None


def _faults(value: Any, wanted: inspect.Type, place: str, top: inspect.Type) -> Iterator[Fault]:
    """Yield each way in which the value does not fit, in the order of the data."""
    options = options_of(wanted)
    if any(
        isinstance(kind, inspect.AnyType) or (value is None and isinstance(kind, inspect.NoneType)) for kind in options
    ):
        return
    kind = next((kind for kind in options if _admits(kind, value)), None)
    if kind is None:
        yield Fault(_wrong_sort(value, options), place)
        return
    for cause in _out_of_bounds(value, kind):
        yield Fault(cause, place)
    match kind:
        case inspect.StructType():
            fields = {field.encode_name: field for field in kind.fields}
            for key, item in value.items():
                if key in fields:
                    yield from _faults(item, fields[key].type, f"{place}.{key}", top)
                elif kind.forbid_unknown_fields:
                    yield Fault(_unknown_key(str(key), kind, top), place)
            missing = (key for key, field in fields.items() if field.required and key not in value)
            yield from (Fault(phrase("files.missing-key", key=key), place) for key in missing)
        case inspect.DictType():
            for key, item in value.items():
                yield from (Fault(phrase("files.bad-name"), place) for _ in _faults(key, kind.key_type, place, top))
                yield from _faults(item, kind.value_type, f"{place}.{key}", top)
        case inspect.CollectionType() | inspect.TupleType():
            kinds = kind.item_types if isinstance(kind, inspect.TupleType) else [kind.item_type] * len(value)
            for n, (item, inner) in enumerate(zip(value, kinds, strict=False), 1):
                yield from _faults(item, inner, f"{place}[{n}]", top)


def options_of(kind: inspect.Type) -> list[inspect.Type]:
    """Return the members of a union, or else the type alone."""
    if isinstance(kind, inspect.Metadata):
        return options_of(kind.type)
    return (
        [option for member in kind.types for option in options_of(member)]
        if isinstance(kind, inspect.UnionType)
        else [kind]
    )


def sort_asked(kind: inspect.Type) -> str:
    """Return the word for the sort of value that a type asks for, such as "list", or "" if it asks for none."""
    return next((word for word, (_, asks) in _SORTS.items() if isinstance(kind, asks)), "")


def _sort_of(value: Any) -> str:
    return next((word for word, (held, _) in _SORTS.items() if isinstance(value, held)), "")


def _admits(kind: inspect.Type, value: Any) -> bool:
    sort = _sort_of(value)
    if isinstance(kind, inspect.LiteralType):
        return sort != "flag" and value in kind.values
    if sort == "whole" and isinstance(kind, inspect.FloatType):
        return True
    return bool(sort) and isinstance(kind, _SORTS[sort][1])


def _wrong_sort(value: Any, options: list[inspect.Type]) -> Phrase:
    if choices := [str(choice) for kind in options if isinstance(kind, inspect.LiteralType) for choice in kind.values]:
        return phrase("files.one-of", name=value, choices=", ".join(choices))
    words = [word for kind in options if (word := sort_asked(kind))]
    if not (words and _sort_of(value)):
        return phrase("files.empty") if value is None else phrase("files.wrong-value", cause=repr(value)[:80])
    first = "number" if "number" in words else words[0]
    cause = phrase("files.wrong-type", wanted=phrase(f"files.a-{first}"), found=phrase(f"files.a-{_sort_of(value)}"))
    keys = [key for kind in options for key in _keys(kind)] if first == "table" else []
    return phrase("files.keys-here", cause=cause, keys=", ".join(keys)) if keys else cause


def _out_of_bounds(value: Any, kind: inspect.Type) -> Iterator[Phrase]:
    for name, (sign, holds) in _BOUNDS.items():
        if (bound := getattr(kind, name, None)) is not None and not holds(value, bound):
            yield phrase("files.bound", bound=f"{sign} {bound:.15g}")
    least, most = getattr(kind, "min_length", None), getattr(kind, "max_length", None)
    if isinstance(kind, inspect.TupleType):
        least = most = len(kind.item_types)
    if least and len(value) < least:
        yield phrase("files.too-few", limit=least) if value else phrase("files.empty")
    if most is not None and len(value) > most:
        yield phrase("files.too-long" if isinstance(value, str) else "files.too-many", limit=most)
    if isinstance(kind, inspect.StrType) and kind.pattern and not re.search(kind.pattern, value):
        yield phrase("files.bad-name")


def _unknown_key(key: str, record: inspect.StructType, top: inspect.Type) -> Phrase:
    """Say where the key belongs, or which one it is like, or else which keys there are."""
    cause = phrase("files.unknown-key", name=key)
    if key in _keys(top):
        return phrase("files.belongs-on-top", cause=cause)
    for field in record.fields:
        if key in _keys(field.type):
            return phrase("files.belongs-inside", cause=cause, key=field.encode_name)
    guess = unknown("files.unknown-key", key, _keys(record)).cause
    return guess if guess != cause else phrase("files.keys-here", cause=cause, keys=", ".join(_keys(record)))


def _keys(kind: inspect.Type) -> list[str]:
    """Return the keys of the records that may stand here, alone or in a list or a table."""
    match kind:
        case inspect.StructType():
            return [field.encode_name for field in kind.fields]
        case inspect.CollectionType(item_type=inner) | inspect.DictType(value_type=inner):
            return _keys(inner)
        case inspect.UnionType() | inspect.Metadata():
            return [key for option in options_of(kind) for key in _keys(option)]
    return []
