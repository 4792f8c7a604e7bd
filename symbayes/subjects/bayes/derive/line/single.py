"""Neyman–Pearson and minimax among the rules that have just one threshold, as books often ask.

Such a rule need not be a test of the likelihood ratio, so there is no θ. The class that lies to the left gets x < t.
"""

from typing import Any

import numpy as np

from symbayes.calculus.pieces import X
from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.tree import Call, Expr, Matrix, Name, Num, Relation, decimal
from symbayes.numerics.tradeoff import Goal
from symbayes.subjects.bayes.check.line import check_single_threshold
from symbayes.subjects.bayes.derive.criteria import threshold
from symbayes.subjects.bayes.derive.criteria.losses import is_sensible, misread, require_sensible
from symbayes.subjects.bayes.derive.line import errors, regions, thresholds
from symbayes.subjects.bayes.derive.line.decision_intervals import DecisionInterval
from symbayes.subjects.bayes.derive.line.figures import figures
from symbayes.subjects.bayes.derive.line.layout import END, START, Cut, Layout
from symbayes.subjects.bayes.derive.line.minimax import write_equaliser
from symbayes.subjects.bayes.derive.line.quantiles import LIMIT, REST
from symbayes.subjects.bayes.derive.line.ratios import point_where, quantile
from symbayes.subjects.bayes.model import Model
from symbayes.wording import phrase


def _left_class(layout: Layout) -> int:
    """Return the one with the lower median. With symbols, the order of two locations becomes an assumption."""
    for key in {"mean", "location"} & layout.parameters[1] & layout.parameters[2]:
        if sign := layout.signs.order(layout.board[f"{key}_1"], layout.board[f"{key}_2"]):
            return 1 if sign < 0 else 2
    median = point_where(layout, lambda first, _: first[0] - 0.5)
    return 1 if np.exp(layout.profiles[2].log_masses(np.array([median]))[0]) <= 0.5 + 1e-9 else 2


def _meeting(layout: Layout, left: int, goal: dict[str, Expr]) -> Expr:
    """Return the threshold at which the errors meet a goal, numerically."""
    numbers = Goal(*map(layout.signs.number, goal.values()))
    return decimal(point_where(layout, lambda one, two: numbers.miss((one[2 - left], two[left - 1]))))


def _held(layout: Layout, left: int, held: int) -> Expr | None:
    """Return the threshold that gives one class the error α; None if symbols leave it without a formula."""
    formula = quantile(layout, held, *((REST, LIMIT) if held == left else (LIMIT, REST)))
    if formula or layout.model.symbols:
        return formula
    return _meeting(layout, left, threshold.held(layout.board["error_limit"], held))


def _neyman_pearson(layout: Layout, left: int) -> None:
    board, held = layout.board, layout.model.constrain
    threshold.write_limit(board, layout.model, phrase("line.single-limit", held=held))
    if not (formula := _held(layout, left, held)):
        raise InputError(phrase("criteria.needs-numbers"), "rule")
    reason = phrase("line.single-quantile", left=left, held=held, side=">" if held == left else "<")
    after = ("error_limit", "density_1", "density_2")
    details: dict[str, Any] = {"reason": reason, "after": after, "boxed": True}
    if isinstance(formula, Num):  # Mistakes and follow-through search for it again.
        here = Cut(formula, X)
        error = errors.mass(layout, held, [(here, END) if held == left else (START, here)]).formula
        details |= {"result": formula, "written": formula, "numerical": True}
        formula = Call("findroot", (Relation((error, Name("error_limit")), ("=",)), formula))
    board.add("threshold_1", "t", formula, "factored", **details)
    for code, slip in (("criteria.wrong-error-held", (left, 3 - held)), ("slips.wrong-tail", (3 - left, held))):
        with layout.signs.aside():
            if wrong := _held(layout, *slip):
                board.mistake(code, {"threshold_1": wrong})


def _minimax(layout: Layout, left: int, loss: Matrix) -> None:
    require_sensible(layout.board, loss)
    write_equaliser(layout, _meeting(layout, left, threshold.equalised(loss)), left, "line.single-equaliser")
    for code, wrong in misread(layout.model).items():
        if not layout.model.symbols and is_sensible(wrong) and wrong.rows[0][0] == wrong.rows[1][1]:
            layout.board.mistake(code, {"threshold_1": _meeting(layout, left, threshold.equalised(wrong))})


def _rule(board: Board, model: Model) -> None:
    layout = Layout(board, model)
    left = _left_class(layout)
    regions.support(layout)
    board.section = phrase("line.thresholds-section")
    if model.loss:
        _minimax(layout, left, model.loss)
    else:
        _neyman_pearson(layout, left)
    cut = layout.cut(Name("threshold_1"), "line.at-quantile")
    halves = [DecisionInterval(START, cut, left), DecisionInterval(cut, END, 3 - left)]
    partition = thresholds.thresholds(layout, halves)
    regions.regions(board, model, partition, None)
    errors.errors(layout, partition)
    figures(layout, partition)


SINGLE_THRESHOLD = Stage(_rule, check_single_threshold)
