"""The bridge to SymPy: trees into SymPy, and SymPy's results back into trees."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
import sympy

from symbayes.formula.arithmetic import Undefined
from symbayes.formula.functions import FUNCTIONS, Named
from symbayes.formula.layout import Powers, product_in_order, sum_in_order
from symbayes.formula.numeric import precise
from symbayes.formula.plain import plain
from symbayes.formula.reals import odd_root
from symbayes.formula.tree import (
    EMPTY,
    INF,
    ONE,
    PI,
    Add,
    Call,
    Const,
    Div,
    E,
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
    ratio,
)


class Phi(sympy.Function):  # type: ignore[misc]
    """The standard normal distribution function. SymPy's own form, 1/2 + erf(…)/2, loses the tails."""

    @classmethod
    def eval(cls, z: Any) -> Any:
        if z.is_Number:
            return {sympy.S.Zero: sympy.S.Half, sympy.oo: sympy.S.One, -sympy.oo: sympy.S.Zero}.get(z)
        if z.has(sympy.I):
            return sympy.nan
        if isinstance(z, Phiinv):
            return z.args[0]
        return 1 - (-z).args[0] if z.is_Mul and isinstance(-z, Phiinv) else None

    def fdiff(self, argindex: int = 1) -> Any:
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
        """Keep every digit in a far tail, since SymPy decides signs and zeros from this value."""
        found = precise(from_sympy(self), digits=prec // 3 + 5) if self.is_number else mpmath.nan
        return sympy.Float(found, precision=prec) if mpmath.isfinite(found) else None


class Held(sympy.Symbol):  # type: ignore[misc]
    """A symbol that stands for a tree which SymPy is not to look into."""

    tree: Expr


@lru_cache(maxsize=4096)
def held(tree: Expr) -> Held:
    """Return the tree's symbol. It is named by the tree's text, so that SymPy's order never depends on earlier work."""
    symbol: Held = Held(f"@{plain(tree)}", real=True)
    symbol.tree = tree
    return symbol


_OWN = {"Phi": Phi, "Q": lambda z: Phi(-z), "Phiinv": Phiinv}
_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "inf": sympy.oo}
_ATOMS = {
    sympy.pi: PI,
    sympy.E: E,
    sympy.oo: INF,
    -sympy.oo: Neg(INF),
    sympy.true: Relation((Neg(INF), INF), ("<",)),
    sympy.false: EMPTY,
}
_SPELT = {row.exact.name: name for name, row in FUNCTIONS.items() if isinstance(row.exact, Named)}


def to_sympy(tree: Expr, positive: Collection[str] | None = None) -> Any:
    """Return a reduced tree in SymPy. Given ``positive``, those names are positive and all others real."""
    return node_in_sympy(tree, [to_sympy(child, positive) for child in children(tree)], positive)


