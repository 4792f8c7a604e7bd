"""A figure is data too: a subject says what to draw, in formulas and coordinates, and documents draws it.

Labels are LaTeX symbols such as ``\\omega_1``; words go in the caption. ``tone`` is the number of the class whose
colour a mark takes, or 0 for none.
"""

from typing import Literal

from msgspec import Struct

from symbayes.formula.stored import Formula
from symbayes.wording import Phrase

Point = tuple[float, float]
Stroke = Literal["solid", "dashed", "faint", "bold"]
Shape = Literal["dot", "cross", "star", "square", "ring"]


class Mark(Struct, frozen=True, tag=True, omit_defaults=True, kw_only=True):
    label: str = ""
    tone: int = 0


class Curve(Mark, frozen=True):
    """The graph of a formula in x, which is zero outside ``span``. ``filled`` shades the area under it instead."""

    formula: Formula
    span: Point | None = None
    filled: bool = False


class Line(Mark, frozen=True):
    """Straight strokes through the points."""

    points: tuple[Point, ...]
    stroke: Stroke = "solid"


class Arrow(Mark, frozen=True):
    """A vector, or an edge of a graph. It stops at the border of a framed `Text` that stands at either end."""

    start: Point
    end: Point
    stroke: Stroke = "solid"


class Band(Mark, frozen=True):
    """A hatched strip across the figure between two values of x, as where a rule rejects."""

    span: Point


class Rule(Mark, frozen=True):
    """A vertical line across the figure, as at a threshold."""

    x: float


class Bars(Mark, frozen=True):
    """The probabilities of a discrete feature, or counts. A histogram's bars have the ``breadth`` of its bins."""

    points: tuple[Point, ...]
    breadth: float | None = None


class Dots(Mark, frozen=True):
    """Points. ``label`` names them all, and ``names`` each one. A ring goes round a point that is drawn already."""

    points: tuple[Point, ...]
    shape: Shape = "dot"
    names: tuple[str, ...] = ()


class Area(Mark, frozen=True):
    """A polygon, tinted by its tone or hatched if it has none."""

    corners: tuple[Point, ...]


class Contour(Mark, frozen=True):
    """Where a formula in x1 and x2 takes each of the levels."""

    formula: Formula
    levels: tuple[float, ...] = (0.0,)
    stroke: Stroke = "solid"


class Winners(Mark, frozen=True):
    """The plane, tinted and labelled by which formula is largest, with the true boundaries drawn."""

    formulas: tuple[Formula, ...]
    labels: tuple[str, ...] = ()


class Text(Mark, frozen=True):
    """The label, at a point. A framed one is a node of a tree or a trellis."""

    at: Point
    framed: bool = False


AnyMark = Curve | Line | Arrow | Band | Rule | Bars | Dots | Area | Contour | Winners | Text


class Figure(Struct, frozen=True, omit_defaults=True):
    name: str
    caption: Phrase
    after: str  # the step that it illustrates; it is shown when that step is
    marks: tuple[AnyMark, ...]
    x_range: Point
    y_range: Point | None = None
    axes: tuple[str, str] | None = None  # their labels; a diagram has no axes
    square: bool = False  # the same scale on both axes
    ticks: tuple[tuple[float, str], ...] = ()  # places on the x axis and their labels, instead of round numbers
