"""What students and teachers read, in English and Chinese.

The code ``files.missing`` is the entry ``missing`` in files.toml, and ``NAME.key`` may be in the wording.toml of the
subject NAME. An entry is prose with ``$…$`` around LaTeX and ``{{name}}`` for an argument. Outside the dollars an
argument is plain text, whatever it holds, so users' words go there. Between them it is LaTeX, and must come from our
own printer.
"""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = ("en", "zh")
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
_MATH = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$", re.DOTALL)


class Phrase(Struct, frozen=True, omit_defaults=True, gc=False):
    """A sentence whose language is not chosen yet. With no code, ``args`` holds the prose itself, by language."""

    code: str = ""
    args: "dict[str, str | Phrase]" = {}


class Span(NamedTuple):
    """A stretch of prose: plain text, or LaTeX when ``math`` is set."""

    text: str
    math: bool = False


def phrase(code: str, /, **args: object) -> Phrase:
    return Phrase(code, {key: value if isinstance(value, Phrase) else str(value) for key, value in args.items()})


def brief(text: str, limit: int = 60) -> str:
    """Return users' text on one short line, for a message."""
    line = " ".join(text[: 4 * limit].split())
    return line if len(line) <= limit else f"{line[:limit]}…"


def maths(latex: str) -> Phrase:
    """Return a phrase that is one formula, as in a table's cell."""
    return phrase("common.maths", latex=latex)


@cache
def areas() -> dict[str, list[Path]]:
    """Return the files of each area. A subject keeps its own, and may add entries to an area that is shared."""
    found: dict[str, list[Path]] = {}
    for pattern in ("wording/*.toml", "subjects/*/wording/*.toml", "subjects/*/wording.toml"):
        for path in sorted(Path(__file__).parents[1].glob(pattern)):
            found.setdefault(path.parent.name if path.stem == "wording" else path.stem, []).append(path)
    return found


@cache
def entries(area: str) -> dict[str, dict[Language, str]]:
    found = (tomllib.loads(path.read_text(encoding="utf-8")) for path in areas().get(area, ()))
    return {key: entry for table in found for key, entry in table.items()}


def split(prose: str) -> list[Span]:
    r"""Split prose into text and mathematics. ``\$`` is a dollar sign."""
    parts = _MATH.split(prose)
    return [Span(part, True) if n % 2 else Span(part.replace("\\$", "$")) for n, part in enumerate(parts) if part]


@lru_cache(maxsize=2048)
def _template(prose: str) -> list[tuple[list[str], bool]]:
    """Return each stretch of text or mathematics, cut at its placeholders. Their names stand at the odd places."""
    return [(PLACEHOLDER.split(span.text), span.math) for span in split(prose)]


def spans(said: Phrase, lang: Language) -> list[Span]:
    """Return the phrase in one language, with its arguments put in."""
    area, _, key = said.code.partition(".")
    result = []
    for parts, math in _template(entries(area)[key][lang] if said.code else str(said.args[lang])):
        filled: list[str | Phrase] = list(parts)
        filled[1::2] = [said.args[name] for name in parts[1::2]]
        if math:
            result += [Span(latex, True)] if (latex := "".join(map(str, filled))) else []
            continue
        for value in filled:
            if isinstance(value, Phrase):
                result += spans(value, lang)
            elif value:
                result.append(Span(value))
    return result


def say(said: Phrase, lang: Language) -> str:
    """Return the phrase as one string, for messages and labels that hold no mathematics."""
    return "".join(span.text for span in spans(said, lang))