def node_in_sympy(node: Expr, parts: Sequence[Any], positive: Collection[str] | None) -> Any:
    """Convert one node, whose children are already in SymPy as ``parts``."""
    match node:
        case Num(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Name(name):
            return sympy.Symbol(
                name, **({} if positive is None else {"positive" if name in positive else "real": True})
            )
        case Const(name):
            return _CONSTANTS.get(name) or sympy.Symbol(name)
        case Pow(_, exponent) if parts[0].is_number and (sign := odd_root(exponent)) and parts[0].is_negative:
            return sign * (-parts[0]) ** parts[1]  # The real root, where SymPy would take a complex one.
        case Add() | Mul() | Pow():
            return getattr(sympy, type(node).__name__)(*parts)
        case Neg():
            return -parts[0]
        case Div():
            return parts[0] / parts[1]
        case Call("cases"):
            conditions = [part is not sympy.EmptySet and part for part in parts[:-1:2]]
            return sympy.Piecewise(*zip(parts[1::2], conditions, strict=True), (parts[-1], True))
        case Call(function) if function in _OWN:
            return _OWN[function](*parts)
        case Call(function) if function in FUNCTIONS:
            return FUNCTIONS[function].exact(sympy, *parts)
        case Call(function):
            return sympy.Function(function)(*parts)
        case Integral(_, variable):
            return sympy.Integral(parts[0], (to_sympy(Name(variable), positive), *parts[1:]))
        case Matrix():
            return sympy.ImmutableMatrix(*node.shape, parts)
        case Group(brackets):
            return (sympy.FiniteSet if brackets == "{}" else sympy.Tuple)(*parts)
        case Relation(_, signs):
            links = zip(parts, parts[1:], signs, strict=False)
            return sympy.And(*(sympy.Rel(a, b, "==" if op == "=" else op, evaluate=False) for a, b, op in links))
        case Logic(op):
            return (sympy.And if op == "and" else sympy.Or)(*parts)
    raise TypeError(node)


def from_sympy(value: Any) -> Expr:
    """Return a SymPy value as a tree, with terms and factors in textbook order.

    Raises Undefined if no tree can say it.
    """
    if isinstance(value, sympy.MatrixBase):
        return Matrix(tuple(tuple(map(from_sympy, row)) for row in value.tolist()))
    if value.is_Rational:
        return ratio(int(value.p), int(value.q))
    if value.is_Float:
        return Num(Fraction(str(value)))
    if value.is_Symbol:
        return value.tree if isinstance(value, Held) else Name(value.name)
    if value.is_Add:
        return sum_in_order([from_sympy(term) for term in value.args])
    if value.is_Mul or value.is_Pow:
        return product_in_order(*coefficient_and_powers(value))
    return _ATOMS[value] if value in _ATOMS else _compound(value)


def coefficient_and_powers(value: Any) -> tuple[Fraction, Powers]:
    """Return a product's rational factor, and its other factors as trees with rational exponents."""
    coefficient, powers = Fraction(1), []
    for factor in sympy.Mul.make_args(value):
        if factor.is_Number and factor.is_finite:
            coefficient *= Fraction(str(factor)) if factor.is_Float else Fraction(int(factor.p), int(factor.q))
        elif not factor.is_Pow:
            powers.append((from_sympy(factor), ONE))
        elif isinstance(exponent := from_sympy(factor.exp), Num):
            powers.append((from_sympy(factor.base), exponent))
        else:
            powers.append((Pow(from_sympy(factor.base), exponent), ONE))
    return coefficient, tuple(powers)


def _compound(value: Any) -> Expr:
    match value:
        case sympy.Piecewise():
            *choices, (last, condition) = value.args
            if condition is not sympy.true:
                raise Undefined(f"{value} has no value where none of its conditions holds")
            rows = [from_sympy(part) for piece, where in choices for part in (where, piece)]
            return Call("cases", (*rows, from_sympy(last)))
        case sympy.Integral() if all(len(limit) == 3 for limit in value.limits):
            tree = from_sympy(value.function)
            for variable, low, high in value.limits:
                tree = Integral(tree, variable.name, from_sympy(low), from_sympy(high))
            return tree
        case sympy.Rel():
            return Relation((from_sympy(value.lhs), from_sympy(value.rhs)), (value.rel_op.replace("==", "="),))
        case sympy.And() | sympy.Or():
            return Logic("and" if isinstance(value, sympy.And) else "or", tuple(map(from_sympy, value.args)))
        case sympy.FiniteSet() | sympy.Tuple():
            return Group("()" if isinstance(value, sympy.Tuple) else "{}", tuple(map(from_sympy, value.args)))
        case sympy.Heaviside():
            return Call("heaviside", (from_sympy(value.args[0]),))
        case sympy.LambertW() if value.args[1:] == (-1,):
            return Call("lambertw_lower", (from_sympy(value.args[0]),))
        case sympy.beta() | sympy.catalan():
            return from_sympy(value.rewrite(sympy.gamma))
        case sympy.polygamma() if value.args[0] == 0:
            return Call("digamma", (from_sympy(value.args[1]),))
    function = _SPELT.get(name := type(value).__name__, name)
    known = function in FUNCTIONS and FUNCTIONS[function].takes(len(value.args))
    if known or isinstance(value, sympy.core.function.AppliedUndef):
        return Call(function, tuple(map(from_sympy, value.args)))
    raise Undefined(f"{value} is not a real formula")
