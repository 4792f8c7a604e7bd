"""Boundaries and regions from discriminants that are polynomials in the features."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from symbayes.calculus.tidy import primitive_factor
from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, is_number, mul, neg, sub
from symbayes.formula.latex import latex
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import decimals, evaluate
from symbayes.formula.polynomial import Polynomial, assemble, in_order
from symbayes.formula.precedence import unsigned
from symbayes.formula.tree import (
    EMPTY,
    INF,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Mul,
    Name,
    Num,
    Relation,
    is_call,
    logic_of,
    names,
    number,
    sum_of,
    terms_of,
    walk,
)
from symbayes.models.model import ClassModel
from symbayes.subjects.common.algebra import worked
from symbayes.subjects.common.derive.hyperplanes import for_classes, hyperplanes, in_dimension
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, listed, pair_label, point, region
from symbayes.wording import phrase

# A value is labelled g_1(180, 75), unless the point takes more characters than this.
SHORT_POINT = 24


class Divide(NamedTuple):
    """Class i beats class j where ``left`` has the sign ``side``; with no ``left``, everywhere (1) or nowhere (−1)."""

    left: Expr | None
    side: int


def from_coefficients(board: Board, model: ClassModel, suffix: int | str, x: str) -> Expr:
    """Return the formula of a discriminant at ``x``, over its steps W, w and w0."""
    general = hyperplanes().quadratic if f"W_{suffix}" in board else hyperplanes().linear
    return in_dimension(for_classes(general, suffix, x=x), model.dimension)


def by_monomial(board: Board, model: ClassModel, square: Expr | None, weight: Expr, constant: Expr) -> Polynomial:
    """Return the terms of xᵀWx + wᵀx + w0, given W (if there is one), w and w0."""
    x = model.features
    terms: Polynomial = {}
    for k, row in enumerate(as_matrix(square).rows if square else ()):
        for m, entry in enumerate(row[k:], k):
            terms[tuple(sorted((x[k], x[m])))] = entry if m == k else _times(board, number(2), entry)
    terms |= {(name,): entry for name, entry in zip(x, as_matrix(weight).entries, strict=True)}
    return {monomial: value for monomial, value in (terms | {(): constant}).items() if not is_number(value, 0)}


def between(board: Board, model: ClassModel, i: int, j: int) -> Polynomial:
    """Return the terms of g_i − g_j."""
    square, weight, constant = (for_classes(part, i, j) for part in hyperplanes().difference)
    curved = worked(board, square) if f"W_{i}" in board else None
    return by_monomial(board, model, curved, worked(board, weight), worked(board, constant))


def difference(board: Board, first: Polynomial, second: Polynomial) -> Polynomial:
    terms = {}
    for monomial in first | second:
        a, b = first.get(monomial, ZERO), second.get(monomial, ZERO)
        if a != b:
            value = sub(a, b) if isinstance(a, Num) and isinstance(b, Num) else worked(board, sub(a, b))
            if not is_number(value, 0):
                terms[monomial] = value
    return terms


def scaled_left(board: Board, terms: Polynomial, sources: Collection[int]) -> tuple[Fraction, Expr]:
    """Return the factor that makes the coefficients whole numbers, where one does, and the polynomial times it.

    The terms come from the discriminants of the classes ``sources``.
    """
    rough = [board.steps[f"g_{i}"].numerical for i in sources]
    ordered = [terms[monomial] for monomial in in_order(terms) if monomial]
    factor = Fraction(1) if all(rough) else primitive_factor(ordered)
    if factor == 1 and ordered and not all(rough) and not names(ordered[0]) and evaluate(ordered[0]) < 0:
        factor = -factor
    if factor != 1:
        terms = {monomial: _times(board, number(factor), value) for monomial, value in terms.items()}
    if isinstance(constant := terms.get(()), Add):
        terms = terms | {(): _as_written(constant)}
    if any(rough):
        terms = {m: decimals(c) if all(rough) or not m else c for m, c in terms.items()}
    return factor, assemble(terms)


def _as_written(constant: Add) -> Expr:
    """Return a boundary's constant as books write it: the logarithms last, and c ln a − c ln b as c ln(a/b)."""
    plain, logarithms = [], []
    for term in constant.terms:
        minus, rest = unsigned(term)
        *factors, last = rest.factors if isinstance(rest, Mul) else (rest,)
        if is_call(last, "ln"):
            logarithms.append((minus, factors, last.args[0], term))
        else:
            plain.append(term)
    match sorted(logarithms, key=lambda item: item[0]):
        case [(False, factors, top, _), (True, same, bottom, _)] if factors == same:
            return sum_of([*plain, mul((*factors, Call("ln", (Div(top, bottom),))))])
    return sum_of([*plain, *(term for *_, term in logarithms)])


def _times(board: Board, factor: Num, value: Expr) -> Expr:
    """Multiply a value by a number, term by term."""
    if isinstance(value, Num):
        return mul((factor, value))
    parts = terms_of(value)
    return worked(board, add(Mul((factor, part)) for part in parts))


