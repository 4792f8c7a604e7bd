"""The two classes in the plane, with their projections on Fisher's line."""

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import floats, rows_of
from symbayes.derivation.figures import AnyMark, Arrow, Contour, Dots, Line, Text
from symbayes.formula.stored import Formula
from symbayes.formula.tree import children
from symbayes.models.model import ClassModel
from symbayes.subjects.common.figures import class_dots, draw_plane, in_plane, observation_star
from symbayes.subjects.common.notation import omega


def draw(board: Board, model: ClassModel) -> None:
    if model.dimension != 2:
        return
    means = np.array([floats(board[f"mean_{i}"]) for i in (1, 2)])
    unit = floats(board["direction"]) / np.linalg.norm(floats(board["direction"]))
    groups = [
        rows_of(c.params["samples"]) if "samples" in c.params else means[[n]] for n, c in enumerate(model.classes)
    ]
    points, across = np.vstack(groups), np.array([unit[1], -unit[0]])
    span = float(np.ptp(points, axis=0).max())
    # The line is drawn beside the samples, so that their projections stand clear of them.
    foot = across * ((points @ across).max() + span / 4)
    ends = foot + np.outer([(points @ unit).min() - span / 5, (points @ unit).max() + span / 4], unit)
    marks: list[AnyMark] = [Contour(Formula(children(board["H_1_2"])[0]), label="H_{12}")]
    tail, head = in_plane(ends)
    marks += [Arrow(tail, head), Text(in_plane(ends[1] + unit * span / 14)[0], label=r"\mathbf{w}")]
    for i, rows in enumerate(groups, 1):
        feet = foot + np.outer(rows @ unit, unit)
        marks += [Line(in_plane(pair), "faint", tone=i) for pair in zip(rows, feet, strict=True)]
        marks += [class_dots(rows, i, omega(i)), Dots(in_plane(feet), "cross", tone=i)]
    cover = [points, ends]
    if "observation" in board:
        cover.append(floats(board["observation"]))
        marks.append(observation_star(cover[-1]))
    draw_plane(board, "projection", "fisher.figure", "direction", marks, *cover)
