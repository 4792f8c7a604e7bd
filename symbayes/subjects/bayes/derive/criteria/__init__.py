"""Least risk, Neyman–Pearson and minimax between two classes. Each is a test of the likelihood ratio against some θ.

A family of models puts its discriminants, regions and errors between the stages ``before`` and ``after``.
"""

from functools import partial
from typing import Any

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.subjects.bayes.check.criteria import check_risks, check_threshold
from symbayes.subjects.bayes.derive.criteria.curves import risk_curve, roc
from symbayes.subjects.bayes.derive.criteria.losses import CLASS_RISKS, is_sensible, with_losses
from symbayes.subjects.bayes.derive.criteria.ratio import RatioOf
from symbayes.subjects.bayes.derive.criteria.threshold import overall_risk, tradeoff, write_limit, write_threshold
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.notation import omega
from symbayes.wording import phrase

BY_RATIO = "argmax(likelihood_1, ratio_threshold*likelihood_2)"


def by_ratio(model: Model) -> bool:
    """Tell whether the rule is l(x) > θ, for a θ that is not just the ratio of the priors."""
    if model.least_risk and model.loss:
        return is_sensible(model.loss)
    return model.prior_free


def opening(board: Board, model: Model) -> None:
    board.section = phrase("criteria.section")
    if model.alpha:
        write_limit(board, model, phrase("criteria.neyman-pearson", held=model.constrain, free=3 - model.constrain))


def _before(ratio_of: RatioOf, board: Board, model: Model) -> None:
    opening(board, model)
    write_threshold(board, model, ratio_of)
    if "likelihood_1" in board and "decision" not in board:
        board.section = phrase("observation.decision")
        board.add(
            "decision", r"\hat\omega", BY_RATIO, "kept", kind="class", reason=phrase("criteria.decision"), boxed=True
        )


def _risks(board: Board, model: Model) -> None:
    if model.prior_free and board.steps["prior_1"].hidden:
        board.amend(["error"], hidden=True)
    if not model.loss or "error_1" not in board:
        return
    board.section = phrase("criteria.risk")
    if model.least_risk:
        board.add("risk", "R", overall_risk(model.loss), "factored", reason=phrase("criteria.overall"), boxed=True)
        return
    for i, formula in enumerate(CLASS_RISKS, 1):
        reason = phrase("criteria.class-risks") if i == 1 else None
        board.add(f"class_risk_{i}", f"R({omega(i)})", with_losses(formula, model.loss), "factored", reason=reason)
    details: dict[str, Any] = {"reason": phrase("criteria.equalised"), "after": ("class_risk_2",), "boxed": True}
    board.add("risk", "R^*", "class_risk_1", "kept", board["class_risk_1"], ["class_risk_2"], **details)


RISKS = Stage(_risks, check_risks)


def _curves(ratio_of: RatioOf, board: Board, model: Model) -> None:
    if not model.least_risk and not model.symbols:
        curve = tradeoff(board, ratio_of(board, model)).curve()
        board.figures.append((risk_curve if model.loss else roc)(board, model, curve))


def before(model: Model, ratio_of: RatioOf) -> list[Stage]:
    """Return the stage that writes θ, any share of the ties, the worst priors and the decision."""
    needs = ("error_1", "error_2") if model.prior_free else ()  # θ is checked by them.
    return [Stage(partial(_before, ratio_of), check_threshold, needs)] if by_ratio(model) else []


def after(model: Model, ratio_of: RatioOf) -> list[Stage]:
    """Return the stages that write the risk and draw the criterion's curve."""
    return [RISKS, Stage(partial(_curves, ratio_of))] if by_ratio(model) else []
