"""The threshold θ on the likelihood ratio that each criterion sets."""

from collections.abc import Callable
from functools import partial
from math import exp, isinf, log
from typing import NamedTuple

import numpy as np

from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.formula.arithmetic import add, is_number, sub
from symbayes.formula.choices import order
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import INF, ONE, ZERO, Call, Div, Expr, Matrix, Relation, decimal, names, substitute
from symbayes.numerics.tradeoff import SAME_LEVEL, Goal, Tradeoff, normal_errors
from symbayes.subjects.bayes.derive.criteria.losses import (
    CLASS_RISKS,
    RATIO,
    is_sensible,
    misread,
    require_sensible,
    with_losses,
)
from symbayes.subjects.bayes.derive.criteria.ratio import Level, Ratio, RatioOf
from symbayes.subjects.bayes.derive.decisions.weights import defining_steps
from symbayes.subjects.bayes.model import Model
from symbayes.wording import Phrase, phrase

# What an error on each class costs beyond the right choice.
_FIRST, _SECOND = r"\lambda_{21} - \lambda_{11}", r"\lambda_{12} - \lambda_{22}"
# The share of a level that makes first·e1 − second·e2 = target, from the errors elsewhere and the level's masses.
_SHARE = "(first*(e1 + m1) - second*e2 - target)/(first*m1 + second*m2)"


class Test(NamedTuple):
    """Choose ω1 where l(x) is above ``threshold``, and with the chance ``share`` where it is equal."""

    threshold: Expr
    share: Expr = ONE
    exact: bool = True
    exact_share: bool = True
    short: bool = False  # whether one class's error reaches zero before the goal is met
    searched: float | None = None  # ln θ, if a search found it


def _finite(ratio: Ratio) -> list[Level]:
    return [level for level in ratio.levels if not is_number(level.first, 0) and not is_number(level.second, 0)]


def tradeoff(board: Board, ratio: Ratio) -> Tradeoff:
    levels = _finite(ratio)
    masses = np.array([[evaluate(mass) for mass in level] for level in levels]).reshape(-1, 2).T
    logs = [
        log(first / second) if min(first, second) > 1e-290 else evaluate(Call("ln", (Div(*level),)))
        for level, (first, second) in zip(levels, masses.T, strict=True)
    ]
    smooth = partial(normal_errors, evaluate(board[ratio.distance])) if ratio.distance else ratio.errors
    return Tradeoff(smooth or (lambda _: (0, 0)), np.array(logs), masses)


def held(alpha: Expr, constrain: int) -> dict[str, Expr]:
    """Return the goal that one class's error is α."""
    values = (ONE, ZERO, alpha) if constrain == 1 else (ZERO, ONE, sub(ZERO, alpha))
    return dict(zip(Goal._fields, values, strict=True))


def equalised(loss: Matrix) -> dict[str, Expr]:
    """Return the goal that both classes have the same risk."""
    gaps = ("l21 - l11", "l12 - l22", "l22 - l11")
    return {name: with_losses(gap, loss) for name, gap in zip(Goal._fields, gaps, strict=True)}


def solve(board: Board, ratio: Ratio, goal: dict[str, Expr]) -> Test:
    if not (ratio.errors or ratio.levels or ratio.distance) or any(map(names, _inputs(board, ratio, goal))):
        raise InputError(phrase("criteria.needs-numbers"), "rule")
    curve, levels = tradeoff(board, ratio), _finite(ratio)
    c = curve.threshold(Goal(*map(evaluate, goal.values())))
    if not c and (ratio.errors or ratio.distance) and max(curve.errors(0)) < 1e-290:
        raise InputError(phrase("criteria.too-far"), "rule")
    if isinf(c) and (ratio.errors or ratio.distance):
        return Test(INF if c > 0 else ZERO, short=True)
    if isinf(c):
        last = levels[int((curve.levels * np.sign(c)).argmax())] if levels else Level(ONE, ONE)
        return Test(board.work(Div(*last)), ZERO if c > 0 and levels else ONE, short=True)
    tied = [level for level, place in zip(levels, curve.levels, strict=True) if abs(place - c) <= SAME_LEVEL]
    if not tied:
        return Test(_exponential(c), exact=False, searched=c) if c or ratio.errors or ratio.distance else Test(ONE)
    masses = {"m1": add(level.first for level in tied), "m2": add(level.second for level in tied)}
    if ratio.errors:
        first, second = curve.errors(c, 1)[0], curve.errors(c, 0)[1]
        elsewhere: dict[str, Expr] = {"e1": decimal(first), "e2": decimal(second)}
    else:
        elsewhere = _level_errors(ratio, curve, c)
    share = reduce(substitute(parse(_SHARE), goal | masses | elsewhere))
    share = decimal(min(1, max(0, evaluate(share)))) if ratio.errors else share
    return Test(board.work(Div(*tied[0])), share, exact_share=not ratio.errors)


