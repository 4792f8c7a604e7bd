"""From a figure's marks to a scene."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from contourpy import ContourGenerator, contour_generator
from msgspec.structs import replace

from symbayes.derivation import figures
from symbayes.derivation.figures import AnyMark, Figure
from symbayes.documents.drawing import geometry
from symbayes.documents.drawing.axes import NODE, Frame, label_width
from symbayes.documents.drawing.geometry import along, clipped_line, clipped_polygon, spots_within
from symbayes.documents.drawing.labels import CELL, LabelPlacer, LabelRequest, bounds
from symbayes.documents.drawing.ranges import graph, with_ranges
from symbayes.documents.drawing.scene import GREY, INK, WHITE, Colour, Label, Markers, Path, Points, Scene, colour, tint
from symbayes.formula.numeric import sample
from symbayes.formula.stored import Formula

# Samples of a formula across the plane, each way. It takes more to draw regions that curve or meet at corners.
GRID, FINE_GRID = 51, 141
HATCHING = "#b9b9b9"
RADII = {"dot": 2.0, "square": 1.9, "cross": 2.4, "star": 4.4, "ring": 4.6}
_DISC = along(geometry.rounded(np.zeros(2), 2, 2), 0.45)


def scene(figure: Figure) -> Scene:
    drawing = _Drawing(with_ranges(figure))
    for mark in figure.marks:
        drawing.draw(mark)
    return drawing.finished()


class _Drawing:
    """Tints lie under strokes, and strokes under dots and nodes. Hatching and faint lines give way to labels."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.frame = Frame(figure, figure.y_range or (0, 1))
        self.placer = LabelPlacer(self.frame)
        self.tints: list[Path] = []
        self.hatching: list[Path] = []
        self.faint: list[Path] = []
        self.strokes: list[Path] = []
        self.tops: list[Path | Markers] = []
        self.requests: list[LabelRequest] = []

    def finished(self) -> Scene:
        axes, labels = self.frame.axes()
        if self.figure.square:
            self.placer.mark(along(geometry.rectangle(*self.frame.low, *self.frame.high), CELL), 0.5)
        for label in labels:
            self.placer.write(label)
        # A point's label has the fewest places to go, and a region's the most.
        for request in sorted(self.requests, key=lambda request: (request.within, len(request.points))):
            self.placer.place(request)
        boxes = [bounds(label, 1) for label in self.placer.labels if not label.axis]
        cleared = [Path([geometry.rectangle(*box)], fill=WHITE) for box in boxes] if self.hatching else []
        faint = [
            replace(path, runs=[part for run in path.runs for part in geometry.outside(run, boxes)])
            for path in self.faint
        ]
        shapes = [*self.hatching, *cleared, *self.tints, *axes, *faint, *self.strokes, *self.placer.leaders, *self.tops]
        frame, shapes = self.frame, [shape for shape in shapes if isinstance(shape, Markers) or shape.runs]
        corners, limits = np.array([frame.low, frame.high]), np.array([frame.start, frame.end])
        return Scene(frame.width, frame.height, shapes, self.placer.labels, corners, limits, frame.flat)

    def draw(self, mark: AnyMark) -> None:
        match mark:
            case figures.Curve():
                self.curve(mark)
            case figures.Line():
                self.line(self.seen(self.frame.placed(mark.points)), mark, mark.stroke)
            case figures.Arrow():
                self.arrow(mark)
            case figures.Band():
                left, right = np.clip(mark.span, *self.figure.x_range)
                corners = geometry.rectangle(left, self.frame.start[1], right, self.frame.end[1])[:4]
                self.area(figures.Area(tuple(map(tuple, corners)), label=mark.label))
            case figures.Rule():
                self.rule(mark)
            case figures.Bars():
                self.bars(mark)
            case figures.Dots():
                self.dots(mark)
            case figures.Area():
                self.area(mark)
            case figures.Contour():
                contours = self.contours(self.heights(mark.formula))
                runs = [np.asarray(run) for level in mark.levels for run in contours.lines(level)]
                thinned = runs if mark.stroke == "faint" else [part for run in runs for part in self.seen(run)]
                self.line(thinned, mark, mark.stroke)
            case figures.Winners():
                self.winners(mark)
            case figures.Text():
                self.text(mark)

    def seen(self, points: Points) -> list[Points]:
        return clipped_line(points, self.frame.low, self.frame.high)

    def ask(self, label: str, tone: int, points: Points, **options: Any) -> None:
        """Ask for a label, which is placed once everything is drawn."""
        if label and len(points):
            self.requests.append(LabelRequest(label, colour(tone), points, **options))

    def stroke(self, runs: list[Points], tone: int, style: figures.Stroke = "solid", name: str = "") -> list[Points]:
        """Draw lines, and return closely spaced points along each."""
        dense = [along(run, CELL) for run in runs]
        for run in dense:
            self.placer.mark(run, 0.15 if style == "faint" else 1)
        if style == "faint":
            self.faint.append(Path(dense, _ink(tone, style), 0.55, name=name))
        else:
            width = 1.6 if style == "bold" else 1.0 if style == "solid" and self.figure.axes else 0.55
            self.strokes.append(Path(runs, colour(tone), width, style == "dashed", name=name))
        return dense

    def arrow(self, mark: figures.Arrow) -> None:
        start, end = self.frame.placed([mark.start, mark.end])
        if not (length := float(np.hypot(*(end - start)))):
            return
        direction = (end - start) / length
        start = start + direction * self.node_reach(mark.start, direction)
        end = end - direction * self.node_reach(mark.end, direction)
        head = 6.5 if mark.stroke == "bold" else 5.0
        self.line(self.seen(np.array([start, end - 0.8 * head * direction])), mark, mark.stroke)
        if ((end >= self.frame.low - 1) & (end <= self.frame.high + 1)).all():
            self.strokes.append(Path([geometry.arrowhead(end, direction, head)], fill=_ink(mark.tone, mark.stroke)))

    def node_reach(self, at: figures.Point, direction: Points) -> float:
        """Return how far it is from a point to the border of the node that stands there, or 0 if none does."""
        nodes = [m for m in self.figure.marks if isinstance(m, figures.Text) and m.framed and m.at == at]
        if not nodes:
            return 0
        (width, height), (across, up) = _node_size(nodes[0]), abs(direction)
        radius, straight = height / 2, max(width - height, 0) / 2
        if up * straight > radius * across:
            return float(radius / up)
        return float(straight * across + np.sqrt(max(radius**2 - (straight * up) ** 2, 0)))

    def line(self, runs: list[Points], mark: AnyMark, style: figures.Stroke) -> None:
        dense = self.stroke(runs, mark.tone, style, mark.label)
        if not (dense and mark.label):
            return
        points = max(dense, key=len)[::3]
        if isinstance(mark, figures.Curve) or (self.figure.axes and not self.figure.square and len(runs[0]) > 2):
            # In the tails graphs run together, and a label there could be anyone's.
            heights = points[:, 1] - points[:, 1].min()
            order = np.argsort(-heights)[: np.count_nonzero(heights >= 0.12 * heights.max())]
        else:
            # A boundary is named near its outer end, or its upper one, and a branch of a diagram at its middle.
            ends = (points[[0, -1]] - self.frame.low) / (self.frame.high - self.frame.low)
            outer = (abs(ends - 0.5).max(axis=1) + 0.01 * ends[:, 1]).argmax()
            share = (0.12, 0.88)[outer] if self.figure.axes else 0.5
            order = np.argsort(abs(np.arange(len(points)) - share * (len(points) - 1)))
        self.ask(mark.label, mark.tone, points[order])

    def curve(self, mark: figures.Curve) -> None:
        points = self.frame.placed(graph(mark, self.figure.x_range))
        if not mark.filled:
            self.line(self.seen(points), mark, "solid")
        elif runs := self.seen(points.clip(self.frame.low, self.frame.high)):
            shade = tint(mark.tone, 0.34 if mark.tone else 0.2)
            self.tints.append(Path(runs, fill=shade, name=mark.label))
            spots = spots_within(runs[0])
            self.placer.mark(spots, 0.2)  # A curve's label had better keep out of the tint.
            if np.ptp(runs[0][:, 1]) > 0.3:  # An area too flat to be seen gets no label.
                self.ask(mark.label, mark.tone, spots, within=True, swatch=shade)

    def rule(self, mark: figures.Rule) -> None:
        line = self.frame.placed([(mark.x, self.frame.start[1]), (mark.x, self.frame.end[1])])
        if self.stroke(self.seen(line), mark.tone, "dashed"):
            self.ask(mark.label, mark.tone, line[1] - [(0, down) for down in (-3, 6, 12, 18, 24, 30)], above=True)

    def bars(self, mark: figures.Bars) -> None:
        """The bars of several classes at one value stand side by side."""
        series = [other for other in self.figure.marks if isinstance(other, figures.Bars)]
        places = sorted({x for other in series for x, _ in other.points})
        pitch = min((b - a for a, b in pairwise(places)), default=1) * self.frame.scale[0]
        shared = len(places) < sum(len(other.points) for other in series)
        place, count = (series.index(mark), len(series)) if shared else (0, 1)
        breadth = mark.breadth * self.frame.scale[0] if mark.breadth else min(0.8 * pitch / count, 26)
        base = self.frame.placed((0, 0))[0, 1]
        tops = self.frame.placed(mark.points) + np.array([(place - (count - 1) / 2) * breadth, 0])
        rings = [geometry.rectangle(x - breadth / 2, base, x + breadth / 2, y) for x, y in tops if abs(y - base) > 0.05]
        self.strokes.append(Path(rings, colour(mark.tone), 0.5, fill=tint(mark.tone, 0.4)))
        for ring in rings:
            self.placer.mark(along(ring, CELL))
        self.ask(mark.label, mark.tone, tops[np.argsort(-tops[:, 1])[:3]], above=True)

    def dots(self, mark: figures.Dots) -> None:
        every = self.frame.placed(mark.points)
        seen = ((every >= self.frame.low - 1) & (every <= self.frame.high + 1)).all(axis=1)
        points = every[seen]
        if not len(points):
            return
        radius = RADII[mark.shape] * (1 if len(points) < 30 else 0.6)
        self.tops.append(Markers(points, radius, colour(mark.tone), mark.shape))
        self.placer.mark((points[:, None] + radius * _DISC).reshape(-1, 2), 2)
        self.ask(mark.label, mark.tone, points[:20], gap=3.5)
        for name, point, shown in zip(mark.names, every, seen, strict=False):
            self.ask(name if shown else "", mark.tone, point[None], gap=3.5)

    def area(self, mark: figures.Area) -> None:
        ring = clipped_polygon(self.frame.placed(mark.corners), self.frame.low, self.frame.high)
        if len(ring) < 3:
            return
        if mark.tone:
            self.tints.append(Path([ring], fill=tint(mark.tone, 0.13)))
        else:
            self.hatching.append(Path(geometry.hatching(ring), HATCHING, 0.35))
        self.ask(mark.label, mark.tone, spots_within(ring), within=True)

    @cached_property
    def grid(self) -> tuple[dict[str, Points], Points]:
        """Return where formulas of the plane are sampled: a row of x1 and a column of x2, and their places."""
        regions = [mark.formulas for mark in self.figure.marks if isinstance(mark, figures.Winners)]
        intricate = any(len(scores) > 2 or any("^" in score.text for score in scores) for scores in regions)
        shares = np.linspace(0, 1, FINE_GRID if intricate else GRID)
        x, y = self.frame.start[:, None] + (self.frame.end - self.frame.start)[:, None] * shares
        places = self.frame.low[:, None] + (self.frame.high - self.frame.low)[:, None] * shares
        return {"x1": x[None, :], "x2": y[:, None]}, np.array(np.broadcast_arrays(places[0], places[1][:, None]))

    def heights(self, formula: Formula) -> Points:
        return sample(formula.tree, self.grid[0])

    def contours(self, heights: Points) -> ContourGenerator:
        x, y = self.grid[1]
        return contour_generator(x, y, heights, line_type="Separate", fill_type="OuterOffset")

    def winners(self, mark: figures.Winners) -> None:
        """Tint the frame for the last class, and the regions of the others over it. They have all the boundaries."""
        heights = np.array([self.heights(formula) for formula in mark.formulas])
        first, second = heights[0], np.full_like(heights[0], -np.inf)
        for own in heights[1:]:
            first, second = np.maximum(first, own), np.maximum(second, np.minimum(first, own))
        self.tints.append(Path([geometry.rectangle(*self.frame.low, *self.frame.high)], fill=tint(len(heights), 0.13)))
        for tone, own in enumerate(heights, 1):
            lead = own - np.where(own == first, second, first)
            if tone < len(heights) and (lead > 0).any():
                contours = self.contours(lead)
                rings = [
                    ring
                    for points, offsets in zip(*contours.filled(0, np.inf), strict=True)
                    for start, end in pairwise(np.asarray(offsets))
                    for ring in self.seen(np.asarray(points)[start:end])
                ]
                self.tints.append(Path(rings, fill=tint(tone, 0.13)))
                self.stroke([run for line in contours.lines(0) for run in self.seen(np.asarray(line))], 0)
            if tone <= len(mark.labels):
                spots = self.grid[1][:, lead > 0].T
                self.ask(mark.labels[tone - 1], tone, spots[:: len(spots) // 100 + 1], within=True)

    def text(self, mark: figures.Text) -> None:
        centre = self.frame.placed(mark.at)[0]
        if mark.framed:
            outline = geometry.rounded(centre, *_node_size(mark))
            self.tops.append(Path([outline], colour(mark.tone), 0.6, fill=tint(mark.tone, 0.1) if mark.tone else WHITE))
            self.placer.mark(along(outline, CELL))
        if mark.label:
            self.placer.write(Label(mark.label, centre[0], centre[1], INK if mark.framed else colour(mark.tone)))


def _ink(tone: int, style: figures.Stroke) -> Colour:
    return (tint(tone, 0.6) if tone else GREY) if style == "faint" else colour(tone)


def _node_size(node: figures.Text) -> tuple[float, float]:
    return label_width(node.label) + 8, NODE if node.label else 5
