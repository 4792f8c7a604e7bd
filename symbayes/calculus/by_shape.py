"""Tidy a formula without symbols at the cost of its shape, which SymPy multiplies out once.

In (162 − (167 + 4.9·ln 3))/7 the rationals and the logarithm give way to symbols, and SymPy finds
(c0 − c1)/c3 − (c2/c3)·a0. Each variant only puts its numbers into that. Where the numbers matter, as when two terms
turn out to be alike, SymPy is given the formula itself.
"""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import sympy

from symbayes.calculus.rewriting import one_logarithm, worked_out
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.exact import coefficient_and_powers, from_sympy, to_sympy
from symbayes.formula.layout import Powers, product_in_order, sum_in_order
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import (
    ONE,
    PI,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Expr,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    is_call,
    number,
    rebuild,
    substitute,
    walk,
)

MAX_NUMBERS = 24  # A longer formula seldom has the shape of an earlier one.
_ARITHMETIC = frozenset((Add, Mul, Neg, Div))
_MINUS_ONE = number(-1)


class _NeedsNumbers(Exception):
    """The tidy form of this formula does not follow from its shape."""


class _Term(NamedTuple):
    """A term of a shape that is multiplied out: weight · e^growth · the powers of some atoms."""

    weight: Expr
    growth: Expr
    atoms: tuple[tuple[str, Num], ...]


@lru_cache(maxsize=8192)
def constant(tree: Expr) -> Expr:
    """Return the tidy form of a reduced scalar formula with no names in it. Raises Undefined."""
    try:
        if type(tree) in _ARITHMETIC:
            slots = _Slots()
            return _with_numbers(_multiplied_out(slots.shape(tree)), slots.values)
        match tree:  # These are new in each variant, and SymPy would only look long for something to do to them.
            case Num(value) | Pow(Call("sqrt", (Num(value),)), Num(2)) if value >= 0 or type(tree) is Num:
                return number(value)
            case Call("exp", (arg,)) if type(arg := constant(arg)) is Num and arg not in (ZERO, ONE):
                return Call("exp", (arg,))
            case Call("ln", (Num(value),)) if value > 1:
                return Call("ln", (number(value),))
            case Call("Phi", (arg,)) if type(arg := constant(arg)) is Add:
                return Call("Phi", (arg,))
    except (_NeedsNumbers, Undefined):
        pass
    return from_sympy(worked_out(tree, frozenset()))


class _Slots:
    """The symbols of a shape, with their values.

    A name begins with c for a rational, g for an exponent of e, d for one over a sum, and a for any other atom.
    """

    def __init__(self) -> None:
        self.values: dict[str, Expr] = {}
        self._shared: dict[Expr, Name] = {}

    def shape(self, node: Expr) -> Expr:
        if type(node) is Div and type(node.bottom) is Add and _stays_below(bottom := constant(node.bottom)):
            return Mul((self.shape(node.top), self._shared_slot("d", bottom)))
        if type(node) in _ARITHMETIC:
            return rebuild(node, self.shape)
        return self._tidy_shape(node if type(node) is Num else constant(node))

    def _tidy_shape(self, node: Expr) -> Expr:
        if type(node) is Num:
            return self._slot("c", node)
        if type(node) in _ARITHMETIC:
            return rebuild(node, self._tidy_shape)
        if is_call(node, "exp"):
            if type(node.args[0]) is Num:
                return Call("exp", (self._shared_slot("g", node.args[0]),))
        elif type(node) in (Call, Pow) or node == PI:
            return self._shared_slot("a", node)
        raise _NeedsNumbers

    def _slot(self, letter: str, value: Expr) -> Name:
        if len(self.values) > MAX_NUMBERS:
            raise _NeedsNumbers
        self.values[name := f"{letter}{len(self.values)}"] = value
        return Name(name)

    def _shared_slot(self, letter: str, value: Expr) -> Name:
        return self._shared.get(value) or self._shared.setdefault(value, self._slot(letter, value))


def _stays_below(divisor: Expr) -> bool:
    """Return whether a divisor is a sum, and more than a pair of surds, by which SymPy would rationalise."""
    return type(divisor) is Add and any(type(node) is Call and node.function != "sqrt" for node in walk(divisor))


