"""The discriminant functions of normal classes: SymPy's formulas for the case in hand, with each class put in."""

from functools import lru_cache

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.arithmetic import neg
from symbayes.formula.tree import Call, Expr, is_call, names, rebuild, sum_of, terms_of
from symbayes.subjects.bayes.check.gaussians import check_discriminants
from symbayes.subjects.bayes.derive.decisions.classes import (
    constant_label,
    differ,
    discriminants,
    prior_mistakes,
    rule_in_logs,
)
from symbayes.subjects.bayes.derive.decisions.weights import weights
from symbayes.subjects.bayes.derive.gaussians.formulas import formulas
from symbayes.subjects.bayes.derive.gaussians.parameters import case
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import write
from symbayes.subjects.common.derive.hyperplanes import for_classes
from symbayes.subjects.common.notation import SHOWN_CLASSES
from symbayes.subjects.common.samples import point_kind
from symbayes.wording import phrase


@lru_cache(maxsize=256)
def _constant(general: Expr, i: int, weight: str, left_out: str = "") -> tuple[Expr, ...]:
    """Return the terms of w_i0, but for those that hold the name ``left_out``. A weight of 1 adds no logarithm."""
    unwanted = {left_out, "prior_i" * (weight == "1")}
    terms = terms_of(general)
    return tuple(for_classes(term, i, prior_i=weight) for term in terms if unwanted.isdisjoint(names(term)))


def write_coefficients(board: Board, model: Model) -> None:
    general, reason = formulas(case(board)).coefficients, rule_in_logs(board, model)
    for i, weight in enumerate(weights(board, model), 1):
        steps = [
            (f"W_{i}", rf"\mathbf{{W}}_{{{i}}}", for_classes(general.W, i), "matrix"),
            (f"w_{i}", rf"\mathbf{{w}}_{{{i}}}", for_classes(general.w, i), point_kind(model.dimension)),
            (f"w_{i}_0", constant_label(i), sum_of(_constant(general.w0, i, weight)), "number"),
        ]
        for n, (name, label, formula, kind) in enumerate(steps if names(general.W) else steps[1:]):
            opening = phrase(f"gaussians.{case(board)}-form", rule=reason) if (i, n) == (1, 0) else None
            write(board, name, label, formula, kind=kind, reason=opening, hidden=i > SHOWN_CLASSES)


def _discriminants(board: Board, model: Model) -> None:
    board.section = phrase("gaussians.discriminants")
    write_coefficients(board, model)
    discriminants(board, model)
    constant_mistakes(board, model)


@lru_cache(maxsize=256)
def _in_common_logarithms(tree: Expr) -> Expr:
    tree = rebuild(tree, _in_common_logarithms)
    return Call("log10", tree.args) if is_call(tree, "ln") else tree


def constant_mistakes(board: Board, model: Model) -> None:
    """Record the slips that change the terms of w_i0 which hold the mean, the determinant or the prior."""
    general, numbered = formulas(case(board)).coefficients.w0, list(enumerate(weights(board, model), 1))

    def without(name: str) -> list[tuple[Expr, ...]]:
        return [_constant(general, i, weight, name) for i, weight in numbered]

    slips = {"mean-term-dropped": without("mean_i")}
    if case(board) == "arbitrary" and differ(board, model, "determinant"):
        slips["log-det-dropped"] = kept = without("determinant_i")
        both = zip(without(""), kept, strict=True)
        slips["log-det-sign"] = [tuple(term if term in rest else neg(term) for term in terms) for terms, rest in both]
        if "ratio_threshold" not in board:
            slips["log10-for-ln"] = [tuple(map(_in_common_logarithms, terms)) for terms in without("")]
    for code, wrong in slips.items():
        board.mistake(f"slips.{code}", {f"w_{i}_0": sum_of(terms) for i, terms in enumerate(wrong, 1)})
    prior_mistakes(board, model, list(map(sum_of, without("prior_i"))))


DISCRIMINANTS = Stage(_discriminants, check_discriminants)
