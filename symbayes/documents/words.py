"""Prose from phrases, from plain text and from the entries of wording/documents.toml."""

import re
from collections.abc import Iterable
from functools import lru_cache

from symbayes.documents.blocks import Block, Formulas, Paragraph, Prose
from symbayes.wording import Language, Phrase, Span, phrase, say, spans

_BLANK_LINE = re.compile(r"\n\s*\n")
# Between two Chinese characters, or after a Chinese stop, the end of an author's line is no space.
_CHINESE_WRAP = re.compile(
    r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])|(?<=[，。；：、？！])\n"
)


def prose(said: Phrase, lang: Language) -> Prose:
    return tuple(map(_unwrapped, spans(said, lang)))


def _unwrapped(span: Span) -> Span:
    if "\n" not in span.text:
        return span
    return Span(_CHINESE_WRAP.sub("", re.sub(r"\s*\n\s*", "\n", span.text)).replace("\n", " "), span.math)


def text(words: object) -> Prose:
    return (Span(str(words)),)


def formula(latex: str) -> Prose:
    return (Span(latex, True),)


def ours(key: str, lang: Language, /, **args: object) -> Prose:
    """Return an entry of documents.toml."""
    return prose(phrase(f"documents.{key}", **args), lang)


@lru_cache(maxsize=1024, typed=True)
def word(key: str, lang: Language, /, **args: str | float) -> str:
    """Return an entry of documents.toml that holds no mathematics."""
    return say(phrase(f"documents.{key}", **args), lang)


def in_brackets(note: str, lang: Language) -> str:
    """Return a note in brackets, to follow other text, or nothing if it is empty."""
    return word("note", lang, note=note) if note else ""


def joined(items: Iterable[Prose], between: str) -> Prose:
    return tuple(span for item in items for span in (Span(between), *item))[1:]


def points_text(points: float) -> str:
    """Return points and scores as people write them: 2, 1.5, 0.33."""
    return f"{points:.2f}".rstrip("0").rstrip(".")


def points_of(points: float, lang: Language) -> str:
    return word("point" if points == 1 else "points", lang, n=points_text(points))


def paragraphs(said: Phrase, lang: Language) -> tuple[Block, ...]:
    """Cut a phrase into paragraphs at its blank lines. A paragraph that is one formula is displayed."""
    return _paragraphs(tuple(spans(said, lang)))


@lru_cache(maxsize=512)
def _paragraphs(whole: Prose) -> tuple[Block, ...]:
    found: list[list[Span]] = [[]]
    for span in whole:
        first, *others = [span] if span.math else map(Span, _BLANK_LINE.split(span.text))
        found[-1].append(first)
        found += [[other] for other in others]
    return tuple(filter(None, map(_block, found)))


def _block(paragraph: list[Span]) -> Block | None:
    paragraph = list(map(_unwrapped, paragraph))
    match [span for span in paragraph if span.text.strip()]:
        case []:
            return None
        case [Span(latex, True)]:
            return Formulas((latex,))
        case [Span(latex, True), Span(stop, False)] if stop.strip() in ",.;，。；":
            return Formulas((latex + stop.strip().translate(str.maketrans("，。；", ",.;")),))
    paragraph[0] = Span(paragraph[0].text.lstrip(), paragraph[0].math)
    paragraph[-1] = Span(paragraph[-1].text.rstrip(), paragraph[-1].math)
    return Paragraph(tuple(span for span in paragraph if span.text))
