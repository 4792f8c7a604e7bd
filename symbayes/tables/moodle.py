"""Moodle's responses report, whose columns are all headed ``Response N`` and whose Cloze cells hold several answers."""

import re
from collections.abc import Sequence

from symbayes.tables.headings import squeeze
from symbayes.tables.questions import PartFinder
from symbayes.tables.records import PartName
from symbayes.tables.table import Table
from symbayes.wording import phrase

STRIPPED = phrase("tables.stripped")
_RESPONSE = re.compile(r"(?:response|回答|作答|答案|响应|解答)(\d+)")
_QUESTION = re.compile(r"(?:question|试题|题目|问题)(\d+)")
_FIRST_GAP = re.compile(r"([^\W\d]{3,12} |[\u4e00-\u9fff]{1,3} ?)1( ?[\u4e00-\u9fff]{0,3})[:：]")


def _numbered(header: Sequence[str], kind: re.Pattern[str]) -> dict[int, str]:
    """Return the N of each column that is headed as ``Response N`` is."""
    return {n: found[1] for n, heading in enumerate(header) if (found := kind.fullmatch(squeeze(heading)))}


def strips_tags(table: Table) -> bool:
    """Return whether this is a Moodle download that drops what looks like a tag, as in ``x<-1 or x>1``."""
    return bool(_numbered(table.header, _RESPONSE)) and "time" in table.roles and not table.sheet.markup


def gaps(text: str) -> list[str]:
    """Return the answers in ``part 1: 0.82; part 2: A``, in any language. Any other cell is one answer."""
    first = _FIRST_GAP.match(text)
    if not first:
        return [text]
    answers: list[str] = []
    rest = text[first.end() :]
    while len(halves := re.split(rf"[;；]\s*{first[1]}{len(answers) + 2}{first[2]}[:：]", rest, maxsplit=1)) > 1:
        answers.append(halves[0].strip())
        rest = halves[1]
    return [*answers, rest.strip().removesuffix(";").strip()]


def response_parts(table: Table, parts: Sequence[PartName], finder: PartFinder) -> dict[int, list[str]]:
    """Return the parts of each column that can be placed, one for each gap.

    They are the parts that the question's text names; or else those of exercise N; or else, when the quiz has just
    as many gaps as the assignment has parts, the next in order.
    """
    columns = _numbered(table.header, _RESPONSE)
    texts = {number: n for n, number in _numbered(table.header, _QUESTION).items()}
    counts = {n: max((len(gaps(row.cells[n])) for row in table.rows), default=1) for n in columns}
    placed: dict[int, list[str]] = {}
    by_text = False
    for n, number in columns.items():
        text = next((row.cells[texts[number]] for row in table.rows if number in texts and not row.shifted), "")
        named = finder.named(text)
        exercise = [part.id for part in parts if re.fullmatch(rf"{number}\D*", part.number)]
        unanswered = all(row.cells[n] in ("", "-") for row in table.rows)
        if len(named) == counts[n]:
            placed[n], by_text = named, True
        elif len(exercise) == counts[n] or (unanswered and exercise and len(columns) != len(parts)):
            placed[n] = exercise
    if by_text or len(placed) == len(columns) or sum(counts.values()) != len(parts):
        return placed
    remaining = iter(parts)
    return {n: [next(remaining).id for _ in range(count)] for n, count in counts.items()}
