"""What both printers need to know about a tree: its sign, how tightly it binds, how a number is best written."""

from decimal import Decimal
from fractions import Fraction

from symbayes.formula.tree import Add, Div, Expr, Group, Logic, Mul, Neg, Num, Pow, Relation

LIST, OR, AND, RELATION, SUM, PRODUCT, POWER, ATOM = range(8)


def as_decimal(value: Fraction) -> str | None:
    """The digits of a number whose decimal ends, unless its fraction is clearly the easier to read."""
    top, bottom = value.numerator, value.denominator
    if bottom == 1:
        return str(Decimal(top))
    places = bottom.bit_length()
    if pow(10, places, bottom):
        return None
    exact = Decimal((0, Decimal(abs(top) * 10**places // bottom).as_tuple().digits, -places))
    digits = "".join(map(str, exact.as_tuple().digits)).rstrip("0")
    if len(digits) > max(4, Decimal(abs(top)).adjusted() + 3):
        return None
    text = f"{exact:f}".rstrip("0") if exact.adjusted() >= -6 else f"{exact:.{len(digits) - 1}e}"
    return "-" + text if top < 0 else text


def unsigned(tree: Expr) -> tuple[bool, Expr]:
    """Whether a term starts with a minus sign, and the term without it."""
    match tree:
        case Neg(arg):
            minus, rest = unsigned(arg)
            return (True, arg) if not minus else (False, rest)
        case Num(value, text) if value < 0:
            return True, Num(-value, text.removeprefix("-"))
        case Mul((first, *others)):
            minus, rest = unsigned(first)
            if minus:
                factors = others if rest == Num(Fraction(1)) else [rest, *others]
                return True, Mul(tuple(factors)) if len(factors) > 1 else factors[0]
    return False, tree


def binding(tree: Expr) -> int:
    match tree:
        case Add() | Neg():
            return SUM
        case Num(value):
            return SUM if value < 0 else ATOM
        case Mul():
            return SUM if unsigned(tree)[0] else PRODUCT
        case Div():
            return PRODUCT
        case Pow():
            return POWER
        case Relation():
            return RELATION
        case Logic(op):
            return AND if op == "and" else OR
        case Group(""):
            return LIST
    return ATOM
