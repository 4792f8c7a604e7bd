"""The figure of normal classes in the plane."""

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.figures import AnyMark, Contour, Dots, Figure, Point, Winners
from symbayes.formula.arithmetic import add, mul, power, sub
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Name, Relation, decimal, number
from symbayes.models.model import Model
from symbayes.topics.algebra import array
from symbayes.topics.gaussians.parameters import own
from symbayes.topics.notation import omega
from symbayes.wording import phrase

# How many standard deviations of each class the figure shows.
REACH = 3.2
# Up to this ratio of its sides, the figure has one scale, so that right angles look right.
MAX_ASPECT = 3


def draw_regions(board: Board, model: Model, scores: list[Expr], after: str) -> None:
    """``scores`` has a formula for each class or action; the largest wins."""
    if model.dimension != 2 or model.symbols:
        return
    labels = tuple(rf"\mathcal{{R}}_{{{i}}}" for i in range(1, len(scores) + 1))
    marks: list[AnyMark] = [Winners(tuple(map(Formula, scores)), labels)]
    if len(scores) == 2 and isinstance(equation := board.results.get("H_1_2"), Relation):
        marks.append(Contour(Formula(equation.sides[0]), label="H_{12}"))
    corners = []
    for i, pattern in enumerate(model.classes, 1):
        mean, spread = array(board[f"mean_{i}"]).ravel(), np.sqrt(array(board[own(board, "cov", i)]).diagonal())
        corners += [mean - REACH * spread, mean + REACH * spread]
        marks.append(Contour(_squared_distance(board, i), (1.0, 4.0), "faint", tone=i))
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


def _points(rows: np.typing.NDArray[np.float64]) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in rows.reshape(-1, 2).tolist())


def _squared_distance(board: Board, i: int) -> Formula:
    (a, b), (_, c) = array(board[own(board, "inverse", i)])
    u, v = (
        sub(Name(name), decimal(at)) for name, at in zip(board.features, array(board[f"mean_{i}"]).flat, strict=True)
    )
    terms = (decimal(a), power(u, number(2))), (decimal(2 * b), u, v), (decimal(c), power(v, number(2)))
    return Formula(add(map(mul, terms)))


def _frame(points: np.typing.NDArray[np.float64]) -> tuple[Point, Point, bool]:
    middle, half = (points.max(axis=0) + points.min(axis=0)) / 2, 0.54 * np.ptp(points, axis=0)
    square = bool(half.max() < MAX_ASPECT * half.min())
    if square:
        half = np.maximum(half, half[::-1] * (1.1, 0.6))
    (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
    return (left, right), (bottom, top), square
