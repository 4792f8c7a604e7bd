"""LaTeX: a whole document, or a fragment for notes and slides. Both hold their own figures."""

import re
from collections.abc import Iterator
from itertools import count

from symbayes.documents.blocks import (
    Block,
    Display,
    Document,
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
from symbayes.documents.drawing.images import figure_tikz
from symbayes.documents.maths.breaks import pieces
from symbayes.documents.maths.widths import prose_width
from symbayes.documents.words import word
from symbayes.documents.writers import displays
from symbayes.documents.writers.columns import shares
from symbayes.documents.writers.escapes import CHINESE, OTHER_FONT, escaped
from symbayes.wording import Language

# The width of the text in ems: of our page, and of a Beamer slide.
PAGE, SLIDE = 39.5, 27.5
LONG_TABLE = 24
_MATRIX = re.compile(r"\\begin\{(\wmatrix|cases)\}.*?\\end\{\1\}")

TEMPLATE = r"""% !TEX program = xelatex
\documentclass[11pt,a4paper]{article}
\usepackage[textwidth=155mm,textheight=238mm,centering]{geometry}
{{preamble}}
\begin{document}
{{body}}
\end{document}
"""
_PACKAGES = r"""\usepackage{amsmath,amssymb,array,booktabs,longtable,needspace,placeins,tikz,iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage[no-math]{fontspec}\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.45em}
\setlength{\emergencystretch}{4em}
\setlength{\jot}{5pt}
\renewcommand{\topfraction}{0.9}
\renewcommand{\floatpagefraction}{0.8}
\allowdisplaybreaks[1]
\raggedbottom
\clubpenalty=9000 \widowpenalty=9000 \displaywidowpenalty=9000
\tracinglostchars=1"""
_CHINESE = r"""\usepackage[scheme=plain]{ctex}
\ifXeTeX
  \xeCJKsetup{AutoFallBack=true}
  \IfFontExistsTF{Noto Serif CJK SC}{\setCJKfallbackfamilyfont{\CJKrmdefault}{Noto Serif CJK SC}}{%
  \IfFontExistsTF{WenQuanYi Micro Hei}{\setCJKfallbackfamilyfont{\CJKrmdefault}{WenQuanYi Micro Hei}}{}}
\fi"""
# In English, quotation marks and dashes stay narrow beside a Chinese name.
_SETTINGS = {
    "en": r'\ifXeTeX\xeCJKDeclareCharClass{Default}{"B7, "2013, "2014, "2018, "2019, "201C, "201D, "2026}\fi',
    "zh": r"\linespread{1.25}",
}
_OTHER = rf"""\ifPDFTeX\else
  \IfFontExistsTF{{DejaVu Serif}}{{\newfontfamily\symbayesfont{{DejaVu Serif}}[Scale=0.85]}}{{%
  \IfFontExistsTF{{Times New Roman}}{{\newfontfamily\symbayesfont{{Times New Roman}}}}{{}}}}\fi
\providecommand\symbayesfont{{}}
\newcommand{OTHER_FONT}[1]{{{{\symbayesfont #1}}}}"""
_NEW_LEAF = r"""\clearpage\ifodd\value{page}\else\null\thispagestyle{empty}\clearpage\fi
\setcounter{page}{1}\setcounter{equation}{0}"""


def slots(document: Document, preamble: str) -> dict[str, str]:
    body = f"\n\n{_NEW_LEAF}\n".join("\n".join(_Writer(one.lang, False).handout(one)) for one in document.handouts)
    chinese = [_CHINESE, _SETTINGS[document.lang]] if CHINESE.search(body + preamble) else []
    needs = [_PACKAGES, *chinese, _OTHER * (OTHER_FONT in body), preamble]
    return {"title": _prose(document.title), "preamble": "\n".join(filter(None, needs)), "body": body}


def fragment(document: Document) -> str:
    """It sets no page style and no counter. A lone derivation has no title, since the notes have their own."""
    parts = []
    for one in document.handouts:
        writer = _Writer(one.lang, True)
        title = [Heading(one.title, aside=one.owner)] if one.owner or one.subtitle else []
        parts += writer.blocks([*title, *one.blocks])
    body = "\n".join(parts)
    packages = "amsmath, amssymb, booktabs" + ", tikz" * ("tikzpicture" in body) + ", ctex" * bool(CHINESE.search(body))
    other = rf"\providecommand{OTHER_FONT}{{}}" + "\n" if OTHER_FONT in body else ""
    return f"% {word('fragment-needs', 'en', packages=packages)}\n{other}{body}\n"


def _prose(prose: Prose, typed: bool = False, room: float = 14) -> str:
    """A wide formula is set as several, between which the line can break."""
    return "".join(
        r"\allowbreak".join(f"${piece}$" for piece in pieces(span.text, room, max(room, SLIDE - 6)))
        if span.math
        else escaped(span.text, typed)
        for span in prose
    )


class _Writer:
    def __init__(self, lang: Language, fragment: bool) -> None:
        self.lang, self.fragment = lang, fragment
        self.room = SLIDE if fragment else PAGE
        self.figures = count(1)

    def handout(self, handout: Handout) -> Iterator[str]:
        owner = rf"\normalfont\small {escaped(handout.owner[:60], True) or _prose(handout.title)}"
        yield rf"\pagestyle{{myheadings}}\markright{{\protect{owner}}}\thispagestyle{{plain}}"
        subtitle = rf"\large {escaped(handout.subtitle)}" if handout.subtitle else ""
        yield rf"{{\centering{{\Large\bfseries\boldmath {_prose(handout.title)}\par}}{subtitle}\par}}"
        colon = word("colon", self.lang)
        blank = r"\rule[-2pt]{7em}{0.4pt}"
        fields = [rf"\mbox{{{name}{colon.strip()}}}~{escaped(value, True) or blank}" for name, value in handout.fields]
        if fields:
            yield r"\medskip\noindent " + r"\hfill\quad ".join(fields) + r"\par"
        yield r"\vspace{0.6em}\hrule" + "\n"
        yield from self.blocks(list(handout.blocks))

    def blocks(self, blocks: list[Block]) -> Iterator[str]:
        for before, block in zip((None, *blocks), blocks, strict=False):
            runs_on = isinstance(block, Display | Formulas) and isinstance(before, Paragraph) and not before.small
            if isinstance(block, Display | Formulas) and not runs_on:
                # A display that starts a paragraph would leave an empty line over itself.
                yield "\n" + r"\vspace{-\abovedisplayskip}\noindent"
                yield self.block(block)
            else:
                yield ("" if runs_on else "\n") + self.block(block)

    def block(self, block: Block) -> str:
        match block:
            case Heading():
                return self.heading(block)
            case Paragraph(text, small):
                return rf"{{\small {_prose(text)}\par}}" if small else r"\noindent " * self.fragment + _prose(text)
            case Display():
                return self.display(block)
            case Formulas(items):
                rows = displays.centred(items, self.room, displays.TEX)
                return "\\begin{gather*}\n" + " \\\\\n".join(map(_row, rows)) + "\n\\end{gather*}"
            case Table():
                return self.table(block)
            case Picture():
                return self.picture(block)
            case Question():
                return self.question(block)
            case Marked(question, _, verdict, facts):
                colon = word("colon", self.lang)
                said = [rf"\texttt{{{_prose(text, True)}}}" if typed else _prose(text) for _, text, typed in facts]
                rows = [f"{fact.name}{colon}{text}" for fact, text in zip(facts, said, strict=True)]
                return self.question(question, "\\\\\n".join(["", rf"\textbf{{{verdict}}}", *rows]))

    def heading(self, heading: Heading) -> str:
        aside = rf"\hfill{{\normalfont\small {escaped(heading.aside)}}}" if heading.aside else ""
        text = (
            rf"\boldmath {_prose(heading.text)}{aside}"
            if any(s.math for s in heading.text)
            else _prose(heading.text) + aside
        )
        if self.fragment:
            return rf"\medskip\noindent{{\bfseries {text}}}\par\nopagebreak"
        if heading.minor:
            return rf"\Needspace{{5\baselineskip}}\subsubsection*{{{text}}}"
        # A problem's figures stay out of the next problem.
        return r"\FloatBarrier" * bool(aside) + rf"\Needspace{{6\baselineskip}}\subsection*{{{text}}}"

    def display(self, display: Display) -> str:
        labels, equations = displays.indent(display.equations), []
        for equation in display.equations:
            note = escaped(word("note", self.lang, note=equation.note).strip()) if equation.note else ""
            rows = displays.aligned(equation, self.room, labels, note, displays.TEX)
            tag = rf" \tag{{\textbf{{{equation.tag}}}}}" if equation.tag else ""
            end = r" \notag\\" + "*" * (len(rows) <= 6) + "\n  "  # the star keeps the rows on one page
            equations.append(end.join(map(_row, rows)) + tag)
        apart = "[0.8ex]" * any("\n" in equation for equation in equations)
        return "\\begin{align}\n" + f" \\\\{apart}\n".join(equations) + "\n\\end{align}"

    def picture(self, picture: Picture) -> str:
        if self.fragment:
            caption = rf"\caption{{{_prose(picture.caption)}}}"
            return (
                f"\\begin{{figure}}[htbp]\n\\centering\n{figure_tikz(picture.figure, 300)}\n{caption}\n\\end{{figure}}"
            )
        name = word("figure", self.lang, n=next(self.figures))
        caption = rf"\textbf{{{name}}}\quad {_prose(picture.caption)}"
        if prose_width(picture.caption) > 0.8 * PAGE:
            caption = rf"\parbox{{0.86\linewidth}}{{\small {caption}}}"
        image = figure_tikz(picture.figure, 430, 1.1)
        return f"\\begin{{figure}}[!htb]\n\\centering\\small\n{image}\n\n\\medskip{caption}\n\\end{{figure}}"

    def question(self, question: Question, more: str = "") -> str:
        points = rf"\nobreak\hfill\penalty50\hskip1em\null\nobreak\hfill\mbox{{\small [{question.points}]}}"
        if question.room:
            name = rf"{{\footnotesize\ttfamily {escaped(question.id)}}}" if question.id else r"\null"
            line = rf"\mbox{{{word('answer', self.lang)}~\rule[-2pt]{{0.42\linewidth}}{{0.4pt}}}}"
            more = rf"\par\nopagebreak\vspace{{{question.room}\baselineskip}}\nopagebreak{name}\hfill{line}\medskip"
        shape = r"\leftmargin=2.4em \labelwidth=1.9em \labelsep=0.5em \topsep=0pt \partopsep=0pt \interlinepenalty=9000"
        item = rf"\item[\textbf{{{question.number}}}\hfill] {_prose(question.prompt)}{points}{more}"
        return f"\\begin{{list}}{{}}{{{shape}}}\n{item}\n\\end{{list}}"

    def table(self, table: Table) -> str:
        columns = list(zip(table.head, *table.rows, strict=True))
        wanted = [
            max(0.53 * len(cell[0].text) if side == "t" and cell else 1.04 * prose_width(cell) for cell in column)
            for column, side in zip(columns, table.align, strict=True)
        ]
        room = 1.08 * self.room - 1.25 * len(columns)
        given = shares(wanted, room)
        sides = {"l": "raggedright", "t": "raggedright", "c": "centering", "r": "raggedleft"}

        def row(cells: tuple[Prose, ...], head: bool = False) -> str:
            texts = []
            for cell, side, size, most in zip(cells, table.align, given, wanted, strict=True):
                text = _prose(cell, side == "t" and not head, min(size, 14))
                text = rf"\texttt{{{text}}}" if side == "t" and not head else text
                wrap = size < most and (side == "t" or 1.04 * prose_width(cell) > size)
                texts.append(rf"\parbox[t]{{{size:.1f}em}}{{\{sides[side]}\strut {text}\strut}}" if wrap else text)
            tall = any(re.search(r"\\frac|\\begin", text) for text in texts)
            return " & ".join(texts) + r" \\" + r" \addlinespace[3pt]" * tall

        head = [r"\toprule", row(table.head, True), r"\midrule"]
        body, layout = [*map(row, table.rows), r"\bottomrule"], table.align.replace("t", "l")
        caption = [rf"{_prose(table.caption)}\par\nopagebreak\smallskip"] if table.caption else []
        if len(table.rows) > LONG_TABLE and not self.fragment:
            grid = [rf"\begin{{longtable}}{{{layout}}}", *head, r"\endhead", *body, r"\end{longtable}"]
        else:
            grid = [rf"\begin{{tabular}}{{{layout}}}", *head, *body, r"\end{tabular}"]
        return "\n".join([r"\nopagebreak[3]\medskip{\centering\small", *caption, *grid, r"\par}\medskip"])


def _row(row: str) -> str:
    """After a line's end, LaTeX would take a square bracket for a length. Rows of fractions need more room."""
    row = row.replace(r"}\ -", r"}\ {-}")  # after a word, a minus is a sign
    row = _MATRIX.sub(
        lambda found: found[0].replace(r" \\ ", r" \\[0.6ex] ") if r"\frac" in found[0] else found[0], row
    )
    return "{}" + row if row.startswith(("[", "*")) else row
