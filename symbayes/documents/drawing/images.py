"""A figure in each format. NumPy and Matplotlib are loaded by the first figure."""

from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from symbayes.derivation.figures import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Plot

    from symbayes.documents.drawing.scene import Scene


def figure_svg(figure: Figure, title: str = "") -> str:
    """Return an SVG element. ``title`` is what a screen reader says."""
    from symbayes.documents.drawing.svg import svg

    return svg(_scene(figure), title)


def figure_png(figure: Figure) -> bytes:
    """Return a PNG about 900 pixels wide, to be shown at half its size."""
    from symbayes.documents.drawing.png import png

    return png(_scene(figure))


def figure_tikz(figure: Figure, room: float, tallest: float = 600) -> str:
    """Return a TikZ picture, scaled down if it is more than ``room`` points wide or ``tallest`` high."""
    from symbayes.documents.drawing.tikz import tikz

    scene = _scene(figure)
    return tikz(scene, min(1, room / scene.width, tallest / scene.height))


def figure_plot(figure: Figure, ax: "Axes | None" = None) -> "Plot":
    """Draw in data coordinates, on ``ax`` or on a new Matplotlib figure."""
    from symbayes.documents.drawing.plot import plot

    return plot(figure, _scene(figure), ax)


def _scene(figure: Figure) -> "Scene":
    """Lay a figure out once for all who share it. Its caption is not drawn, and cannot be hashed."""
    return _laid_out(replace(figure, caption=None))


@lru_cache(maxsize=32)
def _laid_out(figure: Figure) -> "Scene":
    from symbayes.documents.drawing.marks import scene

    return scene(figure)
