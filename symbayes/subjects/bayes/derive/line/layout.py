"""A model's classes laid out on the line: where each has which formula, and where any can occur at all."""

from collections.abc import Iterable
from functools import cached_property, cmp_to_key, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from symbayes.calculus.equations import real_value, solutions
from symbayes.calculus.pieces import in_shape, piece_at, switches
from symbayes.calculus.rewriting import worked_out
from symbayes.calculus.written_form import fold
from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.formula.arithmetic import add, div, neg, sub
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import INF, ONE, ZERO, Add, Call, Expr, names, number, substitute, walk
from symbayes.models.densities import FAMILIES, POSITIVE, Density, density_of
from symbayes.numerics.densities import Profile, profile
from symbayes.subjects.bayes.derive.line.equations import Equation
from symbayes.subjects.bayes.derive.line.pieces import Piece, Tails, kind, own, tails
from symbayes.subjects.bayes.derive.line.signs import ENDS, Signs
from symbayes.subjects.bayes.model import Model
from symbayes.wording import phrase


class Cut(NamedTuple):
    """A point of the line. ``formula`` is over the steps; a quadratic's root has its equation and its place in it.

    ``origin`` is the wording code of how the point is found, and ``condition`` is an equation in x that it solves.
    """

    value: Expr
    formula: Expr = ZERO
    origin: str = "line.at-edge"
    equation: Equation | None = None
    branch: int = 0
    upper: bool = False  # whether it is the larger of two roots
    condition: Expr | None = None
    search: Expr | None = None  # for a point that is found numerically: its equation in x, over the steps


START, END = Cut(neg(INF), neg(INF)), Cut(INF, INF)


class Segment(NamedTuple):
    low: Cut
    high: Cut
    piece: Piece