def _settled(board: Board, ratio: Ratio, goal: dict[str, Expr], test: Test) -> Test:
    """Return the test as it is to be written: with enough digits to meet its goal."""
    if test.searched is None or not ratio.errors:
        return test
    numbers = Goal(*map(evaluate, goal.values()))
    steepness = tradeoff(board, ratio).steepness(numbers, test.searched)
    finer = ratio.finer(numbers, test.searched) if 1e-10 < steepness < 0.1 else None
    if not finer and steepness > 5e-9:
        raise InputError(phrase("criteria.too-steep"), "rule")
    return test._replace(threshold=finer or test.threshold)


def _how(test: Test) -> Phrase:
    return phrase("criteria.exactly" if test.exact else "criteria.by-search")


def _inputs(board: Board, ratio: Ratio, goal: dict[str, Expr]) -> list[Expr]:
    masses = [mass for level in ratio.levels for mass in level]
    return [*goal.values(), *masses, board[ratio.distance] if ratio.distance else ZERO]


def _exponential(c: float) -> Expr:
    return decimal(exp(c)) if abs(c) < 600 else Call("exp", (decimal(c),))


def _level_errors(ratio: Ratio, curve: Tradeoff, c: float) -> dict[str, Expr]:
    """Return each class's exact mass on its wrong side of the level c.

    A list of levels without end has been cut where they grew negligible, so that side is taken as 1 less the rest.
    """
    finite, weights = _finite(ratio), curve.masses.sum(axis=0)
    cut = weights[curve.levels.argmin()] < 1e-12, weights[curve.levels.argmax()] < 1e-12
    errors = {}
    for k, way in enumerate((-1, 1)):
        wrong = (curve.levels - c) * way > SAME_LEVEL
        whole = not cut[k] or len(finite) < len(ratio.levels)
        total = add(level[k] for level, side in zip(finite, wrong, strict=True) if side == whole)
        errors[f"e{k + 1}"] = total if whole else sub(ONE, total)
    return errors


def write(board: Board, test: Test, **details: object) -> None:
    after = ("error_limit",) if "error_limit" in board else ("loss",)
    details["computed_from"] = defining_steps(board)
    board.given("ratio_threshold", r"\theta", test.threshold, numerical=not test.exact, after=after, **details)
    if not is_number(test.share, 1):
        share = board.work(test.share) if test.exact_share else test.share
        details = {"reason": phrase("criteria.tie-share"), "range": "probability", "after": ("ratio_threshold",)}
        details["computed_from"] = defining_steps(board)
        board.given("tie_share", r"\gamma", share, numerical=not test.exact_share, **details)


def _slip(board: Board, code: str, test: Test) -> None:
    share = {"tie_share": test.share} if "tie_share" in board else {}
    board.mistake(code, {"ratio_threshold": test.threshold, **share})


def least_risk(board: Board, model: Model, loss: Matrix) -> None:
    board.add(
        "ratio_threshold",
        r"\theta",
        with_losses(RATIO, loss),
        "factored",
        definition=rf"\frac{{({_SECOND})P(\omega_2)}}{{({_FIRST})P(\omega_1)}}",
        reason=phrase("criteria.least-risk"),
        after=("loss",),
        range="positive",
    )
    for code, wrong in misread(model).items():
        if is_sensible(wrong):
            board.mistake(code, {"ratio_threshold": with_losses(RATIO, wrong), "risk": overall_risk(wrong)})


