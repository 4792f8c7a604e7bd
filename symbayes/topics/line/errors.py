"""The error integrals, written out and then closed by each family's distribution function."""

from typing import NamedTuple

from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, mul, sub
from symbayes.formula.latex import latex
from symbayes.formula.parse import parse
from symbayes.formula.tree import ONE, ZERO, Add, Call, Expr, Group, Matrix, Name, Neg, Relation, names, substitute
from symbayes.topics.line.families import own
from symbayes.topics.line.layout import Cut, Layout
from symbayes.topics.line.regions import Partition
from symbayes.topics.line.signs import ENDS
from symbayes.topics.notation import SHOWN_CLASSES, listed, omega
from symbayes.wording import phrase

SHOWN_CHANCES = 4


class Mass(NamedTuple):
    """A probability under one class: its closed form, and the limits of the integrals that it closes."""

    formula: Expr
    limits: list[tuple[Expr, Expr]]


def _tail(layout: Layout, i: int, cut: Cut, side: str) -> Expr:
    """Class i's probability "below" or "above" a point inside its support."""
    piece = layout.piece(i, cut, cut)
    return substitute(own(getattr(piece, side), i), {"x": cut.formula})


def mass(layout: Layout, i: int, runs: list[tuple[Cut, Cut]]) -> Mass:
    first, last = layout.spans[i][0].low, layout.spans[i][-1].high
    terms: list[Expr] = []
    limits = []
    for low, high in runs:
        if layout.order(high, first) <= 0 or layout.order(last, low) <= 0:
            continue
        from_start, to_end = layout.order(low, first) <= 0, layout.order(last, high) <= 0
        limits.append(((first if from_start else low).formula, (last if to_end else high).formula))
        if from_start:
            terms.append(ONE if to_end else _tail(layout, i, high, "below"))
        elif to_end:
            terms.append(_tail(layout, i, low, "above"))
        elif layout.signs.number(low.value) < layout.place(i)[0]:
            terms += _tail(layout, i, high, "below"), Neg(_tail(layout, i, low, "below"))
        else:  # Two small tails lose no digits in their difference.
            terms += _tail(layout, i, low, "above"), Neg(_tail(layout, i, high, "above"))
    return Mass(Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else ZERO, limits)


def _anywhere(layout: Layout, i: int, runs: list[tuple[Cut, Cut]]) -> list[Expr]:
    """The same probability for a student whose threshold lies on another piece of the density, if it has pieces."""
    spans = layout.spans[i]
    if len(spans) == 1 and spans[0].low.value in ENDS:
        return []

    def below(cut: Cut) -> Expr:
        if cut.value in ENDS:
            return ONE if ENDS[cut.value] > 0 else ZERO
        rows = [(spans[0].piece.low, "0"), *((span.piece.high, span.piece.below) for span in spans)]
        parts = [part for end, value in rows for part in (Relation((parse("x"), own(end, i)), ("<=",)), own(value, i))]
        return substitute(Call("cases", (*parts, ONE)), {"x": cut.formula})

    return [add(sub(below(high), below(low)) for low, high in runs)]


def _integrals(board: Board, i: int, limits: list[tuple[Expr, Expr]]) -> str:
    labels = {name: board.steps[name].label for ends in limits for name in names(Add(ends))}
    ends = ((latex(low, labels), latex(high, labels)) for low, high in limits)
    return " + ".join(rf"\int_{{{low}}}^{{{high}}} p(x \mid {omega(i)})\,dx" for low, high in ends)


def _write(layout: Layout, name: str, label: str, i: int, runs: list[tuple[Cut, Cut]], **details: object) -> Mass:
    found = mass(layout, i, runs)
    layout.board.add(
        name,
        label,
        found.formula,
        "factored",
        None,
        _anywhere(layout, i, runs),
        definition=_integrals(layout.board, i, found.limits),
        range="probability",
        after=("thresholds", f"region_{i}", f"density_{i}"),
        **details,
    )
    return found


