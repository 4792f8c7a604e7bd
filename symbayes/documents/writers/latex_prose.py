"""Prose and rows of mathematics in LaTeX."""

import re
from functools import lru_cache

from symbayes.documents.blocks import Prose
from symbayes.documents.maths.linebreaks import segments
from symbayes.documents.maths.widths import width
from symbayes.documents.writers.latex_escapes import escaped

# In ems: the stretches of a formula between which a line of text may break, and the widest that it can hold.
STRETCH, WIDEST = 14.0, 21.0
MATRIX_COLUMNS = 10
_MATRIX = re.compile(r"\\begin\{(\wmatrix|cases)\}.*?\\end\{\1\}")


@lru_cache(maxsize=4096)
def prose_latex(prose: Prose, typed: bool = False, room: float = STRETCH) -> str:
    return "".join(_inline(span.text, room) if span.math else escaped(span.text, typed) for span in prose)


def _inline(latex: str, room: float) -> str:
    """A wide formula is set as several, and one that cannot break is set smaller. No line ends at the bar of P(a|b)."""
    stretches = []
    for piece in segments(latex, room, WIDEST):
        stretch = "$" + spaced(piece).replace(r"\mid ", r"\mid\nobreak ") + "$"
        stretches.append(rf"\resizebox{{{WIDEST:g}em}}{{!}}{{{stretch}}}" if width(piece) > WIDEST + 4 else stretch)
    return r"\allowbreak".join(stretches)


def spaced(row: str) -> str:
    """Return a row of mathematics, with the changes that TeX needs to set it well."""
    row = row.replace(r"}\ -", r"}\ {-}")  # a minus after a word is a sign, not a subtraction
    row = _MATRIX.sub(_roomy, row)
    return "{}" + row if row.startswith(("[", "*")) else row  # or it would be read as an option of the \\ before it


def _roomy(found: re.Match[str]) -> str:
    """Rows of fractions need more space, and a wide matrix more columns than amsmath allows by default.

    That limit is raised for this matrix alone, since TeX's time for every matrix grows with its square.
    """
    matrix = found[0].replace(r" \\ ", r" \\[0.6ex] ") if r"\frac" in found[0] else found[0]
    columns = 1 + max(row.count("&") for row in matrix.split(r"\\"))
    return rf"{{\value{{MaxMatrixCols}}={columns}\relax{matrix}}}" if columns > MATRIX_COLUMNS else matrix
