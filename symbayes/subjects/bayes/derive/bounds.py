"""The Bhattacharyya and Chernoff bounds on the least error between two normal classes, in any dimension."""

from math import log
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.stage import Stage
from symbayes.formula.arithmetic import add, is_number, mul, neg, sub
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.tree import Call, Expr, decimal, names, substitute
from symbayes.subjects.bayes.check.bounds import check_bounds
from symbayes.subjects.bayes.derive import chernoff
from symbayes.subjects.bayes.derive.decisions.weights import defining_steps
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import COV, diagonalised, inverses, is_long, worked, write, write_inverse
from symbayes.subjects.common.derive.hyperplanes import for_classes
from symbayes.subjects.common.notation import feature
from symbayes.wording import phrase

_RATIO = "prior_2/prior_1"
_BOUND = "prior_1^chernoff_s*prior_2^(1 - chernoff_s)*exp(-chernoff_exponent)"
_DEFINITION = r"-\ln\int p({x} \mid \omega_1)^{{{s}}}\,p({x} \mid \omega_2)^{{{t}}}\,d{x}"


def _bounds(board: Board, model: Model) -> None:
    board.section = phrase("bounds.section")
    x, squared = feature(model), _shared_distance(board, model)
    reason, definition = phrase("bounds.bhattacharyya"), _DEFINITION.format(x=x, s="1/2", t="1/2")
    if squared:
        formula = for_classes(chernoff.formulas().shared, squared=squared)
    elif model.dimension == 1:
        parts = {"gap": "mean_2 - mean_1", "total": "variance_1 + variance_2", "product": "variance_1*variance_2"}
        formula = for_classes(chernoff.formulas().on_line, **parts)
    else:
        formula = _pooled(board)
    write(board, "bhattacharyya_distance", "k(1/2)", formula, reason=reason, definition=definition, range="nonnegative")
    bound = "sqrt(prior_1*prior_2)*exp(-bhattacharyya_distance)"
    # The determinants, taken out of the exponent, may give roots of numbers that nobody would read.
    closed = worked(board, bound)
    closed = substitute(parse(bound), board.results) if is_long(closed, 10**6) else closed
    write(board, "bhattacharyya_bound", r"\varepsilon_B", bound, closed, range="probability")
    if squared:
        _chernoff_in_closed_form(board, model, squared)
    elif not model.symbols:
        _chernoff_numerically(board, model)
    if "error" in board:
        for name in filter(board.__contains__, ("bhattacharyya_bound", "chernoff_bound")):
            board.mistake("slips.bound-for-error", {"error": name})
    board.mistake("bounds.priors-left-out", {"bhattacharyya_bound": "exp(-bhattacharyya_distance)"})


def _shared_distance(board: Board, model: Model) -> str:
    """Return the formula of the squared Mahalanobis distance between the means, if the covariance is shared."""
    if model.dimension > 1:
        return "squared_distance_1_2" if "cov" in board else ""
    first, second = (name if (name := f"variance_{i}") in board else "variance" for i in (1, 2))
    return f"(mean_2 - mean_1)^2/{first}" if board[first] == board[second] else ""


def _pooled(board: Board) -> Expr:
    """Write the mean of the covariances, and return the formula of the Bhattacharyya distance."""
    label, reason = rf"\bar{{{COV}}}", phrase("bounds.pooled")
    pooled = write(board, "pooled_cov", label, "1/2*(cov_1 + cov_2)", kind="matrix", reason=reason, range="covariance")
    ((inverse, determinant),), numerical = inverses([pooled], board.positive)
    write_inverse(board, "pooled_cov", inverse, determinant, numerical=numerical)
    squared, product = "transpose(mean_2 - mean_1)*pooled_inverse*(mean_2 - mean_1)", "determinant_1*determinant_2"
    return for_classes(chernoff.formulas().bhattacharyya, squared=squared, mixed="pooled_determinant", product=product)


def _exponent_details(model: Model) -> dict[str, Any]:
    definition = _DEFINITION.format(x=feature(model), s="s^*", t="1-s^*")
    return {"definition": definition, "range": "nonnegative", "after": ("chernoff_s",)}


def _chernoff_numerically(board: Board, model: Model) -> None:
    pair, reason = diagonalised(board), phrase("bounds.chernoff", how=phrase("bounds.numerically"))
    s = chernoff.best_power(pair, log(evaluate(board["prior_1"]) / evaluate(board["prior_2"])))
    inputs = defining_steps(board)
    board.given(
        "chernoff_s", "s^*", decimal(s), reason=reason, range="probability", numerical=True, computed_from=inputs
    )
    cov, size = ("variance", "variance") if model.dimension == 1 else ("cov", "determinant")
    mixed = f"(1 - chernoff_s)*{cov}_1 + chernoff_s*{cov}_2"
    parts = {"mixed": f"det({mixed})", "squared": f"transpose(mean_2 - mean_1)*inv({mixed})*(mean_2 - mean_1)"}
    formula = for_classes(chernoff.formulas().general, first=f"{size}_1", second=f"{size}_2", **parts)
    exponent = decimal(max(0.0, float(chernoff.exponent(pair, s))))
    board.add("chernoff_exponent", "k(s^*)", formula, result=exponent, written=RESULT, **_exponent_details(model))
    write(board, "chernoff_bound", r"\varepsilon_C", _BOUND, range="probability")


def _chernoff_in_closed_form(board: Board, model: Model, squared: str) -> None:
    # With symbols nobody knows whether unequal priors push s to an end, and the formulas that say so fill a page.
    hidden = bool(model.symbols) and board["prior_1"] != board["prior_2"]
    exponent = bound = None
    if _shared_power(board, squared, hidden):
        shift = worked(board, for_classes(chernoff.formulas().shift, squared=squared, ratio=_RATIO))
        exponent = sub(board["bhattacharyya_distance"], shift)
        decay = Call("exp", (neg(add((board["bhattacharyya_distance"], shift))),))
        bound = mul((worked(board, "sqrt(prior_1*prior_2)"), decay))
    formula = for_classes(chernoff.formulas().exponent, squared=squared)
    write(board, "chernoff_exponent", "k(s^*)", formula, exponent, hidden=hidden, **_exponent_details(model))
    write(board, "chernoff_bound", r"\varepsilon_C", _BOUND, bound, range="probability", hidden=hidden)


def _shared_power(board: Board, squared: str, hidden: bool) -> bool:
    """Write the best s. True if unequal priors move it, but not as far as 0 or 1."""
    formula = for_classes(chernoff.formulas().best, squared=squared, ratio=_RATIO)
    moved = board["prior_1"] != board["prior_2"]
    if is_number(board.work(squared, "kept"), 0):
        formula, moved = parse("(1 + sign(prior_2 - prior_1))/2"), False
    elif moved and (names(best := board.work(formula, "kept")) or not 0 <= evaluate(best) <= 1):
        formula, moved = substitute(parse("min(1, max(0, s))"), {"s": formula}), False
    reason = phrase("bounds.chernoff", how=phrase("bounds.parabola"))
    write(board, "chernoff_s", "s^*", formula, reason=reason, range="probability", hidden=hidden)
    return moved


BOUNDS = Stage(_bounds, check_bounds)
