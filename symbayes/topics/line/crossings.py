"""Where two sums of weighted densities cross, found numerically."""

import numpy as np

from symbayes.checks.agree import log_of
from symbayes.formula.arithmetic import add, neg
from symbayes.formula.folding import decimals, fold
from symbayes.formula.numeric import sample
from symbayes.formula.polynomial import assemble, coefficients
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ZERO, Add, Call, Expr, decimal, substitute
from symbayes.numerics.roots import Floats, Gap, grid, narrow, sign_changes
from symbayes.topics.line.equations import Term
from symbayes.topics.line.families import Piece, X, own
from symbayes.topics.line.layout import START, Cut, Layout

Side = list[tuple[Term, Piece]]

NUMERICAL = "line.at-numerical"
# A root this near to where a density starts or ends, in spreads, is found again as its distance from there.
NEAR_EDGE = 1e-6


class Crossings:
    """Remembers each density on each cell's grid, since one cell meets many challengers."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._grids: dict[tuple[float, float], Floats] = {}
        self._trees: dict[tuple[int, Piece, Expr], Expr] = {}
        self._sampled: dict[tuple[int, int], Floats] = {}
        self._weights: dict[Expr, float] = {}

    def find(self, first: Side, second: Side, low: Cut, high: Cut) -> tuple[int, list[Cut]]:
        """The sign of first − second at the start of a cell, and the points inside at which it changes."""
        ends = start, end = self.layout.signs.number(low.value), self.layout.signs.number(high.value)
        if ends not in self._grids:
            self._grids[ends] = grid(start, end, map(self.layout.place, self.layout.model.numbers))
        sign, points = sign_changes(self._gap(first, second, X, self._grids[ends]), self._grids[ends])
        near = NEAR_EDGE * min(end - start, *(self.layout.place(term.number)[1] for term, _ in first + second))
        roots = []
        for k, point in enumerate(points):
            root: Expr = decimal(point)
            alone = all(abs(other - point) > 4 * near for other in points if other != point)
            for edge, place, way in ((low, start, 1), (high, end, -1)):
                if alone and edge.origin == START.origin and abs(point - place) < near:
                    root = self._beside(first, second, edge, way * 2 * near, way * sign * (-1) ** k)
            roots.append(Cut(reduce(root), root, NUMERICAL))
        return sign, roots

    def _beside(self, first: Side, second: Side, edge: Cut, reach: float, sign: int) -> Expr:
        """A root so near to an edge that a double might not tell them apart, as the edge plus a small number."""
        gap, way = self._gap(first, second, Add((edge.value, X))), np.sign(reach)
        offset = decimal(np.exp(narrow(lambda logs: gap(way * np.exp(logs)), -690, np.log(abs(reach)), sign)))
        step = offset if way > 0 else neg(offset)
        return step if edge.value == ZERO else Add((edge.value, step))

    def _tree(self, i: int, piece: Piece, x: Expr) -> Expr:
        """ln p(x|ω_i). The top is multiplied out, so that it loses no digits beside an edge where it is zero."""
        if (i, piece, x) not in self._trees:
            formulas = piece.top, f"ln(({piece.constant})/({piece.bottom})) + ({piece.exponent})"
            top, rest = (self.layout.value(substitute(own(formula, i), {"x": x})) for formula in formulas)
            self._trees[i, piece, x] = decimals(
                add((rest, fold(Call("ln", (assemble(coefficients(top, ["x"]) or {}),)))))
            )
        return self._trees[i, piece, x]

    def _gap(self, first: Side, second: Side, x: Expr, usual: Floats | None = None) -> Gap:
        """ln(first) − ln(second), with the formula ``x`` for the feature. Values at ``usual`` are remembered."""

        def logarithm(term: Term, piece: Piece, points: Floats) -> Floats:
            if term.weight not in self._weights:
                self._weights[term.weight] = log_of(self.layout.value(term.weight))
            values = self._sampled.get((term.number, id(usual))) if points is usual else None
            if values is None:
                values = sample(self._tree(term.number, piece, x), {"x": points})
            if points is usual:
                self._sampled[term.number, id(usual)] = values
            return values + self._weights[term.weight]

        def gap(points: Floats) -> Floats:
            with np.errstate(invalid="ignore"):
                ours, theirs = (np.logaddexp.reduce([logarithm(*part, points) for part in s]) for s in (first, second))
                lead = ours - theirs
                return np.where(np.isinf(lead) | (abs(lead) > 1e-15 * (4 + abs(ours) + abs(theirs))), lead, 0)

        return gap
