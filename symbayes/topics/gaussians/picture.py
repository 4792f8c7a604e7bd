"""The figure of normal classes in the plane."""

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.figures import AnyMark, Contour, Dots, Figure, Point, Winners
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Relation
from symbayes.models.model import Model
from symbayes.numerics import Floats
from symbayes.topics.algebra import array
from symbayes.topics.gaussians.parameters import own
from symbayes.topics.notation import omega, region
from symbayes.wording import phrase

# How many standard deviations of each class the figure shows.
REACH = 3.2
# Up to this ratio of its sides, the figure has one scale, so that right angles look right.
MAX_ASPECT = 3


def draw_regions(board: Board, model: Model, scores: list[Expr], after: str) -> None:
    """``scores`` has a formula for each class or action; the largest wins."""
    if model.dimension != 2 or model.symbols:
        return
    labels = tuple(map(region, range(1, len(scores) + 1)))
    marks: list[AnyMark] = [Winners(tuple(map(Formula, scores)), labels)]
    if len(scores) == 2 and isinstance(equation := board.results.get("H_1_2"), Relation):
        marks.append(Contour(Formula(equation.sides[0]), label="H_{12}"))
    corners = []
    for i, pattern in enumerate(model.classes, 1):
        mean, spread = array(board[f"mean_{i}"]).ravel(), np.sqrt(array(board[own(board, "cov", i)]).diagonal())
        corners += [mean - REACH * spread, mean + REACH * spread]
        marks.append(Contour(_squared_distance(board, i, mean), (1.0, 4.0), "faint", tone=i))
        if pattern.family == "samples":
            corners += list(samples := array(pattern.params["samples"]))
            marks.append(Dots(_points(samples), tone=i))
        marks.append(Dots(_points(mean), "cross", label=omega(i), tone=i))
    if "observation" in board:
        corners.append(point := array(board["observation"]).ravel())
        marks.append(Dots(_points(point), "star", label=r"\mathbf{x}"))
    x_range, y_range, square = _frame(np.array(corners))
    caption = phrase("gaussians.plane")
    board.figures.append(Figure("regions", caption, after, tuple(marks), x_range, y_range, ("x_1", "x_2"), square))


def _points(rows: Floats) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in rows.reshape(-1, 2).tolist())


def _squared_distance(board: Board, i: int, mean: Floats) -> Formula:
    (a, b), (_, c) = array(board[own(board, "inverse", i)]).tolist()
    u, v = (f"({name} - ({centre!r}))" for name, centre in zip(board.features, mean.tolist(), strict=True))
    return Formula(f"({a!r})*{u}^2 + ({2 * b!r})*{u}*{v} + ({c!r})*{v}^2")


def _frame(points: Floats) -> tuple[Point, Point, bool]:
    """The ranges of the axes, and whether they share one scale."""
    (left, bottom), (right, top) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    x, y, wide, high = (left + right) / 2, (bottom + top) / 2, 0.54 * (right - left), 0.54 * (top - bottom)
    if square := max(wide, high) < MAX_ASPECT * min(wide, high):
        wide, high = max(wide, 1.1 * high), max(high, 0.6 * wide)
    return (x - wide, x + wide), (y - high, y + high), square
