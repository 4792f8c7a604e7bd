"""The exact reader: trees into SymPy, and SymPy's results back into trees."""

from collections.abc import Collection
from fractions import Fraction
from typing import Any

import mpmath
import sympy
from sympy.polys.matrices import DomainMatrix

from symbayes.formula.arithmetic import Undefined, neg
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.shape import unsigned
from symbayes.formula.tree import (
    INF,
    ONE,
    Add,
    Call,
    Const,
    Div,
    Expr,
    Group,
    Integral,
    Logic,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    children,
    natural,
    number,
)


class Phi(sympy.Function):  # type: ignore[misc]
    """The standard normal distribution function. SymPy's own form, 1/2 + erf(…)/2, loses the tails."""

    @classmethod
    def eval(cls, z: Any) -> Any:
        if z.is_Number:
            return {sympy.S.Zero: sympy.S.Half, sympy.oo: sympy.S.One, -sympy.oo: sympy.S.Zero}.get(z)
        if isinstance(z, Phiinv):
            return z.args[0]
        return 1 - (-z).args[0] if z.is_Mul and isinstance(-z, Phiinv) else None

    def fdiff(self, argindex: int = 1) -> Any:
        """For users who differentiate ``Step.exact``, as the next is for those who rewrite it."""
        return sympy.exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * sympy.pi)

    def _eval_rewrite_as_erfc(self, z: Any, **hints: Any) -> Any:
        return sympy.erfc(-z / sympy.sqrt(2)) / 2

    def _eval_mpmath(self) -> Any:
        return mpmath.ncdf, self.args


class Phiinv(sympy.Function):  # type: ignore[misc]
    """The standard normal quantile."""

    is_real = True

    @classmethod
    def eval(cls, p: Any) -> Any:
        return sympy.S.Zero if p is sympy.S.Half else None

    def _eval_evalf(self, prec: int) -> Any:
        return (sympy.sqrt(2) * sympy.erfinv(2 * self.args[0] - 1))._eval_evalf(prec)


_OWN = {"Phi": Phi, "Q": lambda z: Phi(-z), "Phiinv": Phiinv}
_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "inf": sympy.oo}
_SPELT = {"log": "ln", "Abs": "abs", "Max": "max", "Min": "min", "ceiling": "ceil"}


