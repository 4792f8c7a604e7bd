"""A feature whose probabilities are given in a table."""

import re

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table, result_of
from symbayes.errors import InputError
from symbayes.formula.latex import latex
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import INF, TIE, ZERO, Call, Expr, Group, Mul, Name, number
from symbayes.subjects.bayes.check.discrete import check_table
from symbayes.subjects.bayes.check.discrete_errors import check_table_errors
from symbayes.subjects.bayes.derive.criteria.ratio import Level, Ratio
from symbayes.subjects.bayes.derive.decisions.weights import general_loss, weights
from symbayes.subjects.bayes.derive.discrete.figures import WEIGHTED, draw_bars
from symbayes.subjects.bayes.derive.discrete.outcomes import (
    TOSS,
    best_actions,
    in_symbols,
    mark_ties,
    stakes,
    state_sums,
    summed,
    taken,
)
from symbayes.subjects.bayes.derive.totals import Chance, events, write_chances
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.notation import SHOWN_CLASSES, omega, region
from symbayes.wording import Phrase, maths, phrase

MAX_ENTRIES = 20_000
SHOWN_OUTCOMES, TABLED_CLASSES = 12, 3


def _outcomes(model: Model) -> list[str]:
    return list(dict.fromkeys(outcome for pattern in model.classes for outcome in pattern.params))


def _numbered(model: Model) -> tuple[list[int], list[str]]:
    """Return the number that stands for each outcome in a region, and its label. Whole numbers stand for themselves."""
    outcomes = _outcomes(model)
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", outcome) for outcome in outcomes):
        return list(map(int, outcomes)), outcomes
    places = list(range(1, len(outcomes) + 1))
    return places, [f"v_{{{k}}}" for k in places]


def _headings(model: Model) -> list[str | Phrase]:
    pairs = zip(_outcomes(model), _numbered(model)[1], strict=True)
    return [name if label == name else phrase("discrete.outcome", label=label, name=name) for name, label in pairs]


def _is_tabled(model: Model) -> bool:
    """Return whether the decisions are printed as one table of likelihood × prior."""
    few = len(_outcomes(model)) <= SHOWN_OUTCOMES and len(model.classes) <= TABLED_CLASSES
    return few and model.least_error and not model.symbols


def _joints(board: Board, model: Model) -> Table:
    def product(mass: Expr, i: int) -> Phrase:
        prior = board[f"prior_{i}"]
        return maths(rf"{latex(mass)} \times {latex(prior)} = {latex(board.work(Mul((mass, prior))))}")

    rows = tuple(
        (heading, *map(product, row, model.numbers), result_of(f"decision_at_{k}"))
        for k, (heading, row) in enumerate(zip(_headings(model), _values(model), strict=True), 1)
    )
    columns = (maths(rf"P(x \mid {omega(i)})P({omega(i)})") for i in model.numbers)
    return Table(phrase("discrete.joints"), (maths("x"), *columns, phrase("observation.decision")), rows, alone=True)


def _masses(model: Model) -> list[list[Expr]]:
    return [[Name(f"mass_{i}_{k}") for i in model.numbers] for k in range(1, len(_outcomes(model)) + 1)]


def _values(model: Model) -> list[list[Expr]]:
    return [[pattern.params.get(outcome, ZERO) for pattern in model.classes] for outcome in _outcomes(model)]


def ratio_of(board: Board, model: Model) -> Ratio:
    return Ratio(levels=[Level(*masses) for masses in _values(model)])


def _table(board: Board, model: Model) -> None:
    outcomes, labels = _outcomes(model), _numbered(model)[1]
    if len(outcomes) * len(model.classes) > MAX_ENTRIES:
        raise InputError(phrase("discrete.large-table", limit=MAX_ENTRIES), "class")
    board.section, values = phrase("discrete.section"), _values(model)
    head = (maths("x"), *(maths(rf"P(x \mid {omega(i)})") for i in model.numbers[:SHOWN_CLASSES]))
    rows = tuple(
        (heading, *(maths(latex(value)) for value in row[:SHOWN_CLASSES]))
        for heading, row in zip(_headings(model)[: 3 * SHOWN_OUTCOMES], values, strict=False)
    )
    whole = len(rows) == len(outcomes) and len(model.classes) <= SHOWN_CLASSES
    table = Table(phrase("discrete.table" if whole else "discrete.table-start"), head, rows, alone=True)
    board.given("outcome_count", "m", number(len(outcomes)), table=table, hidden=True)
    # The table of the decisions shows the probabilities again.
    after = () if _is_tabled(model) else ("outcome_count",)
    for k, (label, row) in enumerate(zip(labels, values, strict=True), 1):
        for i, value in enumerate(row, 1):
            details = {"hidden": True, "range": "probability", "after": after}
            board.given(f"mass_{i}_{k}", rf"P({label} \mid {omega(i)})", value, **details)
    for i in model.numbers if isinstance(model.at, str) else ():
        reason = board.once("discrete.observed", name=model.at)
        formula = f"mass_{i}_{outcomes.index(str(model.at)) + 1}"
        board.add(
            f"likelihood_{i}",
            rf"P(x \mid {omega(i)})",
            formula,
            result=board[formula],
            reason=reason,
            range="probability",
            after=("outcome_count",),
        )


