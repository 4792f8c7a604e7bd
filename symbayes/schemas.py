"""Holding a user's data to a record type, and saying in plain words where it does not fit."""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.wording import Phrase, phrase

T = TypeVar("T")
_TYPES = {
    "float": "number",
    "int": "whole",
    "str": "text",
    "bool": "flag",
    "array": "list",
    "object": "table",
    "date": "time",
    "datetime": "time",
    "time": "time",
}


def convert(data: object, shape: type[T]) -> T:
    """The error names the key, counting from 1 as people do."""
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `")
        route = path.rpartition("$")[2].rstrip("`")
        fields = re.findall(r"\.([\w-]+)", route.replace("[...]", ""))
        top, here = (list(_types_at(inspect.type_info(shape), way)) for way in ([], fields))
        key = re.sub(r"\[(\d+)\]", lambda index: f"[{int(index[1]) + 1}]", _named(data, shape, route, str(error)))
        said = phrase("files.bad-name") if path.startswith("key") else _cause(cause, here, top)
        raise InputError(said, key.lstrip(".")) from None


def _cause(cause: str, here: list[inspect.Type], top: list[inspect.Type]) -> Phrase:
    if field := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        plain = phrase("files.unknown-key", name=field[1])
        if field[1] in _keys(top):
            return phrase("files.belongs-on-top", cause=plain)
        for key in _keys(here):
            if field[1] in _keys([inner for kind in here for inner in _types_at(kind, [key])]):
                return phrase("files.belongs-inside", cause=plain, key=key)
        guess = unknown("files.unknown-key", field[1], _keys(here)).cause
        return guess if guess != plain else phrase("files.keys-here", cause=plain, keys=", ".join(_keys(here)))
    if field := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return phrase("files.missing-key", key=field[1])
    choices = [str(value) for kind in here if isinstance(kind, inspect.LiteralType) for value in kind.values]
    if choices and (typed := re.fullmatch(r"Invalid enum value '(.*)'", cause)):
        return phrase("files.one-of", name=typed[1], choices=", ".join(choices))
    if kinds := re.fullmatch(r"Expected `(.*)`, got `(\w+)`", cause):
        wanted = [_TYPES[name] for name in kinds[1].split(" | ") if name in _TYPES]
        if wanted and kinds[2] in _TYPES:
            first = "number" if "number" in wanted else wanted[0]
            expected, found = phrase(f"files.a-{first}"), phrase(f"files.a-{_TYPES[kinds[2]]}")
            wrong = phrase("files.wrong-type", wanted=expected, found=found)
            keys = _keys(here) if first == "table" else []
            return phrase("files.keys-here", cause=wrong, keys=", ".join(keys)) if keys else wrong
    if bound := re.fullmatch(r"Expected `(?:int|float)` ([<>]=? \S+?)(?:\.0)?", cause):
        return phrase("files.bound", bound=bound[1].replace("<=", "≤").replace(">=", "≥"))
    if cause.endswith("of length >= 1"):
        return phrase("files.empty")
    return phrase("files.bad-name") if "matching regex" in cause else phrase("files.wrong-value", cause=cause)


def _types_at(kind: inspect.Type, fields: list[str]) -> Iterator[inspect.Type]:
    """What may stand at the end of these fields, looking into lists and tables."""
    match kind:
        case inspect.UnionType():
            for member in kind.types:
                yield from _types_at(member, fields)
        case inspect.ListType(item_type=inner) | inspect.DictType(value_type=inner):
            yield from _types_at(inner, fields)
        case inspect.StructType() if fields:
            for field in kind.fields:
                if field.encode_name == fields[0]:
                    yield from _types_at(field.type, fields[1:])
        case _ if not fields:
            yield kind


def _keys(kinds: list[inspect.Type]) -> list[str]:
    return [field.encode_name for kind in kinds if isinstance(kind, inspect.StructType) for field in kind.fields]


def _named(data: object, shape: type[T], route: str, error: str) -> str:
    """msgspec writes ``[...]`` for a key of the user's choosing. It is the one that gives the same error alone."""
    head, dots, tail = route.partition("[...]")
    if not dots:
        return route
    trial = deepcopy(data)
    table: Any = trial
    for step in re.findall(r"[\w-]+", head):
        table = table[int(step) if step.isdecimal() else step]
    for key, value in list(table.items()):
        table.clear()
        table[key] = value
        try:
            msgspec.convert(trial, shape)
        except msgspec.ValidationError as again:
            if str(again) == error:
                return f"{head}.{key}{tail}"
    return route
