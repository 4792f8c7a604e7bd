"""A Parzen estimate over its samples, the neighbours of a point, and the regions of the nearest-neighbour rule."""

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Floats, floats, rows_of
from symbayes.derivation.figures import AnyMark, Curve, Dots, Line, Rule, Winners
from symbayes.formula.stored import Formula
from symbayes.subjects.common.figures import class_dots, draw_graph, draw_plane, in_plane, observation_star
from symbayes.subjects.common.notation import omega
from symbayes.subjects.common.samples import SHOWN_SAMPLES
from symbayes.subjects.nonparametric.model import NORM_ORDERS, Neighbours, Parzen, Sampled

_TURN = np.linspace(0, 2 * np.pi, 97)


def _dots(model: Sampled, named: bool = False) -> tuple[list[AnyMark], Floats]:
    """Return the samples, which on a line stand on the axis."""
    groups = [np.pad(rows_of(group), ((0, 0), (0, 2 - model.dimension))) for group in model.groups]
    named = named and len(model.labels) <= SHOWN_SAMPLES
    marks: list[AnyMark] = []
    for i, rows in enumerate(groups, 1):
        names = tuple(rf"\mathbf{{x}}_{{{k}}}" for k, label in enumerate(model.labels, 1) if label == i and named)
        dots = class_dots(rows, i, omega(i) if len(groups) > 1 and model.dimension == 2 and not named else "")
        marks.append(Dots(dots.points, dots.shape, names, label=dots.label, tone=i))
    return marks, np.vstack(groups)


def _outline(centre: Floats, radius: float, metric: str) -> Floats:
    ways = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
    return np.asarray(centre + radius * ways / np.linalg.norm(ways, NORM_ORDERS[metric], axis=1, keepdims=True))


def draw_windows(board: Board, model: Parzen) -> None:
    indices = [f"_{i}" for i in model.numbers] if len(model.classes) > 1 else [""]
    last, width = f"density{indices[-1]}" + ("" if model.at is None else "_at"), float(floats(model.width))
    if model.dimension == 2 and model.window == "box" and model.at is not None:
        (marks, points), centre = _dots(model), floats(board["observation"])
        box = _outline(centre, width / 2, "chebyshev")
        marks += [Line(in_plane(box), "dashed"), observation_star(centre)]
        draw_plane(board, "window", "nonparametric.box-figure", last, marks, points, box)
    if model.dimension == 1:
        (marks, points), reach = _dots(model), width * (3 if model.window == "normal" else 1.3)
        for i, index in enumerate(indices, 1):
            marks.append(Curve(Formula(board[f"density{index}"]), tone=i, label=board.steps[f"density{index}"].label))
        places = points[:, 0] if model.at is None else np.append(points[:, 0], floats(board["observation"]))
        marks += [] if model.at is None else [Rule(float(places[-1]), label="x_0")]
        draw_graph(board, "estimate", "nonparametric.curve-figure", last, marks, places, ("x", "p"), room=reach)


def draw_neighbours(board: Board, model: Neighbours, inside: list[int]) -> None:
    if model.dimension != 2:
        return
    (marks, points), centre = _dots(model, named=True), floats(board["observation"])
    ball = _outline(centre, float(floats(board["radius"])), model.distance)
    marks += [Line(in_plane(ball), "dashed"), Dots(in_plane(points[np.array(inside) - 1]), "ring")]
    marks.append(observation_star(centre))
    draw_plane(board, "neighbours", "nonparametric.near-figure", "neighbours", marks, points, ball)


def draw_boundary(board: Board, model: Neighbours, after: str) -> None:
    """The nearest sample is the one with the largest 2·x_kᵀx − ‖x_k‖², so a class has the largest of its own."""
    marks, points = _dots(model, named=True)
    scores = [f"2*transpose(sample_{k})*[x1, x2] - transpose(sample_{k})*sample_{k}" for k in range(1, len(points) + 1)]
    own = (
        ", ".join(score for score, label in zip(scores, model.labels, strict=True) if label == i) for i in model.numbers
    )
    regions = Winners(
        tuple(Formula(board.work(f"max({listed})", "kept")) for listed in own), tuple(map(omega, model.numbers))
    )
    draw_plane(board, "boundary", "nonparametric.boundary-figure", after, [regions, *marks], points)