def boundary(board: Board, model: ClassModel, i: int, j: int, terms: Polynomial, **details: Any) -> Divide:
    """Write H_i_j from the coefficients of g_i − g_j, scaled to whole numbers where it can be."""
    factor, left = scaled_left(board, terms, (i, j))
    # Written in the order that gives the result's signs, so that a student's own g_i lead to the same side.
    gap = sub(*(Name(f"g_{k}") for k in ((i, j) if factor > 0 else (j, i))))
    board.add(
        f"H_{i}_{j}",
        f"H_{{{pair_label(i, j)}}}",
        Relation((gap, ZERO), ("=",)),
        result=Relation((left, ZERO), ("=",)),
        kind="boundary",
        hidden=j > SHOWN_CLASSES,
        boxed=len(model.classes) == 2,
        **details,
    )
    return Divide(left, 1 if factor > 0 else -1)


def turned(board: Board, i: int, j: int) -> bool:
    """Return whether H_i_j is written as g_j − g_i = 0, and so is negative on class i's side."""
    first = next(node for node in walk(board.steps[f"H_{i}_{j}"].formula.tree) if isinstance(node, Name))
    return first.id != f"g_{i}"


def regions(
    board: Board,
    model: ClassModel,
    divides: Mapping[tuple[int, int], Divide],
    walls: Mapping[int, Collection[int]] | None = None,
) -> None:
    """Write region_i. ``walls``, where it is known, has for each class that ever wins the rivals that bound it."""
    for i in model.numbers:
        rivals = {j: divides[min(i, j), max(i, j)] for j in model.numbers if j != i}
        sides = {j: Divide(left, side if i < j else -side) for j, (left, side) in rivals.items()}
        real = {j: divide for j, divide in sides.items() if divide.left}
        bounding = [divide for j, divide in real.items() if walls is None or j in walls.get(i, ())]
        parts = [Relation((left, ZERO), (">" if side > 0 else "<",)) for left, side in bounding if left]
        beaten = any(side < 0 and not left for left, side in sides.values()) or (walls is not None and i not in walls)
        through = " and ".join(
            f"at(H_{min(i, j)}_{max(i, j)}, {point(model)}) {'>' if side > 0 else '<'} 0"
            for j, (_, side) in real.items()
        )
        result = EMPTY if beaten else all_of(parts, model)
        ahead = [Relation((Name(f"g_{i}"), Name(f"g_{j}")), (">",)) for j in real if not beaten]
        board.add(
            f"region_{i}",
            region(i),
            all_of(ahead, model) if ahead else result,
            result=result,
            routes=[through] if ahead and len(model.classes) <= SHOWN_CLASSES else (),
            kind="region",
            reason=phrase("gaussians.regions") if i == 1 else None,
            after=tuple(f"H_{min(i, j)}_{max(i, j)}" for j in real if len(model.classes) <= SHOWN_CLASSES),
            hidden=len(model.classes) > SHOWN_CLASSES,
            boxed=2 < len(model.classes) <= SHOWN_CLASSES,
        )
    if len(model.classes) == 2 and divides[1, 2].left:
        board.mistake("slips.inequality-reversed", {"region_1": "g_1 < g_2", "region_2": "g_2 < g_1"})


def all_of(parts: list[Relation], model: ClassModel) -> Expr:
    if not parts:
        return Relation((neg(INF), Name(model.features[0]), INF), ("<", "<"))
    return logic_of("and", parts)


def any_of(parts: Sequence[Expr]) -> Expr:
    return logic_of("or", parts) if parts else EMPTY


def values(board: Board, model: ClassModel) -> None:
    """Write each g_i at the observation, from its coefficients."""
    if "observation" not in board:
        return
    place = ", ".join(map(latex, as_matrix(board["observation"]).entries))
    place = place if len(place) <= SHORT_POINT else feature(model)
    for i in model.numbers:
        ways: list[str | Expr] = [f"at(g_{i}, observation)", from_coefficients(board, model, i, "observation")]
        # With logarithms for weights, ln 2 · x at x = 4 would read as the logarithm of a product.
        formula, route = ways if f"mean_{i}" in board else ways[::-1]
        board.add(
            f"value_{i}",
            f"g_{{{i}}}({place})",
            formula,
            result=worked(board, ways[1]),
            routes=[route],
            reason=phrase("gaussians.values") if i == 1 else None,
            hidden=i > SHOWN_CLASSES,
        )


def decision_routes(board: Board, model: ClassModel) -> None:
    """Add other ways to the decision: the largest g_i at the observation, or the side of H_12 on which it lies."""
    if "decision" not in board or "observation" not in board:
        return
    board.route("decision", f"argmax({listed('at(g_{i}, observation)', model)})")
    if "value_1" in board:
        board.route("decision", f"argmax({listed('value_{i}', model)})")
    if len(model.classes) == 2 and "H_1_2" in board:
        above, below = (2, 1) if turned(board, 1, 2) else (1, 2)
        value = "at(H_1_2, observation)"
        board.route("decision", f"cases({value} > 0, {above}, {value} < 0, {below}, tie)")
