"""The figure of normal classes in the plane."""

from math import sqrt

from symbayes.derivation.board import Board
from symbayes.derivation.checking import rows_of
from symbayes.derivation.figures import AnyMark, Contour, Dots, Figure, Point, Winners
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Relation
from symbayes.subjects.bayes.derive.gaussians.parameters import own
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.figures import in_plane
from symbayes.subjects.common.notation import omega, region
from symbayes.wording import phrase

# How many standard deviations of each class the figure shows.
REACH = 3.2
# Up to this ratio of its sides, the figure has one scale, so that right angles look right.
MAX_ASPECT = 3


def draw_regions(board: Board, model: Model, scores: list[Expr], after: str) -> None:
    """Draw the regions in which each of ``scores``, a formula for each class or action, is the largest."""
    if model.dimension != 2 or model.symbols:
        return
    labels = tuple(map(region, range(1, len(scores) + 1)))
    marks: list[AnyMark] = [Winners(tuple(map(Formula, scores)), labels)]
    if len(scores) == 2 and isinstance(equation := board.results.get("H_1_2"), Relation):
        marks.append(Contour(Formula(equation.sides[0]), label="H_{12}"))
    corners: list[Point] = []
    for i, pattern in enumerate(model.classes, 1):
        ((x, y),) = mean = _points(board[f"mean_{i}"])
        (wide, _), (_, high) = _points(board[own(board, "cov", i)])
        corners += [(x + reach * sqrt(wide), y + reach * sqrt(high)) for reach in (-REACH, REACH)]
        marks.append(Contour(_squared_distance(board, i, x, y), (1.0, 4.0), "faint", tone=i))
        if pattern.family == "samples":
            corners += (samples := _points(pattern.params["samples"]))
            marks.append(Dots(samples, tone=i))
        marks.append(Dots(mean, "cross", label=omega(i), tone=i))
    if "observation" in board:
        corners += (seen := _points(board["observation"]))
        marks.append(Dots(seen, "star", label=r"\mathbf{x}"))
    x_range, y_range, square = _frame(corners)
    caption = phrase("gaussians.plane")
    board.figures.append(Figure("regions", caption, after, tuple(marks), x_range, y_range, ("x_1", "x_2"), square))


def _points(matrix: Expr) -> tuple[Point, ...]:
    return in_plane(rows_of(matrix))


def _squared_distance(board: Board, i: int, x: float, y: float) -> Formula:
    (a, b), (_, c) = _points(board[own(board, "inverse", i)])
    u, v = f"(x1 - ({x!r}))", f"(x2 - ({y!r}))"
    return Formula(f"({a!r})*{u}^2 + ({2 * b!r})*{u}*{v} + ({c!r})*{v}^2")


def _frame(points: list[Point]) -> tuple[Point, Point, bool]:
    """Return the ranges of the axes, and whether they share one scale."""
    (left, right), (bottom, top) = ((min(values), max(values)) for values in zip(*points, strict=True))
    x, y, wide, high = (left + right) / 2, (bottom + top) / 2, 0.54 * (right - left), 0.54 * (top - bottom)
    if square := max(wide, high) < MAX_ASPECT * min(wide, high):
        wide, high = max(wide, 1.1 * high), max(high, 0.6 * wide)
    return (x - wide, x + wide), (y - high, y + high), square
