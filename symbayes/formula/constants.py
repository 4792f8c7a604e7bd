"""A formula with no symbol in it, as a sum of unlike terms: 163 − 25/14·ln 4, or e^(−2)/(5·√(2π)).

This is the arithmetic of putting numbers into a formula. SymPy can do it, but takes milliseconds for each logarithm,
and factorises every number under a root.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from math import floor, gcd

from msgspec import Struct

from symbayes.formula.arithmetic import MAX_FOLDED_BITS, bits, mul, power
from symbayes.formula.choices import order
from symbayes.formula.folding import quotient
from symbayes.formula.plain import plain
from symbayes.formula.rationals import as_power, common_measure, joined_logarithms, square_and_rest
from symbayes.formula.tree import ONE, ZERO, Add, Call, Const, Div, Expr, Mul, Neg, Num, Pow, number

PI, HALF, UNIT, MINUS = Const("pi"), Fraction(1, 2), Fraction(1), Fraction(-1)
# A product of sums that would have more terms than this is not multiplied out.
MAX_TERMS = 12


class _Term(Struct, frozen=True, gc=False, cache_hash=True):
    """√surd · e^exponent · each base to its power."""

    surd: int = 1
    exponent: Expr | None = None
    powers: frozenset[tuple[Expr, Fraction]] = frozenset()


_Sum = dict[_Term, Fraction]
_PLAIN = _Term()


class _Unusual(Exception):
    """An infinity, a value that is not real, or a function that is left to SymPy."""


def constant(tree: Expr) -> Expr | None:
    """None if the tree holds a symbol, or anything unusual."""
    try:
        return _tree(_read(tree))
    except _Unusual:
        return None


def _read(tree: Expr) -> _Sum:
    match tree:
        case Num(value):
            return _rational(value)
        case Neg(arg):
            return {term: -size for term, size in _read(arg).items()}
        case Add(terms):
            return _total(map(_read, terms))
        case Mul(factors):
            return reduce(_product, map(_read, factors))
        case Div(top, bottom):
            return _ratio(_read(top), _read(bottom))
        case Call(function, args):
            return _call(function, [_joined(_read(arg)) for arg in args])
        case Pow(Const("e"), exponent):
            return _exp(_read(exponent))
        case Pow(base, exponent):
            below, above = _joined(_read(base)), _joined(_read(exponent))
            return _atom(Pow(_tree(below), _tree(above))) if (n := _value(above)) is None else _power(below, n)
        case Const("pi"):
            return _atom(tree)
        case Const("e"):
            return _exp(_rational(UNIT))
    raise _Unusual


def _rational(value: Fraction) -> _Sum:
    return {_PLAIN: value} if value else {}


def _atom(base: Expr, exponent: Fraction = UNIT) -> _Sum:
    return {_Term(powers=frozenset([(base, exponent)])): UNIT}


def _value(terms: _Sum) -> Fraction | None:
    return terms.get(_PLAIN) if len(terms) == 1 else None if terms else Fraction(0)


def _scaled(terms: _Sum, factor: Fraction) -> _Sum:
    if factor == 1:
        return terms
    return {term: factor if size is UNIT else size * factor for term, size in terms.items()} if factor else {}


def _argument(term: _Term, function: str) -> Expr | None:
    """What the function is taken of, if the term is just one call of it."""
    if term.surd == 1 and term.exponent is None and len(term.powers) == 1:
        ((base, exponent),) = term.powers
        if isinstance(base, Call) and base.function == function and exponent == 1:
            return base.args[0]
    return None


def _logarithms(terms: _Sum) -> tuple[dict[Fraction, Fraction], _Sum]:
    """The weight of the logarithm of each rational, and the other terms."""
    logs, rest = {}, {}
    for term, size in terms.items():
        if isinstance(inside := _argument(term, "ln"), Num):
            logs[inside.value] = size
        else:
            rest[term] = size
    return logs, rest


def _total(sums: Iterable[_Sum]) -> _Sum:
    total: _Sum = {}
    for terms in sums:
        for term, size in terms.items():
            total[term] = total[term] + size if term in total else size
    return {term: size for term, size in total.items() if size}


def _log(value: Fraction) -> _Term:
    return _Term(powers=frozenset([(Call("ln", (Num(value),)), UNIT)]))


def _joined(terms: _Sum) -> _Sum:
    """With its logarithms of rationals as one. A sum is put so before it is written, or taken as a whole."""
    if _value(terms) is not None:
        return terms
    logs, rest = _logarithms(terms)
    return rest | {_log(inside): weight for inside, weight in joined_logarithms(logs).items()} if logs else terms


def _whole(terms: _Sum) -> _Sum:
    return _atom(_tree(terms)) if len(terms) > 1 else terms


def _product(left: _Sum, right: _Sum) -> _Sum:
    if (factor := _value(left)) is not None:
        return _scaled(right, factor)
    if (factor := _value(right)) is not None:
        return _scaled(left, factor)
    left, right = _joined(left), _joined(right)
    if len(left) > 1 and len(right) > 1 and len(left) * len(right) > MAX_TERMS:
        left, right = _whole(left), _whole(right)
    return _total(_times(a, b, m * n) for a, m in left.items() for b, n in right.items())


def _times(a: _Term, b: _Term, size: Fraction) -> _Sum:
    common, powers = gcd(a.surd, b.surd), dict(a.powers)
    for base, exponent in b.powers:
        powers[base] = powers.get(base, 0) + exponent
    # A root that has met its like is a number or a sum again.
    opened = {base: n for base, n in powers.items() if base in dict(a.powers).keys() & dict(b.powers).keys()}
    opened = {base: n for base, n in opened.items() if isinstance(base, Num) or n == 1}
    growth = a.exponent or b.exponent
    if a.exponent and b.exponent:
        growth = _tree(both) if (both := _total(map(_read, (a.exponent, b.exponent)))) else None
    kept = frozenset((base, n) for base, n in powers.items() if n and base not in opened)
    result = {_Term(a.surd * b.surd // common**2, growth, kept): size * common}
    return reduce(_product, (_power(_read(base), n) for base, n in opened.items()), result)


def _ratio(top: _Sum, bottom: _Sum) -> _Sum:
    if divisor := _value(bottom):
        return _scaled(top, 1 / divisor)
    top, bottom = _joined(top), _joined(bottom)
    if len(bottom) > 1:
        first = next(iter(bottom))
        if first in top and top == _scaled(bottom, top[first] / bottom[first]):
            return _rational(top[first] / bottom[first])
        if len(bottom) == 2 and not any(term.exponent or term.powers for term in bottom):
            conjugate = bottom | {first: -bottom[first]}
            return _product(_product(top, conjugate), _power(_product(bottom, conjugate), MINUS))
        top = _whole(top)
    return _product(top, _power(bottom, MINUS))


def _root(value: Fraction, exponent: Fraction) -> _Sum:
    """A power of a positive rational."""
    whole = floor(exponent)
    if bits(value) * abs(whole) > MAX_FOLDED_BITS:
        return _atom(Num(value), exponent)
    if exponent == whole or value == 1:
        return _rational(value**whole)
    if exponent.denominator == 2:
        root, rest = square_and_rest(value.numerator * value.denominator)
        return {_Term(rest): value**whole * Fraction(root, value.denominator)}
    base, times = as_power(max(value, 1 / value), (2, 3, 5, 7))
    if base != value:
        return _root(base, exponent * times * (1 if value > 1 else -1))
    return _scaled(_atom(Num(value), exponent - whole), value**whole)


def _is_positive(term: _Term) -> bool:
    return all(base == PI or isinstance(base, Num) or exponent.denominator > 1 for base, exponent in term.powers)


def _power(terms: _Sum, exponent: Fraction) -> _Sum:
    if not terms and exponent <= 0:
        raise _Unusual
    if exponent.denominator == 1 and (value := _value(terms)):
        return _scaled(_root(abs(value), exponent), MINUS if value < 0 and exponent.numerator % 2 else UNIT)
    if not terms or exponent in (0, 1):
        return terms if exponent else _rational(UNIT)
    (term, size), whole = next(iter(terms.items())), exponent.denominator == 1
    if len(terms) > 1 and exponent == 2:
        return _product(terms, terms)
    if len(terms) > 1 or not (whole or (size > 0 and _is_positive(term))):
        if not whole and order(_tree(terms), ZERO) < 0:
            raise _Unusual
        unit = common_measure(terms.values()) if len(terms) > 1 and exponent.denominator == 2 else UNIT
        return _product(_root(unit, exponent), _atom(_tree(_scaled(terms, 1 / unit)), exponent))
    parts = [_scaled(_root(abs(size), exponent), MINUS if size < 0 and exponent.numerator % 2 else UNIT)]
    parts += [_root(Fraction(term.surd), exponent / 2)] if term.surd > 1 else []
    parts += [_exp(_scaled(_read(term.exponent), exponent))] if term.exponent else []
    for base, n in term.powers:
        opens = isinstance(base, Num) or n * exponent == 1
        parts.append(_power(_read(base), n * exponent) if opens else _atom(base, n * exponent))
    return reduce(_product, parts)


def _exp(terms: _Sum) -> _Sum:
    logs, rest = _logarithms(terms)
    factors = [_root(inside, weight) for inside, weight in logs.items()]
    for term in list(rest):
        if inside := _argument(term, "ln"):
            factors.append(_power(_read(inside), rest.pop(term)))
    return reduce(_product, factors, {_Term(exponent=_tree(rest) if rest else None): UNIT})


def _ln(terms: _Sum) -> _Sum:
    if (value := _value(terms)) and value.numerator > 0:
        return {_log(value): UNIT} if value != 1 else {}
    term, size = next(iter(terms.items()), (_PLAIN, Fraction(0)))
    bases = [(base.value, n) for base, n in term.powers if isinstance(base, Num)]
    if size <= 0 or len(terms) > 1 or len(bases) < len(term.powers):
        if not (len(terms) == 1 and size > 0 and _is_positive(term)) and order(_tree(terms), ZERO) <= 0:
            raise _Unusual
        if len(terms) == 1 and all(n < 0 for _, n in term.powers):
            return _scaled(_ln(_power(terms, MINUS)), MINUS)
        return _atom(Call("ln", (_tree(terms),)))
    logs = [{_log(base): n} for base, n in ((size, UNIT), (Fraction(term.surd), HALF), *bases) if base != 1]
    return _total([*logs, _read(term.exponent) if term.exponent else {}])


def _call(function: str, args: list[_Sum]) -> _Sum:
    terms, value = args[0], _value(args[0])
    term, size = next(iter(terms.items())) if len(terms) == 1 else (_PLAIN, 0)
    match function:
        case "ln" | "exp":
            return (_ln if function == "ln" else _exp)(terms)
        case "sqrt":
            return _power(terms, HALF)
        case "Phi" if abs(size) == 1 and (chance := _argument(term, "Phiinv")):
            return _read(chance) if size > 0 else _total([_rational(UNIT), _read(Neg(chance))])
        case "Phi":
            return _atom(Call(function, (_tree(terms),))) if terms else _rational(HALF)
        case "Phiinv" if value and 0 < value < 1:
            # As tables give it, above 1/2; but a double could not tell a tail that is very small from 1.
            listed = (max if min(value, 1 - value) > 1e-6 else min)(value, 1 - value)
            quantile = {} if value == HALF else _atom(Call(function, (Num(listed),)))
            return _scaled(quantile, UNIT if listed == value else MINUS)
        case "atan" if not terms or value in (1, -1):
            return _scaled(_atom(PI), (value or Fraction(0)) / 4)
        case "atan":
            sign = Fraction(order(_tree(terms), ZERO))
            return _scaled(_atom(Call(function, (_tree(_scaled(terms, sign)),))), sign)
        case "abs":
            return _scaled(terms, Fraction(order(_tree(terms), ZERO)))
        case "min" | "max":
            way = 1 if function == "max" else -1
            return reduce(lambda a, b: b if order(_tree(b), _tree(a)) == way else a, args)
    raise _Unusual


def _written(term: _Term, size: Fraction) -> Expr:
    """The square roots on each side of the line are put under one sign."""
    if term == _PLAIN:
        return Num(size)
    if _argument(term, "ln"):
        return quotient(size, [base for base, _ in term.powers], [])
    sides: tuple[list[Expr], list[Expr]] = [], []
    roots: tuple[list[Expr], list[Expr]] = [], []
    for base, n in sorted(term.powers, key=lambda item: plain(item[0])) if len(term.powers) > 1 else term.powers:
        if abs(n) == HALF:
            roots[n < 0].append(base)
        else:
            sides[n < 0].append(power(base, Num(abs(n))))
    if term.surd > 1:
        roots[bool(roots[1])].insert(0, number(term.surd))
        size *= term.surd if roots[1] else 1
    for side, inside in zip(sides, roots, strict=True):
        side += [Call("sqrt", (mul(inside),))] if inside else []
    if term.exponent:
        sides[0].append(Const("e") if term.exponent == ONE else Call("exp", (term.exponent,)))
    return quotient(size, *sides)


def _tree(terms: _Sum) -> Expr:
    """What is added comes before what is taken away, and on each side the rational part is first."""
    if (value := _value(terms)) is not None:
        return Num(value)
    rows = [(size.numerator < 0, term != _PLAIN, _written(term, size)) for term, size in _joined(terms).items()]
    if len(rows) < 2:
        return rows[0][2] if rows else ZERO
    alike = len({row[:2] for row in rows}) < len(rows)
    return Add(tuple(row[2] for row in sorted(rows, key=lambda row: (*row[:2], plain(row[2]) if alike else ""))))
