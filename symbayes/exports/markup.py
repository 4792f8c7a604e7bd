"""Questions and solutions as the HTML that Moodle and Canvas keep: no style sheet, and LaTeX for their MathJax."""

import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from html import escape
from itertools import count

from msgspec.structs import replace

from symbayes.course.records import Problem
from symbayes.derivation.excerpt import excerpt
from symbayes.derivation.figures import Figure
from symbayes.documents import papers, worked
from symbayes.documents.blocks import Block, Display, Equation, Formulas, Heading, Paragraph, Picture, Prose, Table
from symbayes.documents.drawing.images import figure_png
from symbayes.documents.maths.unicode import prose_text
from symbayes.documents.words import in_brackets, prose, word
from symbayes.documents.writers import displays
from symbayes.exports.asking import Box
from symbayes.exports.pools import Variant
from symbayes.formula.latex import number_latex
from symbayes.wording import Language, Phrase, phrase

ROOM = 30  # ems: a quiz's column is narrow
# MathJax has no escapes inside \text, so TeX's own signs become their full-width forms.
_IN_TEXT = {ord(sign): ord(sign) + 0xFEE0 for sign in "\\{}$#%&<>"}
_PNG_WIDTH = slice(16, 20)  # where its header has it
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def clean(text: str) -> str:
    return _NOT_XML.sub("", text)


def inert(text: str) -> str:
    """Return plain text that MathJax leaves alone."""
    return re.sub(r"\\|\$(?=\$)", "\\g<0>\u200b", clean(text))


def plain(said: Phrase, lang: Language) -> str:
    """Return a phrase with its mathematics in Unicode, for options and hints, where MathJax may not reach."""
    return inert(" ".join(prose_text(prose(said, lang)).split()))


def text_html(text: str) -> str:
    return escape(inert(text), quote=False)


def tex(latex: str, display: bool = False) -> str:
    body = escape(" ".join(clean(latex).replace("<", r"\lt ").replace(">", r"\gt ").split()), quote=False)
    return rf"\[{body}\]" if display else rf"\({body}\)"


def prose_html(words: Prose) -> str:
    return "".join(tex(span.text) if span.math else text_html(span.text) for span in words)


def before_box(box: Box) -> str:
    return tex(f"{box.label} =") if box.label else ""


def after_box(box: Box) -> str:
    return tex(rf"\times 10^{{{box.power}}}") if box.power else ""


