"""From the coefficients W_i, w_i and w_i0 of Bayes discriminants to g_i, the boundaries and the regions."""

from collections.abc import Callable, Collection, Mapping
from itertools import combinations
from math import comb

from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, div, is_number, mul, neg, sub
from symbayes.formula.choices import order
from symbayes.formula.matrices import as_matrix
from symbayes.formula.polynomial import Polynomial, assemble, degree
from symbayes.formula.tree import (
    EMPTY,
    ONE,
    ZERO,
    Call,
    Expr,
    Matrix,
    Name,
    Num,
    Relation,
    names,
    number,
    substitute,
    vector,
)
from symbayes.models.model import Model
from symbayes.topics.notation import feature, listed
from symbayes.topics.sides import (
    SHOWN_CLASSES,
    Divide,
    all_of,
    boundary,
    decision_routes,
    difference,
    pair_label,
    point,
    regions,
    scaled_left,
    values,
)
from symbayes.topics.weights import general_loss, spans
from symbayes.wording import Phrase, phrase

# The most coefficients that all the H_ij together may have. Past it, only the first classes' are written.
MAX_TERMS = 200_000
# A coefficient that SymPy must work on counts as so many.
IRRATIONAL = 30
# What to say of H_ij, and 1 or −1 if g_i − g_j never takes the other sign.
Describe = Callable[[int, int], tuple[Phrase | None, int]]


def polynomial(board: Board, model: Model, i: int) -> Polynomial:
    """The coefficients of g_i."""
    x, terms = model.features, {}
    for k, row in enumerate(as_matrix(board[f"W_{i}"]).rows if f"W_{i}" in board else ()):
        for m, entry in enumerate(row[k:], k):
            if not is_number(entry, 0):
                twice = Num(2 * entry.value) if isinstance(entry, Num) else board.work(mul((number(2), entry)))
                terms[tuple(sorted((x[k], x[m])))] = entry if m == k else twice
    terms |= {(name,): entry for name, entry in zip(x, as_matrix(board[f"w_{i}"]).entries, strict=True)}
    return {monomial: value for monomial, value in (terms | {(): board[f"w_{i}_0"]}).items() if not is_number(value, 0)}


def discriminants(board: Board, model: Model) -> None:
    x = point(model)
    linear = f"transpose(w_{{i}})*{x} + w_{{i}}_0" if model.dimension > 1 else "w_{i}*x + w_{i}_0"
    for i in model.numbers:
        board.add(
            f"g_{i}",
            f"g_{{{i}}}({feature(model)})",
            f"transpose({x})*W_{i}*{x} + " * (f"W_{i}" in board) + linear.format(i=i),
            result=assemble(polynomial(board, model, i)),
            kind="expression",
            reason=phrase("gaussians.so") if i == 1 else None,
            remark=phrase("gaussians.others-alike") if i == SHOWN_CLASSES < len(model.classes) else None,
            hidden=i > SHOWN_CLASSES,
        )
    result = vector(board[f"g_{i}"] for i in model.numbers)
    label = r"\mathbf{g}" + f"({feature(model)})"
    board.add("discriminants", label, f"[{listed('g_{i}', model)}]", result=result, kind="discriminants", hidden=True)
    values(board, model)


def prior_mistakes(board: Board, model: Model, rests: list[str]) -> None:
    """``rests`` has the formula of each w_i0 without its prior."""
    if "ratio_threshold" in board or len({board[f"prior_{i}"] for i in model.numbers}) == 1:
        return
    for code, term in (
        ("observation.priors-ignored", ""),
        ("slips.prior-term-sign", " - ln(prior_{i})"),
        ("slips.prior-for-log-prior", " + prior_{i}"),
        ("slips.log10-for-ln", " + log10(prior_{i})"),
    ):
        board.mistake(code, {f"w_{i}_0": rest + term.format(i=i) for i, rest in enumerate(rests, 1)})


def constant_label(i: int) -> str:
    return f"w_{{{i}0}}" if i < 10 else f"w_{{{i},0}}"


def rule_in_logs(board: Board, model: Model) -> Phrase:
    return phrase("gaussians.by-ratio" if "ratio_threshold" in board else "gaussians.by-priors", x=feature(model))


def boundaries(
    board: Board,
    model: Model,
    describe: Describe = lambda *_: (None, 0),
    walls: Callable[[Board, Model], Mapping[int, Collection[int]] | None] | None = lambda *_: None,
) -> None:
    """Write H_i_j, and region_i unless ``walls`` is None."""
    board.section = phrase("gaussians.boundaries")
    g = {i: polynomial(board, model, i) for i in model.numbers[:SHOWN_CLASSES]}
    size = max(sum(1 if isinstance(value, Num) else IRRATIONAL for value in terms.values()) for terms in g.values())
    everything = comb(len(model.classes), 2) * size <= MAX_TERMS or len(g) == len(model.classes)
    if loss := general_loss(board, model):
        return _between_actions(board, model, loss, g) if len(loss.rows) <= SHOWN_CLASSES else None
    g |= {i: polynomial(board, model, i) for i in model.numbers[SHOWN_CLASSES:] if everything}
    divides, reason = {}, phrase("gaussians.equal-discriminants" if everything else "gaussians.first-boundaries")
    twins = False
    for i, j in combinations(g, 2):
        terms = difference(board, g[i], g[j])
        if not degree(terms) and not names(constant := terms.get((), ZERO)):
            divides[i, j] = Divide(None, order(constant, ZERO) or 1)
            board.remark(f"g_{j}", phrase("gaussians.same-density" if terms else "gaussians.same-class", i=i, j=j))
            twins |= not terms
            continue
        remark, side = describe(i, j) if j <= SHOWN_CLASSES else (None, 0)
        divide = boundary(board, model, i, j, terms, reason=reason, remark=remark)
        divides[i, j], reason = Divide(None, side) if side else divide, None
    if everything and walls:
        regions(board, model, divides, None if twins else walls(board, model))
    if "tie_share" not in board:
        decision_routes(board, model)
    return None


