"""Reading users' files, and writing ours so that an interruption leaves the earlier ones whole."""

import re
import sqlite3
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from difflib import get_close_matches
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from time import time
from typing import Any
from uuid import uuid4

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding

from symbayes.errors import InputError
from symbayes.wording import Language, Phrase, phrase

MAX_BYTES = 200_000_000
# A draft that has lain so many seconds was left by a run that was killed.
ABANDONED = 6 * 3600
# A file that is valid in this encoding is taken to be in it. Western text is often valid GB18030, but seldom GB2312.
_CHINESE = {"en": "gb2312", "zh": "gb18030"}
# What a page means when it declares one of these, as browsers read it.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "latin_1": "cp1252"}


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(phrase("files.too-large", limit=MAX_BYTES // 10**6), path)
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(phrase("files.missing"), path) from None
    except OSError as error:
        raise InputError(phrase("files.unreadable", cause=error.strerror), path) from None


def read_text(path: Path, lang: Language = "en") -> str:
    """Decode a file as UTF-8, or else in the charset that a page declares, or else as suits the course's language."""
    content = read_bytes(path)
    declared = (content.lstrip().startswith(b"<") and any_specified_encoding(content)) or "utf_8"
    preferred = ["utf_8", _SUPERSETS.get(declared, declared), _CHINESE[lang]]
    # Formulas look like noise to the library, so no reading is ruled out for that.
    found = from_bytes(
        content, cp_isolation=[*preferred, "utf_16", "gb18030", "cp1252"], threshold=10, preemptive_behaviour=False
    )
    if not found:
        raise InputError(phrase("files.not-text"), path)
    return str(min(found, key=lambda reading: [name not in reading.could_be_from_charset for name in preferred]))


def read_toml(path: Path) -> dict[str, Any]:
    lines = re.split(r"\r\n?|\n", read_text(path))
    try:
        return tomllib.loads("\n".join(lines))
    except RecursionError:
        raise InputError(phrase("files.too-deep"), path) from None
    except ValueError as error:
        raise InputError(_not_toml(str(error), lines), path) from None


def _not_toml(error: str, lines: list[str]) -> Phrase:
    """Return the parser's complaint, and the line.

    Before Python 3.14, the line's number is only in the complaint's text.
    """
    cause = phrase("files.not-toml", cause=error)
    at = re.search(r"at line (\d+)", error)
    return phrase("files.on-line", cause=cause, line=lines[int(at[1]) - 1].strip()[:200]) if at else cause


def unknown(code: str, name: str, known: list[str], *place: object) -> InputError:
    """Return the error ``code`` about ``name``, with the nearest known name if it looks like a slip."""
    cause = phrase(code, name=name)
    if near := get_close_matches(name.lower(), [other for other in known if other != name], n=1, cutoff=0.75):
        cause = phrase("files.did-you-mean", cause=cause, near=near[0])
    return InputError(cause, *place)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a failure of the system, such as a full disk, as one to write this path."""
    try:
        yield
    except OSError as error:
        raise InputError(phrase("files.unwritable", cause=error.strerror), path) from None


def make_folder(path: Path, private: bool = False) -> None:
    with writing(path):
        path.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)


def write(path: Path, content: str | bytes) -> None:
    """Replace the file in one move, making its folder if need be."""
    draft, data = path.parent / f".{uuid4().hex}.part", content.encode() if isinstance(content, str) else content
    with writing(path):
        if path.is_symlink() or ((exists := path.exists()) and not path.is_file()):
            path.write_bytes(data)  # a link, a pipe or a device is written through, and stays what it is
            return
        if exists:
            path.open("ab").close()  # a move would replace even a read-only file
        elif not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


@contextmanager
def alone(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. The lock is SQLite's, which works everywhere and ends with its process."""
    with ExitStack() as held:
        try:
            lock = held.enter_context(closing(sqlite3.connect(folder / ".lock", timeout=0)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            raise InputError(
                phrase("files.busy") if busy else phrase("files.unwritable", cause=error), folder
            ) from None
        yield


@contextmanager
def drafting(folder: Path, outdated: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a place for files that move into ``folder`` only once all are ready. Then the ``outdated`` ones go."""
    make_folder(folder)
    with writing(folder):
        for old in folder.glob(".draft-*"):
            if time() - old.stat().st_mtime > ABANDONED:
                rmtree(old, ignore_errors=True)
        scratch = TemporaryDirectory(prefix=".draft-", dir=folder)
    with scratch as name:
        yield Path(name)
        moves = {folder / draft.relative_to(name): draft for draft in Path(name).rglob("*") if draft.is_file()}
        # A file that a spreadsheet holds open is found before any other is replaced.
        for path in filter(Path.exists, moves):
            with writing(path):
                path.open("ab").close()
        for path in {*moves, *outdated}:
            with writing(path):
                if path in moves:
                    path.parent.mkdir(exist_ok=True)
                    moves[path].replace(path)
                else:
                    path.unlink(missing_ok=True)
