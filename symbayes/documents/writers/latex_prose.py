"""Prose and rows of mathematics in LaTeX."""

import re

from symbayes.documents.blocks import Prose
from symbayes.documents.maths.breaks import pieces
from symbayes.documents.maths.widths import width
from symbayes.documents.writers.escapes import escaped

# In ems: the stretches of a formula between which a line of text may break, and the widest that it can hold.
STRETCH, WIDEST = 14.0, 21.0
_MATRIX = re.compile(r"\\begin\{(\wmatrix|cases)\}.*?\\end\{\1\}")


def prose_latex(prose: Prose, typed: bool = False, room: float = STRETCH) -> str:
    return "".join(_inline(span.text, room) if span.math else escaped(span.text, typed) for span in prose)


def _inline(latex: str, room: float) -> str:
    """A wide formula is set as several, and one that cannot break is set smaller. No line ends at the bar of P(a|b)."""
    stretches = []
    for piece in pieces(latex, room, WIDEST):
        stretch = "$" + spaced(piece).replace(r"\mid ", r"\mid\nobreak ") + "$"
        stretches.append(rf"\resizebox{{{WIDEST:g}em}}{{!}}{{{stretch}}}" if width(piece) > WIDEST + 4 else stretch)
    return r"\allowbreak".join(stretches)


def spaced(row: str) -> str:
    """A minus after a word is a sign, and rows of fractions need more room. A bracket is no option of a line's end."""

    def roomy(matrix: re.Match[str]) -> str:
        return matrix[0].replace(r" \\ ", r" \\[0.6ex] ") if r"\frac" in matrix[0] else matrix[0]

    return "{}" * row.startswith(("[", "*")) + _MATRIX.sub(roomy, row.replace(r"}\ -", r"}\ {-}"))
