"""The error integrals, written out and then closed by each class's tails."""

from typing import Any, NamedTuple

import numpy as np

from symbayes.calculus.integrals import standard_form
from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, neg, sub
from symbayes.formula.latex import latex
from symbayes.formula.numeric import estimate
from symbayes.formula.parse import parse
from symbayes.formula.stored import Formula
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Call,
    Expr,
    Group,
    Integral,
    Name,
    Neg,
    Num,
    Relation,
    decimal,
    substitute,
    sum_of,
)
from symbayes.subjects.bayes.derive.decisions.weights import is_plain
from symbayes.subjects.bayes.derive.line.layout import Cut, Layout
from symbayes.subjects.bayes.derive.line.signs import ENDS
from symbayes.subjects.bayes.derive.line.thresholds import Partition
from symbayes.subjects.bayes.derive.totals import write_error, write_risk
from symbayes.subjects.common.notation import SHOWN_CLASSES, omega
from symbayes.wording import Phrase, phrase

SHOWN_CHANCES = 4


class Mass(NamedTuple):
    """A probability under one class: its formula, and the limits of its integrals.

    Where those have no closed form the formula is the integrals themselves, and ``numerical`` is their value.
    """

    formula: Expr
    limits: list[tuple[Cut, Cut]]
    numerical: Expr | None = None


def mass(layout: Layout, i: int, runs: list[tuple[Cut, Cut]]) -> Mass:
    first, last, tails = layout.segments[i][0].low, layout.segments[i][-1].high, layout.tails(i)
    met = [(low, high) for low, high in runs if layout.order(high, first) > 0 and layout.order(last, low) > 0]
    limits = [
        (first if layout.order(low, first) <= 0 else low, last if layout.order(last, high) <= 0 else high)
        for low, high in met
    ]
    if tails is None and limits and limits != [(first, last)]:
        return Mass(_integrals(i, limits), limits, None if layout.model.symbols else _by_quadrature(layout, i, limits))

    def tail(cut: Cut, side: int) -> Expr:
        """Return the probability below (0) or above (1) a point inside the support."""
        assert tails
        return substitute(layout.own(tails[layout.place(i, cut, cut) or 0][side], i), {"x": cut.formula})

    terms: list[Expr] = []
    for low, high in limits:
        if low is first:
            terms.append(ONE if high is last else tail(high, 0))
        elif high is last:
            terms.append(tail(low, 1))
        elif layout.number(low) < layout.profiles[i].centre:
            terms += tail(high, 0), Neg(tail(low, 0))
        else:  # Two small tails lose no digits in their difference.
            terms += tail(low, 1), Neg(tail(high, 1))
    return Mass(_joined(terms), limits)


def _joined(terms: list[Expr]) -> Expr:
    """Return a sum of tails with its constants as one, which comes first."""
    signed = [(True, term.arg) if isinstance(term, Neg) else (False, term) for term in terms]
    parts = [neg(part) if minus else part for minus, term in signed for part in getattr(term, "terms", (term,))]
    constant = add(part for part in parts if isinstance(part, Num))
    return sum_of([*([] if constant == ZERO else [constant]), *(part for part in parts if not isinstance(part, Num))])


def _integrals(i: int, limits: list[tuple[Cut, Cut]]) -> Expr:
    return sum_of([Integral(Name(f"density_{i}"), "x", low.formula, high.formula) for low, high in limits])


def _by_quadrature(layout: Layout, i: int, limits: list[tuple[Cut, Cut]]) -> Expr:
    """Integrate as a marker would; or else, as at a singular end, by the method that the check uses."""
    value, error = estimate(
        layout.value(_integrals(i, [(Cut(a.value, a.value), Cut(b.value, b.value)) for a, b in limits])), {}
    )
    if not error < 1e-11 * value:
        ends = np.array([layout.number(cut) for pair in limits for cut in pair])
        value = np.exp(layout.profiles[i].log_masses(ends)[1::2]).sum()
    return decimal(min(value, 1))


def _anywhere(layout: Layout, i: int, runs: list[tuple[Cut, Cut]]) -> list[Expr]:
    """Return the same probability for a student whose threshold lies on another piece of the density."""
    segments, tails = layout.segments[i], layout.tails(i)
    if not (layout.breaks[i] and tails):
        return []

    def below(cut: Cut) -> Expr:
        if cut.value in ENDS:
            return ONE if ENDS[cut.value] > 0 else ZERO
        rows = [
            (segments[0].low, ZERO),
            *((segment.high, tail.below) for segment, tail in zip(segments, tails, strict=True)),
        ]
        parts = [p for end, tail in rows for p in (Relation((parse("x"), end.formula), ("<=",)), layout.own(tail, i))]
        return substitute(Call("cases", (*parts, ONE)), {"x": cut.formula})

    return [add(sub(below(high), below(low)) for low, high in runs)]


def _latex(board: Board, tree: Expr) -> str:
    return latex(tree, {name: board.steps[name].label for name in Formula(tree).names if name in board})


def _written(layout: Layout, i: int, limits: list[tuple[Cut, Cut]]) -> str:
    ends = ((_latex(layout.board, low.formula), _latex(layout.board, high.formula)) for low, high in limits)
    return " + ".join(rf"\int_{{{low}}}^{{{high}}} p(x \mid {omega(i)})\,dx" for low, high in ends)


def _standard(layout: Layout, i: int) -> Expr | None:
    """Return z as a formula in x, if that makes class i's density the standard normal one."""
    piece = layout.segments[i][0].piece
    form = standard_form(piece.integrand, piece.positive) if piece.whole else None
    return form and piece.own(form, i)


