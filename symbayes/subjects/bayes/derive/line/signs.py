"""Comparisons that decide the shape of a solution. With symbols, one that could go either way becomes an assumption."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from random import Random

from symbayes.calculus.signs import deciding_sides
from symbayes.calculus.tidy import tidy
from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import neg, sub
from symbayes.formula.choices import order
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import INF, Add, Expr, Name, Num, Relation, names, natural, size, substitute
from symbayes.models.sample_values import sample_values
from symbayes.subjects.bayes.model import Model

ENDS = {neg(INF): -1, INF: 1}
# The case that a book would draw: each class lies a little to the right of the last, and is a little wider.
_USUAL: dict[str, tuple[float, float]] = {
    "mean": (0, 2),
    "location": (0, 2),
    "low": (0, 1),
    "mode": (1, 1),
    "high": (2, 1.1),
}
_USUAL |= {"rate": (2, -0.02), "variance": (1, 0.2), "scale": (1, 0.1)}


class Signs:
    def __init__(self, board: Board, model: Model) -> None:
        self.board, self.model = board, model
        if model.symbols and not board.example:
            board.example = sample_values(model, model.conditions, board.positive, _usual(model), Random(1))

    def example(self, tree: Expr) -> Expr:
        """Return the tree in the case that is being worked."""
        return substitute(tree, self.board.example) if self.board.example else tree

    def number(self, tree: Expr) -> float:
        return ENDS[tree] * float("inf") if tree in ENDS else evaluate(self.example(tree))

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Comparisons made inside this are no part of the solution, and leave no assumption."""
        count = len(self.board.assumptions)
        yield
        del self.board.assumptions[count:]

    def order(self, left: Expr, right: Expr) -> int:
        """Return the sign of left − right."""
        if left is right or left == right:
            return 0
        if ends := ENDS.get(left, 0) - ENDS.get(right, 0):
            return 1 if ends > 0 else -1
        sign = order(self.example(left), self.example(right))
        if self.board.example and (names(left) or names(right)):
            factors, whole = deciding_sides(sub(left, right), self.board.positive), (tidy(left), tidy(right))
            longer = any(size(Add(sides)) > size(Add(whole)) for sides in factors)
            for sides in [whole] if longer else factors:
                self._assume(sides)
        return sign

    def _assume(self, sides: tuple[Expr, Expr]) -> None:
        sign = order(*map(self.example, sides))
        low, high = sides[::-1] if sign > 0 else sides
        known = (*self.model.conditions, *(assumption.tree for assumption in self.board.assumptions))
        forms = [Relation((low, high), ("<" if sign else "=",)), Relation((high, low), (">" if sign else "=",))]
        if not any(form in known for form in forms):
            self.board.assume(forms[isinstance(low, Num)])


def _usual(model: Model) -> dict[str, Expr]:
    """Return where the search for an example starts. No two values are alike, so that nothing is equal by chance."""
    values: dict[str, float] = dict.fromkeys(names(model.alpha), 0.1) if model.alpha else {}
    for i, pattern in enumerate(model.classes):
        wishes = [(value, _USUAL.get(key, (1, 0))) for key, value in pattern.params.items()]
        if "density" in pattern.params:
            letters = sorted(names(Add(tuple(pattern.params.values()))) - {"x"}, key=natural)
            wishes = [(Name(name), (1.3 + k / 4, 1)) for k, name in enumerate(letters)]
        for value, (first, step) in [*wishes, (pattern.prior, (1 / len(model.classes), 0))]:
            values = dict.fromkeys(names(value), first + i * step) | values if len(names(value)) == 1 else values
    for i, row in enumerate(model.loss.rows if model.loss else ()):
        for j, cost in enumerate(row):
            values = dict.fromkeys(sorted(names(cost)), 1 if i != j and i < len(row) else 0.1) | values
    values = dict.fromkeys(model.symbols, 0.8) | values
    noise = {name: Fraction((k * k * 37 + 11) % 101 + 1, 10007) for k, name in enumerate(model.symbols)}
    return {name: Num(Fraction(value).limit_denominator(100) + noise[name]) for name, value in values.items()}
