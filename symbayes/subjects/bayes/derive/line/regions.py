"""The regions between the thresholds, their boundaries, and the decision that they give."""

import re
from itertools import pairwise
from typing import Any

from symbayes.calculus.pieces import X
from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import mul, sub
from symbayes.formula.numeric import decimals, evaluate
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import Polynomial, assemble, degree
from symbayes.formula.precedence import unsigned
from symbayes.formula.stored import Formula
from symbayes.formula.tree import TIE, ZERO, Add, Call, Expr, Name, Neg, Relation, number, substitute
from symbayes.models.densities import between
from symbayes.subjects.bayes.derive.criteria import BY_RATIO
from symbayes.subjects.bayes.derive.decisions.boundaries import any_of
from symbayes.subjects.bayes.derive.line.decision_intervals import DecisionInterval
from symbayes.subjects.bayes.derive.line.layout import START, Layout
from symbayes.subjects.bayes.derive.line.thresholds import GAP, Partition
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.notation import SHOWN_CLASSES, pair_label, region
from symbayes.wording import Phrase, phrase


def support(layout: Layout) -> None:
    if layout.support[0][0].value == START.value:
        return
    formula = any_of([between(low.formula, high.formula) for low, high in layout.support])
    result, reason = substitute(formula, layout.board.results), phrase("line.support")
    layout.board.add("support", r"\mathcal{X}", formula, result=result, kind="region", reason=reason, domain="support")


def mark_ties(board: Board, model: Model, intervals: list[DecisionInterval], partition: Partition) -> None:
    """Mark the steps whose results depend on how a tied interval, or a gap between two supports, is shared out."""
    arbitrary = ""
    if any(interval.tied for interval in intervals):
        arbitrary = r"thresholds|adjacent|reject_rate|(threshold|distance|region|chance|H)_.*"
        # Under Neyman–Pearson and minimax, the interval is shared out so as to fix the two errors.
        if not model.prior_free:
            arbitrary += r"|error_\d+|error" if model.loss else r"|error_\d+"
    elif any(cut.origin == GAP for cut in partition.cuts):
        arbitrary = r"thresholds|(threshold|distance|H)_.*"
    board.amend([name for name in board.steps if re.fullmatch(arbitrary, name)], tied=True)


def _less(value: Expr) -> Expr:
    """Return x − value, term by term."""
    terms = map(unsigned, value.terms if isinstance(value, Add) else (value,))
    return X if value == ZERO else Add((X, *(term if minus else Neg(term) for minus, term in terms)))


def point_boundaries(board: Board, partition: Partition) -> None:
    """Write H_i_j as the equation of the thresholds between two regions, where the g_i are not logarithms."""
    pairs: dict[tuple[int, ...], list[int]] = {}
    for k, pair in enumerate(pairwise(partition.winners), 1):
        pairs.setdefault(tuple(sorted(pair)), []).append(k)
    reason: Phrase | None = phrase("line.point-boundaries")
    for (i, j), places in sorted(pairs.items()):
        first, equations = places[0], {partition.cuts[k].equation for k in places}
        if len(places) == 2 and len(equations) == 1 and f"quadratic_{first}" in board:
            formula = parse(f"quadratic_{first}*x^2 + linear_{first}*x + constant_{first} = 0")
            result = board.work(formula, "primitive")
            result = decimals(result) if board.steps[f"threshold_{first}"].numerical else result
        else:
            formula = Relation((mul(sub(X, Name(f"threshold_{k}")) for k in places), ZERO), ("=",))
            result = Relation((mul(_less(board[f"threshold_{k}"]) for k in places), ZERO), ("=",))
        details: dict[str, Any] = {"kind": "boundary", "reason": reason, "hidden": j > SHOWN_CLASSES}
        board.add(f"H_{i}_{j}", f"H_{{{pair_label(i, j)}}}", formula, result=result, **details)
        reason = None


def _rejecting(model: Model, i: int) -> Phrase | None:
    return phrase("line.reject-region", i=i) if i == len(model.actions) == len(model.classes) + 1 else None


def _inequality(board: Board, lead: Polynomial) -> None:
    """Show the first region as the solution of g_1 − g_2 > 0."""
    shape = "line" if degree(lead) == 1 else "parabola"
    way = "up" if evaluate(lead[max(lead, key=len)]) > 0 else "down"
    reason = phrase("line.inequality", then=phrase(f"line.{shape}-{way}"))
    board.amend(["region_1"], reason=reason, written=Formula(Relation((assemble(lead), ZERO), (">",))))
    board.amend(["region_1"], after=(*board.steps["region_1"].after, "g_1", "g_2"))
    board.amend(["region_2"], reason=phrase("line.other-region"), after=("region_1",))


def regions(board: Board, model: Model, partition: Partition, lead: Polynomial | None) -> None:
    """Write the regions and the decision. ``lead`` is g_1 − g_2, if that is a polynomial."""
    given = model.prior_free and len(partition.winners) == 2
    for i in model.actions:
        formula = partition.region(i)
        board.add(
            f"region_{i}",
            region(i),
            formula,
            result=substitute(formula, board.results),
            kind="region",
            reason=phrase("line.given-regions" if given else "line.regions") if i == 1 else None,
            remark=phrase("line.never", i=i) if i not in partition.winners else _rejecting(model, i),
            after=("thresholds", "support") if "support" in board else ("thresholds",),
            hidden=i > SHOWN_CLASSES,
        )
    if lead and degree(lead) == len(partition.winners) - 1 <= 2:
        _inequality(board, lead)
    if len(model.actions) == 2:
        board.mistake("slips.inequality-reversed", {f"region_{i}": partition.region(3 - i) for i in (1, 2)})
    if "observation" in board:
        _decision(board, model, partition)


def _by_side(partition: Partition) -> Expr:
    """Return the decision, from the side of each threshold on which the observation lies."""
    rows: list[Expr] = []
    for cut, winner in zip(partition.cuts[1:-1], partition.winners, strict=False):
        sides = Name("observation"), cut.formula
        rows += Relation(sides, ("<",)), number(winner), Relation(sides, ("=",)), TIE
    last = number(partition.winners[-1])
    return Call("cases", (*rows, last)) if rows else last


def _decision(board: Board, model: Model, partition: Partition) -> None:
    """Write the decision if the posteriors have not given it, and the other ways to it."""
    by_side = _by_side(partition)
    if "decision" not in board and ("ratio_threshold" not in board or board.work(BY_RATIO, "kept") == TIE):
        # The regions settle what the ratio leaves open. With θ = 0, that is where only ω2 can occur.
        formula = number(2) if board.results.get("ratio_threshold") == ZERO else by_side
        reason, after = phrase("line.decision"), ("observation", "region_2")
        board.add("decision", r"\hat\omega", formula, "kept", kind="class", reason=reason, after=after, boxed=True)
        return
    if "decision" not in board:
        board.add(
            "decision", r"\hat\omega", BY_RATIO, "kept", kind="class", reason=phrase("criteria.decision"), boxed=True
        )
    # The regions say something else on an interval that is tied, and at a point where a density jumps.
    if model.symbols or board.work(by_side, "kept") == board["decision"]:
        board.route("decision", by_side)
    if "g_1" in board:
        board.route("decision", f"argmax({', '.join(f'at(g_{i}, observation)' for i in model.actions)})")
