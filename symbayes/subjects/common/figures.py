"""The marks and the frames that the subjects' figures share. A caption is given by its wording code."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Floats
from symbayes.derivation.figures import AnyMark, Dots, Figure, Point, Shape
from symbayes.subjects.common.samples import letter
from symbayes.wording import phrase

_SHAPES: tuple[Shape, ...] = ("dot", "square")


def in_plane(rows: ArrayLike) -> tuple[Point, ...]:
    return tuple((float(x), float(y)) for x, y in np.reshape(rows, (-1, 2)))


def ellipse(centre: Floats, cov: Floats) -> Floats:
    """Return points round the centre, one standard deviation from it."""
    (variances, axes), angles = np.linalg.eigh(cov), np.linspace(0, 2 * np.pi, 61)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(centre + circle * np.sqrt(variances.clip(0)) @ axes.T)


def class_dots(rows: Floats, i: int, label: str = "") -> Dots:
    """Return the samples of class or cluster i. Its shape differs from its neighbours', for pages without colour."""
    return Dots(in_plane(rows), _SHAPES[(i - 1) % len(_SHAPES)], label=label, tone=i)


def observation_star(point: Floats, size: int = 2) -> Dots:
    return Dots(in_plane(point), "star", label=f"{letter('x', size)}_0")


def draw_plane(board: Board, name: str, caption: str, after: str, marks: Iterable[AnyMark], *cover: Floats) -> None:
    """Draw the plane, with one scale for both axes, so that it shows every point of ``cover``."""
    points = np.vstack(cover)
    low, high = points.min(axis=0), points.max(axis=0)
    longest = float((high - low).max()) or 2.0
    reach = np.maximum((high - low) / 2, [longest / 2, longest / 4]) + 0.15 * longest
    across, up = in_plane(np.column_stack([(low + high) / 2 - reach, (low + high) / 2 + reach]))
    board.figures.append(Figure(name, phrase(caption), after, tuple(marks), across, up, ("x_1", "x_2"), True))


def draw_graph(
    board: Board,
    name: str,
    caption: str,
    after: str,
    marks: Iterable[AnyMark],
    cover: Floats,
    axes: tuple[str, str],
    heights: Point | None = None,
    room: float | None = 0,
) -> None:
    """Draw graphs over the range of ``cover``, with so much ``room`` at each end, or None for an eighth of it."""
    room = float(np.ptp(cover)) / 8 or 1.0 if room is None else room
    span = float(cover.min()) - room, float(cover.max()) + room
    board.figures.append(Figure(name, phrase(caption), after, tuple(marks), span, heights, axes))


def draw_chart(
    board: Board,
    name: str,
    caption: str,
    after: str,
    marks: Iterable[AnyMark],
    ticks: Sequence[int],
    axes: tuple[str, str],
    top: float,
) -> None:
    """Draw marks that stand at 1, 2, 3, …, where the axis shows the ``ticks``, and that reach from 0 to ``top``."""
    named = tuple((float(place), str(tick)) for place, tick in enumerate(ticks, 1))
    ranges = (0.4, len(ticks) + 0.6), (0.0, 1.1 * top or 1.0)
    board.figures.append(Figure(name, phrase(caption), after, tuple(marks), *ranges, axes, ticks=named))
