"""The discriminant functions, and their boundaries where they are logarithms."""

from itertools import chain, combinations
from typing import Any

from symbayes.formula.arithmetic import add, div, mul, neg
from symbayes.formula.numeric import decimals
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import Polynomial, degree
from symbayes.formula.tree import ONE, PI, ZERO, Add, Call, Expr, Mul, Name, Relation, is_call, names, sum_of, walk
from symbayes.subjects.bayes.derive.decisions.boundaries import boundary
from symbayes.subjects.bayes.derive.decisions.classes import gather
from symbayes.subjects.bayes.derive.decisions.weights import general_loss, weights
from symbayes.subjects.bayes.derive.line.layout import Layout
from symbayes.subjects.bayes.derive.line.logarithms import Log, is_numerical, log_gap, split_terms
from symbayes.subjects.common.notation import SHOWN_CLASSES, pair_label
from symbayes.wording import Phrase, phrase


def scaled(layout: Layout, factor: Expr, density: Expr) -> Expr:
    """Return a density times a factor, which goes into each of its cases and terms."""
    if is_call(density, "cases"):
        rows = (scaled(layout, factor, part) if k % 2 else part for k, part in enumerate(density.args))
        return Call("cases", tuple(rows))
    if layout.board.numerical & names(factor) and density != ZERO:  # A long decimal would not cancel against anything.
        return Mul((layout.value(factor), density))
    terms = density.terms if isinstance(density, Add) else (density,)
    return layout.shaped(sum_of([Mul((factor, term)) for term in terms]))


def _discriminant(layout: Layout, logs: dict[int, Log], i: int) -> tuple[Expr, Expr]:
    """Return the formula of g_i and its result."""
    board, model = layout.board, layout.model
    if loss := general_loss(board, model):
        costs = enumerate(loss.rows[i - 1], 1)
        formula = add(neg(mul((cost, parse(f"density_{j}*prior_{j}")))) for j, cost in costs)
        return formula, layout.shaped(formula)
    weight = parse(weights(board, model)[i - 1])
    if not logs:
        return mul((Name(f"density_{i}"), weight)), scaled(layout, weight, board[f"density_{i}"])
    varying, fixed = logs[i].varying, logs[i].fixed + ([] if weight == ONE else [Call("ln", (weight,))])
    # What all classes of a family have, such as ½·ln 2π, is kept apart, so that it is seen to cancel.
    common = [term for term in fixed if not names(term) and layout.parameters[i] and PI in walk(term)]
    constant = board.work(add(term for term in fixed if term not in common))
    constant = decimals(constant) if is_numerical(board) and i == 2 else constant
    return sum_of(varying + fixed), sum_of([*map(layout.shaped, varying), *common, *chain(*split_terms(constant))])


def discriminants(layout: Layout, logs: dict[int, Log]) -> None:
    board, model = layout.board, layout.model
    way = "logs" if logs else "losses" if general_loss(board, model) else "products"
    way += "-ratio" if "ratio_threshold" in board else ""
    rejects = way == "losses" and len(model.actions) == len(model.classes) + 1
    reason = phrase("line.g-rejecting", k=len(model.actions)) if rejects else phrase(f"line.g-{way}")
    for i in model.actions:
        formula, result = _discriminant(layout, logs, i)
        board.add(
            f"g_{i}",
            f"g_{{{i}}}(x)",
            formula,
            result=result,
            kind="expression",
            reason=reason if i == 1 else None,
            after=tuple(name for name in ("support", "loss", f"density_{i}") if name in board),
            hidden=i > SHOWN_CLASSES,
        )
    if model.actions == model.numbers:
        gather(board, model)


def boundaries(layout: Layout, logs: dict[int, Log]) -> Polynomial | None:
    """Write each H_i_j for which g_i − g_j is not constant.

    Return g_1 − g_2 by powers of x, if the solution is to find the regions from that inequality.
    """
    board, model = layout.board, layout.model
    factors = {i: layout.value(parse(weight)) for i, weight in enumerate(weights(board, model), 1)}
    reason: Phrase | None = phrase("line.boundaries")
    for i, j in combinations(logs, 2):
        odds = div(factors[i], factors[j])
        gap = log_gap(layout, logs[i], logs[j], ZERO if odds == ONE else Call("ln", (odds,)))
        if isinstance(gap, Expr) and "x" in names(gap):
            result, label = Relation((gap, ZERO), ("=",)), f"H_{{{pair_label(i, j)}}}"
            details: dict[str, Any] = {"kind": "boundary", "reason": reason, "hidden": j > SHOWN_CLASSES}
            board.add(f"H_{i}_{j}", label, f"g_{i} - g_{j} = 0", result=result, **details)
        elif isinstance(gap, dict) and degree(gap):
            terms = {m: decimals(value) for m, value in gap.items()} if is_numerical(board) else gap
            boundary(board, model, i, j, terms, reason=reason)
            if len(logs) == 2 and not (model.symbols or model.prior_free):
                return gap
        reason = None if f"H_{i}_{j}" in board else reason
    return None