class Pages:
    """The writer of one export's HTML. ``images`` gathers the figures, which are addressed from ``base``."""

    def __init__(self, lang: Language, base: str) -> None:
        self.lang, self.base = lang, base
        self.images: dict[str, bytes] = {}

    def said(self, said: Phrase) -> str:
        return prose_html(prose(said, self.lang))

    def statement(self, problem: Problem) -> str:
        return self._blocks(papers.statement(problem, self.lang))

    def solution(self, variant: Variant, place: int) -> str:
        """Return the worked solution, then the numbers of each answer that the quiz asks for in a form of its own."""
        as_asked = (line for n in variant.asked for line in self._as_asked(variant, place, n))
        return "\n".join(
            [self._blocks(worked.solution(variant.problem, self.lang, place), len(variant.problem.shown)), *as_asked]
        )

    def short_solution(self, variant: Variant, place: int, n: int, limit: int) -> str:
        """Return the steps that lead to one part, without figures, and without the first ones past ``limit`` bytes."""
        problem, part = variant.problem, variant.problem.parts[n]
        derivation = replace(excerpt(problem.derivation, [part.name]), figures=())
        blocks = worked.solution(replace(problem, derivation=derivation, note=None), self.lang, place)
        equations, ending = count(1), list(self._as_asked(variant, place, n))
        lines = [html for block in blocks for html in self._block(block, equations, count(1))]
        cut = f"<p>{self.said(phrase('exports.steps-left-out'))}</p>"
        texts = ("\n".join([cut] * bool(start) + lines[start:] + ending) for start in range(len(lines)))
        return next((text for text in texts if len(text.encode()) <= limit), cut)

    def _as_asked(self, variant: Variant, place: int, n: int) -> Iterator[str]:
        problem, asked = variant.problem, variant.asked[n]
        boxes = [field for field in asked.fields if isinstance(field, Box)]
        if asked.lead and boxes:
            values = (tex(f"{b.label} = {number_latex(f'{float(b.key.scaleb(b.power)):.6g}')}") for b in boxes)
            lead = self.said(phrase("exports.as-asked", number=problem.number(place, asked.part)))
            yield f"<p>{lead}{word('comma', self.lang).join(values)}</p>"

    def prompt(self, variant: Variant, place: int, n: int) -> str:
        asked = variant.asked[n]
        number = variant.problem.number(place, asked.part)
        question = f"<p><strong>{number}</strong> {prose_html(papers.prompt(asked.part, self.lang))}</p>"
        return question + (f"<p>{self.said(asked.lead)}</p>" if asked.lead else "")

    def unasked(self, problem: Problem, place: int, parts: Iterable[int]) -> str:
        """Return the parts that are shown only because a later one may build on them."""
        lines = [f"{problem.number(place, problem.parts[n])} {self.said(problem.parts[n].prompt)}" for n in parts]
        heading = self.said(phrase("exports.no-answer-needed"))
        return f'<p style="color:#595959">{"<br>".join([heading, *lines])}</p>' if lines else ""

    def how_to_type(self) -> str:
        return f"<p><small>{self.said(phrase('exports.decimals'))}</small></p>"

    def _blocks(self, blocks: Iterable[Block], figures_before: int = 0) -> str:
        equations, figures = count(1), count(figures_before + 1)
        return "\n".join(html for block in blocks for html in self._block(block, equations, figures))

    def _block(self, block: Block, equations: Iterator[int], figures: Iterator[int]) -> Iterator[str]:
        match block:
            case Heading(text):
                yield f"<h4>{prose_html(text)}</h4>"
            case Paragraph(text):
                yield f"<p>{prose_html(text)}</p>"
            case Display(lines):
                yield from (self._equation(line, line.tag or str(next(equations))) for line in lines)
            case Formulas(items):
                yield from (f"<p>{tex(row, True)}</p>" for row in displays.centred(items, ROOM))
            case Table():
                yield _table(block)
            case Picture(figure, caption):
                name, image = word("figure", self.lang, n=next(figures)), self._image(figure, prose_text(caption))
                yield f'<p style="text-align:center">{image}<br><strong>{name}</strong> {prose_html(caption)}</p>'

    def _equation(self, equation: Equation, tag: str) -> str:
        note = in_brackets(equation.note, self.lang).strip().translate(_IN_TEXT)
        rows = r" \\ ".join(displays.aligned(equation, ROOM, displays.indent([equation]), note))
        return "<p>" + tex(rf"\begin{{aligned}} {rows} \end{{aligned}} \tag{{{tag}}}", True) + "</p>"

    def _image(self, figure: Figure, description: str) -> str:
        content = figure_png(figure)
        name, pixels = f"{sha256(content).hexdigest()[:16]}.png", int.from_bytes(content[_PNG_WIDTH])
        self.images[name] = content
        alt = escape(clean(description))
        return f'<img src="{self.base}{name}" alt="{alt}" width="{pixels // 2}" style="max-width:100%">'


def _table(table: Table) -> str:
    def row(cells: tuple[Prose, ...], tag: str) -> str:
        style = "padding:0.2em 0.8em;text-align:center;border-bottom:1px solid #ccc"
        return "<tr>" + "".join(f'<{tag} style="{style}">{prose_html(cell)}</{tag}>' for cell in cells) + "</tr>"

    caption = f"<p>{prose_html(table.caption)}</p>" if table.caption else ""
    body = "".join(row(cells, "td") for cells in table.rows)
    return f'{caption}<table style="border-collapse:collapse">{row(table.head, "th")}{body}</table>'
