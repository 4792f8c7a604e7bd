"""A scene on Matplotlib's axes, in data coordinates."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Plot
from matplotlib.patches import PathPatch

from symbayes.derivation.figures import Figure
from symbayes.documents.drawing.geometry import compound
from symbayes.documents.drawing.mathtext import FONT, mathtext
from symbayes.documents.drawing.scene import DASH, TYPE_SIZE, Markers, Path, Points, Scene

ZOOM = 1.25  # of a figure for the screen
_MARKERS = {"dot": "o", "ring": "o", "square": "s", "cross": "x", "star": "*"}
_ALIGNED = {"start": "left", "middle": "center", "end": "right"}
_FONT: dict[str, Any] = {"fontproperties": FONT, "usetex": False}


class _ShownOnce(Plot):
    def _repr_mimebundle_(self, **_: object) -> None:
        """A notebook shows a cell's value, and then every open figure. So a figure that is the value is closed."""
        from matplotlib import pyplot

        pyplot.close(self)


def plot(figure: Figure, scene: Scene, ax: Axes | None) -> Plot:
    if ax is None:
        from matplotlib import pyplot

        ax = _new_axes(pyplot.figure(FigureClass=_ShownOnce), figure, scene)
    _draw(ax, figure, scene)
    return ax.figure.figure


def _new_axes(page: Plot, figure: Figure, scene: Scene) -> Axes:
    """Add axes with the scene's proportions, so that the labels keep clear of the lines as they do there."""
    low, high = scene.corners * ZOOM
    margins = np.array([(low[0] + (26 if figure.axes and figure.axes[1] else 8), 34), (12, 22 * ZOOM)])
    margins = margins if figure.axes else np.array([low, low])
    size = high - low + margins.sum(axis=0)
    page.set_size_inches(*size / 72)
    ax = page.add_axes((*margins[0] / size, *(high - low) / size))
    ax.spines[["top", "right"]].set_visible(figure.square)
    ax.tick_params(labelsize=TYPE_SIZE, labelfontfamily=FONT.get_family())
    ax.locator_params(nbins=7, steps=[1, 2, 5, 10])
    return ax


def _draw(ax: Axes, figure: Figure, scene: Scene) -> None:
    (low, high), (start, end) = scene.corners, scene.limits
    scale = (high - low) / (end - start)

    def in_data(points: Points) -> Points:
        return np.asarray(start + (points - low) / scale)

    for order, shape in enumerate(scene.shapes):
        depth = 1 + order / len(scene.shapes)
        if isinstance(shape, Markers):
            face = "none" if shape.shape == "ring" else shape.fill
            style: dict[str, Any] = {"marker": _MARKERS[shape.shape], "ms": 2 * shape.radius, "mfc": face, "mew": 0.8}
            ax.plot(*in_data(shape.centres).T, linestyle="none", color=shape.fill, zorder=depth, **style)
        elif not shape.axis:
            _path(ax, shape, [in_data(run) for run in shape.runs], depth, clipped=bool(figure.axes))
    for label in scene.labels:
        if not label.axis:
            x, y = in_data(np.array([label.x, label.baseline]))
            ax.text(x, y, mathtext(label.latex), color=label.colour, ha=_ALIGNED[label.anchor], **_FONT)
    if figure.ticks:
        ax.set_xticks([x for x, _ in figure.ticks], [mathtext(label) for _, label in figure.ticks], **_FONT)
    ax.set(xlim=(start[0], end[0]), ylim=(start[1], end[1]))
    if figure.square or not figure.axes:
        ax.set_aspect(scale[1] / scale[0])
    if not figure.axes:
        ax.set_axis_off()
        return
    ax.set_xlabel(mathtext(figure.axes[0]), **_FONT)
    ax.set_ylabel(mathtext(figure.axes[1]), **_FONT)
    if scene.flat:
        ax.set_yticks([])


def _path(ax: Axes, path: Path, runs: list[Points], depth: float, clipped: bool) -> None:
    style: dict[str, Any] = {"linewidth": path.width, "label": mathtext(path.name), "zorder": depth, "clip_on": clipped}
    if path.fill:
        colours = {"facecolor": path.fill, "edgecolor": path.stroke or "none"}
        ax.add_artist(PathPatch(compound(runs, closed=True), **colours, **style))
    elif path.stroke:
        gap = np.full((1, 2), np.nan)
        points = np.vstack([part for run in runs for part in (gap, run)][1:])
        dashes = (0, tuple(length / path.width for length in DASH)) if path.dashed else "-"
        ax.plot(*points.T, color=path.stroke, linestyle=dashes, **style)
