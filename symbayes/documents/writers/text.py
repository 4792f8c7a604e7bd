"""Plain Unicode text for a terminal. A figure is left out."""

import re
from collections.abc import Iterator
from itertools import count, zip_longest

from rich.cells import cell_len

from symbayes.documents.blocks import (
    Block,
    Display,
    Document,
    Equation,
    Formulas,
    Handout,
    Heading,
    Marked,
    Paragraph,
    Question,
    Table,
)
from symbayes.documents.maths.linebreaks import Style, equation_lines, lines, packed
from symbayes.documents.maths.unicode import padded, prose_text, unicode, unicode_lines, unicode_width
from symbayes.documents.words import in_brackets, word
from symbayes.documents.writers.column_widths import shares
from symbayes.wording import Language

COLUMNS = 88
_STYLE = Style(unicode_width, "\n\\quad ".join)
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A Chinese line may break after any character, but not before a stop.
_WORD = re.compile(r"\s*(?:（?[\u3400-\u9fff]|[^\s\u3400-\u9fff]{1,30})[，。；：、）！？\]]*")


def text(document: Document) -> str:
    pages = ("\n\n".join(filter(None, _Writer(one.lang).handout(one))) for one in document.handouts)
    return _CONTROL.sub(" ", "\n\n\n".join(pages)) + "\n"


def _wrapped(words: str, room: int) -> list[str]:
    rows = [""]
    for piece in _WORD.findall(words.replace("\n", " ")):
        if rows[-1] and cell_len(rows[-1] + piece) > room:
            rows.append("")
        rows[-1] += piece if rows[-1] else piece.lstrip()
    return rows


def _hanging(lead: str, words: str) -> str:
    return lead + ("\n" + " " * cell_len(lead)).join(_wrapped(words, COLUMNS - cell_len(lead)))


def _underlined(title: str, rule: str) -> str:
    return f"{_hanging('', title)}\n{rule * min(cell_len(title), COLUMNS)}"


def _set(lead: str, latex: str, tail: str = "", tag: str = "") -> list[str]:
    """Return a formula's lines, with ``lead`` and ``tail`` on the one that holds its signs."""
    rows, middle = unicode_lines(latex)
    rows = [lead + row + tail if n == middle else " " * cell_len(lead) + row for n, row in enumerate(rows)]
    rows[middle] = padded(rows[middle] + " ", COLUMNS - len(tag)) + tag
    return [row.rstrip() for row in rows]


class _Writer:
    def __init__(self, lang: Language) -> None:
        self.lang, self.colon = lang, word("colon", lang)
        self.equations = count(1)

    def handout(self, handout: Handout) -> Iterator[str]:
        yield _underlined(prose_text(handout.title) + (self.colon + handout.subtitle if handout.subtitle else ""), "═")
        yield _hanging("", "    ".join(name + self.colon + (value or "_" * 12) for name, value in handout.fields))
        yield from map(self.block, handout.blocks)

    def block(self, block: Block) -> str:
        match block:
            case Heading(title, minor, aside):
                return _underlined(prose_text(title) + in_brackets(aside, self.lang), "┄" if minor else "─")
            case Paragraph(words):
                return _hanging("", prose_text(words))
            case Display(equations):
                size = max(cell_len(unicode(equation.label)) for equation in equations)
                return "\n".join(row for equation in equations for row in self.equation(equation, min(size, 24)))
            case Formulas(items):
                broken = [line for item in items for line, _ in lines(item, COLUMNS - 16, _STYLE)]
                rows = packed(broken, COLUMNS - 6, lambda item: max(unicode_width(item), len(",    ")), r",\qquad")
                return "\n".join(line for row, _ in rows for line in _set("    ", row))
            case Table():
                return "\n".join(_table(block))
            case Question(number, prompt, points, _, name):
                return _hanging(f"{number:5}", f"{prose_text(prompt)} {points and f'[{points}]'}  {name}".rstrip())
            case Marked(question, _, verdict, facts):
                said = [_hanging(f"     {name}{self.colon}", prose_text(words)) for name, words, _ in facts]
                return "\n".join([self.block(question), f"     {verdict}", *said])
        return ""

    def equation(self, equation: Equation, size: int) -> Iterator[str]:
        label = "    " + padded(unicode(equation.label), size, "r") + " "
        room = COLUMNS - cell_len(label) - 12
        tail = in_brackets(equation.note, self.lang) + ("  ◀" if equation.boxed else "")
        *rows, last = "\n".join(equation_lines(equation, room, _STYLE, cell_len(tail))).split("\n")
        for row in rows:
            yield from _set(label, "{}" + row)
            label = " " * cell_len(label)
        yield from _set(label, "{}" + last, tail, f"({equation.tag or next(self.equations)})")


def _table(table: Table) -> Iterator[str]:
    cells = [[prose_text(cell) for cell in row] for row in (table.head, *table.rows)]
    wanted = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    sizes = [int(size) for size in shares(wanted, COLUMNS - 3 * len(wanted))]
    if table.caption:
        yield _hanging("", prose_text(table.caption))
    for n, row in enumerate(cells):
        for line in zip_longest(*map(_wrapped, row, sizes), fillvalue=""):
            yield "  " + "   ".join(map(padded, line, sizes, table.align.replace("t", "l"))).rstrip()
        if not n:
            yield "  " + "   ".join("─" * size for size in sizes)
