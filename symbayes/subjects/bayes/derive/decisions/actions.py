"""The regions of actions under a loss that is more than a weight for each class, from the discriminants g_j."""

from itertools import combinations
from typing import NamedTuple

from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, div, is_number, mul, neg, sub
from symbayes.formula.choices import order
from symbayes.formula.polynomial import assemble, degree
from symbayes.formula.tree import EMPTY, ONE, ZERO, Call, Expr, Matrix, Name, Relation, names, substitute
from symbayes.subjects.bayes.derive.decisions.boundaries import all_of, between, scaled_left
from symbayes.subjects.bayes.derive.decisions.weights import Span, general_loss, spans
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import worked
from symbayes.subjects.common.notation import pair_label, region
from symbayes.wording import Phrase, phrase


class Lead(NamedTuple):
    """One action beats another where a function has the sign ``side``; with no function, everywhere or nowhere."""

    forms: tuple[Expr, ...]  # the function's formula, and its result
    side: int
    long: bool = False  # a sum of exponentials


def between_actions(board: Board, model: Model, loss: Matrix) -> None:
    """Write the boundaries and regions under any loss. Those that are not polynomials are hidden."""
    live = spans(loss) if len(model.classes) == 2 and not names(loss) else None
    leads: dict[tuple[int, int], Lead] = {}
    reason: Phrase | None = phrase("gaussians.actions")
    for a, b in combinations(model.actions, 2):
        if live is not None and not (a in live and b in live and _touch(live[a], live[b])):
            continue
        savings = [board.work(sub(other, own)) for own, other in zip(loss.rows[a - 1], loss.rows[b - 1], strict=True)]
        leads[a, b] = lead = _lead(board, model, savings)
        leads[b, a] = lead._replace(side=-lead.side)
        if lead.forms:
            formula, result = (Relation((form, ZERO), ("=",)) for form in lead.forms)
            name, label, said = f"H_{a}_{b}", f"H_{{{pair_label(a, b)}}}", None if lead.long else reason
            board.add(name, label, formula, result=result, kind="boundary", hidden=lead.long, reason=said)
            reason = reason if lead.long else None
    long = any(lead.long for lead in leads.values())
    if long:
        board.remark(f"g_{len(model.classes)}", phrase("gaussians.curved-regions"))
    for a in model.actions:
        own = [lead for (first, _), lead in leads.items() if first == a]
        empty = any(lead.side < 0 and not lead.forms for lead in own) or (live is not None and a not in live)
        curves = [(lead.forms, ">" if lead.side > 0 else "<") for lead in own if lead.forms]
        written, solved = (
            EMPTY if empty else all_of([Relation((forms[n], ZERO), (sign,)) for forms, sign in curves], model)
            for n in (0, 1)
        )
        reason = phrase("gaussians.action-regions") if a == 1 else None
        board.add(f"region_{a}", region(a), written, result=solved, kind="region", reason=reason, hidden=long)


def _touch(first: Span, second: Span) -> bool:
    return not (order(first.low, second.high) and order(first.high, second.low))


def _lead(board: Board, model: Model, savings: list[Expr]) -> Lead:
    """Return where one action beats another, which is where Σ savings_j exp(g_j) > 0."""
    used = {j: saving for j, saving in enumerate(savings, 1) if not is_number(saving, 0)}
    signs = {j: order(saving, ZERO) for j, saving in used.items() if not names(saving)}
    if len(signs) == len(used) and len(set(signs.values())) < 2:
        return Lead((), min(signs.values(), default=1))
    first = min(used)
    if len(signs) == len(used) == 2:
        second = max(used)
        odds = board.work(neg(div(used[first], used[second])))
        shift = ZERO if odds == ONE else Call("ln", (odds,))
        terms = between(board, model, first, second)
        terms[()] = constant = worked(board, add((terms.get((), ZERO), shift)))
        if not degree(terms) and not names(constant):
            return Lead((), order(constant, ZERO) * signs[first] or 1)
        factor, left = scaled_left(board, terms, (first, second))
        ahead, behind = add((Name(f"g_{first}"), shift)), Name(f"g_{second}")
        formula = sub(ahead, behind) if factor > 0 else sub(behind, ahead)
        return Lead((formula, left), signs[first] if factor > 0 else -signs[first])
    later = [j for j in used if j != first]
    total = add([*(mul((used[j], Call("exp", (Name(f"gap_{j}"),)))) for j in later), used[first]])
    by_name = {f"gap_{j}": sub(Name(f"g_{j}"), Name(f"g_{first}")) for j in later}
    by_value = {f"gap_{j}": assemble(between(board, model, j, first)) for j in later}
    result = substitute(total, by_value)
    return Lead((substitute(total, by_name), result), 1, True) if names(result) else Lead((), order(result, ZERO) or 1)


def scores(board: Board, model: Model) -> list[Expr]:
    """Return a formula for each action, of which the largest wins."""
    g = [board[f"g_{i}"] for i in model.numbers]
    if not (loss := general_loss(board, model)):
        return g
    shares = [Call("exp", (sub(own, Call("max", tuple(g))),)) for own in g]
    return [neg(add(map(mul, zip(row, shares, strict=True)))) for row in loss.rows]
