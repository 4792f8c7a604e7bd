"""Finding room for labels: each takes the best of its places that is clear of ink and of other labels."""

from collections.abc import Callable, Iterable, Iterator
from math import cos, hypot, inf, radians, sin

import numpy as np
from msgspec import Struct

from symbayes.derivation.figures import Point
from symbayes.documents.drawing.axes import Frame, label_width
from symbayes.documents.drawing.geometry import rectangle
from symbayes.documents.drawing.scene import TYPE_SIZE, Colour, Label, Path, Points

CELL = 2.0  # points
MARGIN = 8  # cells
# Where a label may stand from its point, the best first, in halves of its own size.
_AROUND = [(1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, -1), (0.3, 1), (-0.3, 1), (0, 1)]
_LEADS = [(cos(radians(turn)), sin(radians(turn))) for turn in (90, 60, 120, 45, 135, 30, 150, 10, 170, -30, -150, -90)]
GOOD_ENOUGH = 0.25  # a smaller gain in cost is not searched for
MOST_POINTS = 24  # of a line, beside which its label is tried

# A place for a label's centre, and what it costs before any ink is counted.
Candidate = tuple[float, float, float]


class LabelRequest(Struct, frozen=True):
    """A label to go beside one of the ``points``, which come best first, or on one if they lie ``within`` a region."""

    latex: str
    colour: Colour
    points: Points
    within: bool = False
    swatch: Colour | None = None  # of a shaded area, which is named in a key if the label does not fit in it
    gap: float = 2.0
    above: bool = False  # straight above is better than at a corner


