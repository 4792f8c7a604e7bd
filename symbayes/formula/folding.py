"""A formula with its numbers worked out, in the shape in which it was written.

SymPy would turn 1/(5·√(2π)) into √2/(10·√π), and (μ1 + μ2)/2 into μ1/2 + μ2/2.
"""

from fractions import Fraction
from math import isqrt

from symbayes.formula.arithmetic import Undefined, add, is_number, mul, neg, power
from symbayes.formula.tree import ONE, ZERO, Add, Call, Div, Expr, Mul, Name, Neg, Num, Pow, number, rebuild

_Parts = tuple[Fraction, list[Expr], list[Expr]]


def fold(tree: Expr) -> Expr:
    """For a formula with no matrix in it. Raises Undefined on a division by zero."""
    if isinstance(tree, Num | Name):
        return tree
    tree = rebuild(tree, fold)
    match tree:
        case Add(terms):
            return _sum(terms)
        case Mul() | Div() | Neg():
            return _quotient(*_parts(tree))
        case Pow(Call("sqrt", (inside,)), exponent) if is_number(exponent, 2):
            return inside
        case Pow(base, exponent):
            return power(base, exponent)
        case Call("ln", (arg,)) if is_number(arg, 1):
            return ZERO
        case Call("ln", (Num(value),)) if value.numerator == 1:
            return Neg(Call("ln", (Num(1 / value),)))
        case Call("exp", (arg,)) if is_number(arg, 0):
            return ONE
        case Call("sqrt", (Num(value),)) if value >= 0:
            root = Fraction(isqrt(value.numerator), isqrt(value.denominator))
            return Num(root) if root * root == value else tree
    return tree


def _sum(terms: tuple[Expr, ...]) -> Expr:
    """3 − x stays so, and is not turned into −x + 3."""
    total = add(terms)
    if isinstance(total, Add) and isinstance(terms[0], Num) and isinstance(total.terms[-1], Num):
        return Add((total.terms[-1], *total.terms[:-1]))
    return total


def _parts(tree: Expr) -> _Parts:
    """A product's rational factor, and its other factors above and below the line."""
    match tree:
        case Num(value):
            return value, [], []
        case Neg(arg):
            factor, above, below = _parts(arg)
            return -factor, above, below
        case Div(top, bottom):
            (first, above, below), (second, under, over) = _parts(top), _parts(bottom)
            if not second:
                raise Undefined("division by zero")
            return first / second, above + over, below + under
        case Mul(factors):
            factor, above, below = Fraction(1), [], []
            for part in map(_parts, factors):
                factor, above, below = factor * part[0], above + part[1], below + part[2]
            return factor, above, below
    return Fraction(1), [tree], []


def _quotient(factor: Fraction, above: list[Expr], below: list[Expr]) -> Expr:
    if not factor or not (above or below):
        return Num(factor)
    # An exponential, a logarithm or the like stands beside the fraction and not on top of it.
    beside = [part for part in above if isinstance(part, Call) and part.function not in ("sqrt", "abs")]
    above = [part for part in above if part not in beside]
    size = abs(factor)
    if below or (above and size.denominator > 1):
        front: Expr = Div(mul((number(size.numerator), *above)), mul((number(size.denominator), *below)))
    else:
        front = mul((Num(size), *above))
    result = mul((front, *beside))
    return neg(result) if factor < 0 else result
