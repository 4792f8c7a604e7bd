"""Tables in LaTeX. A cell wraps only if its column cannot have the room that it wants."""

import re

from symbayes.documents.blocks import Prose, Table
from symbayes.documents.maths.widths import prose_width
from symbayes.documents.writers.columns import shares
from symbayes.documents.writers.latex_prose import STRETCH, prose_latex

FIT = r"\symbayesfit"
MOST_ROWS = 24  # that are kept on one page
_SIDES = {"l": r"\raggedright", "t": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}


def table(table: Table, room: float, fragment: bool) -> str:
    """A fragment may stand where a longtable cannot, so its long tables are cut into short ones."""
    columns = zip(zip(table.head, *table.rows, strict=True), table.align, strict=True)
    wanted = [max(_width(cell, side) for cell in column) for column, side in columns]
    sizes = shares(wanted, 1.08 * room - 1.25 * len(wanted))  # in the smaller type
    layout, rule = table.align.replace("t", "l"), r"\bottomrule"
    head = "\n".join([r"\toprule", _row(table.head, layout, sizes), r"\midrule"])
    rows = [_row(cells, table.align, sizes) for cells in table.rows]
    if len(rows) > MOST_ROWS and not fragment:
        grids = ["\n".join([rf"\begin{{longtable}}{{{layout}}}", head, r"\endhead", *rows, rule, r"\end{longtable}"])]
    else:
        runs = (rows[start : start + MOST_ROWS] for start in range(0, len(rows), MOST_ROWS))
        grids = ["\n".join([rf"\begin{{tabular}}{{{layout}}}", head, *run, rule, r"\end{tabular}"]) for run in runs]
        grids = [rf"{FIT}{{{grid}}}\par" for grid in grids] if fragment else grids
    caption = [rf"{prose_latex(table.caption)}\par\nopagebreak\smallskip"] if table.caption else []
    opening = r"\nopagebreak[3]\medskip{\centering\small\renewcommand{\arraystretch}{1.12}"
    return "\n".join([opening, *caption, *grids, r"\par}\medskip"])


def _width(cell: Prose, side: str) -> float:
    return 0.53 * sum(len(span.text) for span in cell) if side == "t" else 1.04 * prose_width(cell)


def _row(cells: tuple[Prose, ...], align: str, sizes: list[float]) -> str:
    row = " & ".join(map(_cell, cells, align, sizes))
    return row + r" \\" + r" \addlinespace[3pt]" * bool(re.search(r"\\frac|\\begin|\\parbox", row))


def _cell(cell: Prose, side: str, size: float) -> str:
    text = prose_latex(cell, side == "t", min(size, STRETCH))
    text = rf"\texttt{{{text}}}" if side == "t" else text
    return rf"\parbox[t]{{{size:.1f}em}}{{{_SIDES[side]}\strut {text}\strut}}" if _width(cell, side) > size else text
