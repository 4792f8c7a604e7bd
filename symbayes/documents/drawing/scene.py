"""What every backend draws: paths, markers and labels, in printer's points with y upward."""

from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from symbayes.derivation.figures import Shape

Points = NDArray[np.float64]
Colour = tuple[int, int, int]

TYPE_SIZE = 10.0
# Superscripts (1) and subscripts (-1): their size, and how far they are raised.
SCRIPT_SIZE = 0.8 * TYPE_SIZE
LIFT = {0: 0.0, 1: 0.38 * TYPE_SIZE, -1: -0.2 * TYPE_SIZE}
DASH = (3.0, 2.0)
INK: Colour = (26, 26, 26)
GREY: Colour = (150, 150, 150)
WHITE: Colour = (255, 255, 255)
_TONES: tuple[Colour, ...] = (
    (23, 84, 158),
    (184, 48, 38),
    (34, 124, 72),
    (176, 112, 0),
    (112, 64, 156),
    (0, 124, 138),
    (168, 56, 122),
    (104, 84, 56),
)


def colour(tone: int) -> Colour:
    return _TONES[(tone - 1) % len(_TONES)] if tone else INK


def tint(tone: int, strength: float) -> Colour:
    red, green, blue = (round(255 - strength * (255 - part)) for part in colour(tone))
    return red, green, blue


def hex_colour(colour: Colour | None) -> str:
    return "#" + bytes(colour).hex() if colour else "none"


class Path(Struct, frozen=True):
    """Runs of points. A filled path is closed, and a run inside another is a hole."""

    runs: list[Points]
    stroke: Colour | None = None
    width: float = 0.9
    dashed: bool = False
    fill: Colour | None = None
    name: str = ""  # LaTeX, for a legend
    axis: bool = False  # part of the axes, which Matplotlib draws for itself


class Markers(Struct, frozen=True):
    centres: Points
    radius: float
    fill: Colour
    shape: Shape = "dot"


class Label(Struct, frozen=True):
    """LaTeX whose middle is at the height ``y``, and whose ``anchor`` is at ``x``."""

    latex: str
    x: float
    y: float
    colour: Colour = INK
    anchor: Literal["start", "middle", "end"] = "middle"
    axis: bool = False

    @property
    def baseline(self) -> float:
        return self.y - 0.28 * TYPE_SIZE

    def start(self, width: float) -> float:
        """Return the label's left end, given its width."""
        return self.x - width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]


class Scene(Struct, frozen=True):
    """The shapes are drawn in order, and the labels last."""

    width: float
    height: float
    shapes: list[Path | Markers]
    labels: list[Label]
    corners: Points  # the lower left and the upper right of the plotting area
    limits: Points  # the same corners in data coordinates
    flat: bool  # a picture of the line, whose heights mean nothing