def _between_actions(board: Board, model: Model, loss: Matrix, g: dict[int, Polynomial]) -> None:
    actions = range(1, len(loss.rows) + 1)
    live = spans(loss) if len(model.classes) == 2 and not names(loss) else None
    beats: dict[tuple[int, int], tuple[Relation, Relation] | bool] = {}
    reason: Phrase | None = phrase("gaussians.actions")
    for a, b in combinations(actions, 2):
        savings = [board.work(sub(other, own)) for own, other in zip(loss.rows[a - 1], loss.rows[b - 1], strict=True)]
        if live is not None and not (a in live and b in live and any(not order(*ends) for ends in _meets(live, a, b))):
            continue
        lead = _lead(board, savings, g)
        if isinstance(lead, bool):
            beats[a, b], beats[b, a] = lead, not lead
            continue
        formula, left, side = lead
        for pair, sign in (((a, b), side), ((b, a), -side)):
            signs = (">" if sign > 0 else "<",)
            beats[pair] = Relation((formula, ZERO), signs), Relation((left, ZERO), signs)
        formulas = [Relation((tree, ZERO), ("=",)) for tree in (formula, left)]
        board.add(
            f"H_{a}_{b}", f"H_{{{pair_label(a, b)}}}", formulas[0], result=formulas[1], kind="boundary", reason=reason
        )
        reason = None
    for a in actions:
        needs = [need for (own, _), need in beats.items() if own == a]
        parts = [need for need in needs if isinstance(need, tuple)]
        empty = False in needs or (live is not None and a not in live)
        formula, result = (EMPTY if empty else all_of([part[n] for part in parts], model) for n in (0, 1))
        reason = phrase("gaussians.action-regions") if a == 1 else None
        board.add(f"region_{a}", rf"\mathcal{{R}}_{{{a}}}", formula, result=result, kind="region", reason=reason)


def _meets(live: Mapping[int, tuple[Expr, Expr]], a: int, b: int) -> list[tuple[Expr, Expr]]:
    return [(live[a][0], live[b][1]), (live[a][1], live[b][0])]


def _lead(board: Board, savings: list[Expr], g: dict[int, Polynomial]) -> tuple[Expr, Expr, int] | bool:
    """An action beats another where Σ savings_j exp(g_j) > 0: a formula, its result and the sign that it then has.

    True or False if that is so everywhere or nowhere.
    """
    used = {j: saving for j, saving in enumerate(savings, 1) if not is_number(saving, 0)}
    signs = {j: order(saving, ZERO) for j, saving in used.items() if not names(saving)}
    if len(signs) == len(used) and len(set(signs.values())) < 2:
        return -1 not in signs.values()
    first = min(used)
    if len(signs) == len(used) == 2:
        second = max(used)
        odds = board.work(neg(div(used[first], used[second])))
        shift = ZERO if odds == ONE else Call("ln", (odds,))
        terms = difference(board, g[first] | {(): board.work(add((g[first].get((), ZERO), shift)))}, g[second])
        if not degree(terms) and not names(constant := terms.get((), ZERO)):
            return order(constant, ZERO) * signs[first] >= 0
        factor, left = scaled_left(board, terms, (first, second))
        ahead, behind = add((Name(f"g_{first}"), shift)), Name(f"g_{second}")
        formula = sub(ahead, behind) if factor > 0 else sub(behind, ahead)
        return formula, left, signs[first] if factor > 0 else -signs[first]
    later = [j for j in used if j != first]
    total = add([*(mul((used[j], Call("exp", (Name(f"gap_{j}"),)))) for j in later), used[first]])
    by_name = {f"gap_{j}": sub(Name(f"g_{j}"), Name(f"g_{first}")) for j in later}
    by_value = {f"gap_{j}": assemble(difference(board, g[j], g[first])) for j in later}
    result = substitute(total, by_value)
    return (substitute(total, by_name), result, 1) if names(result) else order(result, ZERO) >= 0


def scores(board: Board, model: Model) -> list[Expr]:
    """A formula for each action, of which the largest wins."""
    g = [board[f"g_{i}"] for i in model.numbers]
    if not (loss := general_loss(board, model)):
        return g
    shares = [Call("exp", (sub(own, Call("max", tuple(g))),)) for own in g]
    return [neg(add(map(mul, zip(row, shares, strict=True)))) for row in loss.rows]