def errors(layout: Layout, partition: Partition) -> None:
    board, model = layout.board, layout.model
    board.section = phrase("line.errors")
    others = {i: set(model.numbers) - {i} for i in model.numbers}
    weighted = []
    for i in model.numbers:
        reason = phrase("line.class-errors-phi" if "sd_1" in board else "line.class-errors") if i == 1 else None
        boxed = bool(model.alpha) and i != model.constrain
        runs, hidden = partition.runs(others[i]), i > SHOWN_CLASSES
        limits = _write(
            layout, f"error_{i}", f"P_{{{i}}}(e)", i, runs, reason=reason, hidden=hidden, boxed=boxed
        ).limits
        written = board.steps[f"error_{i}"].definition
        weighted += [f"P({omega(i)})" + (rf"\left({written}\right)" if limits[1:] else written)] if limits else []
    board.add(
        "error",
        "P(e)",
        listed("prior_{i}*error_{i}", model, " + "),
        "factored",
        definition=" + ".join(weighted) if len(model.classes) <= 3 else "",
        reason=phrase("line.error"),
        range="probability",
        boxed=model.rule == "min-error",
    )
    wrong = {f"error_{i}": sub(ONE, board.steps[f"error_{i}"].formula.tree) for i in model.numbers}
    for slipped in [wrong.keys(), *(([name] for name in wrong) if len(wrong) == 2 else ())]:
        board.mistake("slips.wrong-tail", {name: wrong[name] for name in slipped})
    board.mistake("slips.tails-without-priors", {"error": listed("error_{i}", model, " + ")})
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


def _class_costs(loss: Matrix) -> list[Expr] | None:
    """The cost of an error on each class, if that is all there is to the losses, but for one cost of rejecting."""
    count = loss.shape[1]
    wrong = [{row[j] for i, row in enumerate(loss.rows[:count]) if i != j} for j in range(count)]
    rejections = {cost for row in loss.rows[count:] for cost in row}
    simple = len(rejections) < 2 and all(len(wrong[j]) == 1 and loss.rows[j][j] == ZERO for j in range(count))
    return [costs.pop() for costs in wrong] if simple else None


def chances(layout: Layout, partition: Partition) -> None:
    """The chance of each action under each class, and from them the risk of a rule with any losses."""
    board, model, count = layout.board, layout.model, len(layout.model.classes)
    assert model.loss
    board.section = phrase("criteria.risk")
    by_class = _class_costs(model.loss)
    terms: list[tuple[int, Expr, Expr]] = []
    for action in sorted({*partition.winners}):
        for j, cost in enumerate(model.loss.rows[action - 1], 1):
            if action > count or (cost != ZERO and not by_class):
                name, label = f"chance_{action}_{j}", rf"P(\alpha_{{{action}}} \mid {omega(j)})"
                details = {"reason": None if terms else phrase("line.chances"), "hidden": count > SHOWN_CHANCES}
                _write(layout, name, label, j, partition.runs({action}), **details)
                if count == 2 and action == 3 - j:
                    board.route(name, f"error_{j}")
                terms.append((action, cost, parse(f"prior_{j}*{name}")))
    routes: list[Expr] = []
    risk = add(mul((cost, term)) for _, cost, term in terms)
    rejecting: Expr = ZERO
    if len(model.loss.rows) > count:
        rejected = add(term for action, _, term in terms if action > count)
        board.add("reject_rate", "P(r)", rejected, "factored", reason=phrase("line.reject-rate"), range="probability")
        rejecting = mul((model.loss.rows[-1][0], Name("reject_rate")))
    if by_class:
        errors = add(mul((cost, parse(f"prior_{j}*error_{j}"))) for j, cost in enumerate(by_class, 1))
        routes, risk = [add((errors, risk)), add((errors, rejecting))], add((errors, rejecting))
        risk = add((mul((by_class[0], Name("error"))), rejecting)) if len(set(by_class)) == 1 else risk
    routes = [route for route in routes if route != risk]
    board.add("risk", "R", risk, "factored", None, routes, reason=phrase("criteria.overall"), boxed=True)