def to_sympy(tree: Expr, positive: Collection[str] | None = None) -> Any:
    """A reduced tree in SymPy. Given ``positive``, those names are positive and all others real."""

    def read(node: Expr) -> Any:
        match node:
            case Num(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Name(name):
                facts = {} if positive is None else {"positive" if name in positive else "real": True}
                return sympy.Symbol(name, **facts)
            case Const(name):
                return _CONSTANTS.get(name) or sympy.Symbol(name)
            case Matrix(rows):
                return sympy.ImmutableMatrix([[read(entry) for entry in row] for row in rows])
        parts = [read(child) for child in children(node)]
        match node:
            case Add() | Mul() | Pow():
                return getattr(sympy, type(node).__name__)(*parts)
            case Neg():
                return -parts[0]
            case Div():
                return parts[0] / parts[1]
            case Call("cases"):
                return sympy.Piecewise(*zip(parts[1::2], parts[::2], strict=False), (parts[-1], True))
            case Call(function) if function in _OWN:
                return _OWN[function](*parts)
            case Call(function) if function in FUNCTIONS:
                return FUNCTIONS[function].exact(sympy, *parts)
            case Call(function):
                return sympy.Function(function)(*parts)
            case Integral(_, variable):
                return sympy.Integral(parts[0], (read(Name(variable)), *parts[1:]))
            case Group(brackets):
                return (sympy.FiniteSet if brackets == "{}" else sympy.Tuple)(*parts)
            case Relation(_, signs):
                links = zip(parts, parts[1:], signs, strict=False)
                return sympy.And(*(sympy.Rel(a, b, "==" if op == "=" else op, evaluate=False) for a, b, op in links))
            case Logic(op):
                return (sympy.And if op == "and" else sympy.Or)(*parts)
        raise TypeError(node)

    return read(tree)


def from_sympy(value: Any) -> Expr:
    """A SymPy scalar as a tree, with its terms and factors in textbook order."""
    if value.is_Rational:
        return Num(Fraction(int(value.p), int(value.q)))
    if value.is_Symbol:
        return Name(value.name)
    if value.is_Add:
        return Add(tuple(sorted(map(from_sympy, value.args), key=_term_order)))
    if value.is_Mul or value.is_Pow:
        return _quotient(sympy.Mul.make_args(value))
    function = _SPELT.get(value.func.__name__, value.func.__name__)
    if value.is_Function and function in FUNCTIONS:
        return Call(function, tuple(map(from_sympy, value.args)))
    constants = {sympy.pi: Const("pi"), sympy.E: Const("e"), sympy.oo: INF, -sympy.oo: Neg(INF)}
    if value not in constants:
        raise Undefined(f"{value} is not a real number")
    return constants[value]


def _quotient(factors: tuple[Any, ...]) -> Expr:
    coefficient = Fraction(1)
    sides: tuple[list[Expr], list[Expr]] = ([], [])
    for factor in factors:
        if factor.is_Rational:
            coefficient = Fraction(int(factor.p), int(factor.q))
        elif not factor.is_Pow:
            sides[0].append(from_sympy(factor))
        else:
            below = factor.exp.is_Rational and factor.exp.p < 0
            base, exponent = from_sympy(factor.base), from_sympy(-factor.exp if below else factor.exp)
            root = exponent == Num(Fraction(1, 2))
            sides[below].append(base if exponent == ONE else Call("sqrt", (base,)) if root else Pow(base, exponent))
    top, bottom = sides
    size = abs(coefficient)
    if bottom or all(isinstance(factor, Name | Add | Pow) for factor in top):
        result = _product(size.numerator, top)
        if bottom or size.denominator > 1:
            result = Div(result, _product(size.denominator, bottom))
    else:
        result = _product(size, top)
    return neg(result) if coefficient < 0 else result


def _product(coefficient: int | Fraction, factors: list[Expr]) -> Expr:
    ordered = [number(coefficient)] * (coefficient != 1) + sorted(factors, key=_factor_order)
    return Mul(tuple(ordered)) if len(ordered) > 1 else ordered[0] if ordered else ONE


def _leading_names(tree: Expr) -> list[tuple[str, ...]]:
    return [natural(tree.id)] if isinstance(tree, Name) else [key for c in children(tree) for key in _leading_names(c)]


def _factor_order(factor: Expr) -> tuple[int, list[tuple[str, ...]]]:
    base = factor.base if isinstance(factor, Pow) else factor
    if isinstance(base, Call):
        return 3 if base.function == "sqrt" else 5, _leading_names(base)
    return {Num: 0, Const: 1, Name: 2}.get(type(base), 4), _leading_names(base)


def _has_call(tree: Expr) -> bool:
    return isinstance(tree, Call) or any(map(_has_call, children(tree)))


def _term_order(term: Expr) -> tuple[bool, bool, bool, list[tuple[str, ...]]]:
    """Plain terms before logarithms and the like; within each, what is added before what is taken away."""
    return _has_call(term), unsigned(term)[0], isinstance(term, Num), _leading_names(term)


def inverse_and_determinant(matrix: Matrix, positive: Collection[str] = ()) -> tuple[Matrix, Expr]:
    """Exactly, and far faster than ``sympy.Matrix.inv``. Raises Undefined if the matrix is singular."""
    rows = [[to_sympy(entry, positive) for entry in row] for row in matrix.rows]
    exact = DomainMatrix.from_list_sympy(*matrix.shape, rows).to_field().to_dense()
    determinant = exact.domain.to_sympy(exact.det())
    if determinant == 0:
        raise Undefined("the matrix is singular")
    inverse = [[exact.domain.to_sympy(entry) for entry in row] for row in exact.inv().to_list()]
    return Matrix(tuple(tuple(map(from_sympy, row)) for row in inverse)), from_sympy(determinant)
