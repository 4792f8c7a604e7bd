"""A formula read as a polynomial in some of its names. The coefficients stay trees."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from symbayes.formula.arithmetic import add, div, is_number, mul, neg, power
from symbayes.formula.tree import ONE, Add, Div, Expr, Mul, Name, Neg, Num, Pow, names, natural, number, sum_of

# A monomial lists its variables in sorted order: x1²·x2 is ("x1", "x1", "x2"), and the constant term is ().
Monomial = tuple[str, ...]
Polynomial = dict[Monomial, Expr]

MAX_DEGREE = 12
MAX_PRODUCTS = 20_000


class _NotPolynomial(Exception):
    pass


def coefficients(tree: Expr, variables: Collection[str]) -> Polynomial | None:
    """Return each monomial's coefficient in a reduced scalar tree; None if it is no polynomial, or too large.

    Rational zeros are left out. A coefficient such as ln 4 − 2 ln 2 is not recognised as one.
    """
    try:
        return _expand(tree, set(variables))
    except _NotPolynomial:
        return None


def _expand(tree: Expr, variables: set[str]) -> Polynomial:
    if type(tree) is Num:
        return {(): tree} if tree.value else {}
    if type(tree) is Name:
        return {(tree.id,): ONE} if tree.id in variables else {(): tree}
    if type(tree) is Neg:
        return {monomial: neg(value) for monomial, value in _expand(tree.arg, variables).items()}
    if type(tree) is Add:
        return _gather([item for term in tree.terms for item in _expand(term, variables).items()])
    if type(tree) is Mul:
        weight, name = tree.factors[0], tree.factors[-1]
        if len(tree.factors) == 2 and type(weight) is Num and type(name) is Name and name.id in variables:
            return {(name.id,): Num(weight.value)} if weight.value else {}  # This saves 13% of marking a hyperplane.
        return _product([_expand(factor, variables) for factor in tree.factors])
    if type(tree) is Div and (type(tree.bottom) is Num or variables.isdisjoint(names(tree.bottom))):
        return {monomial: div(value, tree.bottom) for monomial, value in _expand(tree.top, variables).items()}
    if type(tree) is Pow and type(tree.exponent) is Num and not variables.isdisjoint(names(tree.base)):
        times, root = tree.exponent.value.as_integer_ratio()
        if root == 1 and 0 <= times <= MAX_DEGREE:
            return _product([_expand(tree.base, variables)] * times)
    if variables.isdisjoint(names(tree)):
        return {(): tree}
    raise _NotPolynomial


def _gather(items: list[tuple[Monomial, Expr]]) -> Polynomial:
    like = defaultdict(list)
    for monomial, value in items:
        like[monomial].append(value)
    sums = ((monomial, add(values) if values[1:] else values[0]) for monomial, values in like.items())
    return {monomial: value for monomial, value in sums if not is_number(value, 0)}


def _product(factors: list[Polynomial]) -> Polynomial:
    result: Polynomial = factors[0] if factors else {(): ONE}
    for factor in factors[1:]:
        if len(result) * len(factor) > MAX_PRODUCTS or degree(result) + degree(factor) > MAX_DEGREE:
            raise _NotPolynomial
        result = _gather([(tuple(sorted(m + n)), mul((a, b))) for m, a in result.items() for n, b in factor.items()])
    return result


def degree(polynomial: Mapping[Monomial, object]) -> int:
    return max(map(len, polynomial), default=0)


def in_order(monomials: Iterable[Monomial]) -> list[Monomial]:
    """Sort the monomials as a textbook does: x1², x1·x2, x2², x1, x2, 1."""
    return sorted(monomials, key=_rank)


@lru_cache(maxsize=4096)
def _rank(monomial: Monomial) -> tuple[int, list[tuple[str, ...]]]:
    return -len(monomial), sorted(map(natural, monomial))


@lru_cache(maxsize=4096)
def _powers(monomial: Monomial) -> tuple[Expr, ...]:
    return tuple(power(Name(name), number(monomial.count(name))) for name in sorted(set(monomial), key=natural))


def assemble(polynomial: Mapping[Monomial, Expr]) -> Expr:
    terms: list[Expr] = []
    for monomial in in_order(polynomial):
        value, powers = polynomial[monomial], _powers(monomial)
        term = neg(mul((value.arg, *powers))) if isinstance(value, Neg) else mul((value, *powers))
        if not is_number(term, 0):
            terms += term.terms if isinstance(term, Add) else (term,)
    return sum_of(terms)
