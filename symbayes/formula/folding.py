"""A formula with its numbers worked out, in the shape in which it was written.

SymPy would turn 1/(5·√(2π)) into √2/(10·√π), and (μ1 + μ2)/2 into μ1/2 + μ2/2.
"""

from collections.abc import Iterable
from fractions import Fraction
from math import isqrt

from symbayes.formula.arithmetic import Undefined, add, is_number, mul, neg, power
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    decimal,
    names,
    number,
    rebuild,
)

_Parts = tuple[Fraction, list[Expr], list[Expr]]


def fold(tree: Expr) -> Expr:
    """For a formula with no matrix in it. Raises Undefined on a division by zero."""
    if isinstance(tree, Num | Name):
        return tree
    tree = rebuild(tree, fold)
    match tree:
        case Add(terms):
            return _sum(terms)
        case Neg(Add(terms)):
            return _sum(tuple(fold(Neg(term)) for term in terms))
        case Mul(factors) | Neg(Mul(factors)) if not any(isinstance(node, Div) for node in factors):
            factor, above, below = _cancelled(*_parts(tree))
            product = mul((Num(abs(factor)), *above))
            return (
                quotient(factor, above, below)
                if below or _has_logarithm(above)
                else neg(product)
                if factor < 0
                else product
            )
        case Mul() | Div() | Neg():
            return quotient(*_cancelled(*_parts(tree)))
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


def decimals(tree: Expr) -> Expr:
    """Each closed part as one decimal, unless it is zero or past the range of a double."""
    if isinstance(tree, Matrix | Relation) or names(tree):
        return rebuild(tree, decimals)
    value = evaluate(tree)
    return decimal(value) if 1e-300 < abs(value) < 1e300 and not (isinstance(tree, Num) and value % 1 == 0) else tree


def _sum(terms: tuple[Expr, ...]) -> Expr:
    """3 − x stays so, and is not turned into −x + 3."""
    total = add(terms)
    if not (isinstance(total, Add) and isinstance(last := total.terms[-1], Num)):
        return total
    difference = len(total.terms) == 2 and last.value > 0 and isinstance(total.terms[0], Neg)
    return Add((last, *total.terms[:-1])) if difference or terms[0] == last else total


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


def _cancelled(factor: Fraction, above: list[Expr], below: list[Expr]) -> _Parts:
    """Without the factors that stand on both sides, and with the exponentials as one."""
    for part in list(below):
        if part in above:
            above.remove(part)
            below.remove(part)
    growing, shrinking = ([p for p in side if isinstance(p, Call) and p.function == "exp"] for side in (above, below))
    if not shrinking and len(growing) < 2:
        return factor, above, below
    exponent = fold(Add((*(part.args[0] for part in growing), *(Neg(part.args[0]) for part in shrinking))))
    others = [part for part in above if part not in growing]
    return factor, [*others, Call("exp", (exponent,))], [part for part in below if part not in shrinking]


def _has_logarithm(factors: Iterable[Expr]) -> bool:
    """A book writes ½·ln 2, though it writes 0.5·Φ(z)."""
    return any(isinstance(factor, Call) and factor.function == "ln" for factor in factors)


def quotient(factor: Fraction, above: list[Expr], below: list[Expr]) -> Expr:
    """A rational times some factors, over some others."""
    if not factor or not (above or below):
        return Num(factor)
    # An exponential, a logarithm or the like stands beside the fraction and not on top of it.
    beside = [part for part in above if isinstance(part, Call) and part.function not in ("sqrt", "abs", "cases")]
    above = [part for part in above if part not in beside]
    size = abs(factor)
    if below or (size.denominator > 1 and (above or (size.denominator < 10 and _has_logarithm(beside)))):
        front: Expr = Div(mul((number(size.numerator), *above)), mul((number(size.denominator), *below)))
    else:
        front = mul((Num(size), *above))
    result = mul((front, *beside))
    return neg(result) if factor < 0 else result
