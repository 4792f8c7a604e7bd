"""Talking to the user: results on standard output; progress, notices and errors on standard error."""

import errno
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symbayes.errors import InputError, Stopped
from symbayes.wording import LANGUAGES, Language, Phrase, phrase, say

if TYPE_CHECKING:
    from symbayes.jobs.parallel import Progress

OWN_FAULT = 3
_CHOSEN = next((lang for lang in LANGUAGES if os.environ.get("SYMBAYES_LANG", "").lower().startswith(lang)), None)
_language: ContextVar[Language | None] = ContextVar("language", default=_CHOSEN)
# A name or an answer must not be able to steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def language(fallback: Language = "en") -> Language:
    """Return the language of ``--lang``, or else of SYMBAYES_LANG, or else the fallback."""
    return _language.get() or fallback


def adopt(lang: Language) -> None:
    """Use a class's language from here on, unless the user has chosen one."""
    _language.set(language(lang))


def words(key: str, /, **args: object) -> str:
    return say(phrase(f"cli.{key}", **args), language())


def prose(said: Phrase) -> str:
    from symbayes.documents.maths.unicode import phrase_text

    return phrase_text(said, language())


def option(key: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=words(key), metavar=metavar)


def argument(key: str, metavar: str) -> Any:
    return typer.Argument(help=words(key), metavar=metavar, show_default=False)


Lang = Annotated[Language | None, option("lang")]


def show(text: str) -> None:
    print(_CONTROL.sub("\ufffd", text), flush=True)


def tell(text: str) -> None:
    print(_CONTROL.sub("\ufffd", text), file=sys.stderr, flush=True)


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table

    grid = Table(*(Column(name, overflow="fold") for name in head), box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    grid.show_header = any(head)
    for row in rows:
        grid.add_row(*(_CONTROL.sub("\ufffd", str(cell)) for cell in row))
    width = None if sys.stdout.isatty() else 200
    console = Console(markup=False, highlight=False, emoji=False, width=width)
    with console.capture() as drawn:
        console.print(grid)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()), flush=True)


def told(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that its language is set, and its warnings and errors are printed with no traceback."""

    @wraps(command)
    def run(**given: Any) -> None:
        _language.set(given.get("lang") or _CHOSEN)
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: tell(_text(message))
                command(**given)
        except Stopped as error:
            tell(f"symbayes: {_text(error)}")
            raise typer.Exit(2 if isinstance(error, InputError) else OWN_FAULT) from None
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            full = InputError(phrase("files.unwritable", cause=error.strerror), error.filename or words("the-output"))
            tell(f"symbayes: {_text(full)}")
            raise typer.Exit(2) from None

    return run


def _text(message: object) -> str:
    return message.text(language()) if isinstance(message, Stopped) else str(message)


@contextmanager
def progress() -> Iterator["Progress"]:
    """Show the progress of long work: a bar on a terminal, and a line every few seconds in a log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn
    from rich.progress import Progress as Bar

    live, last = sys.stderr.isatty(), monotonic()
    columns = (*Bar.get_default_columns(), MofNCompleteColumn())
    with Bar(*columns, console=Console(stderr=True), transient=True, auto_refresh=False, disable=not live) as bar:
        line = bar.add_task("", visible=False)

        def report(task: Phrase, done: int, total: int) -> None:
            nonlocal last
            if monotonic() - last > (0.1 if live else 3):
                last = monotonic()
                bar.update(line, description=prose(task), completed=done, total=total, visible=True, refresh=True)
                if not live:
                    tell(f"{prose(task)} {done}/{total}")

        yield report