def _rule(board: Board, model: Model) -> None:
    masses, values = _masses(model), _values(model)
    if model.symbols:
        in_symbols(board, model, masses)
        return
    best = best_actions(board, model, values)
    actions = taken(board, best)
    _decisions(board, model, actions)

    def chances(chosen: list[int]) -> dict[str, Expr]:
        return {e.name: summed(e, chosen, [row[e.truth - 1] for row in masses]) for e in events(board, model)}

    formulas = chances(actions)
    write_chances(board, model, lambda event: Chance(formulas[event.name]), phrase("discrete.sums"), discrete=True)
    state_sums(board, model, actions, list(zip(*masses, strict=True)), _numbered(model)[0])
    mark_ties(board, model, values, best)
    if len(masses) <= SHOWN_OUTCOMES and "tie_share" not in board:
        _routes(board, model)
    likeliest = taken(board, best_actions(board, model, values, priors=False)) if model.least_error else actions
    if likeliest != actions:
        decisions = {f"decision_at_{k}": Call("argmax", tuple(row)) for k, row in enumerate(masses, 1)}
        board.mistake("observation.priors-ignored", decisions | _regions(board, model, likeliest) | chances(likeliest))
    heights = [[evaluate(row[i - 1]) * evaluate(board[f"prior_{i}"]) for row in values] for i in model.numbers]
    places, labels = range(1, len(values) + 1), _numbered(model)[1]
    draw_bars(board, phrase("discrete.bars"), "region_1", places, heights, ("x", WEIGHTED), labels)


def _routes(board: Board, model: Model) -> None:
    """Let the chances follow from a student's own regions or decisions."""
    numbered, every = list(enumerate(_numbered(model)[0], 1)), frozenset(model.actions)
    for event in events(board, model) if len(every) <= SHOWN_CLASSES else ():
        for actions, start in ((event.actions, ""), (every - event.actions, "1 - ")):
            for test in ("member({place}, region_{a})", "cases(decision_at_{k} = {a}, 1, 0)"):
                terms = (
                    f"{test.format(place=place, a=a, k=k)}*mass_{event.truth}_{k}"
                    for k, place in numbered
                    for a in sorted(actions)
                )
                board.route(event.name, f"{start}({' + '.join(terms)})")


def _regions(board: Board, model: Model, actions: list[int]) -> dict[str, Expr]:
    members = sorted(zip(_numbered(model)[0], actions, strict=True))
    return {
        f"region_{a}": Group("{}", tuple(number(place) for place, action in members if action == a))
        for a in model.actions
    }


def _decisions(board: Board, model: Model, actions: list[int]) -> None:
    board.section, loss, labels = phrase("discrete.rule"), general_loss(board, model), _numbered(model)[1]
    how = "by-risk" if loss else "by-ratio" if "ratio_threshold" in board else "by-joint"
    for k, (row, label, action) in enumerate(zip(_masses(model), labels, actions, strict=True), 1):
        formula: Expr = Call("argmin" if loss else "argmax", stakes(weights(board, model), loss, row))
        if board.results.get("ratio_threshold") == INF:
            formula = number(action) if action != TOSS else TIE
        board.add(
            f"decision_at_{k}",
            (r"\hat\alpha" if loss else r"\hat\omega") + f"({label})",
            formula,
            "kept",
            kind="class",
            reason=board.once(f"discrete.{how}"),
            hidden=_is_tabled(model) or len(labels) > SHOWN_OUTCOMES or len(model.classes) > SHOWN_CLASSES,
        )
    decisions = tuple(f"decision_at_{k}" for k in range(1, len(labels) + 1))
    if _is_tabled(model):
        board.amend(decisions[-1:], table=_joints(board, model))
    tied, tossed = any(board[name] == TIE for name in decisions), "tie_share" in board
    ties = phrase("discrete.tossed" if tossed else "discrete.ties") if tied else ""
    for a, (name, members) in enumerate(_regions(board, model, actions).items(), 1):
        reason = phrase("discrete.by-number" if labels[0][0] == "v" else "discrete.regions", ties=ties)
        details = {"kind": "set", "after": decisions, "hidden": a > SHOWN_CLASSES or len(labels) > 5 * SHOWN_OUTCOMES}
        board.given(name, region(a), members, reason=reason if a == 1 else None, tied=tied and not tossed, **details)


DENSITIES = Stage(_table, check_table)
RULE = [Stage(_rule, check_table_errors)]
