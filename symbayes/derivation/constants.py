"""The inexact constants of a formula that floats cannot hold, such as a density or an integral."""

from collections.abc import Callable, Iterator

from symbayes.derivation.calculator import Calculator
from symbayes.derivation.rounding import Noted, half_unit
from symbayes.derivation.values import NUMBERS, Value, as_tree
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.tree import ONE, Div, Expr, Matrix, Mul, Name, Pow, rebuild


class Constants:
    """The inexact constants of one formula. Each gets a name, and ``held`` keeps their traced values.

    ``value_of`` gives a step's traced value, or raises NotNumeric. ``written`` gives what a name is to be written out
    as, which for a feature is the name itself.
    """

    def __init__(self, value_of: Callable[[str], Value], written: Callable[[str, tuple[str, ...]], Expr]) -> None:
        self.value_of, self.written = value_of, written
        self.held: dict[str, Noted] = {}

    def named_in(self, tree: Expr) -> Expr:
        """Return the formula over features and held names. Raises Undefined if a step in it has no value.

        The constant factors of a product count as one, as in 0.6/√(10π).
        """
        return self._folded(self._written_out(tree, ()))

    def _written_out(self, tree: Expr, within: tuple[str, ...]) -> Expr:
        if type(tree) is not Name:
            return rebuild(tree, lambda child: self._written_out(child, within))
        if self._constant(tree) is not None or (formula := self.written(tree.id, within)) == tree:
            return tree
        return self._written_out(formula, (*within, tree.id))

    def _folded(self, tree: Expr) -> Expr:
        if (value := self._constant(tree)) is not None:
            return self._hold(value)
        if type(tree) is Pow and self._constant(tree.exponent) is not None:  # Nobody rounds the 1/3 of a cube root.
            return Pow(self._folded(tree.base), as_tree(self._constant(tree.exponent)))
        if type(tree) not in (Mul, Div):
            return rebuild(tree, self._folded)
        numbers: tuple[list[Expr], list[Expr]] = [], []
        others: tuple[list[Expr], list[Expr]] = [], []
        for factor, below in _factors(tree):
            (numbers if type(self._constant(factor)) in NUMBERS else others)[below].append(factor)
        weight = self._constant(Div(*(Mul((ONE, *side)) for side in numbers)))
        if weight is None:
            raise Undefined("a factor has no value")
        top, bottom = (list(map(self._folded, side)) for side in others)
        return Div(Mul((self._hold(weight), *top)), Mul((ONE, *bottom)))

    def _constant(self, tree: Expr) -> Value:
        """Return the traced value of a number or of a matrix of numbers, and None for anything else."""
        try:
            value = Calculator(self.value_of, tracing=True).value(tree)
        except (ArithmeticError, ValueError):
            return None
        return value if all(type(entry) in NUMBERS for entry in getattr(value, "flat", [value])) else None

    def _hold(self, value: Value) -> Expr:
        if type(value) not in NUMBERS:
            return Matrix(tuple(tuple(map(self._hold, row)) for row in value))
        if type(value) is not Noted or value.exact or not half_unit(value.value):
            return as_tree(value)
        self.held[name := f"#{len(self.held)}"] = value
        return Name(name)


def _factors(tree: Expr, below: bool = False) -> Iterator[tuple[Expr, bool]]:
    """Yield the factors of nested products and quotients, each with whether it divides."""
    if type(tree) is Mul:
        for factor in tree.factors:
            yield from _factors(factor, below)
    elif type(tree) is Div:
        yield from _factors(tree.top, below)
        yield from _factors(tree.bottom, not below)
    else:
        yield tree, below
