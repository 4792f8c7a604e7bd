"""What every backend draws: paths, markers and labels, in printer's points with y upward."""

from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from symbayes.derivation.figures import Shape

Points = NDArray[np.float64]
Colour = str  # as "#17549e"

TYPE_SIZE = 10.0
# Superscripts (1) and subscripts (-1): their size, and how far they are raised.
SCRIPT_SIZE = 0.8 * TYPE_SIZE
LIFT = {0: 0.0, 1: 0.38 * TYPE_SIZE, -1: -0.2 * TYPE_SIZE}
DASH = (3.0, 2.0)
INK, GREY, WHITE = "#1a1a1a", "#969696", "#ffffff"
_TONES = ("17549e", "b83026", "227c48", "b07000", "70409c", "007c8a", "a8387a", "685438")


def colour(tone: int) -> Colour:
    return f"#{_TONES[(tone - 1) % len(_TONES)]}" if tone else INK


def tint(tone: int, strength: float) -> Colour:
    return "#" + bytes(round(255 - strength * (255 - part)) for part in rgb(colour(tone))).hex()


def rgb(colour: Colour) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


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