def _substituted(layout: Layout, i: int, limits: list[tuple[Cut, Cut]]) -> str:
    """Return the integrals again in z, if the density is normal in z and they are few enough to fit a line."""
    standard, (first, last, _) = _standard(layout, i), layout.segments[i][0]
    if not standard or not 0 < len(limits) <= 2:
        return ""

    def end(cut: Cut) -> str:
        if cut is first or cut is last:
            return r"-\infty" if cut is first else r"\infty"
        return _latex(layout.board, substitute(standard, {"x": cut.formula}))

    return " = " + " + ".join(rf"\int_{{{end(low)}}}^{{{end(high)}}} \varphi(z)\,dz" for low, high in limits)


def _is_halved(board: Board) -> bool:
    """Tell whether one threshold parts two regions, so that a sentence can state them."""
    return "threshold_1" in board and "threshold_2" not in board and "region_3" not in board


def _write(layout: Layout, name: str, label: str, i: int, runs: list[tuple[Cut, Cut]], **details: Any) -> Mass:
    found, board = mass(layout, i, runs), layout.board
    shown = [] if _is_halved(board) else [f"region_{k}" for k in layout.model.actions[:SHOWN_CLASSES]]
    if found.numerical:
        details |= {"numerical": True, "remark": phrase("line.by-quadrature-only")}
    unclosed = isinstance(found.formula, Integral) or found.numerical
    board.add(
        name,
        label,
        found.formula,
        "factored",
        found.numerical,
        _anywhere(layout, i, runs),
        definition="" if unclosed else _written(layout, i, found.limits) + _substituted(layout, i, found.limits),
        integrals=Formula(_integrals(i, found.limits)),
        range="probability",
        after=("thresholds", f"density_{i}", *shown),
        **details,
    )
    return found


def _argument(layout: Layout, partition: Partition) -> Phrase:
    """Return why the errors are these integrals, and the substitution that closes them."""
    board, model = layout.board, layout.model
    two = len(model.classes) == 2 and model.least_error
    why = phrase("line.error-argument" if two else "line.class-errors")
    if _is_halved(board):
        first, second = (f"x {'<' if partition.winners[0] == i else '>'} t" for i in (1, 2))
        why = phrase("line.halves", first=first, second=second, why=why)
    standards = {i: z for i in model.numbers[:SHOWN_CLASSES] if (z := _standard(layout, i))}
    why = phrase("line.by-components", why=why) if "mixture" in model.families else why
    if not standards or len(partition.winners) == 1:
        return why
    if all(layout.parameters[i] for i in standards):
        changes = r"z = (x - \mu_i)/\sigma_i"
    else:
        changes = r",\quad ".join(f"z = {_latex(board, z)}" for z in standards.values())
    return phrase("line.then-substitute", why=why, changes=changes)


def errors(layout: Layout, partition: Partition) -> None:
    board, model = layout.board, layout.model
    board.section = phrase("line.errors")
    weighted = []
    for i in model.numbers:
        reason = _argument(layout, partition) if i == 1 else None
        boxed = bool(model.alpha) and i != model.constrain
        runs, hidden = partition.runs(set(model.numbers) - {i}), i > SHOWN_CLASSES
        found = _write(layout, f"error_{i}", f"P_{{{i}}}(e)", i, runs, reason=reason, hidden=hidden, boxed=boxed)
        if written := _written(layout, i, found.limits):
            weighted.append(f"P({omega(i)})" + (rf"\left({written}\right)" if found.limits[1:] else written))
    write_error(board, model, definition=" + ".join(weighted) if len(model.classes) <= 3 else "")
    wrong = {f"error_{i}": sub(ONE, board.steps[f"error_{i}"].formula.tree) for i in model.numbers}
    for slipped in [wrong.keys(), *(([name] for name in wrong) if len(wrong) == 2 else ())]:
        board.mistake("slips.wrong-tail", {name: wrong[name] for name in slipped})
    _one_root(layout, partition)


def _one_root(layout: Layout, partition: Partition) -> None:
    if len(partition.winners) != 3 or len(layout.model.classes) != 2 or set(partition.winners) != {1, 2}:
        return
    for missed in (partition.without(0), partition.without(1)):
        formulas: dict[str, Expr] = {"thresholds": Group("{}", (missed.cuts[1].formula,))}
        for i in (1, 2):
            formulas[f"region_{i}"] = missed.region(i)
            formulas[f"error_{i}"] = mass(layout, i, missed.runs({3 - i})).formula
        layout.board.mistake("line.one-root", formulas)


def chances(layout: Layout, partition: Partition) -> None:
    """Write the chance of each action under each class, and from them the risk of a rule with any losses."""
    board, model, count = layout.board, layout.model, len(layout.model.classes)
    assert model.loss
    board.section = phrase("criteria.risk")
    plain = is_plain(model.loss)
    reason: Phrase | None = phrase("line.chances")
    for action in sorted({*partition.winners}):
        for j, cost in enumerate(model.loss.rows[action - 1], 1):
            if action > count or (cost != ZERO and not plain):
                name, label = f"chance_{action}_{j}", rf"P(\alpha_{{{action}}} \mid {omega(j)})"
                _write(layout, name, label, j, partition.runs({action}), reason=reason, hidden=count > SHOWN_CHANCES)
                reason = None
                if count == 2 and action == 3 - j:
                    board.route(name, f"error_{j}")
    write_risk(board, model, model.loss)
