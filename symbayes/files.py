"""Reading users' files, and writing ours so that an interruption leaves the earlier ones whole."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import msgspec
from charset_normalizer import from_bytes

from symbayes.errors import InputError
from symbayes.wording import phrase

T = TypeVar("T")
MAX_BYTES = 200_000_000


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(phrase("files.too-large", limit=MAX_BYTES // 10**6), path)
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(phrase("files.missing"), path) from None
    except OSError as error:
        raise InputError(phrase("files.unreadable", cause=error.strerror), path) from None


def read_text(path: Path) -> str:
    text = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    if text is None:
        raise InputError(phrase("files.not-text"), path)
    return str(text)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(phrase("files.not-toml", cause=error), path) from None


def convert(data: object, shape: type[T]) -> T:
    """Hold loose data to a record type. The error names the key, counting from 1 as people do."""
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
        key = re.sub(r"\[(\d+)\]", lambda index: f"[{int(index[1]) + 1}]", path.strip(".`"))
        if field := re.fullmatch(r"Object contains unknown field `(.*)`", cause):
            known = re.findall(r"encode_name='(\w+)'", repr(msgspec.inspect.type_info(shape)))
            raise unknown("files.unknown-key", field[1], known, key) from None
        if field := re.fullmatch(r"Object missing required field `(.*)`", cause):
            raise InputError(phrase("files.missing-key", key=field[1]), key) from None
        raise InputError(phrase("files.wrong-value", cause=cause), key) from None


def unknown(code: str, name: str, known: list[str], *place: object) -> InputError:
    """The error ``code`` about ``name``, with the nearest known name if it looks like a slip."""
    cause = phrase(code, name=name)
    if near := get_close_matches(name.lower(), [other for other in known if other != name], n=1):
        cause = phrase("files.did-you-mean", cause=cause, near=near[0])
    return InputError(cause, *place)


def write(path: Path, content: str | bytes) -> None:
    """Replace the file in one move, making its folder if need be."""
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise InputError(phrase("files.unwritable", cause=error.strerror), path) from None
