"""A whole Beamer file. TeX measures each frame and scales down one that is too tall, so nothing runs off it."""

from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from symbayes.documents.blocks import Block, Display, Document, Handout, Heading, Picture, Prose, Question, Table
from symbayes.documents.drawing.images import figure_tikz
from symbayes.documents.maths.widths import prose_width
from symbayes.documents.words import joined, ours, text
from symbayes.documents.writers import latex
from symbayes.documents.writers.frames import COLUMN, HEIGHT, ROOM, Frame, laid_out, paginated
from symbayes.documents.writers.latex_prose import prose_latex
from symbayes.documents.writers.latex_tables import table

TITLE = 28.0  # the width of a frame's title, in its own ems

TEMPLATE = r"""% !TEX program = xelatex
\documentclass[10pt,aspectratio=169]{beamer}
\setbeamersize{text margin left=6mm, text margin right=6mm}
\setbeamertemplate{navigation symbols}{}
\setbeamertemplate{footline}[frame number]
{{preamble}}
\begin{document}
{{body}}
\end{document}
"""
_PACKAGES = r"""\usepackage{booktabs,tikz,iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\else\usepackage[no-math]{fontspec}\fi
\usefonttheme[onlymath]{serif}
\setlength{\emergencystretch}{4em}
\tracinglostchars=1
% A frame's body, scaled down if it is too tall for the frame.
\newsavebox\symbayesbox \newlength\symbayesheight
\newenvironment{fitted}{\begin{lrbox}{\symbayesbox}\begin{minipage}[b]{\linewidth}\raggedright
  \abovedisplayskip=5pt \belowdisplayskip=5pt \abovedisplayshortskip=5pt \belowdisplayshortskip=5pt \parskip=2pt}%
  {\par\hrule height 0pt\end{minipage}\end{lrbox}\setlength\symbayesheight{\dimexpr\textheight-36pt}\centering
  \ifdim\ht\symbayesbox>\symbayesheight
    \typeout{Frame \insertframenumber\space is scaled from \the\ht\symbayesbox\space to \the\symbayesheight}%
    \resizebox*{!}{\symbayesheight}{\usebox\symbayesbox}\else\usebox\symbayesbox\fi\par}"""


def slots(document: Document, preamble: str) -> dict[str, str]:
    body = "\n\n".join(frame for one in document.handouts for frame in _Writer(one.lang, True).frames(one))
    needs = [_PACKAGES, *latex.font_packages(body + preamble, document.lang), r"\linespread{1.05}", preamble]
    return {"title": prose_latex(document.title), "preamble": "\n".join(filter(None, needs)), "body": body}


class _Writer(latex.Writer):
    def frames(self, handout: Handout) -> Iterator[str]:
        yield r"\setcounter{equation}{0}"
        for n, items in enumerate(paginated(handout)):
            frame = laid_out(items)
            opening = (frame.across or frame.beside)[0]
            title, first = opening.title, opening.blocks[0]
            if n and not isinstance(first, Heading | Picture):
                title += ours("continued", self.lang)
            # The document's title stands at the right of the first frame's, unless they are one.
            aside = [handout.title if title != handout.title else (), text(handout.owner) if handout.owner else ()]
            head = _frame_title(title, () if n else joined(filter(None, aside), " "))
            body = self.body(frame, first if isinstance(first, Heading) else None)
            notes = "".join(f"\\note[item]{{{prose_latex(note)}}}\n" for item in items for note in item.notes)
            yield f"\\begin{{frame}}[t]{{{head}}}\n\\begin{{fitted}}\n{body}\n\\end{{fitted}}\n{notes}\\end{{frame}}"

    def body(self, frame: Frame, title: Heading | None) -> str:
        """Return a frame's body, without the heading that is its ``title``."""
        across, beside = (
            [block for item in part for block in item.blocks if block is not title]
            for part in (frame.across, frame.beside)
        )
        body = self.column(across, ROOM)
        if frame.figure and isinstance(figure := frame.figure.blocks[0], Picture):
            tallest = HEIGHT - sum(item.heights[0] for item in frame.across) - 30
            column = _minipage(rf"\raggedright\parskip=2pt {self.column(beside, COLUMN)}", COLUMN / ROOM)
            body += f"\n\n{column}\\hfill\n{_picture(figure, 0.98 - COLUMN / ROOM, tallest)}"
        return body.strip()

    def column(self, blocks: list[Block], room: float) -> str:
        """Return blocks one under another, except for figures that follow one another, which stand side by side."""
        self.room, lines = room, list[str]()
        for are_pictures, group in groupby(_rejoined(blocks), lambda block: isinstance(block, Picture)):
            run = list(group)
            boxes = [_picture(block, 1 / len(run), 0.8 * HEIGHT) for block in run if isinstance(block, Picture)]
            lines += ["\n" + "\\hfill\n".join(boxes) + r"\par\smallskip"] if are_pictures else self.blocks(run)
        return "\n".join(lines).strip()

    def block(self, block: Block) -> str:
        match block:
            case Heading(words):
                return rf"\smallskip{{\usebeamercolor[fg]{{frametitle}}\bfseries {prose_latex(words)}\par}}"
            case Table():
                return table(block, self.room, "whole")
            case Question():
                return super().block(replace(block, room=0))
        return super().block(block)


def _frame_title(title: Prose, aside: Prose) -> str:
    """Keep a title to one line, so that every frame has the same room under it."""
    if prose_width(title) > TITLE:
        return rf"\resizebox{{0.95\textwidth}}{{!}}{{{prose_latex(title)}}}"
    if not aside or prose_width(title) + 0.65 * prose_width(aside) > TITLE - 1:
        return prose_latex(title)
    return rf"{prose_latex(title)}\hspace{{0pt plus 1filll}}{{\small {prose_latex(aside)}}}"


def _picture(picture: Picture, share: float, tallest: float) -> str:
    image = figure_tikz(picture.figure, 9.7 * ROOM * share, tallest)
    return _minipage(f"\\centering\n{image}\\par\n\\small {prose_latex(picture.caption)}", share)


def _minipage(body: str, share: float) -> str:
    return f"\\begin{{minipage}}[c]{{{share - 0.005:.3f}\\linewidth}}{body}\n\\end{{minipage}}"


def _rejoined(blocks: list[Block]) -> list[Block]:
    """Make one display again of the equations that stayed on one frame."""
    merged: list[Block] = []
    for block in blocks:
        if isinstance(block, Display) and merged and isinstance(last := merged[-1], Display):
            merged[-1] = Display(last.equations + block.equations)
        else:
            merged.append(block)
    return merged
