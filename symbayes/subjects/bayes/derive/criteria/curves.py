"""The ROC curve, and the least risk against the prior."""

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import floats
from symbayes.derivation.figures import Dots, Figure, Line, Rule
from symbayes.formula.numeric import evaluate
from symbayes.numerics.tradeoff import Errors
from symbayes.subjects.bayes.model import Model
from symbayes.wording import phrase

PRIORS = 101


def roc(board: Board, model: Model, curve: list[Errors]) -> Figure:
    """Draw the ROC curve. The error that is held goes along the bottom, as the rate of false alarms."""
    held, free = model.constrain, 3 - model.constrain
    here = evaluate(board["error_1"]), evaluate(board["error_2"])
    *points, chosen = ((errors[held - 1], 1 - errors[free - 1]) for errors in (*curve, here))
    marks = (
        Line(((0, 0), (1, 1)), "faint"),
        Line(tuple(sorted([*points, chosen], key=sum)), tone=free),
        Rule(evaluate(board["error_limit"]), label=r"\alpha"),
        Dots((chosen,), tone=held),
    )
    axes = f"P_{{{held}}}(e)", f"1 - P_{{{free}}}(e)"
    return Figure("roc", phrase("criteria.figure-roc"), f"error_{free}", marks, (0, 1), (0, 1.02), axes, square=True)


def risk_curve(board: Board, model: Model, curve: list[Errors]) -> Figure:
    assert model.loss
    loss, worst, risk = floats(model.loss), evaluate(board["worst_prior_1"]), evaluate(board["risk"])
    errors = np.array([*curve, (evaluate(board["error_1"]), evaluate(board["error_2"]))])
    by_class = np.diag(loss) * (1 - errors) + np.diag(loss[::-1]) * errors
    # The curve is steepest at its ends.
    priors = np.sort([*(1 - np.cos(np.linspace(0, np.pi, PRIORS))) / 2, worst])
    least = (by_class @ np.array([priors, 1 - priors])).min(axis=0)
    marks = (
        Line(tuple(zip(priors.tolist(), least.tolist(), strict=True)), tone=1),
        Line(((0, risk), (1, risk)), "dashed", tone=2),
        Rule(worst, label=r"P^*(\omega_1)"),
        Dots(((worst, risk),), tone=2),
    )
    return Figure("risk", phrase("criteria.figure-risk"), "risk", marks, (0, 1), axes=(r"P(\omega_1)", "R"))
