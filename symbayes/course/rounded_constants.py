"""The room for rounding in a formula that is no polynomial: each inexact constant in it has an interval."""

from collections.abc import Iterator

from symbayes.course.intervals import WIDEST
from symbayes.derivation.rounding import Noted, half_unit, margin
from symbayes.derivation.run import Run
from symbayes.derivation.values import NUMBERS, Calculator, NotNumeric, Value, as_tree
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ONE, Div, Expr, Matrix, Mul, Name, Pow, rebuild
from symbayes.marking.precision import uncertain


def with_uncertain_constants(run: Run, step: str) -> Expr | None:
    """Return the step's formula with each inexact constant free to move as far as rounding on the way can move it.

    The constant factors of a product count as one, as in 0.6/√(10π). Return None if no constant is inexact.
    """
    folding = _Folding(run.traced)
    try:
        tree = reduce(folding.folded(folding.written_out(Name(step))))
    except Undefined:
        return None
    return tree if folding.inexact else None


class _Folding:
    def __init__(self, run: Run) -> None:
        self.run, self.inexact = run, False

    def written_out(self, tree: Expr, within: tuple[str, ...] = ()) -> Expr:
        """Put in the formula of each step that is not a constant."""
        run = self.run
        if type(tree) is not Name or tree.id not in run.derivation:
            return rebuild(tree, lambda child: self.written_out(child, within))
        if self._constant(tree) is not None:
            return tree
        is_symbol = type(run.derivation[tree.id].result.tree) is Name  # As r is, which has a formula too.
        if is_symbol or tree.id in run.pins or tree.id in within:
            if (found := run.tree(tree.id)) is None:
                raise Undefined("the step has no value")
            return found
        formula = run.swapped.get(tree.id, run.derivation[tree.id].formula)
        return self.written_out(formula.tree, (*within, tree.id))

    def folded(self, tree: Expr) -> Expr:
        if (value := self._constant(tree)) is not None:
            return self._as_tree(value)
        if type(tree) is Pow and self._constant(tree.exponent) is not None:  # Nobody rounds the 1/3 of a cube root.
            return Pow(self.folded(tree.base), as_tree(self._constant(tree.exponent)))
        if type(tree) not in (Mul, Div):
            return rebuild(tree, self.folded)
        numbers: tuple[list[Expr], list[Expr]] = [], []
        others: tuple[list[Expr], list[Expr]] = [], []
        for factor, below in _factors(tree):
            (numbers if type(self._constant(factor)) in NUMBERS else others)[below].append(factor)
        weight = self._constant(Div(*(Mul((ONE, *side)) for side in numbers)))
        if weight is None:
            raise Undefined("a factor has no value")
        top, bottom = (list(map(self.folded, side)) for side in others)
        return Div(Mul((self._as_tree(weight), *top)), Mul((ONE, *bottom)))

    def _constant(self, tree: Expr) -> Value:
        """Return the traced value of a number or of a matrix of numbers, and None for anything else."""

        def named(name: str) -> Value:
            if name not in self.run.derivation or self.run.exact:
                raise NotNumeric
            return self.run.value(name)

        try:
            value = Calculator(named, tracing=True).value(tree)
        except (ArithmeticError, ValueError):
            return None
        return value if all(type(entry) in NUMBERS for entry in getattr(value, "flat", [value])) else None

    def _as_tree(self, value: Value) -> Expr:
        if type(value) not in NUMBERS:
            return Matrix(tuple(tuple(map(self._as_tree, row)) for row in value))
        if type(value) is not Noted or value.exact or not half_unit(value.value):
            return as_tree(value)
        self.inexact = True
        return uncertain(value.value, min(WIDEST, (margin(value) + half_unit(value.value)) / abs(value.value)))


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