def overall_risk(loss: Matrix) -> Expr:
    return with_losses(f"prior_1*({CLASS_RISKS[0]}) + prior_2*({CLASS_RISKS[1]})", loss)


def equaliser(board: Board, ratio: Ratio, loss: Matrix) -> Test:
    """Return the test that gives both classes the same risk."""
    (l11, l12), (l21, l22) = loss.rows
    alike = (ratio.distance or ratio.mirrored) and (l11, l12) == (l22, l21)
    untied = all(order(*level) for level in ratio.levels)
    return Test(ONE) if alike and untied else solve(board, ratio, equalised(loss))


def minimax(board: Board, model: Model, loss: Matrix, ratio: Ratio) -> None:
    test = _settled(board, ratio, equalised(loss), equaliser(board, ratio, loss))
    if not _balances(test, loss):
        raise InputError(phrase("criteria.no-equaliser"), "loss")
    how = phrase("criteria.by-symmetry") if test == Test(ONE) else _how(test)
    write(board, test, reason=phrase("criteria.minimax", how=how), range="positive")
    for code, wrong in misread(model).items() if not model.symbols else ():
        if is_sensible(wrong) and _balances(slip := equaliser(board, ratio, wrong), wrong):
            _slip(board, code, slip)


def worst_priors(board: Board, loss: Matrix) -> None:
    board.section = phrase("criteria.worst-section")
    board.add(
        "worst_prior_1",
        r"P^*(\omega_1)",
        with_losses("(l12 - l22)/(l12 - l22 + (l21 - l11)*ratio_threshold)", loss),
        "factored",
        definition=rf"\frac{{{_SECOND}}}{{{_SECOND} + ({_FIRST})\theta}}",
        reason=phrase("criteria.worst-prior"),
        range="probability",
        boxed=True,
    )
    rest = with_losses("(l21 - l11)*ratio_threshold/(l12 - l22 + (l21 - l11)*ratio_threshold)", loss)
    board.add("worst_prior_2", r"P^*(\omega_2)", rest, "factored", routes=["1 - worst_prior_1"], range="probability")


def _balances(test: Test, loss: Matrix) -> bool:
    """Tell whether both classes get the same risk, as they do if neither errs and the right choices cost alike."""
    return not test.short or loss.rows[0][0] == loss.rows[1][1]


def write_limit(board: Board, model: Model, reason: Phrase) -> None:
    """Write α. A symbolic one is assumed to be a probability, so answers need agree only there."""
    assert model.alpha
    board.given("error_limit", r"\alpha", model.alpha, reason=reason, range="probability")
    if names(model.alpha):
        board.assume(Relation((model.alpha, ONE), ("<",)))


def neyman_pearson(board: Board, model: Model, ratio: Ratio) -> None:
    own, other = model.constrain, 3 - model.constrain
    if ratio.distance:
        exponent = f"{ratio.distance}^2/2 + {ratio.distance}*Phiinv(error_limit)"
        formulas = {1: f"exp({exponent})", 2: f"exp(-({exponent}))"}
        board.add("ratio_threshold", r"\theta", formulas[own], reason=phrase("criteria.normal-ratio"), range="positive")
        board.mistake("criteria.wrong-error-held", {"ratio_threshold": formulas[other]})
        return
    goal = held(board["error_limit"], own)
    test = _settled(board, ratio, goal, solve(board, ratio, goal))
    reason = phrase("criteria.held", held=own, how=_how(test))
    write(
        board,
        test,
        reason=phrase("criteria.slack", held=own, free=other) if test.short else reason,
        range="nonnegative",
    )
    _slip(board, "criteria.wrong-error-held", solve(board, ratio, held(board["error_limit"], other)))


def write_threshold(board: Board, model: Model, ratio_of: RatioOf, first: Callable[[], bool] = bool) -> None:
    """Write θ. For Neyman–Pearson, α must be on the board already.

    For minimax, ``first`` may write θ in a way of its own, and says whether it did.
    """
    if not model.loss:
        return neyman_pearson(board, model, ratio_of(board, model))
    require_sensible(board, model.loss)
    if model.least_risk:
        return least_risk(board, model, model.loss)
    if not first():
        minimax(board, model, model.loss, ratio_of(board, model))
    return worst_priors(board, model.loss)
