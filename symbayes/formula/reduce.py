"""Carry out what needs no algebra system: rational arithmetic, matrix products and the OPERATIONS.

``at(f, point)``          f, with the features set to the point; of an equation, its left side minus its right
``argmax(a, b, …)``       the number of the largest, or ``tie``; ``argmin`` likewise
``cases(if, then, …, else)``
``tests(tree, priors)``   the expected number of tests in a tree of class numbers
``member(k, set)``        1 if k is in the set, and else 0

A decision that still holds symbols stays as it is written.
"""

import functools
from collections.abc import Callable, Sequence

from symbayes.formula import matrices
from symbayes.formula.arithmetic import Undefined, add, div, mul, neg, power, sub
from symbayes.formula.choices import best, holds, order
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import (
    OPERATIONS,
    Add,
    Call,
    Div,
    Expr,
    Group,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    features,
    names,
    number,
    rebuild,
    substitute,
)


def reduce(tree: Expr) -> Expr:
    """An equal tree with no matrix inside a number and no operation left to do. Raises Undefined."""
    if isinstance(tree, Num | Name):
        return tree
    if isinstance(tree, Call) and tree.function == "cases":
        return _cases(tree.args)
    tree = rebuild(tree, reduce)
    match tree:
        case Add(terms):
            return matrices.total(terms) if any(isinstance(term, Matrix) for term in terms) else add(terms)
        case Mul(factors):
            return _product(factors) if any(isinstance(f, Matrix) for f in factors) else mul(factors)
        case Neg(arg):
            return rebuild(arg, neg) if isinstance(arg, Matrix) else neg(arg)
        case Div(_, Matrix()) | Pow(_, Matrix()):
            raise Undefined("a matrix stands where a number belongs")
        case Div(top, bottom):
            return rebuild(top, lambda entry: div(entry, bottom)) if isinstance(top, Matrix) else div(top, bottom)
        case Pow(base, exponent):
            return _matrix_power(base, exponent) if isinstance(base, Matrix) else power(base, exponent)
        case Call():
            return _call(tree)
    return tree


def at_point(formula: Expr, point: Expr) -> Expr:
    """The formula with the point's entries for the features, and nothing worked out."""
    entries = as_matrix(point).entries
    formula = sub(*formula.sides) if isinstance(formula, Relation) and formula.signs == ("=",) else formula
    return substitute(formula, dict(zip(features(len(entries)), entries, strict=True)))


def _product(factors: Sequence[Expr]) -> Expr:
    return functools.reduce(matrices.product, factors)


def _matrix_power(matrix: Matrix, exponent: Expr) -> Expr:
    if isinstance(exponent, Num) and exponent.value in (-1, 1, 2, 3):
        factors: list[Expr] = [matrix] * int(exponent.value)
        return _product(factors) if factors else matrices.inverse(matrix)
    raise Undefined("a matrix has only the powers -1, 1, 2 and 3 here")


def _call(call: Call) -> Expr:
    match call.function, call.args:
        case "transpose", (arg,):
            return matrices.transpose(arg)
        case function, (arg,) if function in _OF_MATRIX:
            return _OF_MATRIX[function](as_matrix(arg))
        case "diag", args:
            return matrices.diagonal([entry for arg in args for entry in as_matrix(arg).entries])
        case "at", (formula, point):
            return reduce(at_point(formula, point))
        case "argmax" | "argmin", args:
            return call if names(call) else best(args, 1 if call.function == "argmax" else -1)
        case "tests", (tree, priors):
            return _expected_tests(tree, as_matrix(priors).entries)
        case "member", (item, Group(_, items)):
            return number(any(not order(item, other) for other in items))
        case "abs", (Matrix() as matrix,):
            return _OF_MATRIX["det"](matrix)
        case "abs", (Num(value),):
            return Num(abs(value))
        case function, args if function in OPERATIONS or any(isinstance(arg, Matrix) for arg in args):
            raise Undefined(f"{function} does not take these arguments")
    return call


_OF_MATRIX: dict[str, Callable[[Matrix], Expr]] = {
    "inv": matrices.inverse,
    "det": lambda matrix: matrices.determinant_and_adjugate(matrix)[0],
    "trace": matrices.trace,
    "norm": lambda matrix: Call("sqrt", (add(power(entry, number(2)) for entry in matrix.entries),)),
}


def _cases(args: tuple[Expr, ...]) -> Expr:
    if len(args) % 2 == 0:
        raise Undefined("cases needs a last value for all other cases")
    for index in range(0, len(args) - 1, 2):
        condition = reduce(args[index])
        if names(condition):
            return Call("cases", tuple(map(reduce, args[index:])))
        if holds(condition):
            return reduce(args[index + 1])
    return reduce(args[-1])


def _expected_tests(tree: Expr, priors: tuple[Expr, ...]) -> Expr:
    terms, stack = [], [(tree, 0)]
    while stack:
        node, depth = stack.pop()
        if isinstance(node, Group):
            stack += [(item, depth + 1) for item in node.items]
        elif isinstance(node, Num) and node.value.denominator == 1 and 1 <= node.value <= len(priors):
            terms.append(mul((number(depth), priors[int(node.value) - 1])))
        else:
            raise Undefined("a leaf is not a class")
    return add(terms)
