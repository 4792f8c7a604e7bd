"""Reading an exercise or a model that was typed into the site. It runs away from the pages, and needs no database."""

import re
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from symbayes.course.exercises import load_exercise
from symbayes.course.folder import freeze
from symbayes.documents.render import render
from symbayes.documents.writers.html import blocks_html
from symbayes.errors import Stopped
from symbayes.wording import Language, Phrase, phrase, say

VERIFY_DRAWS = 40
VERIFY_SECONDS = 300


class Fault(Exception):
    """A fault in typed text. ``line`` counts from 1, and is 0 where no line can be named."""

    def __init__(self, cause: Phrase, line: int) -> None:
        super().__init__(cause, line)
        self.cause, self.line = cause, line


@contextmanager
def _as_file(name: str, source: str) -> Iterator[Path]:
    """Give typed text as a temporary file. An error in it loses the file's name, and gains its line."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, f"{name}.toml")
        path.write_text(source, encoding="utf-8")
        try:
            yield path
        except Stopped as error:
            place = [part for part in error.place if part != str(path)]
            raise Fault(Stopped(error.cause, *place).phrase, line_of(source, place)) from None


def line_of(source: str, place: list[str]) -> int:
    """Return the line of a syntax error, or else the line that begins the deepest key of ``place`` that is there."""
    try:
        whole = tomllib.loads(source)
    except RecursionError:
        return 0
    except ValueError as error:
        found = re.search(r"line (\d+)", str(error))
        return int(found[1]) if found else source.rstrip().count("\n") + 1
    path = [int(n) - 1 if n else key for part in place for key, n in re.findall(r"([\w-]+)|\[(\d+)\]", part)]
    depth, lines, start = _depth(whole, path), source.split("\n"), 1
    for end in range(1, len(lines) + 1) if depth and len(lines) <= 2000 else ():
        with suppress(ValueError):  # a value may run over several lines
            if _depth(tomllib.loads("\n".join(lines[:end])), path) >= depth:
                return start
            start = end + 1
    return 0


def _depth(data: Any, path: list[Any]) -> int:
    for depth, key in enumerate(path):
        if not (key in data if isinstance(data, dict) else isinstance(data, list) and key in range(len(data))):
            return depth
        data = data[key]
    return len(path)


def previewed(name: str, source: str, number: int) -> str:
    """Return a frozen variant. The number 0 asks for the textbook's, where there is one."""
    from symbayes.course.variants import Variants, textbook
    from symbayes.course.vetting import vet

    with _as_file(name, source) as path:
        exercise = load_exercise(str(path))
        vet(exercise)
        plain = not exercise.keys.varies or (number == 0 and exercise.keys.has_textbook)
        return freeze(textbook(exercise) if plain else Variants(exercise).draw(f"preview/{number}")).problem


def steps_of(name: str, source: str) -> list[tuple[str, str, str]]:
    """Return the name, the kind and the formula of every step that a part could ask for."""
    from symbayes.course.examples import example

    with _as_file(name, source) as path:
        return [(step.name, step.kind, step.formula.text[:200]) for step in example(load_exercise(str(path))).steps]


def derived(source: str, lang: Language, all_steps: bool, latex: bool) -> str:
    """Return a model's worked solution, as a LaTeX file or as HTML for a page."""
    from symbayes.jobs.solve import solve

    with _as_file("model", source) as path:
        document = solve(path).document(lang, None, all_steps)
    return render(document, "latex").decode() if latex else blocks_html(document.handouts[0].blocks, lang)


def verified(name: str, source: str, lang: Language) -> tuple[bool, str]:
    """Run ``symbayes verify``, which can be stopped if it takes too long. Return whether it passed, and its report."""
    with _as_file(name, source) as path:
        command = [sys.executable, "-m", "symbayes", "verify", str(path), "--draws", str(VERIFY_DRAWS), "--lang", lang]
        try:
            run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=VERIFY_SECONDS)
        except subprocess.TimeoutExpired:
            return False, say(phrase("web.too-slow", seconds=VERIFY_SECONDS), lang)
    error = run.stderr[run.stderr.find("symbayes: ") :] if "symbayes: " in run.stderr else ""
    return not run.returncode, (run.stdout + error).replace(str(path), name)
