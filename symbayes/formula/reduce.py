"""Carry out what needs no algebra system: rational arithmetic, matrix products and the OPERATIONS."""

import functools
from collections.abc import Sequence
from inspect import signature

from symbayes.formula import matrices
from symbayes.formula.arithmetic import Undefined, add, div, mul, neg, power
from symbayes.formula.choices import holds, order
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.matrix_symbols import matrix_symbols
from symbayes.formula.numeric import evaluate
from symbayes.formula.operations import OPERATIONS, entries_of
from symbayes.formula.tree import (
    COMPOUND,
    LEAVES,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Matrix,
    Mul,
    Neg,
    Num,
    Pow,
    names,
    number,
    rebuild,
)


@functools.lru_cache(maxsize=8192)
def reduce(tree: Expr) -> Expr:
    """Return an equal tree with no matrix inside a number and no operation left to do. Raises Undefined."""
    if type(tree) in LEAVES:
        return tree
    return _cases(tree.args) if type(tree) is Call and tree.function == "cases" else reduce_node(rebuild(tree, reduce))


def reduce_node(node: Expr) -> Expr:
    """Reduce one node, whose children are reduced already."""
    if type(node) is Mul:
        return _product(node.factors) if Matrix in map(type, node.factors) else mul(node.factors)
    if type(node) is Add:
        return matrices.total(node.terms) if Matrix in map(type, node.terms) else add(node.terms)
    if type(node) is Call:
        return _call(node)
    match node:
        case Neg(arg):
            return rebuild(arg, neg) if type(arg) is Matrix else neg(arg)
        case Div(_, Matrix()) | Pow(_, Matrix()):
            raise Undefined("a matrix stands where a number belongs")
        case Div(top, bottom):
            return rebuild(top, lambda entry: div(entry, bottom)) if type(top) is Matrix else div(top, bottom)
        case Pow(base, exponent):
            return _matrix_power(base, exponent) if type(base) is Matrix else power(base, exponent)
    return node


def _product(factors: Sequence[Expr]) -> Expr:
    return functools.reduce(matrices.product, factors)


def _matrix_power(matrix: Matrix, exponent: Expr) -> Expr:
    if isinstance(exponent, Num) and exponent.value in (-1, 1, 2, 3):
        factors: list[Expr] = [matrix] * int(exponent.value)
        return _product(factors) if factors else matrices.inverse(matrix)
    raise Undefined("a matrix has only the powers -1, 1, 2 and 3 here")


def _call(call: Call) -> Expr:
    function, args = call.function, call.args
    if function in OPERATIONS:
        if not _takes(function, len(args)):
            raise Undefined(f"{function} does not take these arguments")
        if not isinstance(args[0], Matrix | Num) and matrix_symbols(args[0]):
            return call
        result = OPERATIONS[function](*args)
        return reduce(result) if function == "at" else result
    match function, args:
        case "abs", (Matrix() as matrix,):
            return OPERATIONS["det"](matrix)
        case "abs", (Num(value),):
            return Num(abs(value))
        case "sign" | "heaviside", (arg,) if not isinstance(arg, COMPOUND) and not names(arg):
            return number(order(arg, ZERO) if function == "sign" else int(order(arg, ZERO) >= 0))
        case "floor" | "ceil", (arg,) if not isinstance(arg, COMPOUND) and not names(arg) and abs(evaluate(arg)) < 1e15:
            nearest, step = round(evaluate(arg)), 1 if function == "ceil" else -1
            return number(nearest + step * (order(arg, number(nearest)) == step))
        case "max" | "min", _:
            return _extreme(function, entries_of(*args))
        case _, (Matrix() as matrix,) if function in FUNCTIONS and FUNCTIONS[function].entrywise:
            return rebuild(matrix, lambda entry: _call(Call(function, (entry,))))
    if any(isinstance(arg, Matrix) for arg in args):
        raise Undefined(f"{function} does not take a matrix")
    return call


@functools.cache
def _takes(operation: str, count: int) -> bool:
    try:
        signature(OPERATIONS[operation]).bind(*range(count))
    except TypeError:
        return False
    return count > 0


def _extreme(function: str, values: list[Expr]) -> Expr:
    if not values:
        raise Undefined(f"{function} of nothing")
    if any(isinstance(value, COMPOUND) or names(value) for value in values):
        return Call(function, tuple(values))
    return (max if function == "max" else min)(values, key=functools.cmp_to_key(order))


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
