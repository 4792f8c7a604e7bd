"""Regions: the same set of points, whatever happens on its edge."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice, product

from msgspec import Struct
from msgspec.structs import replace

from symbayes.formula.tree import Expr, Logic, Name, Neg, Relation, names
from symbayes.marking.cuts import beside, between, lines
from symbayes.marking.effort import spend
from symbayes.marking.equations import gap, may_vanish, within
from symbayes.marking.gauge import Gauge, Point, gauge
from symbayes.marking.points import settings
from symbayes.marking.precision import TYPED
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade, Question
from symbayes.marking.terms import NOTHING, proportional, terms
from symbayes.marking.values import whole_number

LINES = 24
MAX_TABLE = 8  # With more edges than this, no table of all their sides is made.
MAX_CORNERS = 300
_SIDES = {"<": (-1,), "<=": (-1,), ">": (1,), ">=": (1,), "=": (0,), "!=": (-1, 1)}


class Side(Expr, frozen=True):
    """The points at which edge number ``edge`` has one of these signs."""

    edge: int
    signs: tuple[int, ...]


class Shape(Struct):
    """A region as ``and`` and ``or`` of the sides of its edges. An edge is a function that is zero on it."""

    logic: Expr
    edges: list[Expr]


def shape_of(region: Expr, question: Question, rounded_ends: bool = False) -> Shape:
    """With ``rounded_ends``, the 163 of ``x < 163`` is marked as a number that may have been rounded."""
    edges: list[Expr] = []

    def end(side: Expr, other: Expr) -> Expr:
        whole = whole_number(side) if rounded_ends and type(other) is Name else None
        if not whole or not 10 <= whole < 1e15:
            return side
        return Name(f"{TYPED}{whole}") if gauge(side).at()[0] > 0 else Neg(Name(f"{TYPED}{whole}"))

    def link(left: Expr, right: Expr, sign: str) -> Expr:
        edge = gap(end(left, right), end(right, left))
        if not set(question.variables) & names(edge):
            value = gauge(edge).at()[0]
            return _constant((value > 0) - (value < 0) in _SIDES[sign] or (value == 0 and sign in ("<=", ">=")))
        for side, way in ((left, 1), (right, -1)):
            if not names(side) and abs(value := gauge(side).at()[0]) == float("inf"):
                return _constant((way if value > 0 else -way) in _SIDES[sign])
        if edge not in edges:
            edges.append(edge)
        return Side(edges.index(edge), _SIDES[sign])

    def build(node: Expr) -> Expr:
        if isinstance(node, Relation):
            return Logic("and", tuple(map(link, node.sides, node.sides[1:], node.signs)))
        return Logic(node.op, tuple(map(build, node.parts))) if isinstance(node, Logic) else _constant(False)

    return Shape(build(region), edges)


def _constant(truth: bool) -> Expr:
    return Logic("and" if truth else "or", ())


def _holds(logic: Expr, signs: Sequence[int | None]) -> bool:
    if isinstance(logic, Side):
        return signs[logic.edge] in logic.signs
    assert isinstance(logic, Logic)
    return (all if logic.op == "and" else any)(_holds(part, signs) for part in logic.parts)


def _sides(logic: Expr) -> list[Side]:
    return [side for part in logic.parts for side in _sides(part)] if isinstance(logic, Logic) else [logic]  # type: ignore[list-item]


def same_region(answer: Expr, key: Expr, question: Question, domain: Sequence[Gauge] = ()) -> Grade:
    """Only points where all of ``domain`` is real count."""
    typed, true = shape_of(answer, question), shape_of(key, question)
    spend(30 * len(typed.edges) * len(true.edges))
    twins = [_twin(edge, true.edges, question) for edge in typed.edges]
    grade = min((twin[0] for twin in twins if twin), default=RIGHT)
    plain = all(0 not in side.signs for shape in (typed, true) for side in _sides(shape.logic))
    if all(twins) and plain and len(true.edges) <= MAX_TABLE:
        spend(2 ** len(true.edges) * (len(typed.edges) + len(true.edges)))
        if all(
            _holds(true.logic, signs) == _holds(typed.logic, [signs[twin[1]] * twin[2] for twin in twins if twin])
            for signs in product((-1, 1), repeat=len(true.edges))
        ):
            return grade
    # An edge that is one of the key's, rounded, is taken as that edge: the slivers between the two mean nothing.
    typed = shape_of(answer, question, rounded_ends=True)
    if len(typed.edges) == len(twins):
        for n, twin in enumerate(twins):
            if twin:
                typed.edges[n] = true.edges[twin[1]] if twin[2] > 0 else Neg(true.edges[twin[1]])
    found = _at_points(typed, true, question, domain)
    return min(grade, found, LOOSE if question.form == "exact" and _is_rounded(typed) else RIGHT)


def _is_rounded(shape: Shape) -> bool:
    return any(name[0] == TYPED and not name[1:].isdigit() for edge in shape.edges for name in gauge(edge).numbers)


def _twin(edge: Expr, others: Sequence[Expr], question: Question) -> tuple[Grade, int, int] | None:
    """The grade, the place and the relative sign of the key's edge that this one is."""
    typed, features = terms(edge, question.features), question.features
    matches = [
        (match.grade, n, match.sign)
        for n, other in enumerate(others)
        if typed and (true := terms(other, features)) and (match := proportional(typed, true, question)).sign
    ]
    if len(matches) > 1 and question.form != "exact":
        exact = _twin(edge, others, replace(question, form="exact"))
        matches = [exact] if exact and exact[0] is RIGHT else matches
    return max(matches, key=lambda match: match[0], default=None)


