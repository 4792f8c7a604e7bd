"""Cutting, sampling and hatching runs of points. Matplotlib's paths do the clipping and the thinning."""

from itertools import pairwise

import numpy as np
from matplotlib.path import Path as Outline
from matplotlib.transforms import Bbox

from symbayes.documents.drawing.scene import Markers, Path, Points

HATCH = 6.0  # points between the strokes of hatching
TOLERANCE = 0.1  # points by which a thinned line may leave the true one
_GRID = np.array([(x / 10, y / 10) for y in range(1, 10) for x in range(1, 10)])


def clipped_polygon(corners: Points, low: Points, high: Points) -> Points:
    """Return the corners of the part of a polygon that lies in a rectangle."""
    return np.asarray(Outline(corners).clip_to_bbox(Bbox([low, high])).vertices)[:-1]


def clipped_line(points: Points, low: Points, high: Points) -> list[Points]:
    """Return the stretches of a line that lie in a rectangle, thinned. A point that is not finite breaks the line."""
    line = Outline(points)
    line.simplify_threshold = TOLERANCE
    # Matplotlib clips one unit outside the rectangle that it is given.
    cleaned = line.cleaned(remove_nans=True, clip=(*(low + 0.99), *(high - 0.99)), simplify=len(points) > 2)
    vertices, starts = np.asarray(cleaned.vertices)[:-1], np.flatnonzero(cleaned.codes == Outline.MOVETO).tolist()
    return [vertices[start:end] for start, end in pairwise([*starts, len(vertices)]) if end - start > 1]


def along(points: Points, spacing: float) -> Points:
    """Return points at even distances along a line."""
    places = np.ascontiguousarray(points, float).view(complex)[:, 0]
    travelled = np.zeros(len(places))
    np.abs(places[1:] - places[:-1]).cumsum(out=travelled[1:])
    gaps = int(travelled[-1] / spacing) + 1
    stops = np.arange(gaps + 1) * (travelled[-1] / gaps)
    return np.asarray(np.interp(stops, travelled, places)).view(float).reshape(-1, 2)


def spots_within(ring: Points) -> Points:
    """Return the points of a grid that lie inside a polygon, or its corners if it is too thin to hold any."""
    low, high = ring.min(axis=0), ring.max(axis=0)
    grid = low + _GRID * (high - low)
    inside = Outline(ring).contains_points(grid)
    return np.asarray(grid[inside]) if inside.any() else ring


def compound(runs: list[Points], closed: bool) -> Outline:
    """Return runs of points as one path of Matplotlib's."""
    outlines = (Outline(np.vstack([run, run[:1]]), closed=True) if closed else Outline(run) for run in runs)
    return Outline.make_compound_path(*outlines)


def hatching(corners: Points) -> list[Points]:
    """Return diagonal strokes across a polygon. All polygons use one grid, so that neighbours' strokes join."""
    start, end = corners, np.roll(corners, -1, axis=0)
    first, second = start[:, 0] - start[:, 1], end[:, 0] - end[:, 1]
    strokes = []
    for level in np.arange(np.ceil(first.min() / HATCH) * HATCH, first.max(), HATCH):
        cut = (first > level) != (second > level)
        ends = start[cut] + (end - start)[cut] * ((level - first[cut]) / (second - first)[cut])[:, None]
        strokes += list(ends[np.argsort(ends[:, 0])].reshape(-1, 2, 2))
    return strokes


def rectangle(left: float, bottom: float, right: float, top: float) -> Points:
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)], dtype=float)


def rounded(centre: Points, width: float, height: float) -> Points:
    """Return the outline of a box with half circles for ends. It is a circle when it is no wider than high."""
    turn = np.linspace(-np.pi / 2, np.pi / 2, 13)
    end = np.column_stack([np.cos(turn), np.sin(turn)]) * height / 2 + (max(width - height, 0) / 2, 0)
    return np.asarray(centre + np.vstack([end, -end, end[:1]]))


def outlined(markers: Markers) -> Path:
    """Return the markers as one path."""
    radius, ink = markers.radius, markers.fill
    if markers.shape == "cross":
        arms = np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]]) * radius
        return Path([centre + arm for centre in markers.centres for arm in arms], ink, 1.0)
    if markers.shape in ("ring", "dot"):
        circles = [rounded(centre, 2 * radius, 2 * radius) for centre in markers.centres]
        return Path(circles, ink, 0.7) if markers.shape == "ring" else Path(circles, fill=ink)
    outline = rectangle(-1, -1, 1, 1)
    if markers.shape == "star":
        turn = np.pi / 2 + np.arange(11) * np.pi / 5
        outline = np.column_stack([np.cos(turn), np.sin(turn)]) * np.where(np.arange(11) % 2, 0.42, 1)[:, None]
    return Path([centre + radius * outline for centre in markers.centres], fill=ink)


def arrowhead(tip: Points, direction: Points, length: float) -> Points:
    """Return the corners of an arrow's head. ``direction`` is a unit vector."""
    across = 0.36 * length * np.array([-direction[1], direction[0]])
    return np.array([tip, tip - length * direction + across, tip - length * direction - across])


def outside(run: Points, boxes: list[tuple[float, float, float, float]]) -> list[Points]:
    """Return the stretches of a closely sampled line that are in no box. A box is left, bottom, right and top."""
    x, y = run.T
    left, bottom, right, top = np.array(boxes).reshape(-1, 4).T[:, :, None]
    covered = ((x > left) & (x < right) & (y > bottom) & (y < top)).any(axis=0)
    ends = [-1, *np.flatnonzero(covered).tolist(), len(run)]
    return [run[start + 1 : end] for start, end in pairwise(ends) if end - start > 2]
