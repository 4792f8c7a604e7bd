"""A formula with its numbers worked out, in the shape in which it was written.

A density or a step's own formula is best known in that shape, whereas SymPy opens brackets and sorts factors.
"""

from fractions import Fraction

import sympy

from symbayes.calculus.tidy import tidy
from symbayes.formula.arithmetic import Undefined, add, mul, neg, power
from symbayes.formula.exact import from_sympy, held
from symbayes.formula.layout import quotient
from symbayes.formula.tree import Add, Call, Div, Expr, Mul, Name, Neg, Num, Pow, is_call, rebuild, size


def fold(tree: Expr) -> Expr:
    """Work out the numbers in a formula with no matrix in it. Raises Undefined on a division by zero."""
    if isinstance(tree, Num | Name):
        return tree
    match tree := rebuild(tree, fold):
        case Add(terms):
            return _sum(terms)
        case Neg(Add(terms)):
            return _sum(tuple(fold(Neg(term)) for term in terms))
        case Mul() | Div() | Neg():
            return _product(tree)
        case Pow(Call("sqrt"), Num()) | Call("ln" | "exp" | "sqrt", (Num(),)):
            return min(tree, tidy(tree), key=size)
        case Pow(base, exponent):
            return power(base, exponent)
    return tree


def _sum(terms: tuple[Expr, ...]) -> Expr:
    """3 − x stays so, and is not turned into −x + 3."""
    total = add(terms)
    if not (isinstance(total, Add) and isinstance(last := total.terms[-1], Num)):
        return total
    difference = len(total.terms) == 2 and last.value > 0 and isinstance(total.terms[0], Neg)
    return Add((last, *total.terms[:-1])) if difference or terms[0] == last else total


def _product(tree: Expr) -> Expr:
    coefficient, above, below = _factors(tree)
    if not set(above).isdisjoint(below):  # SymPy cancels the factors, which it sees only as symbols.
        _, above, below = _factors(from_sympy(sympy.Mul(*map(held, above)) / sympy.Mul(*map(held, below))))
    growing, shrinking = ([f for f in side if is_call(f, "exp")] for side in (above, below))
    if shrinking or len(growing) > 1:
        exponent = Add((*(f.args[0] for f in growing), *(Neg(f.args[0]) for f in shrinking)))
        above = [*(f for f in above if f not in growing), fold(Call("exp", (exponent,)))]
        below = [f for f in below if f not in shrinking]
    inner = tree.arg if isinstance(tree, Neg) else tree
    as_fraction = not isinstance(inner, Mul) or any(isinstance(f, Div) for f in inner.factors)
    has_logarithm = any(is_call(f, "ln") for f in above)
    if coefficient and (below or (above and (as_fraction or has_logarithm))):
        result = quotient(abs(coefficient), above, below)
    else:
        result = mul((Num(abs(coefficient)), *above))
    return neg(result) if coefficient < 0 else result


def _factors(tree: Expr) -> tuple[Fraction, list[Expr], list[Expr]]:
    """Return a product's rational factor, and its other factors above and below the line."""
    match tree:
        case Num(value):
            return value, [], []
        case Neg(arg):
            coefficient, above, below = _factors(arg)
            return -coefficient, above, below
        case Div(top, bottom):
            (first, above, below), (second, under, over) = _factors(top), _factors(bottom)
            if not second:
                raise Undefined("division by zero")
            return first / second, above + over, below + under
        case Mul(factors):
            coefficient, above, below = Fraction(1), [], []
            for part in map(_factors, factors):
                coefficient, above, below = coefficient * part[0], above + part[1], below + part[2]
            return coefficient, above, below
    return Fraction(1), [tree], []
