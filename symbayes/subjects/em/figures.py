"""The mixture before and after the rounds: its density on a line, or its components' ellipses in the plane."""

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Floats, rows_of
from symbayes.derivation.figures import AnyMark, Dots, Line
from symbayes.subjects.common.figures import draw_graph, draw_plane, ellipse, in_plane
from symbayes.subjects.em.check import Parameters, log_joints, parameters_in
from symbayes.subjects.em.model import Mixture


def draw(board: Board, model: Mixture) -> None:
    if model.tosses or model.size > 2:
        return
    start = parameters_in(model, board.results, 0) if model.start else []
    last, rows = parameters_in(model, board.results, model.iterations), rows_of(model.samples)
    # It is shown with the first parameter that is fitted.
    after = next(f"{name}_1" for name in model.parameters if name not in model.fixed)
    (_on_a_line if model.size == 1 else _in_the_plane)(board, model, start, last, rows, after)


def _on_a_line(board: Board, model: Mixture, start: Parameters, last: Parameters, rows: Floats, after: str) -> None:
    spans = [own["mean"] + np.sqrt(own["variance"]) * np.linspace(-3, 3, 41) for own in (*start, *last)]
    grid = np.unique(np.concatenate([*spans, rows.ravel()]))
    marks: list[AnyMark] = []
    top = 0.0
    for parameters in filter(None, (start, last)):
        for k, heights in enumerate(np.exp(log_joints(model, parameters, grid[:, None])).T, 1):
            points, top = in_plane(np.column_stack([grid, heights])), max(top, float(heights.max()))
            label = "" if parameters is start else rf"\pi_{k} f_{k}(x)"
            marks.append(Line(points, "solid" if label else "dashed", label=label, tone=k))
    marks.append(Dots(tuple((float(x), 0.0) for x in rows.flat)))
    draw_graph(board, "mixture", "em.figure-line", after, marks, grid, ("x", ""), (-0.04 * top, 1.15 * top))


def _in_the_plane(board: Board, model: Mixture, start: Parameters, last: Parameters, rows: Floats, after: str) -> None:
    before, now = ([ellipse(own["mean"], own["variance"]) for own in parameters] for parameters in (start, last))
    marks: list[AnyMark] = [Line(in_plane(ring), "dashed", tone=k) for k, ring in enumerate(before, 1)]
    for k, (ring, own) in enumerate(zip(now, last, strict=True), 1):
        label = rf"\boldsymbol{{\mu}}_{k}"
        marks += [Line(in_plane(ring), tone=k), Dots(in_plane(own["mean"]), "cross", label=label, tone=k)]
    marks.append(Dots(in_plane(rows)))
    draw_plane(board, "mixture", "em.figure-plane", after, marks, rows, *before, *now)
