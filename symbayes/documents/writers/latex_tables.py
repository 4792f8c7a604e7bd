"""Tables in LaTeX. A cell wraps only if its column cannot have the room that it wants."""

import re
from math import ceil
from typing import Literal

from symbayes.documents.blocks import Prose, Table
from symbayes.documents.maths.widths import prose_width, width
from symbayes.documents.writers.column_widths import shares
from symbayes.documents.writers.latex_prose import STRETCH, prose_latex
from symbayes.wording import Span

# The most that are kept together: lines of text on a page, plain rows on a page, and rows on a slide.
PAGE_LINES, PAGE_ROWS, SLIDE_ROWS = 24, 36, 4
_TALL = r"\addlinespace[3pt]"  # follows a row that wraps, or holds a fraction or a matrix
_SIDES = {"l": r"\raggedright", "t": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}


def table(table: Table, room: float, breaks: Literal["pages", "slides", "whole"]) -> str:
    """Return a table. A long one ``breaks`` between pages, between the slides of a fragment, or nowhere."""
    sizes = _column_widths(table, room)
    too_wide = sum(sizes) > _free(table, room) + 0.1
    layout = table.align.replace("t", "l")
    # A fragment may stand where a longtable cannot, so it is cut into short tables that look like one.
    cut = breaks == "slides" and bool(table.rows) and not too_wide
    rows = [_row(cells, table.align, sizes, cut) for cells in table.rows]
    head = "\n".join([r"\toprule", _row(table.head, layout, sizes, cut), r"\midrule"])
    tie = ""
    if cut:
        rows[0], rows[-1] = f"{head}\n{rows[0]}", rows[-1] + "\n" + r"\bottomrule"
        runs = (rows[start : start + SLIDE_ROWS] for start in range(0, len(rows), SLIDE_ROWS))
        # Beamer does not count a box's depth when it breaks a frame.
        grid = "\\par\\nointerlineskip\n".join(
            rf"\raisebox{{\depth}}{{{_grid('tabular', layout, run)}}}" for run in runs
        )
    elif too_wide:
        runs = (rows[start : start + PAGE_LINES] for start in range(0, len(rows) or 1, PAGE_LINES))
        grids = (_grid("tabular", layout, [head, *run, r"\bottomrule"]) for run in runs)
        grid = "\\par\n".join(rf"\resizebox{{\linewidth}}{{!}}{{{one}}}" for one in grids)
    elif breaks == "pages" and sum(row_lines(table, room)) > (PAGE_LINES if _TALL in "".join(rows) else PAGE_ROWS):
        grid = _grid("longtable", layout, [head, r"\endhead", *rows, r"\bottomrule"])
    else:
        grid = _grid("tabular", layout, [head, *rows, r"\bottomrule"])
        tie = r"\nopagebreak"  # it moves to the next page whole, and a key must take its student's name along
    caption = [rf"{prose_latex(table.caption)}\par\nopagebreak\smallskip"] if table.caption else []
    opening = tie + r"\medskip{\centering\small\renewcommand{\arraystretch}{1.12}"
    return "\n".join([opening, *caption, grid, r"\par}\medskip"])


def row_lines(table: Table, room: float) -> list[int]:
    """Return about how many lines each row takes."""
    sizes = _column_widths(table, room)
    wrapped = (zip(cells, table.align, sizes, strict=True) for cells in table.rows)
    return [max((ceil(_width(cell, side) / size) for cell, side, size in row if size), default=1) for row in wrapped]


def _free(table: Table, room: float) -> float:
    """Return the width that the cells can share, in ems of the table's smaller type."""
    return 1.08 * room - 1.25 * len(table.align)


def _column_widths(table: Table, room: float) -> list[float]:
    """A short formula or a word of a heading does not wrap, so many columns may take more than the room."""
    columns = list(zip(zip(table.head, *table.rows, strict=True), table.align, strict=True))
    wanted = [max(_width(cell, side) for cell in column) for column, side in columns]
    formulas = [[1.04 * width(s.text) for cell in column for s in cell if s.math] for column, _ in columns]
    words = [[_width((Span(word),), "l") for s in cell if not s.math for word in s.text.split()] for cell in table.head]
    least = [max((size for size in a + b if size <= STRETCH), default=0) for a, b in zip(formulas, words, strict=True)]
    return [max(pair) for pair in zip(least, shares(wanted, _free(table, room)), strict=True)]


def _grid(kind: str, layout: str, rows: list[str]) -> str:
    return "\n".join([rf"\begin{{{kind}}}{{{layout}}}", *rows, rf"\end{{{kind}}}"])


def _width(cell: Prose, side: str) -> float:
    return 0.53 * sum(len(span.text) for span in cell) if side == "t" else 1.04 * prose_width(cell)


def _row(cells: tuple[Prose, ...], align: str, sizes: list[float], fixed: bool) -> str:
    row = " & ".join(_cell(cell, side, size, fixed) for cell, side, size in zip(cells, align, sizes, strict=True))
    tall = re.search(r"\\frac|\\begin|\\parbox", row)
    return row + (rf" \\ {_TALL}" if tall else r" \\")


def _cell(cell: Prose, side: str, size: float, fixed: bool) -> str:
    text = prose_latex(cell, side == "t", min(size, STRETCH))
    text = rf"\texttt{{{text}}}" if side == "t" else text
    if _width(cell, side) > size:
        return rf"\parbox[t]{{{size:.1f}em}}{{{_SIDES[side]}\strut {text}\strut}}"
    return rf"\makebox[{size:.1f}em][{side.replace('t', 'l')}]{{{text}}}" if fixed else text
