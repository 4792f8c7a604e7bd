"""The points of a graph, and the ranges that a figure's axes need to show its marks."""

from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from symbayes.derivation import figures
from symbayes.derivation.figures import Figure, Point
from symbayes.documents.drawing.scene import Points
from symbayes.formula.numeric import sample

SAMPLES = 161
# A graph is sampled more finely wherever it bends by this share of its height from one point to the next.
SHARP = 0.01
# A closed boundary is shown whole if that makes the figure no more than this many times as wide or high.
MOST_GROWTH = 5


@lru_cache(maxsize=32)
def graph(curve: figures.Curve, x_range: Point) -> Points:
    """Return a curve's points. At the ends of its span it drops to the axis."""
    low, high = curve.span or x_range
    start, end = max(low, x_range[0]), min(high, x_range[1])
    if start >= end:
        return np.zeros((0, 2))
    x = np.linspace(start, end, SAMPLES)
    y = sample(curve.formula.tree, {"x": x})
    finite = np.isfinite(y)
    with np.errstate(invalid="ignore"):
        bends = np.flatnonzero(abs(y[2:] - 2 * y[1:-1] + y[:-2]) > SHARP * abs(y[finite]).max(initial=0))
    # Next to a pole, finer samples would only make the figure taller.
    bends = bends[(bends > 3) & (bends < SAMPLES - 6)]
    if len(bends) and finite[1:-1].all():
        x = np.union1d(x, np.linspace(x[bends], x[bends + 2], 65))
        y = sample(curve.formula.tree, {"x": x})
    before = [(start, 0)] if curve.filled or low > x_range[0] else []
    after = [(end, 0)] if curve.filled or high < x_range[1] else []
    return np.vstack([*before, np.column_stack([x, y])[np.isfinite(y)], *after])


def with_ranges(figure: Figure) -> Figure:
    """Return the figure with a range for y, and with both ranges wide enough for a boundary that is an ellipse."""
    if not figure.y_range:
        return replace(figure, y_range=_y_range(figure))
    for mark in figure.marks:
        if isinstance(mark, figures.Contour) and mark.stroke == "solid":
            figure = _around_ellipse(figure, mark)
    return figure


def _y_range(figure: Figure) -> Point:
    heights = [0.0]
    for mark in figure.marks:
        match mark:
            case figures.Curve():
                y = graph(mark, figure.x_range)[:, 1]
                heights += [y.min(initial=0), y.max(initial=0)]
            case figures.Line(points) | figures.Bars(points) | figures.Dots(points) | figures.Area(points):
                heights += [y for _, y in points]
            case figures.Arrow(start, end):
                heights += [start[1], end[1]]
            case figures.Text(at):
                heights.append(at[1])
    low, high = min(heights), max(heights)
    margin = (0.1 if figure.axes else 0) * (high - low) if high > low else 1
    return low - margin if low < 0 else low, high + margin


def _around_ellipse(figure: Figure, contour: figures.Contour) -> Figure:
    """Widen the ranges to hold a contour if it is an ellipse, which is known from its values on a small grid."""
    low, high = np.array([figure.x_range, figure.y_range]).T
    middle, half = (low + high) / 2, (high - low) / 2
    u = np.array([-1, 0, 1, 0.5])
    f = sample(contour.formula.tree, {"x1": middle[0] + half[0] * u[:, None], "x2": middle[1] + half[1] * u})
    f = f - contour.levels[-1]
    a, c = (f[0, 1] + f[2, 1]) / 2 - f[1, 1], (f[1, 0] + f[1, 2]) / 2 - f[1, 1]
    b = (f[0, 0] + f[2, 2] - f[0, 2] - f[2, 0]) / 8
    if not a * c - b * b > 1e-12 * abs(f).max() ** 2:
        return figure
    slope = np.array([f[2, 1] - f[0, 1], f[1, 2] - f[1, 0]]) / 2
    is_quadratic = np.isclose(f[3, 3], f[1, 1] + slope.sum() / 2 + (a + 2 * b + c) / 4, atol=1e-9 * abs(f).max())
    inverse = np.linalg.inv([[a, b], [b, c]])
    centre = -inverse @ slope / 2
    squares = -(f[1, 1] + slope @ centre / 2) * inverse.diagonal()
    if not is_quadratic or squares.min() <= 0:
        return figure
    start, end = np.minimum(centre - 1.12 * np.sqrt(squares), -1), np.maximum(centre + 1.12 * np.sqrt(squares), 1)
    if (end - start).max() > 2 * MOST_GROWTH:
        return figure
    x_range, y_range = map(tuple, np.transpose([middle + half * start, middle + half * end]).tolist())
    return replace(figure, x_range=x_range, y_range=y_range)
