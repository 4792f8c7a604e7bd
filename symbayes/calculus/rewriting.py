"""A scalar formula worked out by SymPy, from its leaves up, with one chosen rewriting for each sort of node.

Nothing here calls ``simplify``, whose time has no bound.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm, prod
from typing import Any

import sympy

from symbayes.formula.arithmetic import MAX_FOLDED_BITS, bits
from symbayes.formula.exact import Phiinv, from_sympy, held, node_in_sympy
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.numeric import estimate
from symbayes.formula.tree import (
    INDETERMINATE,
    TIE,
    Add,
    Call,
    Const,
    Div,
    Expr,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    children,
    names,
    with_children,
)

MAX_TERMS = 12  # A product of sums that would have more terms is not multiplied out.
MAX_ROOT_BITS = 200  # Under an nth root SymPy factorises a number, and may raise it to the power n − 1.
MAX_ROOT = 6  # SymPy would split a higher root of a fraction into several roots.
MAX_LOGARITHM_BITS = 64  # Logarithms are not joined into one of a longer number.
MAX_FACTORIAL = 1000
_SCALAR = (Num, Name, Const, Neg, Add, Mul, Div, Pow)


@lru_cache(maxsize=8192)
def worked_out(tree: Expr, positive: frozenset[str]) -> Any:
    """Return a reduced tree as a tidy SymPy value.

    What is no plain scalar, or is too long to work out, is held as it is.
    """
    scalar = tree.function in FUNCTIONS if isinstance(tree, Call) else isinstance(tree, _SCALAR)
    if not scalar or tree in (TIE, INDETERMINATE):
        return held(tree)
    parts = [worked_out(child, positive) for child in children(tree)]
    match tree:  # SymPy would look long for something to simplify in these.
        case Call("ln") if parts[0].is_Rational and parts[0].p > 0:
            return _logarithm(parts[0])
        case Call("ln", (inside,)) if parts[0].is_number and _is_surely_positive(inside):
            return _logarithm_opened(parts[0])
    if not _stays(tree, parts):
        return _rewritten(node_in_sympy(tree, parts, positive))
    return held(with_children(tree, map(from_sympy, parts)))


def _stays(tree: Expr, parts: Sequence[Any]) -> bool:
    """Return whether SymPy would take very long over a node, or would spoil it, as it turns log₂ 3 into ln 3/ln 2."""
    match tree:
        case Pow(Const("e")) | Call("exp"):
            terms = (term.as_coeff_Mul() for term in sympy.Add.make_args(parts[-1]))
            return any(isinstance(rest, sympy.log) and _is_costly(rest.args[0], weight) for weight, rest in terms)
        case Pow():
            return _is_costly(*parts)
        case Call("sqrt"):
            return _is_costly(parts[0], sympy.S.Half)
        case Call("factorial" | "Gamma" | "binomial" | "lowergamma" | "uppergamma" | "digamma"):
            return bool(parts[0].is_Rational and abs(parts[0]) > MAX_FACTORIAL)
        case Call("abs" | "sign"):
            return bool(parts[0].free_symbols and not parts[0].is_extended_real)  # It may be complex, to SymPy.
        case Call("log2" | "log10" as function):
            return not (parts[0].is_Rational and FUNCTIONS[function].exact(sympy, parts[0]).is_Rational)
    return False


def _is_costly(base: Any, exponent: Any) -> bool:
    size = base.as_coeff_Mul()[0]
    if not (exponent.is_Rational and size.is_Rational) or abs(size) in (0, 1):
        return False
    rational = abs(Fraction(size.p, size.q))
    if bits(rational) * abs(exponent.p) > MAX_FOLDED_BITS * exponent.q:
        return True
    cheap = exponent.q <= MAX_ROOT and bits(rational) * (exponent.q - 1) <= MAX_ROOT_BITS
    return not cheap and not _rational_root(rational, exponent.q)


def _rewritten(value: Any) -> Any:
    if value.is_Add:
        return _logarithms_joined(value)
    if value.is_Mul or value.is_Pow:
        value = _exponentials_joined(value)
        return _logarithms_joined(_multiplied_out(value) if value.is_number else value)
    if isinstance(value, sympy.log) and value.is_number:
        return _logarithm_opened(value.args[0])
    if isinstance(value, Phiinv) and value.args[0].is_Rational:
        low, high = sorted((p := value.args[0], 1 - p))
        listed = high if low * 10**6 > 1 else low  # As tables list it; but a double could not tell a far tail from 1.
        return value if listed == p else -Phiinv(listed)
    return value


def _exponentials_joined(product: Any) -> Any:
    factors = sympy.Mul.make_args(product)
    growths = [factor for factor in factors if isinstance(factor, sympy.exp) or factor is sympy.E]
    if len(growths) < 2:
        return product
    exponent = _logarithms_joined(sympy.Add(*(factor.as_base_exp()[1] for factor in growths)))
    return sympy.Mul(*(factor for factor in factors if factor not in growths), sympy.exp(exponent))


def _multiplied_out(product: Any) -> Any:
    """Return a closed product as a sum of unlike terms, unless it divides by a sum other than a pair of surds."""
    sums: list[Any] = []
    others: list[Any] = []
    for factor in sympy.Mul.make_args(product):
        base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
        if not base.is_Add:
            others.append(factor)
        elif exponent in (1, 2):
            sums += [base] * int(exponent)
        elif exponent == -1 and len(base.args) == 2 and all(map(_is_surd, base.args)):
            sums.append(sympy.radsimp(factor))
        elif exponent.is_Rational and exponent.q == 2:
            content, rest = base.primitive()
            others.append(factor if _is_costly(content, exponent) else content**exponent * rest**exponent)
        else:
            others.append(factor)
    if any(factor.is_Pow and factor.base.is_Add and factor.exp == -1 for factor in others):
        content, rest = product.as_content_primitive() if sums else (1, product)
        return content * rest if rest.count(sympy.Add) < product.count(sympy.Add) else product
    if prod(len(sympy.Add.make_args(total)) for total in sums) > MAX_TERMS and len(sums) > 1:
        return product
    result = sympy.Mul(*others)
    for total in sums:
        pairs = (a * b for a in sympy.Add.make_args(result) for b in sympy.Add.make_args(total))
        result = sympy.Add(*(_rewritten(term) if len(sums) > 1 or others else term for term in pairs))
    return result


def _is_surd(term: Any) -> bool:
    return not term.has(sympy.Function) and bool((term**2).is_Rational)


def _logarithm(value: Any) -> Any:
    """Return the logarithm of a positive rational, written with a number above 1."""
    if value.p < value.q:
        return -_logarithm(sympy.Rational(value.q, value.p))
    return sympy.log(value, evaluate=value.p == value.q)


def _is_surely_positive(tree: Expr) -> bool:
    value, error = (0, 0) if names(tree) else estimate(tree, {})
    return value > error


def _logarithm_opened(inside: Any) -> Any:
    """Write ln(e⁻²/5) as −2 − ln 5, and ln(1/√(2π)) as −ln √(2π)."""
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(inside)]
    if inside.is_Rational:
        return _logarithm(inside)
    if all(base is sympy.E or (base.is_Rational and base > 0) for base, _ in powers):
        return _logarithms_joined(sympy.Add(*(n if base is sympy.E else n * _logarithm(base) for base, n in powers)))
    if growth := [exponent for base, exponent in powers if base is sympy.E]:
        rest = sympy.Mul(*(base**exponent for base, exponent in powers if base is not sympy.E))
        return _logarithms_joined(sympy.Add(*growth, _logarithm_opened(rest)))
    below = all(base.is_Rational or (exponent.is_Rational and exponent < 0) for base, exponent in powers)
    return -sympy.log(1 / inside, evaluate=False) if below else sympy.log(inside, evaluate=False)


def _logarithms_joined(total: Any) -> Any:
    logs, others = [], []
    for term in sympy.Add.make_args(total):
        weight, rest = term.as_coeff_Mul()
        if isinstance(rest, sympy.log) and rest.args[0].is_Rational and weight.is_Rational:
            logs.append((Fraction(weight.p, weight.q), Fraction(rest.args[0].p, rest.args[0].q)))
        else:
            others.append(term)
    if not (joined := one_logarithm(logs)) or [joined] == logs:
        return total
    weight, inside = map(sympy.Rational, joined)
    return sympy.Add(*others, weight * _logarithm(inside))


def one_logarithm(logs: Sequence[tuple[Fraction, Fraction]]) -> tuple[Fraction, Fraction] | None:
    """Join the terms w·ln r, given as (w, r), into one with r ≥ 1, unless r would be long: ln 0.8 − ln 0.2 is ln 4."""
    if not logs:
        return None
    above, below = gcd(*(w.numerator for w, _ in logs)), lcm(*(w.denominator for w, _ in logs))
    powers = [(r, w.numerator // above * (below // w.denominator)) for w, r in logs]
    if sum(bits(r) * abs(n) for r, n in powers) > 64 * MAX_LOGARITHM_BITS:
        return None
    top = prod(r.numerator**n if n > 0 else r.denominator**-n for r, n in powers)
    bottom = prod(r.denominator**n if n > 0 else r.numerator**-n for r, n in powers)
    if top < bottom:
        top, bottom, above = bottom, top, -above
    inside = Fraction(top, bottom)
    for n in (2, 3, 5):  # ½·ln 4 is ln 2.
        while below % n == 0 and (root := _rational_root(inside, n)):
            inside, below = root, below // n
    short = bits(inside) <= max(MAX_LOGARITHM_BITS, *(bits(r) for _, r in logs))
    return (Fraction(above, below), inside) if short else None


def _rational_root(value: Fraction, n: int) -> Fraction | None:
    (top, top_exact), (bottom, bottom_exact) = (sympy.integer_nthroot(part, n) for part in value.as_integer_ratio())
    return Fraction(top, bottom) if top_exact and bottom_exact else None