def _at_points(answer: Shape, key: Shape, question: Question, domain: Sequence[Gauge]) -> Grade:
    typed, true = ([gauge(edge) for edge in shape.edges] for shape in (answer, key))
    edges = list(dict.fromkeys(edge.arg if type(edge) is Neg else edge for edge in (*key.edges, *answer.edges)))
    thin = [shape.edges[side.edge] for shape in (answer, key) for side in _sides(shape.logic) if side.signs == (0,)]
    grade, seen = RIGHT, False
    for fixed in settings(question, (*edges, *(part.tree for part in domain)), 6):
        for point, on_edge in _points(edges, thin, question, fixed):
            if not within(point, question, domain):
                continue
            ours, theirs = ([_sign(edge, point, on_edge) for edge in side] for side in (typed, true))
            if not on_edge and 0 in (*ours, *theirs) and not thin:
                ours, theirs = _closed(answer, ours), _closed(key, theirs)
            seen = True
            if _holds(answer.logic, ours) != _holds(key.logic, theirs):
                if on_edge and not any(_is_isolated(s.logic, signs) for s, signs in ((answer, ours), (key, theirs))):
                    continue
                grade = min(grade, max(_excuse(answer, typed, ours, point), _excuse(key, true, theirs, point)))
                if not grade:
                    return WRONG
    return grade if seen else WRONG


def _closed(shape: Shape, signs: list[int | None]) -> list[int | None]:
    """A function that is zero all around, as in ``|x| <= x``, counts as inside."""
    inside = {side.edge: side.signs[0] for side in _sides(shape.logic)}
    return [inside.get(n, sign) if sign == 0 else sign for n, sign in enumerate(signs)]


def _is_isolated(logic: Expr, signs: list[int | None]) -> bool:
    """Whether the region holds this point of an edge, but nothing on either side of it."""
    return _holds(logic, signs) and not any(
        _holds(logic, [way if sign == 0 else sign for sign in signs]) for way in (-1, 1)
    )


def _sign(edge: Gauge, point: Point, on_edge: bool) -> int | None:
    value, error = edge.rough(point)
    if on_edge and abs(value) <= 1e3 * error + 1e-15 < float("inf"):
        return 0
    if not abs(value) > 2 * error and value == value:
        value = edge.at(point)[0]
    return None if value != value else int(value > 0) - int(value < 0)


def _excuse(shape: Shape, edges: list[Gauge], signs: list[int | None], point: Point) -> Grade:
    """Whether rounding in one edge could have put this point on the region's other side."""
    inside = _holds(shape.logic, signs)
    return max(
        (
            may_vanish(edge, point)
            for n, edge in enumerate(edges)
            if edge.numbers and any(_holds(shape.logic, [*signs[:n], s, *signs[n + 1 :]]) != inside for s in (-1, 0, 1))
        ),
        default=WRONG,
    )


def _points(edges: list[Expr], thin: list[Expr], question: Question, fixed: Point) -> Iterator[tuple[Point, bool]]:
    """Points in every cell that the edges make; and, flagged, points on the edges where an equation is among them."""
    flat = _corner_points(edges, question, fixed)
    yield from ((point, False) for point in flat)
    for line, places in lines(edges, question, fixed, 4 if flat else LINES // (3 if fixed else 1)):
        steps = [(t, beside(t, places)) for t in places]
        for t in (*between(places), *(t + way * step for t, step in steps for way in (-1, 1))):
            yield line.at(t), False
        yield from ((line.at(t), True) for t in places if thin)


def _corner_points(edges: list[Expr], question: Question, fixed: Point) -> list[Point]:
    """If all the edges are flat, a point just inside each corner: every cell has one, however small or far it is."""
    features = question.features
    found = [polynomial for edge in edges if (polynomial := terms(edge, features))]
    if len(features) < 2 or not edges or len(found) < len(edges) or any(len(m) > 1 for p in found for m in p.of):
        return []
    import numpy as np

    weight: Callable[[Gauge], float] = lambda value: float(value.at(fixed if value.free else {})[0])  # noqa: E731
    rows = np.array([[weight(p.of.get(m, NOTHING)) for m in (*((f,) for f in features), ())] for p in found])
    rows = rows[(abs(rows) < 1e150).all(axis=1) & (abs(rows[:, :-1]) > 1e-150).any(axis=1)]
    if not len(rows):
        return []
    rows /= np.linalg.norm(rows[:, :-1], axis=1)[:, None]
    rank, points = int(np.linalg.matrix_rank(rows[:, :-1])), []
    ways = np.array(list(islice(product((-1.0, 1.1), repeat=rank), 64)))
    for chosen in islice(combinations(rows, rank), MAX_CORNERS):
        spend(100)
        planes = np.array(chosen)
        inverse = np.linalg.pinv(planes[:, :-1], rcond=1e-12)
        corner = -inverse @ planes[:, -1]
        points += (corner + 1e-7 * (1e-3 + abs(corner).max()) * ways @ inverse.T).tolist()
    return [{**fixed, **dict(zip(features, point, strict=True))} for point in points]


def opposite(region: Expr) -> Expr:
    """All that is not in the region. An equation is left as it is."""
    if isinstance(region, Logic):
        return Logic("or" if region.op == "and" else "and", tuple(map(opposite, region.parts)))
    if not isinstance(region, Relation):
        return _constant(True)
    links = zip(region.sides, region.sides[1:], region.signs, strict=False)
    return Logic("or", tuple(Relation((right, left), (sign,)) for left, right, sign in links))
