"""The figure of a linear classifier: its regions, the true boundaries solid, the rest of each line faint."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from math import dist, hypot
from typing import NamedTuple

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.figures import AnyMark, Area, Dots, Figure, Line, Rule
from symbayes.formula.affine import Row
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import children, names
from symbayes.numerics.plane import Point, Polygon, Rough, area, chord, clip, middle, outside, window
from symbayes.subjects.common.derive.linear_functions import (
    are_numbers,
    arrangement,
    coefficient_rows,
    indexed,
    minus,
    shown,
)
from symbayes.subjects.common.notation import SHOWN_CLASSES, region
from symbayes.subjects.machines.model import Model
from symbayes.wording import Phrase, phrase

MAX_FAINT_LINES = 15


class Cell(NamedTuple):
    """A convex part of a class's region. The class goes on beyond its ``inner`` walls."""

    owner: int
    walls: list[Rough]
    inner: list[Rough]


def rough(row: Row) -> list[float]:
    return [evaluate(entry) for entry in row]


def points_of(board: Board, prefix: str) -> dict[str, Point]:
    found = {name: tree for name, tree in board.results.items() if name.startswith(prefix) and not names(tree)}
    return {name: (evaluate(x), evaluate(y)) for name, tree in found.items() for x, y in [as_matrix(tree).entries]}


def frame_for(model: Model, anchors: list[Point], lines: Sequence[Rough]) -> Polygon:
    """Return a window that shows the observation and the anchors, less far outliers, and that the lines cross."""
    if len(anchors) > 6:
        reach = np.hypot(*(np.array(anchors) - np.median(anchors, axis=0)).T)
        anchors = [point for point, far in zip(anchors, reach, strict=True) if far <= 2.5 * np.median(reach)]
    anchors = [*anchors, *((x, y) for x, y in model.in_view)]
    x, y = np.mean(anchors or [(0.0, 0.0)], axis=0).tolist()
    for a, b, c in lines if len(lines) <= MAX_FAINT_LINES else ():
        length = hypot(a, b)
        away = (a * x + b * y + c) / length
        anchors.append((x - away * a / length, y - away * b / length))
    # The origin is shown if it is near, and gives the scale if all else is one point.
    size = np.ptp(anchors or [(x, y)], axis=0).max()
    return window([*anchors, (0.0, 0.0)] if not 1e-9 * hypot(x, y) < size < hypot(x, y) / 3 else anchors)


def draw_regions(
    board: Board, frame: Polygon, cells: list[Cell], lines: dict[str, Rough], caption: Phrase, after: str, gaps: bool
) -> None:
    """Draw the regions, and the ``lines`` with their labels. With ``gaps``, what belongs to no class is hatched."""
    marks: list[AnyMark] = []
    if gaps:
        marks += [Area(part) for part in outside(frame, [cell.walls + cell.inner for cell in cells])]
    for owner, walls, inner in cells:
        if area(corners := clip(frame, walls + inner)):
            label = region(owner) if area(corners) > area(frame) / 150 else ""
            marks.append(Area(corners, tone=owner, label=label))
    marks += _strokes(frame, cells, lines if len(lines) <= MAX_FAINT_LINES else {})
    for name, point in points_of(board, "prototype_").items():
        step = board.steps[name]
        marks.append(Dots((point,), "cross", tone=int(name.split("_")[1]), label="" if step.hidden else step.label))
    for name, point in points_of(board, "vertex_").items():
        marks += [] if board.steps[name].hidden else [Dots((point,), label=board.steps[name].label)]
    marks += [Dots((p,), "star", label=board.steps[name].label) for name, p in points_of(board, "observation").items()]
    (left, bottom), _, (right, top), _ = frame
    figure = Figure("regions", caption, after, tuple(marks), (left, right), (bottom, top), ("x_1", "x_2"), square=True)
    board.figures.append(figure)


def _strokes(frame: Polygon, cells: list[Cell], lines: dict[str, Rough]) -> list[AnyMark]:
    """Return the faint lines and, over them, the boundaries.

    A label goes on the solid part of its line if there is one.
    """
    grain, solid = 1e-7 * dist(frame[0], frame[2]), {}
    outward = partial(dist, middle(frame))  # A line is labelled at its last point.
    for _, walls, inner in cells:
        for n, wall in enumerate(walls):
            points = clip(chord(frame, wall), [*walls[:n], *walls[n + 1 :], *inner])
            if len(points) == 2:
                solid[tuple(round(value / grain) for value in middle(points))] = Line(
                    tuple(sorted(points, key=outward))
                )
    faint: list[AnyMark] = []
    for label, (a, b, c) in lines.items():
        along = (
            key
            for key, mark in solid.items()
            if not mark.label and all(abs(a * x + b * y + c) < grain * hypot(a, b) for x, y in mark.points)
        )
        if key := next(along, None):
            solid[key], label = Line(solid[key].points, label=label), ""
        if points := chord(frame, (a, b, c)):
            faint.append(Line(points, "faint", label=label))
    return [*faint, *solid.values()]


def draw_machine(board: Board, model: Model) -> None:
    rows, found = coefficient_rows(board, model), arrangement(board, model)
    if not rows or not found or not are_numbers(rows) or model.dimension > 2:
        return
    if model.dimension == 1:
        _graphs(board, model, rows)
        return
    suffixes, owners, cells = list(model.suffixes), list(model.suffixes.values()), []
    for a, others in found.walls.items():
        leads = {b: rough(minus(board, rows[a], rows[b])) for b in others}
        inner = [b for b in others if owners[b] == owners[a] and b in found.walls]
        cells.append(Cell(owners[a], [leads[b] for b in others if b not in inner], [leads[b] for b in inner]))
    written = [
        (a, b, name)
        for a, b in combinations(range(len(rows)), 2)
        if (name := f"H_{suffixes[a]}_{suffixes[b]}") in board
    ]
    few = written if len(written) <= MAX_FAINT_LINES else []
    lines = {board.steps[name].label: rough(minus(board, rows[a], rows[b])) for a, b, name in few}
    anchors = [*points_of(board, "vertex_").values(), *points_of(board, "prototype_").values()]
    frame = frame_for(model, anchors, [wall for cell in cells for wall in cell.walls])
    caption = phrase("machines.figure-ties" if found.ties else "machines.figure")
    draw_regions(
        board,
        frame,
        cells,
        dict(lines),
        caption,
        f"region_{len(model.classes)}" if len(model.classes) <= SHOWN_CLASSES else "adjacent",
        bool(found.ties),
    )


def _graphs(board: Board, model: Model, rows: list[Row]) -> None:
    """Draw the graph of each function of one feature, with the thresholds."""
    thresholds = [evaluate(threshold) for threshold in children(board["thresholds"])]
    seen = [x for (x,) in model.in_view]
    (left, _), (right, _), *_ = window([(x, 0.0) for x in (*thresholds, *seen)])
    marks: list[AnyMark] = [Rule(x) for x in thresholds]
    for (suffix, owner), (slope, constant) in zip(model.suffixes.items(), map(rough, rows), strict=True):
        points = tuple((x, slope * x + constant) for x in (left, right))
        marks.append(Line(points, tone=owner, label=indexed("g", suffix) if suffix in shown(model) else ""))
    caption = phrase("machines.figure-line")
    board.figures.append(Figure("regions", caption, "thresholds", tuple(marks), (left, right), axes=("x", "g(x)")))
