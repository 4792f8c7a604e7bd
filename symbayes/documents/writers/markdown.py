"""Markdown with mathematics between dollars. Figures are SVG, inside the file."""

import re
from base64 import b64encode
from collections.abc import Iterator
from itertools import count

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
    Picture,
    Prose,
    Question,
    Table,
)
from symbayes.documents.drawing.images import figure_svg
from symbayes.documents.words import in_brackets, word
from symbayes.documents.writers import displays
from symbayes.wording import Language

ROOM = 36
_RULES = {"l": ":--", "t": ":--", "c": ":-:", "r": "--:"}


def markdown(document: Document) -> str:
    return "\n\n---\n\n".join("\n\n".join(_Writer(one.lang).handout(one)) for one in document.handouts) + "\n"


def _text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&#~])", r"\\\1", re.sub(r"\s", " ", text))


def _maths(latex: str) -> str:
    """Return an inline formula without bars, which would end a table's cell."""
    return "$" + latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip() + "$"


def _prose(prose: Prose) -> str:
    line = "".join(_maths(span.text) if span.math else _text(span.text) for span in prose)
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+] ))", r"\1\\", line)


def _code(prose: Prose) -> str:
    text = " ".join("".join(span.text for span in prose).splitlines())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


class _Writer:
    def __init__(self, lang: Language) -> None:
        self.lang, self.colon = lang, word("colon", lang)
        self.equations, self.figures = count(1), count(1)

    def handout(self, handout: Handout) -> Iterator[str]:
        yield f"# {_prose(handout.title)}" + (self.colon + _text(handout.subtitle) if handout.subtitle else "")
        if handout.fields:
            yield " · ".join(name + self.colon + _text(value or "_" * 12) for name, value in handout.fields)
        for block in handout.blocks:
            yield from self.block(block)

    def block(self, block: Block) -> Iterator[str]:
        match block:
            case Heading(text, minor, aside):
                yield f"{'###' if minor else '##'} {_prose(text)}" + in_brackets(_text(aside), self.lang)
            case Paragraph(text):
                yield _prose(text)
            case Display(equations):
                for equation in equations:
                    yield from self.equation(equation)
            case Formulas(items):
                yield from (f"$$\n{row}\n$$" for row in displays.centred(items, ROOM))
            case Table():
                yield from _table(block)
            case Picture(figure, caption):
                name = word("figure", self.lang, n=next(self.figures))
                yield f"![{name}](data:image/svg+xml;base64,{b64encode(figure_svg(figure).encode()).decode()})"
                yield f"**{name}** {_prose(caption)}"
            case Question(number, prompt, points, _, name):
                yield f"**{number}** {_prose(prompt)}{in_brackets(points, self.lang)}" + (f" `{name}`" if name else "")
            case Marked(question, _, verdict, facts):
                yield from self.block(question)
                rows = [f"- {name}{self.colon}{_code(text) if typed else _prose(text)}" for name, text, typed in facts]
                yield "\n".join([f"- **{verdict}**", *rows])

    def equation(self, equation: Equation) -> Iterator[str]:
        # Renderers differ on escapes in \text, so a note that would need one follows the formula.
        inside = re.fullmatch(r"([^\W_]|[ ,.-])*", equation.note)
        note = in_brackets(_text(equation.note), self.lang).strip()
        rows = displays.aligned(equation, ROOM, displays.indent([equation]), note if inside else "")
        body, tag = " \\\\\n".join(rows), equation.tag or next(self.equations)
        yield f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}} \\tag{{{tag}}}\n$$"
        if not inside:
            yield note


def _table(table: Table) -> Iterator[str]:
    if table.caption:
        yield _prose(table.caption)
    rows = [[_prose(cell) for cell in table.head], [_RULES[side] for side in table.align]]
    for row in table.rows:
        pairs = zip(row, table.align, strict=True)
        rows.append([_code(cell).replace("|", r"\|") if side == "t" else _prose(cell) for cell, side in pairs])
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
