"""Reading users' files, and writing ours so that an interruption leaves the earlier ones whole."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory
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
    # Formulas look like noise to the library, so no reading is ruled out for that, and valid UTF-8 always wins.
    found = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"], threshold=10)
    text = min(found, key=lambda reading: (reading.encoding != "utf_8", reading), default=None)
    if text is None:
        raise InputError(phrase("files.not-text"), path)
    return str(text)


def read_toml(path: Path) -> dict[str, Any]:
    lines = re.split(r"\r\n?|\n", read_text(path))
    try:
        return tomllib.loads("\n".join(lines))
    except RecursionError:
        raise InputError(phrase("files.too-deep"), path) from None
    except ValueError as error:
        cause = phrase("files.not-toml", cause=error)
        at = re.search(r"line (\d+), column (\d+)", str(error))
        sign = lines[int(at[1]) - 1][int(at[2]) - 1 :][:1] if at else ""
        if not sign.isascii():
            cause = phrase("files.foreign-sign", cause=cause, sign=sign, name=unicodedata.name(sign, "?").lower())
        elif "Unescaped '\\'" in str(error) or "hex value" in str(error):
            cause = phrase("files.backslash", cause=cause)
        raise InputError(cause, path) from None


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


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(phrase("files.unwritable", cause=error.strerror), path) from None


def make_folder(path: Path, private: bool = False) -> None:
    with _writing(path):
        path.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)


def write(path: Path, content: str | bytes) -> None:
    """Replace the file in one move, making its folder if need be."""
    draft = path.with_name(f".{uuid4().hex}.part")
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


@contextmanager
def drafting(folder: Path, outdated: Iterable[Path] = ()) -> Iterator[Path]:
    """A place to write files that move into ``folder`` only once all are ready. Then the ``outdated`` ones go."""
    make_folder(folder)
    with _writing(folder):
        scratch = TemporaryDirectory(prefix=".draft-", dir=folder)
    with scratch as name:
        yield Path(name)
        moves = {folder / draft.relative_to(name): draft for draft in Path(name).rglob("*") if draft.is_file()}
        # A file that a spreadsheet holds open is found before any other is replaced.
        for path in filter(Path.exists, moves):
            with _writing(path):
                path.open("ab").close()
        for path in {*moves, *outdated}:
            with _writing(path):
                if path in moves:
                    path.parent.mkdir(exist_ok=True)
                    moves[path].replace(path)
                else:
                    path.unlink(missing_ok=True)
