"""A class's density as the pieces on which it has one formula, with the tails and quantiles that SymPy derives.

A family's pieces are formulas over its parameters, such as ``mean``, so all its classes share what is derived. ``own``
turns such a formula into one over a class's steps. A density that is given by formula has no parameters.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from symbayes.calculus.equations import solutions
from symbayes.calculus.integrals import area
from symbayes.calculus.pieces import X, in_shape
from symbayes.calculus.tidy import tidy
from symbayes.calculus.written_form import fold
from symbayes.formula.arithmetic import add, mul, neg, sub
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import coefficients
from symbayes.formula.tree import INF, ONE, ZERO, Add, Expr, Name, Neg, size, substitute
from symbayes.models.model import Pattern

# A quantile has the probability BELOW on its left, and ABOVE on its right.
BELOW, ABOVE = "~p", "~q"


class Piece(NamedTuple):
    formula: Expr
    low: Expr
    high: Expr
    parameters: frozenset[str]
    positive: frozenset[str]  # the names that are above zero here, which may include x
    whole: bool = True  # whether it is the only piece

    def own(self, tree: Expr, i: int | str) -> Expr:
        return own(tree, self.parameters, i)

    def of(self, i: int | str) -> Expr:
        """Return the formula over class i's steps."""
        return self.own(self.formula, i)

    @property
    def integrand(self) -> Expr:
        """Return the formula with σ alone, so that it cancels against the substitution's dx."""
        return substitute(self.formula, {"variance": parse("sd^2")}) if "sd" in self.parameters else self.formula

    def area(self, low: Expr, high: Expr) -> Expr | None:
        if self.formula == ZERO:
            return ZERO
        return area(self.integrand, low, high, self.positive) or self._area_from_end(low, high)

    def _area_from_end(self, low: Expr, high: Expr) -> Expr | None:
        """On a half-line, SymPy may manage in the distance from its end, as that is known to be positive."""
        leftwards = self.low == neg(INF)
        if leftwards == (self.high == INF) or self.low == ZERO:
            return None
        point, distance = (sub(self.high, X),) * 2 if leftwards else (add((self.low, X)), sub(X, self.low))
        moved = {X: X, self.low: INF if leftwards else ZERO, self.high: ZERO if leftwards else INF}
        limits = (moved[high], moved[low]) if leftwards else (moved[low], moved[high])
        found = area(in_shape(substitute(self.integrand, {"x": point})), *limits, self.positive | {"x"})
        return found and in_shape(substitute(found, {"x": distance}), self.positive)


class Tails(NamedTuple):
    """The whole probability on each side of a point x of one piece."""

    below: Expr
    above: Expr


def kind(pattern: Pattern) -> str:
    """Return a class's family. Samples stand for the normal density that is estimated from them."""
    return "normal" if pattern.family == "samples" else pattern.family


@lru_cache(maxsize=4096)
def own(tree: Expr, parameters: frozenset[str], i: int | str) -> Expr:
    """Return a formula over class i's steps: ``mean`` becomes ``mean_2``."""
    return substitute(tree, {name: Name(f"{name}_{i}") for name in parameters})


@lru_cache(maxsize=512)
def tails(pieces: Sequence[Piece]) -> list[Tails] | None:
    """Return the tail integrals of each piece, or None if an integral has no closed form."""
    found = []
    for k, piece in enumerate(pieces):
        left = [piece.area(piece.low, X), *(other.area(other.low, other.high) for other in pieces[:k])]
        right = [piece.area(X, piece.high), *(other.area(other.low, other.high) for other in pieces[k + 1 :])]
        if None in left + right:
            return None
        below, above = (_total([part for part in parts[::-1] if part], piece) for parts in (left, right))
        if not piece.whole:  # A tail that takes in other pieces may be shorter as the rest of the other tail.
            other_ways = (_total([ONE, Neg(tail)], piece) for tail in (above, below))
            below, above = (min(pair, key=size) for pair in zip((below, above), other_ways, strict=True))
        found.append(Tails(below, above))
    return found


def _total(parts: list[Expr], piece: Piece) -> Expr:
    return in_shape(Add(tuple(parts)), piece.positive) if len(parts) > 1 else parts[0]


def quantiles(piece: Piece, tail: Tails, upper: bool = False) -> Iterator[Expr]:
    """Return candidates for the point with the probabilities BELOW and ABOVE on its sides, from the shorter tail.

    ``upper`` takes the upper tail in any case, for a point so far out that a double could not tell BELOW from 1.
    """
    formula, share = (
        (tail.above, ABOVE) if upper else min(zip(tail, (BELOW, ABOVE), strict=True), key=lambda pair: size(pair[0]))
    )
    positive = piece.positive | {share}
    for root in solutions(sub(formula, Name(share)), positive):
        terms = coefficients(root, [share]) or {(): root}
        yield fold(
            add(mul((*map(Name, power), tidy(terms[power], "factored", positive=positive))) for power in sorted(terms))
        )
