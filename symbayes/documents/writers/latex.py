"""LaTeX: a whole document, or a fragment for notes and slides. Both hold their own figures."""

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
    Question,
    Table,
)
from symbayes.documents.drawing.images import figure_tikz
from symbayes.documents.maths.widths import prose_width
from symbayes.documents.words import in_brackets, word
from symbayes.documents.writers import displays
from symbayes.documents.writers.latex_escapes import CHINESE, OTHER_FONT, escaped
from symbayes.documents.writers.latex_prose import prose_latex, spaced
from symbayes.documents.writers.latex_tables import table
from symbayes.wording import Language

# The width of the text in ems: of our page, and of a Beamer slide.
PAGE, SLIDE = 39.5, 27.5
FIT = r"\symbayesfit"
# In points: the tallest equation that is kept on one page. A slide holds it under its heading and its reason.
UNBROKEN = 135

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
\makeatletter\setlength{\@fptop}{0pt}\makeatother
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
_FRAGMENT_MACROS = {
    OTHER_FONT: rf"\providecommand{OTHER_FONT}{{}}",
    FIT: rf"""% A figure that is too tall for a slide is set smaller.
\providecommand{FIT}[1]{{\sbox0{{#1}}%
  \ifdim\dimexpr\ht0+\dp0>0.64\textheight\resizebox*{{!}}{{0.64\textheight}}{{#1}}\else\usebox0\fi}}""",
}
_NEW_LEAF = r"""\clearpage\ifodd\value{page}\else\null\thispagestyle{empty}\clearpage\fi
\setcounter{page}{1}\setcounter{equation}{0}"""


def slots(document: Document, preamble: str) -> dict[str, str]:
    body = f"\n\n{_NEW_LEAF}\n".join("\n".join(Writer(one.lang, False).handout(one)) for one in document.handouts)
    needs = [_PACKAGES, *font_packages(body + preamble, document.lang), preamble]
    return {"title": prose_latex(document.title), "preamble": "\n".join(filter(None, needs)), "body": body}


def font_packages(source: str, lang: Language) -> list[str]:
    """Return the lines of a preamble that the Chinese and the other scripts in ``source`` need."""
    chinese = [_CHINESE, _SETTINGS[lang]] if CHINESE.search(source) else []
    return [*chinese, *([_OTHER] if OTHER_FONT in source else [])]


def fragment(document: Document) -> str:
    """Return LaTeX for someone's own notes. It sets no page style or counter, and a lone derivation has no title."""
    parts: list[str] = []
    for one in document.handouts:
        writer = Writer(one.lang, True)
        title = [Heading(one.title, aside=one.owner)] if one.owner or one.subtitle else []
        parts += writer.blocks([*title, *one.blocks])
    body = "\n".join(parts)
    packages = "amsmath, amssymb, booktabs, tikz" + (", ctex" if CHINESE.search(body) else "")
    advice = [word("fragment-needs", document.lang, packages=packages), word("fragment-slides", document.lang)]
    macros = [definition for name, definition in _FRAGMENT_MACROS.items() if name in body]
    return "\n".join([*(f"% {line}" for line in advice), *macros, body, ""])


def _whole(value: str) -> str:
    """A date or a name stays on one line, unless it is very long."""
    return rf"\mbox{{{escaped(value, True)}}}" if 0 < len(value) <= 30 else escaped(value, True)


