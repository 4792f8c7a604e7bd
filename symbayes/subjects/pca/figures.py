"""The data in the plane with their principal axes, or the eigenvalues as bars."""

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import floats, rows_of
from symbayes.derivation.figures import AnyMark, Arrow, Bars, Dots, Line
from symbayes.subjects.common.figures import draw_chart, draw_plane, ellipse, in_plane, observation_star
from symbayes.subjects.pca.model import PCA


def draw(board: Board, model: PCA) -> None:
    if model.symbols:
        return
    if model.size == 2 and model.matrix != "standardized":
        _draw_axes(board, model)
        return
    numbers, values = range(1, model.size + 1), floats(board["eigenvalues"])
    bars = Bars(in_plane(np.column_stack([numbers, values])))
    draw_chart(board, "scree", "pca.scree", "eigenvalues", [bars], numbers, ("k", r"\lambda_k"), float(values[0]))


def _draw_axes(board: Board, model: PCA) -> None:
    origin = floats(board["mean"]) if model.has_mean and model.matrix == "covariance" else np.zeros(2)
    units, values = np.array([floats(board[f"unit_{k}"]) for k in (1, 2)]), floats(board["eigenvalues"])
    ring = ellipse(origin, units.T @ np.diag(values) @ units)
    marks: list[AnyMark] = [Line(in_plane(ring), "dashed")]
    tips = origin + units * 1.5 * np.sqrt(np.maximum(values, values[0] / 9))[:, None]
    marks += [Arrow(in_plane(origin)[0], tip, label=rf"\mathbf{{u}}_{k}") for k, tip in enumerate(in_plane(tips), 1)]
    points = rows_of(model.samples) if model.samples else np.empty((0, 2))
    marks += [Dots(in_plane(points), tone=1)] if model.samples else []
    if model.at:
        points = np.vstack([points, floats(model.at)])
        marks.append(observation_star(points[-1]))
    feet = origin + np.outer((points - origin) @ units[0], units[0])
    if len(points):
        ends = origin + np.outer([f((points - origin) @ units[0]) for f in (np.min, np.max)], units[0])
        marks += [Line(in_plane(pair), "faint") for pair in ([*ends, origin], *zip(points, feet, strict=True))]
        marks.append(Dots(in_plane(feet), "cross", tone=2))
    caption = "pca.figure" if len(points) else "pca.figure-axes"
    draw_plane(board, "axes", caption, "direction_1", marks, ring, tips, points, feet)
