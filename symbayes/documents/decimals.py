"""Results in decimals, for printing. Each has enough digits to be marked right when it is typed back."""

from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from math import isfinite

from symbayes.formula.numeric import evaluate, precise
from symbayes.formula.precedence import as_decimal
from symbayes.formula.tree import COMPOUND, Add, Call, Const, Div, Expr, Mul, Name, Neg, Num, names, rebuild

DIGITS = 4


@lru_cache(maxsize=4096)
def for_print(tree: Expr) -> Expr:
    """Return the tree as it stands, with each stretch of constants worked out. A short decimal stays exact."""
    match tree:
        case Name() | Const("inf" | "tie" | "indeterminate"):
            return tree
        case Num(value) if (digits := as_decimal(value)) and len(digits.replace(".", "").strip("-0")) <= 7:
            return tree if len(tree.text) <= len(digits) else Num(value)
        case Div(Num(top, ""), Num(bottom, "")) if bottom:
            return for_print(Num(top / bottom))
        case Neg() | Call("cases" | "argmax" | "argmin"):
            return rebuild(tree, for_print)
    if not isinstance(tree, COMPOUND) and not names(tree):
        return _rounded(tree)
    match tree:
        case Add(items) | Mul(items) if len(constants := [item for item in items if not names(item)]) > 1:
            rest = tuple(for_print(item) for item in items if names(item))
            if isinstance(tree, Add):
                return Add((*rest, for_print(Add(tuple(constants)))))
            return Mul((for_print(Mul(tuple(constants))), *rest))
    return rebuild(tree, for_print)


def for_the_table(tree: Expr) -> Expr:
    """Return the tree with each argument of Φ worked out, as it is looked up."""
    match tree:
        case Num():
            return tree
        case Call("Phi" | "Q", (arg,)) if not names(arg):
            return rebuild(tree, for_print)
    return rebuild(tree, for_the_table)


def to_places(tree: Expr, places: int) -> Expr:
    """Round each number of a result to so many decimal places, as a part may ask."""
    if isinstance(tree, COMPOUND):
        return rebuild(tree, lambda item: to_places(item, places))
    value = None if names(tree) else _value(tree)
    if value is None:
        return tree
    rounded = value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, Context(prec=400 + places))
    return Num(Fraction(rounded), f"{rounded if rounded else abs(rounded):f}")


def _value(tree: Expr) -> Decimal | None:
    value = evaluate(tree)
    if isfinite(value) and abs(value) > 1e-300:
        return Decimal(f"{value:.13e}")
    # Out of the range of doubles, unless it is truly zero or has no value.
    far = Decimal(str(precise(tree, digits=15)))
    return far if far.is_finite() and abs(far.adjusted()) < 4000 else None


def _rounded(tree: Expr) -> Expr:
    value = _value(tree)
    if value is None:
        return tree
    if not value:
        return Num(Fraction(0))
    size = value.adjusted()
    digits = min(max(DIGITS, size + 3), 7) if size < 7 else DIGITS
    if Decimal("1e-11") < 1 - value < Decimal("1e-3"):
        # Nearly certain is not certain.
        digits = 1 - (1 - value).adjusted()
    rounded = Context(prec=digits, rounding=ROUND_HALF_UP).create_decimal(value)
    text = f"{rounded:f}" if -4 < rounded.adjusted() < 7 else f"{rounded:.{digits - 1}e}".replace("+", "")
    return Num(Fraction(rounded), text)
