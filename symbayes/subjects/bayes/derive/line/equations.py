"""Where two weighted densities are equal, if that is a quadratic: its general form, and its roots."""

from functools import lru_cache
from typing import NamedTuple

from symbayes.calculus.equating import quadratic
from symbayes.calculus.equations import Roots, quadratic_roots
from symbayes.calculus.written_form import fold
from symbayes.formula.tree import ONE, ZERO, Expr, Name, substitute
from symbayes.subjects.bayes.derive.line.pieces import Piece


class Term(NamedTuple):
    """A class's density times a weight above zero, which is a formula over the steps."""

    number: int
    weight: Expr


class Equation(NamedTuple):
    """A polynomial with the sign of first − second, where the two terms have these pieces.

    It is written over steps and holds none of their values, so all variants of a model share its formulas.
    """

    first: Term
    second: Term
    pieces: tuple[Piece, Piece]
    degree: int = 0
    direct: bool = False  # whether a root is one formula over the parameters, with no steps for the coefficients
    special: tuple[tuple[str, Expr], ...] = ()  # parameters that are equal or zero, where that takes a term away

    def over_steps(self, tree: Expr) -> Expr:
        """Return a general formula, in terms of these two classes."""
        known: dict[str, Expr] = {}
        for letter, term, piece in zip("ij", (self.first, self.second), self.pieces, strict=True):
            known |= {f"{name}_{letter}": Name(f"{name}_{term.number}") for name in piece.parameters}
            known[f"weight_{letter}"] = term.weight
        return substitute(tree, known)

    @property
    def general(self) -> list[Expr] | None:
        """Return the coefficients of 1, x and x² for classes i and j; None if the equation is no such polynomial."""
        weights = ONE if self.first.weight == ONE else Name("weight_i"), Name("weight_j")
        return quadratic(self.pieces[0].of("i"), self.pieces[1].of("j"), weights, _positive(self.pieces))

    @property
    @lru_cache(maxsize=1024)  # noqa: B019
    def coefficients(self) -> list[Expr]:
        return [self.over_steps(tree) for tree in self.general or ()]

    @property
    @lru_cache(maxsize=1024)  # noqa: B019
    def solved(self) -> Roots:
        """Return the roots over the parameters' steps."""
        general = (self.general or [ZERO])[: self.degree + 1]
        if self.special:
            general = [fold(substitute(tree, dict(self.special))) for tree in general]
        roots, radicand = quadratic_roots(tuple(general), _positive(self.pieces))
        return Roots([self.over_steps(root) for root in roots], self.over_steps(radicand))


@lru_cache(maxsize=512)
def _positive(pieces: tuple[Piece, Piece]) -> frozenset[str]:
    names = {
        f"{name}_{letter}" if name in piece.parameters else name
        for letter, piece in zip("ij", pieces, strict=True)
        for name in piece.positive
    }
    return frozenset((*names, "weight_i", "weight_j"))
