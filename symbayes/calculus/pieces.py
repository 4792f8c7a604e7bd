"""A formula in x that is given in pieces: by ``cases``, ``abs``, ``max``, ``min``, ``sign`` or ``heaviside``."""

from collections.abc import Callable, Collection
from functools import lru_cache
from itertools import combinations, pairwise

from symbayes.calculus.tidy import tidy
from symbayes.formula.arithmetic import neg, sub
from symbayes.formula.choices import holds, order
from symbayes.formula.polynomial import coefficients, degree
from symbayes.formula.precedence import unsigned
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Name,
    Neg,
    Relation,
    children,
    is_call,
    names,
    rebuild,
    size,
    substitute,
    sum_of,
    terms_of,
    walk,
)

X = Name("x")
_SWITCHED = ("abs", "sign", "heaviside")


@lru_cache(maxsize=512)
def switches(formula: Expr) -> tuple[Expr, ...]:
    """Return the expressions at whose zeros the formula may change from one piece to another."""
    found: list[Expr] = []
    for node in walk(formula):
        if isinstance(node, Relation):
            found += (sub(*sides) for sides in pairwise(node.sides))
        elif isinstance(node, Call) and node.function in _SWITCHED:
            found += node.args
        elif isinstance(node, Call) and node.function in ("max", "min"):
            found += (sub(*pair) for pair in combinations(node.args, 2))
    return tuple(dict.fromkeys(switch for switch in found if "x" in names(switch)))


def has_cases(formula: Expr) -> bool:
    return any(is_call(node, "cases") for node in walk(formula))


def piece_at(formula: Expr, there: Callable[[Expr], Expr]) -> Expr:
    """Return the piece that holds at a point. ``there`` puts the point, and numbers for symbols, into a formula."""
    if not isinstance(formula, Call) or "x" not in names(formula):
        return rebuild(formula, lambda part: piece_at(part, there))
    if formula.function == "cases":
        rows = zip(formula.args[::2], formula.args[1::2], strict=False)
        return piece_at(next((value for where, value in rows if holds(there(where))), formula.args[-1]), there)
    first, *others = args = tuple(piece_at(arg, there) for arg in formula.args)
    if formula.function in ("max", "min"):
        for other in others:
            first = other if (order(there(other), there(first)) > 0) == (formula.function == "max") else first
        return first
    if formula.function not in _SWITCHED:
        return Call(formula.function, args)
    above = order(there(first), ZERO) >= 0
    if formula.function == "abs":
        return first if above else _opposite(first)
    return ONE if above else ZERO if formula.function == "heaviside" else neg(ONE)


def _opposite(tree: Expr) -> Expr:
    return Add(tuple(map(neg, reversed(tree.terms)))) if isinstance(tree, Add) else neg(tree)


def in_shape(formula: Expr, positive: Collection[str] = ()) -> Expr:
    """Return the formula with its numbers worked out, but with no bracket round x opened: (x − 3)/2 stays as it is."""
    if "x" not in names(formula):
        return tidy(formula, positive=positive)
    if isinstance(formula, Add):
        return _sum_in_shape(formula, positive)
    if isinstance(formula, Relation) or is_call(formula, "cases"):
        return rebuild(formula, lambda part: in_shape(part, positive))
    brackets: dict[Expr, Name] = {}

    def hidden(node: Expr) -> Expr:
        closed = isinstance(node, Add) or is_call(node, "cases")
        if not (closed and "x" in names(node)):
            return rebuild(node, hidden)
        inside = in_shape(node, positive)
        if not (isinstance(inside, Add | Call) and "x" in names(inside)):
            return inside
        minus = isinstance(inside, Add) and all(unsigned(term)[0] for term in inside.terms)
        name = brackets.setdefault(
            Add(tuple(map(neg, children(inside)))) if minus else inside, Name(f"~{len(brackets)}")
        )
        return Neg(name) if minus else name

    worked = tidy(hidden(formula), positive=positive)
    result = substitute(worked, {name.id: inside for inside, name in brackets.items()})
    return _opposite(result.arg) if isinstance(result, Neg) and isinstance(result.arg, Add) else result


def _sum_in_shape(total: Add, positive: Collection[str]) -> Expr:
    """The terms without x are joined. They come last, unless the sum starts with one, as 1 − x does."""
    terms = [part for term in total.terms for part in terms_of(in_shape(term, positive))]
    varying = [term for term in terms if "x" in names(term)]
    powers = [coefficients(term, ["x"]) or {} for term in varying]
    if all(len(power) == 1 for power in powers):
        varying = [term for _, term in sorted(zip(powers, varying, strict=True), key=lambda pair: -degree(pair[0]))]
    fixed = terms_of(tidy(sum_of([term for term in terms if term not in varying]), positive=positive))
    leads = (
        bool(fixed and varying) and not unsigned(fixed[0])[0] and (terms[0] not in varying or unsigned(varying[0])[0])
    )
    return sum_of([*fixed, *varying] if leads else [*varying, *fixed])


def as_written(formula: Expr, source: Expr, positive: Collection[str] = ()) -> Expr:
    """Return the formula with its differences the same way round as in ``source``, if that costs at most a sign."""
    letters: dict[Expr, Name] = {node: Name(f"~w{k}") for k, node in enumerate(walk(source)) if isinstance(node, Add)}

    def hidden(node: Expr) -> Expr:
        if isinstance(node, Add) and (node in letters or _opposite(node) in letters):
            return letters.get(node) or Neg(letters[_opposite(node)])
        return rebuild(node, hidden)

    worked = in_shape(hidden(formula), positive)
    other = substitute(worked, {letter.id: node for node, letter in letters.items()})
    wrong = any(isinstance(node, Add) and node not in letters and _opposite(node) in letters for node in walk(formula))
    return other if wrong and size(other) <= size(formula) + isinstance(other, Neg) else formula
