"""Regions in the plane: the exact ends of their edges, and polygons for drawing them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

Point = tuple[float, float]
Polygon = tuple[Point, ...]
ExactRow = tuple[Fraction, ...]
Rough = Sequence[float]  # (a, b, c) for a·x1 + b·x2 + c


class End(NamedTuple):
    wall: int  # the half-plane that ends the edge
    at: tuple[Fraction, Fraction]


class Edge(NamedTuple):
    """A part of a line, from left to right or from bottom to top. It has no end where it runs on for ever."""

    start: End | None
    stop: End | None


def edge(line: ExactRow, walls: Mapping[int, ExactRow], noise: Fraction) -> Edge:
    """Return the part of the line that lies in all the half-planes. Slopes that agree to ``noise`` are parallel."""
    a, b, c = line
    sense = 1 if (b or -a) > 0 else -1
    starts: list[End] = []
    stops: list[End] = []
    for wall, (p, q, r) in walls.items():
        cross = p * b - q * a
        if abs(cross) > noise * abs(p * b):
            end = End(wall, ((q * c - r * b) / cross, (r * a - p * c) / cross))
            (starts if cross * sense > 0 else stops).append(end)

    def along(end: End) -> Fraction:
        return end.at[0 if b else 1]

    return Edge(max(starts, key=along, default=None), min(stops, key=along, default=None))


def window(points: Sequence[Point]) -> Polygon:
    """Return a rectangle around the points, with room to spare and neither side much shorter than the other."""
    xs, ys = zip(*(points or [(0.0, 0.0)]), strict=True)
    size = max(max(xs) - min(xs), max(ys) - min(ys)) or 4.0
    size = max(size, 1e-9 * max(map(abs, xs + ys)))
    (left, right), (bottom, top) = (
        (min(values) - room, max(values) + room)
        for values in (xs, ys)
        for room in [max(0.4 * size, (1.4 * size - max(values) + min(values)) / 2)]
    )
    return (left, bottom), (right, bottom), (right, top), (left, top)


def clip(polygon: Polygon, rows: Sequence[Rough]) -> Polygon:
    """Return the part of a convex polygon, or of a segment, in which no row is negative."""
    for a, b, c in rows:
        heights = [a * x + b * y + c for x, y in polygon]
        kept: list[Point] = []
        for n, ((x, y), here) in enumerate(zip(polygon, heights, strict=True)):
            (u, v), before = polygon[n - 1], heights[n - 1]
            if min(before, here) < 0 < max(before, here) and (len(polygon) > 2 or n):
                share = before / (before - here)
                kept.append((u + share * (x - u), v + share * (y - v)))
            if here >= 0:
                kept.append((x, y))
        polygon = tuple(kept)
    return polygon


def chord(frame: Polygon, row: Rough) -> Polygon:
    """Return the two points at which a line enters and leaves the frame; none if it misses."""
    inside = clip(frame, [row])
    crossings = tuple(point for point in inside if point not in frame or _height(row, point) == 0)
    return crossings if len(crossings) == 2 else ()


def _height(row: Rough, point: Point) -> float:
    return row[0] * point[0] + row[1] * point[1] + row[2]


def outside(frame: Polygon, regions: Sequence[Sequence[Rough]]) -> list[Polygon]:
    """Return what none of the regions covers, in convex parts. Slivers that rounding leaves are dropped."""
    least = area(frame) * 1e-9
    parts = [frame]
    for rows in regions:
        touched = [part for part in parts if area(clip(part, rows)) > least]
        parts = [part for part in parts if part not in touched]
        for part in touched:
            cuts = (clip(part, [*rows[:n], [-value for value in row]]) for n, row in enumerate(rows) if any(row[:2]))
            parts += [cut for cut in cuts if area(cut) > least]
    return parts


def area(polygon: Polygon) -> float:
    moved = [(x - polygon[0][0], y - polygon[0][1]) for x, y in polygon]
    return abs(sum(moved[n - 1][0] * y - moved[n - 1][1] * x for n, (x, y) in enumerate(moved))) / 2


def middle(polygon: Polygon) -> Point:
    xs, ys = zip(*polygon, strict=True)
    return sum(xs) / len(xs), sum(ys) / len(ys)