@lru_cache(maxsize=2048)
def _multiplied_out(shape: Expr) -> tuple[_Term, ...] | None:
    """Return the unlike terms of a shape; None if it divides by a sum, or multiplies one sum by another."""
    for node in walk(shape):
        if (type(node) is Div and _has_sum(node.bottom)) or (
            type(node) is Mul and sum(map(_has_sum, node.factors)) > 1
        ):
            return None
    like: dict[tuple[Expr, tuple[tuple[str, Num], ...]], sympy.Expr] = {}
    for term in sympy.Add.make_args(sympy.expand_mul(to_sympy(shape))):
        weight, rest = term.as_independent(*(s for s in term.free_symbols if s.name[0] != "c"), as_Add=False)
        powers = rest.as_powers_dict()
        growth = from_sympy(sympy.sympify(powers.pop(sympy.E, 0)))
        atoms = tuple(sorted((base.name, number(int(n))) for base, n in powers.items() if base.is_Symbol))
        like[growth, atoms] = like.get((growth, atoms), 0) + weight
    return tuple(_Term(from_sympy(weight), *unit) for unit, weight in like.items())


def _has_sum(shape: Expr) -> bool:
    return any(type(node) is Add or (type(node) is Name and node.id[0] == "d") for node in walk(shape))


def _with_numbers(shape: tuple[_Term, ...] | None, values: dict[str, Expr]) -> Expr:
    if shape is None:
        raise _NeedsNumbers
    terms: dict[Powers, Fraction] = {}
    several = sum(1 for value in values.values() if _logarithm_of(value)) > 1
    for term in shape:
        weight, growth = reduce(substitute(term.weight, values)), reduce(substitute(term.growth, values))
        assert isinstance(weight, Num) and isinstance(growth, Num)
        powers = tuple([(values[name], exponent) for name, exponent in term.atoms if name[0] == "a"])
        coefficient = weight.value
        if (len(powers) > 1 or growth.value) and several and any(_logarithm_of(base) for base, _ in powers):
            raise _NeedsNumbers  # Logarithms are to be joined before anything multiplies them.
        if len(powers) > 1 or (powers and (powers[0][1] != ONE or _is_power(powers[0][0]))):
            scale, powers = _product_of_atoms(powers)
            coefficient *= scale
        powers += tuple([(values[name], _MINUS_ONE) for name, _ in term.atoms if name[0] == "d"])
        if growth.value:
            powers += ((E if growth.value == 1 else Call("exp", (growth,)), ONE),)
        if powers in terms:
            raise _NeedsNumbers
        terms[powers] = coefficient
    written = [product_in_order(weight, powers) for powers, weight in _logarithms_joined(terms).items() if weight]
    return sum_in_order(written) if len(written) > 1 else written[0] if written else ZERO


@lru_cache(maxsize=2048)
def _product_of_atoms(powers: Powers) -> tuple[Fraction, Powers]:
    """Let SymPy multiply atoms such as √2 and 1/√(2π), which come again from variant to variant."""
    value = worked_out(reduce(Mul(tuple(Pow(*power) for power in powers))), frozenset())
    if value.is_Add or value.free_symbols or value.has(sympy.exp):
        raise _NeedsNumbers
    return coefficient_and_powers(value)


def _is_power(atom: Expr) -> bool:
    return type(atom) is Pow or is_call(atom, "sqrt")


def _logarithm_of(atom: Expr) -> Num | None:
    """Return the rational whose logarithm this is."""
    return inside if is_call(atom, "ln") and type(inside := atom.args[0]) is Num else None


def _logarithms_joined(terms: dict[Powers, Fraction]) -> dict[Powers, Fraction]:
    logs, others = [], {}
    for powers, weight in terms.items():
        if weight and len(powers) == 1 and powers[0][1] == ONE and (inside := _logarithm_of(powers[0][0])):
            logs.append((weight, inside.value))
        else:
            others[powers] = weight
    if not (joined := one_logarithm(logs)):
        return terms
    return others if joined[1] == 1 else {**others, ((Call("ln", (number(joined[1]),)), ONE),): joined[0]}