class Layout:
    """``definitions`` has each class's density over its ``parameters``, and ``profiles`` has it in numbers."""

    def __init__(self, board: Board, model: Model) -> None:
        self.board, self.model, self.signs = board, model, Signs(board, model)
        self.definitions: dict[int, Density] = {}
        self.parameters: dict[int, frozenset[str]] = {}
        self.profiles: dict[int, Profile] = {}
        for i, pattern in enumerate(model.classes, 1):
            family = FAMILIES.get(kind(pattern))
            self.definitions[i] = family or density_of(pattern.family, pattern.params)
            self.parameters[i] = frozenset(names(Add(family)) - {"x"} if family else ())
            params = {key: board[f"{key}_{i}"] for key in ("mean", "variance")} if pattern.family == "samples" else {}
            self.profiles[i] = profile(*density_of(kind(pattern), params or pattern.params).given(board.example))

    def own(self, tree: Expr, i: int) -> Expr:
        return own(tree, self.parameters[i], i)

    def value(self, formula: Expr) -> Expr:
        return reduce(substitute(formula, self.board.results))

    def shaped(self, formula: Expr) -> Expr:
        """Return a formula with the steps' results put in, in the shape in which it was written."""
        filled = substitute(formula, self.board.results)
        return fold(filled) if self._rational else in_shape(filled, self.board.positive)

    @cached_property
    def _rational(self) -> bool:
        """Return whether each class is of a family, with no root or the like among its parameters for SymPy to join."""
        values = (self.board[f"{name}_{i}"] for i, own_names in self.parameters.items() for name in own_names)
        return all(self.parameters.values()) and not any(isinstance(node, Call) for v in values for node in walk(v))

    def cut(self, formula: Expr, origin: str = "line.at-edge") -> Cut:
        return Cut(self.value(formula), formula, origin)

    def order(self, left: Cut, right: Cut) -> int:
        return self.signs.order(left.value, right.value)

    def number(self, cut: Cut) -> float:
        return self.signs.number(cut.value)

    def inside(self, low: Cut, high: Cut) -> Expr:
        """Return some point between two others, in the case that is being worked."""
        ends = [self.signs.example(cut.value) for cut in (low, high) if cut.value not in ENDS]
        if len(ends) == 1:
            return add((ends[0], ONE)) if high == END or high.value == INF else sub(ends[0], ONE)
        return div(add(ends), number(2))

    @cached_property
    def segments(self) -> dict[int, list[Segment]]:
        """Return each class's pieces from left to right. One with the formula 0 is a gap between two others."""
        return {i: self._segments(i) for i in self.model.numbers}

    @cached_property
    def breaks(self) -> dict[int, list[Cut]]:
        """Return where each class's density starts, ends or changes its formula."""
        ends = {i: [segments[0].low, *(segment.high for segment in segments)] for i, segments in self.segments.items()}
        return {i: [cut for cut in cuts if cut.value not in ENDS] for i, cuts in ends.items()}

    def _segments(self, i: int) -> list[Segment]:
        (formula, low, high), parameters = self.definitions[i], self.parameters[i]
        positive = parameters & POSITIVE if parameters else frozenset(self.board.positive)
        ends = {self.cut(self.own(end, i)): end for end in (low, *self._kinks(i, positive), high)}
        first, *_, last = ends
        parts = []
        for start, end in self._parted(first, ends, last):
            point = {"x": self.inside(start, end)}
            piece = piece_at(formula, lambda t, x=point: self.signs.example(self.value(substitute(self.own(t, i), x))))  # type: ignore[misc]
            parts.append((start, end, piece if parameters else in_shape(piece, positive)))
        runs = [(piece, list(run)) for piece, run in groupby(parts, key=lambda part: part[2])]
        runs = [run for k, run in enumerate(runs) if run[0] != ZERO or 0 < k < len(runs) - 1]
        segments = []
        for piece, run in runs:
            start, end = run[0][0], run[-1][1]
            above_zero = positive | {"x"} if worked_out(ends[start], positive).is_nonnegative else positive
            segments.append(
                Segment(start, end, Piece(piece, ends[start], ends[end], parameters, above_zero, len(runs) == 1))
            )
        return segments

    def _kinks(self, i: int, positive: frozenset[str]) -> list[Expr]:
        """Return the points at which class i's formula may change, over its parameters."""
        roots = (root for switch in switches(self.definitions[i].formula) for root in solutions(switch, positive))
        places = {root: real_value(self.signs.example(self.value(self.own(root, i)))) for root in roots}
        for kink in () if self.parameters[i] else self.profiles[i].kinks:
            if not any(np.isclose(kink, place, 1e-9, 1e-9 * self.profiles[i].spread) for place in places.values()):
                raise InputError(
                    phrase("densities.pieces", x=f"{kink:.4g}"), f"class[{i}].{self.model.classes[i - 1].family}"
                )
        return [root for root, place in places.items() if np.isfinite(place)]

    def _parted(self, low: Cut, points: Iterable[Cut], high: Cut) -> list[tuple[Cut, Cut]]:
        inside = [cut for cut in points if self.order(low, cut) < 0 and self.order(cut, high) < 0]
        cuts = [low]
        for cut in sorted(inside, key=cmp_to_key(self.order)):
            cuts += [cut] if self.order(cuts[-1], cut) else []
        return list(pairwise([*cuts, high]))

    def cells(self, classes: Iterable[int], low: Cut, high: Cut) -> list[tuple[Cut, Cut]]:
        """Return an interval, parted wherever one of these classes changes its formula."""
        return self._parted(low, (cut for i in classes for cut in self.breaks[i]), high)

    def place(self, i: int, low: Cut, high: Cut) -> int | None:
        """Return which of class i's segments holds an interval that has none of its breaks inside."""
        if not self.breaks[i]:
            return 0
        segments = enumerate(self.segments[i])
        return next((k for k, s in segments if self.order(s.low, low) <= 0 and self.order(high, s.high) <= 0), None)

    def piece(self, i: int, low: Cut, high: Cut) -> Piece | None:
        """Return class i's formula on such an interval; None where its density is zero."""
        k = self.place(i, low, high)
        return None if k is None or self.segments[i][k].piece.formula == ZERO else self.segments[i][k].piece

    def tails(self, i: int) -> list[Tails] | None:
        """Return the tail integrals of class i's segments; None if its integrals must be found numerically."""
        found = tails(tuple(segment.piece for segment in self.segments[i]))
        if found is None or self.parameters[i]:
            return found
        ends = tuple((self.number(segment.low), self.number(segment.high)) for segment in self.segments[i])
        formulas = tuple(self.signs.example(tree) for pair in found for tree in pair)
        return found if _are_right(formulas, ends, self.profiles[i]) else None

    @cached_property
    def support(self) -> list[tuple[Cut, Cut]]:
        """Return the intervals on which some class can occur."""
        reaches = [(s.low, s.high) for segments in self.segments.values() for s in segments if s.piece.formula != ZERO]
        found: list[tuple[Cut, Cut]] = []
        by_start = cmp_to_key(self.order)
        for low, high in sorted(reaches, key=lambda reach: by_start(reach[0])):
            if not found or self.order(found[-1][1], low) < 0:
                found.append((low, high))
            elif self.order(found[-1][1], high) < 0:
                found[-1] = found[-1][0], high
        return found


@lru_cache(maxsize=256)
def _are_right(formulas: tuple[Expr, ...], ends: tuple[tuple[float, float], ...], numbers: Profile) -> bool:
    """Try each tail against quadrature, since SymPy's antiderivative may jump or be complex where it is wanted."""
    tried = []
    for k, (low, high) in enumerate(ends):
        centre = min(max(numbers.centre, low), high)
        start, end = max(low, centre - 3 * numbers.spread), min(high, centre + 3 * numbers.spread)
        tried += [(k, start + share * (end - start)) for share in (0.03, 0.47, 0.96)]
    below = np.exp(numbers.log_masses(np.array([x for _, x in tried]))).cumsum()
    claimed = [[evaluate(formulas[2 * k + side], {"x": x}) for k, x in tried] for side in (0, 1)]
    return bool(np.allclose(claimed, [below[:-1], below[-1] - below[:-1]], 0, 1e-6))