class LabelPlacer:
    """Keeps the ink of each cell: 1 for a stroke, less for what a label may cover, and more for another label."""

    def __init__(self, frame: Frame) -> None:
        # The grid has a margin all round, so that no label or mark of the figure falls off it.
        self.ink = np.zeros((int(frame.width / CELL) + 2 * MARGIN, int(frame.height / CELL) + 2 * MARGIN))
        self.labels: list[Label] = []
        self.leaders: list[Path] = []
        # Labels stay in the plotting area or in one line over it. A graph's may use its right margin, a diagram's any.
        slack = 0 if frame.figure.axes else frame.low
        (left, bottom), (right, top) = (frame.low - slack).tolist(), (frame.high + slack).tolist()
        self.room = left, bottom, right if frame.figure.square else frame.width - 1, top + 16

    def _under(self, left: float, bottom: float, right: float, top: float) -> Points:
        return self.ink[
            int(left / CELL + MARGIN) : int(right / CELL + MARGIN) + 1,
            int(bottom / CELL + MARGIN) : int(top / CELL + MARGIN) + 1,
        ]

    def _cells(self, points: Points) -> np.ndarray:
        """Return the index of each point's cell in the flattened grid."""
        return np.asarray(np.ravel_multi_index((points.T / CELL + MARGIN).astype(int), self.ink.shape, "clip"))

    def mark(self, points: Points, weight: float = 1.0) -> None:
        np.maximum.at(self.ink.ravel(), self._cells(points), weight)

    def write(self, label: Label) -> None:
        self._under(*bounds(label, 1))[:] = 4
        self.labels.append(label)

    def place(self, request: LabelRequest) -> None:
        """Write a label in its best place, or some way off on a leader if no place is clear."""
        half, points = (label_width(request.latex) / 2, TYPE_SIZE / 2), request.points
        if request.within:
            cost = 0.02 * np.hypot(*(points - points.mean(axis=0)).T)
            order = cost.argsort()
            points = points[order]
            roomy = (np.ptp(points, axis=0) > half).all()
            centre = self._best(zip(*points.T.tolist(), cost[order].tolist(), strict=True), half, 6) if roomy else None
        else:
            centre = self._best(_beside(request, half), half, 3)
        if not centre and request.swatch:
            centre = self._keyed(points[0], half, request.swatch)
        self.write(Label(request.latex, *(centre or self._led(points[0], half, request.colour)), request.colour))

    def _best(
        self, candidates: Iterable[Candidate], half: Point, margin: float, toll: Callable[[Point], float] | None = None
    ) -> Point | None:
        """Return the place with the least ink under it and within ``margin``, or None if a line crosses them all.

        The candidates come cheapest first, so the search ends as soon as no later one can be much better.
        """
        best, least = None, inf
        for x, y, cost in candidates:
            if cost >= least - GOOD_ENOUGH:
                break
            left, bottom, right, top = x - half[0], y - half[1], x + half[0], y + half[1]
            if left < self.room[0] or bottom < self.room[1] or right > self.room[2] or top > self.room[3]:
                continue
            under = self._under(left + 0.5, bottom + 0.5, right - 0.5, top - 0.5)
            if (darkest := under.max()) >= 1:
                continue
            near = self._under(left - margin, bottom - margin, right + margin, top + margin)
            cost += 0.03 * near.sum() + (2 * under.sum() if darkest else 0)
            cost += toll((x, y)) if toll and cost < least else 0
            if cost < least:
                best, least = (x, y), cost
        return best

    def _keyed(self, target: Points, half: Point, swatch: Colour) -> Point | None:
        """Return a place at the side of the figure that is nearer the target, and draw a swatch in front of it."""
        left, bottom, right, top = self.room
        sides = sorted((left + half[0] + 12, right - half[0] - 14), key=lambda x: abs(x - target[0]))
        heights = range(int(top) - 34, int(bottom), -13)
        candidates = ((x, y, 0.1 * n + 0.05 * k) for n, y in enumerate(heights) for k, x in enumerate(sides))
        if not (centre := self._best(candidates, (half[0] + 6, half[1]), 1)):
            return None
        x, y = centre[0] - half[0], centre[1]
        self.leaders.append(Path([rectangle(x - 6, y - 3.5, x + 2, y + 3.5)], fill=swatch))
        self._under(x - 6, y - 4, x + 2, y + 4)[:] = 4
        return centre[0] + 6, y

    def _led(self, target: Points, half: Point, colour: Colour) -> Point:
        """Return a place some way off, and join it to the target by a hairline."""
        x, y = target.tolist()

        def leader(centre: Point) -> Points:
            """Return closely spaced points from the edge of a label back to the target."""
            across, up = centre[0] - x, centre[1] - y
            outside = 1 - 1 / max(abs(across) / (half[0] + 1), abs(up) / (half[1] + 1))
            return np.asarray(target + np.arange(outside, 0, -CELL / hypot(across, up))[:, None] * (across, up))

        def crossings(centre: Point) -> float:
            """A leader had better cross no curve or other leader, and must cross no label."""
            return 0.5 * float((self.ink.take(self._cells(leader(centre))) ** 4).sum())

        candidates = (
            (x + across * (half[0] + reach), y + up * (half[1] + reach), reach / 30)
            for reach in (12, 22, 34, 48, 64, 84, 110)
            for across, up in _LEADS
        )
        centre = self._best(candidates, half, 3, crossings) or (x, y + half[1] + 3)
        points = leader(centre)
        self.leaders.append(Path([np.array([target, points[0]])], colour, 0.35))
        self.mark(points, 1.5)
        return centre


def _beside(request: LabelRequest, half: Point) -> Iterator[Candidate]:
    ways = [_AROUND[-1], *_AROUND[:-1]] if request.above else _AROUND
    tried = request.points[:: len(request.points) // MOST_POINTS + 1].tolist()
    for n, (x, y) in enumerate(tried):
        for k, (across, up) in enumerate(ways):
            gap = request.gap * (0.8 if abs(across * up) == 1 else 1.4)
            yield x + across * (half[0] + gap), y + up * (half[1] + gap), 0.7 * (n + k / len(ways)) / len(tried)


def bounds(label: Label, margin: float = 0) -> tuple[float, float, float, float]:
    """Return a label's left, bottom, right and top."""
    size, half = label_width(label.latex), TYPE_SIZE / 2 + margin
    return label.start(size) - margin, label.y - half, label.start(size) + size + margin, label.y + half
