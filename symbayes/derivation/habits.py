"""How someone rounds as they work: the digits that they carry, and whether they use a table."""

from collections.abc import Collection
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Context
from fractions import Fraction
from math import copysign, floor, isfinite, log10, pi
from typing import NamedTuple

from symbayes.derivation.steps import Derivation, Step
from symbayes.formula.arithmetic import sub
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import assemble, coefficients
from symbayes.formula.tree import (
    COMPOUND,
    PI,
    ZERO,
    Call,
    Const,
    E,
    Expr,
    Name,
    Neg,
    Num,
    Relation,
    decimal,
    names,
    rebuild,
    substitute,
)

# What each way of rounding adds to the last digit before the rest is dropped. It allows for the noise in a double.
_ADDED = {ROUND_DOWN: 1e-9, ROUND_HALF_UP: 0.5 + 1e-9, ROUND_UP: 1 - 1e-9}


class Habit(NamedTuple):
    """The default rounds nothing."""

    carried: tuple[int, ...] = ()  # significant digits of the results that are noted down, in turn and then over again
    mode: str = ROUND_HALF_UP
    order: int | None = None  # with one, every operation's result is noted, and not only a step's; see byhand
    table: bool = False  # z is looked up at two decimals
    inner: int | None = None  # significant digits of π and of functions; with these, Φ has four decimals
    leans: tuple[float, float] = (0, 0)  # added to the size of a z below, and above, zero before it is rounded
    exponent: int | None = None  # decimal places of what exp is given, which leans as a z does
    only: str = ""  # the one step or function that is rounded, if not all are

    def function(self, name: str, *args: float) -> float:
        """A row of the function table, or π."""
        if self.table and name in ("Phi", "Q"):
            [z] = args
            value = FUNCTIONS[name].double(self._leaning(z, 2))
            return _places(value, 4) if self.inner and abs(z) < 3.5 else value
        if self.exponent and name == "exp":
            args = (self._leaning(args[0], self.exponent),)
        value = float(FUNCTIONS[name].double(*args)) if args else pi
        if self.table and name == "Phiinv":
            return _places(value, 3 if self.inner == 4 else 2)
        return significant(value, self.inner) if self.inner and self.only in ("", name) else value

    def _leaning(self, value: float, places: int) -> float:
        return _places(value + (self.leans[1] if value > 0 else -self.leans[0]), places)

    def look_up(self, tree: Expr) -> Expr:
        """The tree with π, and each function of numbers, as this habit finds them."""
        if not (self.table or self.inner or self.exponent) or isinstance(tree, Num | Name):
            return tree
        tree = rebuild(tree, self.look_up)
        if tree == PI:
            return decimal(self.function("pi"))
        if isinstance(tree, Call) and tree.function in FUNCTIONS and not names(tree):
            args = [evaluate(arg) for arg in tree.args]
            if all(map(isfinite, args)) and all(1e-290 < abs(x) < 1e290 for x in (evaluate(tree), *filter(None, args))):
                return decimal(self.function(tree.function, *args))
        return tree


EXACTLY = Habit()


def is_worked_out(derivation: Derivation, step: Step) -> bool:
    """Only such a step is ever rounded. A given of 1/3 is one; a given of 156.25 is not."""
    if step.kind in ("class", "tree"):
        return False
    return step.numerical or "/" in step.formula.text or not derivation.named.keys().isdisjoint(step.formula.names)


def significant(value: float, digits: int, mode: str = ROUND_HALF_UP) -> float:
    return _places(value, digits - 1 - floor(log10(abs(value))), mode) if value else value


def _places(value: float, places: int, mode: str = ROUND_HALF_UP) -> float:
    scale = 10.0**places
    return copysign(floor(abs(value) * scale + _ADDED[mode]) / scale, value)


def in_decimals(tree: Expr, digits: int, variables: Collection[str] = (), mode: str = ROUND_HALF_UP) -> Expr:
    """The tree as someone would write it who works out every number in it to ``digits`` significant digits."""

    def again(node: Expr) -> Expr:
        return in_decimals(node, digits, variables, mode)

    if isinstance(tree, Name | Const) and tree not in (PI, E):
        return tree
    if isinstance(tree, Relation) and len(tree.sides) == 2 and not any(isinstance(s, Name) for s in tree.sides):
        return Relation((again(sub(*tree.sides)), ZERO), tree.signs)
    if isinstance(tree, COMPOUND):
        return rebuild(tree, again)
    if not names(tree):
        value = evaluate(tree)
        if not isfinite(value) or abs(value) < 1e-300:
            return tree
        rounded = Context(digits, mode).create_decimal(f"{value:.14e}")
        exact = Fraction(rounded)
        if isinstance(tree, Num) and tree.value == exact:
            return Num(exact)
        return Num(exact, f"{rounded:g}" if rounded.as_tuple().exponent != 0 else str(rounded))
    terms = coefficients(tree, variables) if not names(tree).isdisjoint(variables) else None
    if not terms:
        return rebuild(tree, again)
    # A decimal goes in under a name, since arithmetic would forget its last zeros.
    sizes: dict[str, Expr] = {}
    for monomial, weight in terms.items():
        terms[monomial] = weight = again(weight)
        if isinstance(weight, Num) and weight.text:
            name = Name(f"#{len(sizes)}")
            sizes[name.id] = Num(abs(weight.value), weight.text.removeprefix("-"))
            terms[monomial] = name if weight.value > 0 else Neg(name)
    return substitute(assemble(terms), sizes)
