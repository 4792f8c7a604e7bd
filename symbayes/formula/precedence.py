"""What both printers need to know about a tree: its sign, how tightly it binds, how a number is best written."""

from decimal import Decimal
from fractions import Fraction

from symbayes.formula.arithmetic import neg
from symbayes.formula.tree import ONE, Add, Div, Expr, Group, Logic, Mul, Neg, Num, Pow, Relation, product_of

LIST, OR, AND, RELATION, SUM, PRODUCT, POWER, ATOM = range(8)
_BINDINGS: dict[type, int] = {Add: SUM, Neg: SUM, Div: PRODUCT, Pow: POWER, Relation: RELATION}


def as_decimal(value: Fraction) -> str | None:
    """Return the digits of a number whose decimal ends, unless its fraction is clearly the easier to read."""
    top, bottom = value.as_integer_ratio()
    if bottom == 1:
        return str(top if abs(top) < 10**15 else Decimal(top))
    places = bottom.bit_length()
    if pow(10, places, bottom):
        return None
    whole = Decimal(abs(top) * 10**places // bottom)
    exact, digits = Decimal(f"{whole}e-{places}"), str(whole).rstrip("0")
    if len(digits) > max(4, Decimal(abs(top)).adjusted() + 3):
        return None
    text = f"{exact:f}".rstrip("0") if exact.adjusted() >= -6 else f"{exact:.{len(digits) - 1}e}"
    return "-" + text if top < 0 else text


def unsigned(tree: Expr) -> tuple[bool, Expr]:
    """Return whether a term starts with a minus sign, and the term without it."""
    if type(tree) is Neg:
        minus, rest = unsigned(tree.arg)
        return (True, tree.arg) if not minus else (False, rest)
    if type(tree) is Num and tree.value.numerator < 0:
        return True, Num(-tree.value, tree.text.removeprefix("-")) if tree.text else neg(tree)
    if type(tree) is Mul and tree.factors:
        minus, rest = unsigned(tree.factors[0])
        if minus:
            factors = tree.factors[1:] if rest == ONE else (rest, *tree.factors[1:])
            return True, product_of(factors)
    return False, tree


def binding(tree: Expr) -> int:
    if type(tree) is Num:
        return SUM if tree.value.numerator < 0 else ATOM
    if type(tree) is Mul:
        return SUM if unsigned(tree)[0] else PRODUCT
    if type(tree) is Logic:
        return AND if tree.op == "and" else OR
    if type(tree) is Group and not tree.brackets:
        return LIST
    return _BINDINGS.get(type(tree), ATOM)