class Writer:
    def __init__(self, lang: Language, fragment: bool) -> None:
        self.lang, self.fragment = lang, fragment
        self.room = SLIDE if fragment else PAGE
        self.figures = count(1)

    def handout(self, handout: Handout) -> Iterator[str]:
        owner = rf"\normalfont\small {escaped(handout.owner[:60], True) or prose_latex(handout.title)}"
        yield rf"\pagestyle{{myheadings}}\markright{{\protect{owner}}}\thispagestyle{{plain}}"
        subtitle = rf"\large {escaped(handout.subtitle)}" if handout.subtitle else ""
        yield rf"{{\centering{{\Large\bfseries\boldmath {prose_latex(handout.title)}\par}}{subtitle}\par}}"
        colon = word("colon", self.lang)
        blank = r"\rule[-2pt]{7em}{0.4pt}"
        fields = [rf"\mbox{{{name}{colon.strip()}}}~{_whole(value) or blank}" for name, value in handout.fields]
        if fields:
            yield r"\medskip\noindent " + r"\hfill\quad ".join(fields) + r"\par"
        yield r"\vspace{0.6em}\hrule\vspace{0.8em}" + "\n"
        yield from self.blocks(list(handout.blocks))

    def blocks(self, blocks: list[Block]) -> Iterator[str]:
        for before, block in zip((None, *blocks), blocks, strict=False):
            if not isinstance(block, Display | Formulas):
                yield ""
            elif not isinstance(before, Paragraph) or before.small:
                # A display that starts a paragraph would leave an empty line over itself.
                yield "\n" + r"\vspace{-\abovedisplayskip}\noindent"
            yield self.block(block)

    def block(self, block: Block) -> str:
        match block:
            case Heading():
                return self.heading(block)
            case Paragraph(text, small=True):
                return rf"{{\small {prose_latex(text)}\par}}"
            case Paragraph(text):
                return rf"\noindent {prose_latex(text)}" if self.fragment else prose_latex(text)
            case Display():
                return self.display(block)
            case Formulas(items):
                rows = displays.centred(items, self.room, displays.TEX)
                return "\\begin{gather*}\n" + " \\displaybreak[1]\\\\\n".join(map(spaced, rows)) + "\n\\end{gather*}"
            case Table():
                return table(block, self.room, "slides" if self.fragment else "pages")
            case Picture():
                return self.picture(block)
            case Question():
                return self.question(block)
            case Marked():
                return self.marked(block)

    def heading(self, heading: Heading) -> str:
        text = prose_latex(heading.text)
        if any(span.math for span in heading.text):
            text = rf"\boldmath {text}"
        if heading.aside:
            text += rf"\hfill{{\normalfont\small {escaped(heading.aside)}}}"
        if self.fragment:
            return rf"\medskip\noindent{{\bfseries {text}}}\par\nopagebreak"
        if heading.minor:
            return rf"\Needspace{{5\baselineskip}}\subsubsection*{{{text}}}"
        barrier = r"\FloatBarrier" if heading.apart else ""
        return rf"{barrier}\Needspace{{8\baselineskip}}\subsection*{{{text}}}"

    def display(self, display: Display) -> str:
        labels = displays.indent(display.equations)
        equations = [self.equation(equation, labels) for equation in display.equations]
        gap = "[0.8ex]" if any("\n" in equation for equation in equations) else ""
        return "\\begin{align}\n" + f" \\displaybreak[1]\\\\{gap}\n".join(equations) + "\n\\end{align}"

    def equation(self, equation: Equation, labels: float) -> str:
        """``labels`` is the width of the display's labels."""
        note = escaped(in_brackets(equation.note, self.lang).strip())
        rows = displays.aligned(equation, self.room, labels, note, displays.TEX)
        end = r" \notag\displaybreak[1]\\" if sum(map(displays.row_height, rows)) > UNBROKEN else r" \notag\\"
        tag = rf" \tag{{\textbf{{{equation.tag}}}}}" if equation.tag else ""
        return f"{end}\n  ".join(map(spaced, rows)) + tag

    def picture(self, picture: Picture) -> str:
        caption = prose_latex(picture.caption)
        if self.fragment:
            # Beamer's figures do not float, and only a box keeps one on the slide that has its caption.
            image = f"{FIT}{{{figure_tikz(picture.figure, 300)}}}"
            box = [r"\begin{minipage}[b]{\linewidth}\centering", image, rf"\caption{{{caption}}}", r"\end{minipage}"]
            return "\n".join([r"\begin{figure}[htbp]", *box, r"\end{figure}"])
        caption = rf"\textbf{{{word('figure', self.lang, n=next(self.figures))}}}\quad {caption}"
        if prose_width(picture.caption) > 0.8 * PAGE:
            caption = rf"\parbox{{0.86\linewidth}}{{\small {caption}}}"
        image = figure_tikz(picture.figure, 430)
        return f"\\begin{{figure}}[!htb]\n\\centering\\small\n{image}\n\n\\medskip{caption}\n\\end{{figure}}"

    def marked(self, marked: Marked) -> str:
        rows = ["", rf"\textbf{{{marked.verdict}}}"]
        for name, text, typed in marked.facts:
            said = rf"\texttt{{{prose_latex(text, True)}}}" if typed else prose_latex(text)
            rows.append(name + word("colon", self.lang) + said)
        return self.question(marked.question, "\\\\\n".join(rows))

    def question(self, question: Question, more: str = "") -> str:
        points = rf"\nobreak\hfill\penalty50\hskip1em\null\nobreak\hfill\mbox{{\small [{question.points}]}}"
        points = points if question.points else ""
        if question.room:
            name = rf"{{\footnotesize\ttfamily {escaped(question.id)}}}" if question.id else r"\mbox{}"
            line = rf"\mbox{{{word('answer', self.lang)}~\rule[-2pt]{{0.42\linewidth}}{{0.4pt}}}}"
            more = rf"\par\nopagebreak\vspace{{{question.room}\baselineskip}}\nopagebreak{name}\hfill{line}\medskip"
        shape = r"\leftmargin=2.4em \labelwidth=1.9em \labelsep=0.5em \topsep=0pt \partopsep=0pt \interlinepenalty=9000"
        item = rf"\item[\textbf{{{question.number}}}\hfill] {prose_latex(question.prompt)}{points}{more}"
        return f"\\begin{{list}}{{}}{{{shape}}}\n{item}\n\\end{{list}}"
