"""Finding room for labels: each takes the best of its places that is clear of ink and of other labels."""

import numpy as np
from msgspec import Struct

from symbayes.documents.drawing.frame import Frame, label_width
from symbayes.documents.drawing.geometry import along, inside
from symbayes.documents.drawing.scene import TYPE_SIZE, Colour, Label, Path, Points

CELL = 2.0
_AROUND = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, -1), (0, 1)])


class Wish(Struct, frozen=True):
    """A label to go beside one of ``points``, the best first; or inside ``rings``, and failing that on a leader."""

    latex: str
    colour: Colour
    points: Points | None = None
    rings: list[Points] = []
    gap: float = 2.0
    above: bool = False  # straight above is better than at a corner


class Page:
    """Where there is ink, in cells."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.ink = np.zeros((int(frame.width / CELL) + 1, int(frame.height / CELL) + 1))
        self.labels: list[Label] = []
        self.leaders: list[Path] = []

    def _cells(self, points: Points) -> np.ndarray:
        return np.asarray(np.clip((points / CELL).astype(int), 0, np.array(self.ink.shape) - 1))

    def mark(self, points: Points, weight: float = 1.0) -> None:
        x, y = self._cells(points).T
        self.ink[x, y] = np.maximum(self.ink[x, y], weight)

    def shade(self, graph: Points) -> None:
        """The area under a graph, which a curve's label had better keep out of."""
        columns, tops = self._cells(graph).T
        under = np.arange(self.ink.shape[1]) <= tops[:, None]
        self.ink[columns] = np.maximum(self.ink[columns], 0.012 * under)

    def write(self, label: Label) -> None:
        half = _half(label.latex)
        centre = np.array([label.x + {"start": 1, "middle": 0, "end": -1}[label.anchor] * half[0], label.y])
        (left, bottom), (right, top) = self._cells(np.array([centre - half, centre + half]))
        self.ink[left : right + 1, bottom : top + 1] = 4
        self.labels.append(label)

    def _covered(self, centres: Points, half: Points, margins: tuple[float, ...]) -> list[Points]:
        """The ink under a box at each centre, for each margin around the box."""
        total = np.zeros(np.array(self.ink.shape) + 1)
        total[1:, 1:] = self.ink.cumsum(0).cumsum(1)
        found = []
        for margin in margins:
            (x0, y0), (x1, y1) = self._cells(centres - half - margin).T, self._cells(centres + half + margin).T + 1
            found.append(total[x1, y1] - total[x0, y1] - total[x1, y0] + total[x0, y0])
        return found

    def _astray(self, centres: Points, half: Points) -> Points:
        """How far each box reaches out of the plotting area, over which there is room for one line."""
        slack = np.array([0, 0]) if self.frame.figure.axes else self.frame.low
        over = np.maximum(self.frame.low - slack - centres + half, centres + half - self.frame.high - slack - (0, 16))
        return np.asarray(np.maximum(over, 0).sum(axis=1))

    def place(self, wish: Wish) -> None:
        half = _half(wish.latex)
        if wish.points is not None:
            ways = np.roll(_AROUND, 1 if wish.above else 0, axis=0)
            offsets = ways * (half + wish.gap * np.where(ways.prod(axis=1), 0.8, 1.4)[:, None])
            centre = self._best((wish.points[:, None] + offsets).reshape(-1, 2), half)
        else:
            centre = self._within(wish, half)
        self.write(Label(wish.latex, centre[0], centre[1], wish.colour))

    def _best(self, centres: Points, half: Points, toll: Points | float = 0) -> Points:
        under, near = self._covered(centres, half, (0, 3))
        cost = toll + under + 0.04 * near + 3 * self._astray(centres, half) + np.linspace(0, 0.7, len(centres))
        return np.asarray(centres[cost.argmin()])

    def _within(self, wish: Wish, half: Points) -> Points:
        outline = np.vstack(wish.rings)
        columns = (np.linspace(low, high, 21)[1:-1] for low, high in zip(outline.min(0), outline.max(0), strict=True))
        grid = np.stack(np.meshgrid(*columns), axis=-1).reshape(-1, 2)
        centres = grid[inside(grid, wish.rings)]
        centres = centres if len(centres) else outline
        under, near, far = self._covered(centres, half, (0, 5, 14))
        off_centre = np.hypot(*(centres - centres.mean(axis=0)).T)
        cost = 10 * under + 0.3 * near + 0.04 * far + 0.02 * off_centre + 30 * self._astray(centres, half)
        if cost.min() < 25:
            return np.asarray(centres[cost.argmin()])
        return self._led(centres[off_centre.argmin()], half, wish.colour)

    def _led(self, target: Points, half: Points, colour: Colour) -> Points:
        """A place some way off, joined to the target by a hairline."""
        turns = np.radians([90, 70, 110, 50, 130, 30, 150, 10, 170, -30, -150, -60, -120, -90])
        ways = np.column_stack([np.cos(turns), np.sin(turns)])
        centres = np.vstack([target + ways * (half + reach) for reach in (12, 22, 34, 48, 64, 84)])
        # A leader may cross a curve, but no label or other leader.
        x, y = self._cells(np.linspace(target, centres, 40).reshape(-1, 2)).T
        centre = self._best(centres, half, 2.0 * (self.ink[x, y].reshape(40, -1) > 1).sum(axis=0))
        leader = np.array([target, centre + (target - centre) / max(abs(target - centre) / (half + 1))])
        self.leaders.append(Path([leader], colour, 0.35))
        self.mark(along(leader, CELL), 1.5)
        return centre


def _half(latex: str) -> Points:
    return np.array([label_width(latex) / 2, TYPE_SIZE / 2])
