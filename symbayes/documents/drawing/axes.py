"""The frame of a figure: its scales, its axes and their ticks."""

from functools import lru_cache, partial
from itertools import pairwise
from math import floor, log10

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from symbayes.derivation.figures import Area, Figure, Point, Text
from symbayes.documents.drawing.geometry import rectangle
from symbayes.documents.drawing.scene import INK, TYPE_SIZE, Label, Path, Points
from symbayes.documents.maths.widths import width
from symbayes.formula.latex import number_latex

# At this width, subscripts can still be read on a phone.
WIDTH = 285.0
NODE = 18.0  # the height of a diagram's node
LINE_HEIGHT, GRAPH_HEIGHT, PLANE_HEIGHT = 50.0, 140.0, 205.0
_LOCATORS = {most: MaxNLocator(most, steps=[1, 2, 5, 10]) for most in range(2, 9)}


@lru_cache(maxsize=1024)
def label_width(latex: str) -> float:
    return TYPE_SIZE * width(latex)


@lru_cache(maxsize=1024)
def round_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Return round numbers in a range, and their labels."""
    found = np.asarray(_LOCATORS[most].tick_values(low, high)).tolist()
    step = found[1] - found[0]
    values = [x if abs(x) > step / 2 else 0 for x in found if low - 1e-9 * step <= x <= high + 1e-9 * step]
    power = floor(log10(step) + 1e-6)
    if -5 < power < 6:
        return [(value, f"{value:.{max(0, -power)}f}" if value else "0") for value in values]
    return [(value, number_latex(f"{value:.12g}")) for value in values]


def _node_room(figure: Figure) -> float:
    """Return the least scale of x at which a diagram's nodes do not touch."""
    nodes = sorted((m.at[1], m.at[0], max(label_width(m.label) + 8, NODE)) for m in figure.marks if isinstance(m, Text))
    scales = [
        (width1 + width2 + 6) / 2 / (x2 - x1)
        for (y1, x1, width1), (y2, x2, width2) in pairwise(nodes)
        if y1 == y2 and x1 < x2
    ]
    return max(scales, default=0)


class Frame:
    """The plotting area. Its corners are ``low`` and ``high`` on the page, and ``start`` and ``end`` in the data."""

    def __init__(self, figure: Figure, y_range: Point) -> None:
        self.figure = figure
        self.start, self.end = np.array([figure.x_range, y_range], dtype=float).T
        span = self.end - self.start
        # A picture of the line has heights only to lay its marks out.
        self.flat = any(isinstance(m, Area) for m in figure.marks) and not (figure.axes and figure.axes[1])
        self.y_ticks = round_ticks(*y_range, 7 if figure.square else 6) if figure.axes and not self.flat else []
        self.name_below = bool(figure.axes and label_width(figure.axes[0]) > 32)
        left, right, bottom, top = self._margins()
        size = np.array([WIDTH - left - right, LINE_HEIGHT if self.flat else GRAPH_HEIGHT])
        if not figure.axes:
            size = np.clip([_node_room(figure) * span[0], 38 * span[1]], [size[0], 70], [3 * WIDTH, 260])
        if figure.square:
            size = span * min(size[0] / span[0], PLANE_HEIGHT / span[1])
        self.low = np.array([left, bottom])
        self.high = self.low + size
        self.scale = size / span
        self.width, self.height = map(float, self.high + np.array([right, top]))

    def _margins(self) -> tuple[float, float, float, float]:
        """Return the left, right, bottom and top margins, which hold the axes' labels or a diagram's outer nodes."""
        if not self.figure.axes:
            side = max([12, *(label_width(m.label) / 2 + 6 for m in self.figure.marks if isinstance(m, Text))])
            return side, side, 12.0, 12.0
        left = 8 + max((label_width(text) for _, text in self.y_ticks), default=4)
        return (left, 14, 32.0, 23.0) if self.name_below else (left, 14 + label_width(self.figure.axes[0]), 17.0, 23.0)

    def placed(self, points: ArrayLike) -> Points:
        return np.asarray(self.low + (np.asarray(points, dtype=float).reshape(-1, 2) - self.start) * self.scale)

    def axes(self) -> tuple[list[Path], list[Label]]:
        if not self.figure.axes:
            return [], []
        (left, bottom), (right, top) = self.low.tolist(), self.high.tolist()
        x_name, y_name = self.figure.axes
        x_axis = [(left, bottom), (right + 7, bottom)]
        lines = [np.array(x_axis if self.flat else [(left, top + 7), *x_axis])]
        label = partial(Label, axis=True)
        labels = [label(y_name, max(left - label_width(y_name) / 2, 1), top + 15, anchor="start")]
        if self.name_below:
            labels.append(label(x_name, (left + right) / 2, bottom - 24))
        else:
            labels.append(label(x_name, right + 12, bottom, anchor="start"))
        free = -np.inf
        ticks = self._x_ticks()
        for x, (_, text) in zip(self.placed([(x, 0) for x, _ in ticks])[:, 0].tolist(), ticks, strict=True):
            half = label_width(text) / 2
            lines.append(np.array([(x, bottom), (x, bottom - 2.5)]))
            if x - half > free:
                labels.append(label(text, x, bottom - 9.5))
                free = x + half + 2
        ticks = self.y_ticks
        for y, (_, text) in zip(self.placed([(0, y) for y, _ in ticks])[:, 1].tolist(), ticks, strict=True):
            lines.append(np.array([(left, y), (left - 2.5, y)]))
            labels.append(label(text, left - 5, y, anchor="end"))
        head = np.array([(0, 1.7), (4.5, 0), (0, -1.7)])
        heads = [head + np.array([right + 5, bottom])]
        if not self.flat:
            heads.append(head[:, ::-1] + (left, top + 5))
        border = [rectangle(left, bottom, right, top)] if self.figure.square else []
        path = partial(Path, axis=True)
        return [path(border, "#c8c8c8", 0.4), path(lines, INK, 0.5), path(heads, fill=INK)], labels

    def _x_ticks(self) -> list[tuple[float, str]]:
        if self.figure.ticks:
            return sorted(self.figure.ticks)
        ticks = round_ticks(*self.figure.x_range, 8)
        fitting = int((self.high[0] - self.low[0]) / (max(label_width(text) for _, text in ticks) + 14))
        return ticks if len(ticks) <= fitting + 1 else round_ticks(*self.figure.x_range, min(max(2, fitting), 8))
