"""HTML with MathML and SVG in it: one file, with no script and nothing to fetch."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from html import escape
from itertools import count
from pathlib import Path

from msgspec.structs import replace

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
from symbayes.documents.maths.linebreaks import segments
from symbayes.documents.maths.mathml import mathml
from symbayes.documents.maths.unicode import prose_text, unicode
from symbayes.documents.maths.widths import rough_width, text_width, width
from symbayes.documents.words import in_brackets, word
from symbayes.documents.writers.displays import with_commas
from symbayes.wording import Language, Span

LANGUAGE_TAGS = {"en": "en", "zh": "zh-Hans"}
# In ems: the stretches that a phone's line can hold, and a full line.
PHONE, DESK = 13, 30
PHONE_TABLE = 20  # ems of a table's smaller type
_LIST = re.compile(r"(([-\d.]+|\\frac\{\d+\}\{\d+\})(,\\ |$)){3,}")
_UNBROKEN = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]+")
_OPENING, _CLOSING = "(（“", ",.;:?!)，。；：？！、）”"


@cache
def styles(name: str) -> str:
    """Return a style sheet of this folder, without its comments and line ends."""
    return re.sub(r"\n\s*|/\*.*?\*/", "", Path(__file__).with_name(f"{name}.css").read_text(encoding="utf-8"))


def slots(document: Document) -> dict[str, str]:
    first = document.handouts[0]
    title = [prose_text(document.title), first.subtitle, first.owner if len(document.handouts) == 1 else ""]
    return {
        "title": escape(" · ".join(dict.fromkeys(filter(None, title)))),
        "preamble": f"<style>{styles('page')}{styles('pieces')}</style>",
        "body": "\n".join(map(handout_html, document.handouts)),
        "lang": LANGUAGE_TAGS[document.lang],
    }


TEMPLATE = """<!DOCTYPE html>
<html lang="{{lang}}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{title}}</title>
<link rel="icon" href="data:,">
{{preamble}}
</head>
<body>
{{body}}
</body>
</html>
"""


def handout_html(handout: Handout) -> str:
    subtitle = f'<p class="subtitle">{escape(handout.subtitle)}</p>' if handout.subtitle else ""
    fields = "".join(f"<div><dt>{escape(name)}</dt><dd>{escape(value)}</dd></div>" for name, value in handout.fields)
    return (
        f'<article class="symbayes" lang="{LANGUAGE_TAGS[handout.lang]}">\n<header><h1>{prose_html(handout.title)}</h1>'
        f"{subtitle}{f'<dl>{fields}</dl>' if fields else ''}</header>\n"
        f"{blocks_html(handout.blocks, handout.lang)}\n</article>"
    )


def blocks_html(blocks: Iterable[Block], lang: Language, figures_before: int = 0) -> str:
    """``figures_before`` is the number of figures that stand earlier on the same page."""
    return "\n".join(map(_Writer(lang, figures_before).block, blocks))


@lru_cache(maxsize=1024)
def prose_html(prose: Prose) -> str:
    """Return prose as HTML, in which a bracket or a stop beside a formula stays on its line."""
    texts = ["" if span.math else span.text for span in prose] + [""]
    formulas = {}
    for n, span in enumerate(prose):
        if span.math:
            before, after = texts[n - 1].rstrip(_OPENING), texts[n + 1].lstrip(_CLOSING)
            formulas[n] = _between(texts[n - 1].removeprefix(before), span.text, texts[n + 1].removesuffix(after))
            texts[n - 1], texts[n + 1] = before, after
    return "".join(formulas.get(n) or escape(text, quote=False) for n, text in enumerate(texts))


def _between(opening: str, latex: str, closing: str) -> str:
    stretches = list(_stretches(latex, False))
    if opening:
        stretches[0] = f'<span class="whole">{opening}{stretches[0]}</span>'
    if closing:
        stretches[-1] = f'<span class="whole">{stretches[-1]}{closing}</span>'
    return "".join(stretches)


def maths_html(latex: str, display: bool) -> str:
    return "".join(_stretches(latex, display))


@lru_cache(maxsize=2048)
def _stretches(latex: str, display: bool) -> tuple[str, ...]:
    """Browsers break no formula, so a wide one is set as several, between which a line can wrap."""
    found = segments(latex, PHONE, DESK, rough_width) if len(latex) > 24 else [latex]
    return tuple(_fitted(piece, display) for piece in found)


def _fitted(latex: str, display: bool) -> str:
    """A stretch that cannot break, and is too wide for a phone, gets a class that sets it smaller there."""
    markup = mathml(latex, display)
    if len(latex) <= 24 or rough_width(latex) <= PHONE or (size := width(latex)) <= 16:
        return markup
    bound = next((bound for bound in (18, 20, 23) if size <= bound), 27)
    return markup.replace("<math", f'<math class="w{bound}"', 1)


class _Writer:
    def __init__(self, lang: Language, figures_before: int) -> None:
        self.lang = lang
        self.equations, self.figures = count(1), count(figures_before + 1)

    def block(self, block: Block) -> str:
        match block:
            case Heading(text, minor, aside):
                tag = "h3" if minor else "h2"
                return f"<{tag}>{_aside(aside)}{prose_html(text)}</{tag}>"
            case Paragraph(text, small):
                return ('<p class="small">' if small else "<p>") + prose_html(text) + "</p>"
            case Display(equations):
                return f'<div class="display">{"".join(map(self.equation, equations))}</div>'
            case Formulas(items):
                cells = "".join(f"<span>{maths_html(item, True)}</span>" for item in with_commas(items))
                return f'<div class="formulas">{cells}</div>'
            case Table():
                return _table(block)
            case Picture(figure, caption):
                name = word("figure", self.lang, n=next(self.figures))
                image = figure_svg(figure, prose_text(caption))
                return f"<figure>{image}<figcaption><b>{name}</b> {prose_html(caption)}</figcaption></figure>"
            case Question():
                return f'<div class="question">{self.question(block)}</div>'
            case Marked(question, status, verdict, facts):
                rows = "".join(
                    f"<dt>{name}</dt><dd>{f'<code>{prose_html(text)}</code>' if typed else prose_html(text)}</dd>"
                    for name, text, typed in facts
                )
                body = f'<p class="verdict">{verdict}</p>{f"<dl>{rows}</dl>" if rows else ""}'
                return f'<div class="question marked {status}">{self.question(question)}{body}</div>'

    def question(self, question: Question) -> str:
        head = f'<p><b class="number">{question.number}</b> {_aside(question.points)}{prose_html(question.prompt)}</p>'
        if not question.room:
            return head
        name = f"<code>{escape(question.id)}</code>" if question.id else ""
        line = f"<span>{word('answer', self.lang)}</span>"
        return f'{head}<div class="room" style="--lines:{question.room}">{name}{line}</div>'

    def equation(self, equation: Equation) -> str:
        links = []
        for n, (sign, latex) in enumerate(equation.links):
            body = ('<span class="boxed">' if n == equation.box else "<span>") + maths_html(latex, True) + "</span>"
            if equation.note and n == len(equation.links) - 1:
                body += f'<span class="note">{escape(in_brackets(equation.note, self.lang))}</span>'
            links.append(f'<span class="link">{_sign(sign)}{body}</span>')
        if len(links) > 2 and not equation.stacked:
            links[-2:] = [f'<span class="end">{links[-2]}{links[-1]}</span>']
        tag = f"<b>{equation.tag}</b>" if equation.tag else next(self.equations)
        stacked = " stacked" if equation.stacked else ""
        return (
            f'<div class="equation{stacked}"><span class="label">{mathml(equation.label, True)}</span>'
            f'<span class="chain">{"".join(links)}</span><span class="tag">({tag})</span></div>'
        )


@cache
def _sign(latex: str) -> str:
    """Firefox leaves no space round an operator that stands alone, so the spaces are written out."""
    space = '<mspace width="0.278em"></mspace>'
    sign = f'<mo lspace="0" rspace="0" stretchy="false">{escape(unicode(latex))}</mo>'
    return f'<span><math displaystyle="true">{space}{sign}{space}</math></span>'


def _aside(words: str) -> str:
    return f'<span class="aside">{escape(words)}</span>' if words else ""


def _table(table: Table) -> str:
    """On a phone, a table that is too wide becomes a block for each row, where each cell has its column's name."""
    table = replace(table, rows=tuple(tuple(map(_with_lists_cut, row)) for row in table.rows))
    wide = (
        sum(max(map(_least_width, column)) + 0.7 for column in zip(table.head, *table.rows, strict=True)) > PHONE_TABLE
    )
    names = [f' data-name="{escape(prose_text(cell))}"' if wide else "" for cell in table.head]

    def row(cells: tuple[Prose, ...], tag: str) -> str:
        shown = zip(cells, table.align, names, strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} class="{c}"{name}>{prose_html(cell)}</{tag}>' for cell, c, name in shown)
            + "</tr>"
        )

    caption = f"<caption>{prose_html(table.caption)}</caption>" if table.caption else ""
    body = "\n".join(row(cells, "td") for cells in table.rows)
    grid = f"<table>{caption}<thead>{row(table.head, 'th')}</thead><tbody>{body}</tbody></table>"
    return f'<div class="table{" wide" if wide else ""}">{grid}</div>'


def _with_lists_cut(cell: Prose) -> Prose:
    """A list of values in a cell may wrap after any comma."""
    if len(cell) == 1 and cell[0].math and _LIST.fullmatch(cell[0].text):
        return tuple(Span(item, True) for item in re.split(r"(?<=,\\ )", cell[0].text))
    return cell


@lru_cache(maxsize=1024)
def _least_width(cell: Prose) -> float:
    """Return about how many ems a cell needs when it wraps wherever it can."""
    formulas = [min(rough_width(span.text), PHONE) for span in cell if span.math]
    words = [text_width(word) for span in cell if not span.math for word in _UNBROKEN.findall(span.text)]
    return max([*formulas, *words], default=0)
