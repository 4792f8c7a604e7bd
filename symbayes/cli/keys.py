"""The keys of a file, described from the record that reads it, so that the description cannot drift."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import NODEFAULT, inspect, to_builtins

from symbayes.cli.terminal import prose, words
from symbayes.models.keys import ClassKeys
from symbayes.schemas import options_of, sort_asked
from symbayes.wording import phrase


class Key(NamedTuple):
    name: str  # with a dot after the name of the table that it is in
    left_out: str
    takes: str


def keys_of(record: type) -> list[Key]:
    """List a record's keys, each followed by the keys of the table that it holds."""
    described = inspect.type_info(record)
    assert isinstance(described, inspect.StructType)
    return list(_keys(described, "", {}))


def _keys(record: inspect.StructType, prefix: str, seen: dict[type, str]) -> Iterator[Key]:
    """Yield a record's keys. ``seen`` has the key under which each table was described, since a node holds nodes."""
    for field in sorted(record.fields, key=lambda field: not field.required):
        name, inner = prefix + field.encode_name, _table_in(field.type)
        key = Key(name, _left_out(field), _takes(field.type))
        if inner is None:
            yield key
        elif inner.cls is ClassKeys:
            yield key._replace(takes=words("takes-classes"))
        elif inner.cls in seen:
            yield key._replace(takes=words("takes-as", what=key.takes, key=seen[inner.cls]))
        else:
            seen[inner.cls] = name
            yield key
            yield from _keys(inner, f"{name}.", seen)


def _table_in(kind: inspect.Type) -> inspect.StructType | None:
    for option in options_of(kind):
        match option:
            case inspect.StructType():
                return option
            case inspect.CollectionType(item_type=item) | inspect.DictType(value_type=item):
                if found := _table_in(item):
                    return found
    return None


def _left_out(field: inspect.Field) -> str:
    if field.required:
        return words("key-needed")
    default = None if field.default is NODEFAULT else to_builtins(field.default)
    return json.dumps(default) if isinstance(default, int | float | str) and default != "" else words("key-optional")


def _takes(kind: inspect.Type) -> str:
    options = [option for option in options_of(kind) if not isinstance(option, inspect.NoneType)]
    sorts, said = {sort_asked(option) for option in options}, []
    if {"whole", "number", "text"} <= sorts:
        said.append(words("takes-value"))
        options = [option for option in options if sort_asked(option) not in ("whole", "number", "text")]
    return words("takes-or").join(dict.fromkeys([*said, *map(_one_sort, options)]))


def _one_sort(kind: inspect.Type) -> str:
    match kind:
        case inspect.LiteralType(values):
            return ", ".join(map(json.dumps, values))
        case inspect.CollectionType(item_type=item, max_length=most):
            return words("takes-most", what=_list_of(item), limit=most) if most else _list_of(item)
        case inspect.TupleType():
            return words("takes-list")
        case inspect.StructType() | inspect.DictType():
            return words("takes-table")
    if not sort_asked(kind):
        return words("takes-any")
    what, most = prose(phrase(f"files.a-{sort_asked(kind)}")), getattr(kind, "le", None)
    return words("takes-most", what=what, limit=f"{most:,.15g}") if most else what


def _list_of(item: inspect.Type) -> str:
    options = options_of(item)
    if isinstance(options[0], inspect.LiteralType):
        return words("takes-some", choices=_takes(item))
    sorts = set(map(sort_asked, options))
    return words("takes-rows" if sorts == {"list"} else "takes-tables" if sorts == {"table"} else "takes-list")
