"""Displayed equations in LaTeX, broken to fit a line. The writers of LaTeX, Markdown and quizzes share them."""

import re
from collections.abc import Sequence

from symbayes.documents.blocks import Equation
from symbayes.documents.maths.linebreaks import Style, equation_lines, lines, packed
from symbayes.documents.maths.widths import text_width, width

# In ems: what a number at the margin takes, and the widest label that others align with.
TAG, LABEL = 3.0, 11.0


def boxed(rows: list[str]) -> str:
    if len(rows) == 1:
        return rf"\boxed{{{rows[0]}}}"
    return r"\boxed{\begin{aligned}[t] &" + r" \\ &\quad ".join(rows) + r" \end{aligned}}"


def indent(equations: Sequence[Equation]) -> float:
    """Return how much of the line the labels take."""
    return max((size for equation in equations if (size := width(equation.label)) <= LABEL), default=0)


# Browsers scroll what is too wide, and TeX must set it smaller.
MATHJAX = Style(width, boxed)
TEX = Style(width, boxed, lambda latex, room: rf"\resizebox{{{room:.1f}em}}{{!}}{{$\displaystyle {latex}$}}")


def aligned(equation: Equation, room: float, labels: float, note: str, style: Style = MATHJAX) -> list[str]:
    """Return the rows of an alignment. ``note`` is LaTeX text, and follows the result."""
    room -= TAG + labels
    rows = equation_lines(equation, room, style, text_width(equation.note) + 2.5 if note else 0)
    rows[-1] += rf"\quad\text{{{note}}}" if note else ""
    if width(equation.label) > labels:
        return [*(f"&{row}" for row, _ in lines(equation.label, room, style)), *(f"&{row}" for row in rows)]
    return [f"{equation.label} &{rows[0]}", *(f"&{row}" for row in rows[1:])]


def row_height(row: str) -> float:
    """Return about how many points a row of mathematics takes in 10-point type. A box may hold several rows."""
    if r"\begin{aligned}" in row:
        return sum(map(row_height, row.replace(r"\begin{aligned}", "").split(r"\\ &\quad")))
    matrices = re.findall(r"\\begin\{(\w+)\}(.*?)\\end\{\1\}", row)
    tall = [(body.count(r"\\") + 1) * (15 if r"\frac" in body else 12.6) + 3 for _, body in matrices]
    return max([26.0 if re.search(r"\\(frac|int|sum|prod)", row) else 15.6, *tall]) + 3 * (r"\boxed" in row)


def with_commas(items: Sequence[str]) -> list[str]:
    return [*(f"{item}," for item in items[:-1]), items[-1]]


def centred(items: Sequence[str], room: float, style: Style = MATHJAX) -> list[str]:
    """Return formulas side by side, in rows of about one length."""
    room -= 1.5  # widths are estimates, and here no number's margin takes up the error
    sizes = [line for item in with_commas(items) for line in lines(item, room, style)]
    measure = (dict(sizes) | {r"\qquad": 2.0}).__getitem__
    tries = [packed((row for row, _ in sizes), share * room, measure, r"\qquad") for share in (0.6, 0.7, 0.8, 0.9, 1)]
    return [row for row, _ in min(tries, key=len)]
