"""The error of a rule for normal classes: in closed form where there is one, else by the best numerical method.

- Two classes with one covariance take Φ of the Mahalanobis distance. With one mean and proportional covariances they
  take a χ² tail, and any other two take a contour integral through the saddle point. All three are checked by
  inverting the moment generating function on a ray.
- Whitened means in a row or a rectangular grid take products of Φ. Other classes in a plane take quadrature over rays
  from each mean, under any loss. Both are checked by quadrature over slices.
- All else takes seeded importance sampling, checked by a plain sample and by exact pairwise tails. So does a model in
  which a class has two cheapest actions, or whose rays would take more than some seconds.
"""

from collections.abc import Callable
from functools import partial
from math import inf

import numpy as np

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.checking import rows_of
from symbayes.derivation.stage import Stage
from symbayes.formula.arithmetic import div, is_number, mul
from symbayes.formula.choices import order
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.tree import EMPTY, INF, ONE, ZERO, Add, Expr, Neg, names
from symbayes.numerics import contour, rays
from symbayes.subjects.bayes.check.normal_errors import check_errors
from symbayes.subjects.bayes.derive.criteria.ratio import Level, Ratio
from symbayes.subjects.bayes.derive.decisions.weights import Span, general_loss, regrets, spans
from symbayes.subjects.bayes.derive.gaussians.formulas import chi_square_tail, formulas
from symbayes.subjects.bayes.derive.gaussians.grids import box_errors
from symbayes.subjects.bayes.derive.gaussians.likelihoods import density_at_x
from symbayes.subjects.bayes.derive.gaussians.parameters import case, own
from symbayes.subjects.bayes.derive.gaussians.sampling import sample_normals
from symbayes.subjects.bayes.derive.totals import (
    Chance,
    Event,
    by_action,
    found,
    state_integrals,
    write_chances,
    write_sampled,
)
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import diagonalised, gap
from symbayes.subjects.common.derive.hyperplanes import for_classes
from symbayes.wording import phrase

# Up to this dimension, the χ² tail is short enough to write out.
MAX_CHI_SQUARE = 8
# A range of the likelihood ratio, as formulas. An end that is empty is 0 or ∞.
Ends = tuple[str, str]


def ratio_of(board: Board, model: Model) -> Ratio:
    if _alike(board):
        return Ratio(levels=[Level(ONE, ONE)])
    if case(board) != "arbitrary":
        return Ratio(distance="mahalanobis_1_2")
    return Ratio() if _symbolic(board) else Ratio(partial(contour.errors, diagonalised(board)))


def _alike(board: Board) -> bool:
    return case(board) != "arbitrary" and is_number(board["squared_distance_1_2"], 0)


def _symbolic(board: Board) -> bool:
    return any(names(board[name]) for i in (1, 2) for name in (f"mean_{i}", own(board, "cov", i)))


def _errors(board: Board, model: Model) -> None:
    loss = general_loss(board, model)
    live = [a for a in model.actions if board.results.get(f"region_{a}") != EMPTY]
    if len(live) == 1:
        write_chances(board, model, partial(_one_region, board, live[0]), phrase("totals.one-region"))
    elif len(model.classes) == 2 and case(board) != "arbitrary" and not (loss and names(loss)):
        through_phi(board, model)
        return  # Φ says which integrals these are.
    elif model.symbols:
        return
    elif len(model.classes) > 2:
        _several(board, model)
    elif not loss and (factor := _concentric(board, model)):
        _through_chi_square(board, model, factor)
    else:
        _by_contour(board, model)
    state_integrals(board, model, partial(density_at_x, board, model), Neg(INF), INF)


def _one_region(board: Board, chosen: int, event: Event) -> Chance:
    if "tie_share" in board:
        return Chance("1 - tie_share" if event.truth == 1 else "tie_share")
    return Chance(ONE if chosen in event.actions else ZERO)


def _threshold(board: Board) -> str:
    return "ratio_threshold" if "ratio_threshold" in board else "prior_2/prior_1"


def _ends(board: Board, model: Model) -> Callable[[Event], Ends | None]:
    """Return the likelihood ratios between which an event of two classes happens."""
    if not (loss := general_loss(board, model)):
        threshold = _threshold(board)
        return lambda event: (threshold, "") if 1 in event.actions else ("", threshold)

    def ends(span: Span) -> Ends:
        low, high = ("" if odds in (ZERO, INF) else f"({plain(odds)})*prior_2/prior_1" for odds in span)
        return low, high

    ranges = {a: ends(span) for a, span in spans(loss).items()}
    return lambda event: ranges.get(min(event.actions))


def through_phi(board: Board, model: Model) -> None:
    r, ends = "mahalanobis_1_2", _ends(board, model)
    uneven = board["prior_1"] != board["prior_2"]
    if _alike(board):
        return

    def tail(threshold: str, truth: int, above: bool) -> Expr:
        even = not uneven and threshold == "prior_2/prior_1"
        return for_classes(formulas(case(board)).tail(truth == 1, above, even), ratio=threshold)

    def chance(event: Event) -> Chance:
        held = board.results.get("error_limit") if event.truth == model.constrain else None
        match ends(event):
            case None:
                return Chance(ZERO)
            case (low, "") if low:
                return Chance(tail(low, event.truth, True), held)
            case ("", high) if high:
                return Chance(tail(high, event.truth, False), held)
            case (low, high):
                near, far = (high, low) if event.truth == 1 else (low, high)
        return Chance(Add((tail(near, event.truth, event.truth == 2), Neg(tail(far, event.truth, event.truth == 2)))))

    write_chances(board, model, chance, phrase("gaussians.through-phi"))
    if not general_loss(board, model):
        _tail_mistakes(board)
        squared = {f"error_{i}": board.steps[f"error_{i}"].formula.text.replace(r, f"({r}^2)") for i in (1, 2)}
        if board[r] != ONE:
            board.mistake("gaussians.distance-squared", squared)


def _tail_mistakes(board: Board) -> None:
    board.mistake("slips.wrong-tail", {f"error_{i}": f"1 - ({board.steps[f'error_{i}'].formula.text})" for i in (1, 2)})


def _concentric(board: Board, model: Model) -> Expr | None:
    """Return the k for which Σ2 = k Σ1, if there is one and the means are the same."""
    if board["mean_1"] != board["mean_2"] or model.dimension > MAX_CHI_SQUARE:
        return None
    first, second = (as_matrix(board[f"cov_{i}"]).entries for i in (1, 2))
    factor = board.work(div(second[0], first[0]))
    return None if any(order(mul((factor, a)), b) for a, b in zip(first, second, strict=True)) else factor


def _through_chi_square(board: Board, model: Model, factor: Expr) -> None:
    size, threshold = model.dimension, _threshold(board)
    board.section = phrase("totals.section")
    reason = phrase("gaussians.concentric")
    formula: str | Expr = "trace(cov_2)/trace(cov_1)"
    board.add("cov_ratio", "k", formula, result=factor, written=RESULT, reason=reason, range="positive")
    formula = for_classes(formulas(case(board)).squared_radius(size), ratio=threshold)
    board.add("squared_radius", "t", formula, range="positive", after=("H_1_2",))
    inner = 1 if order(factor, ONE) > 0 else 2

    def chance(event: Event) -> Chance:
        beyond = for_classes(chi_square_tail(size), t="squared_radius" + "/cov_ratio" * (event.truth == 2))
        return Chance(beyond if event.truth == inner else Add((ONE, Neg(beyond))))

    write_chances(board, model, chance, phrase("gaussians.through-chi-square", size=size))
    _tail_mistakes(board)


def _by_contour(board: Board, model: Model) -> None:
    pair, ends, reason = diagonalised(board), _ends(board, model), phrase("gaussians.by-contour")

    def level(ratio: str, otherwise: float) -> float:
        return evaluate(board.work(f"ln({ratio})", "kept")) if ratio else otherwise

    def chance(event: Event) -> Chance:
        if not (span := ends(event)):
            return Chance(ZERO)
        return found(contour.between(contour.log_ratio(pair, event.truth), level(span[0], -inf), level(span[1], inf)))

    if general_loss(board, model):
        write_chances(board, model, chance, reason)
        return
    errors = contour.errors(pair, level(_threshold(board), 0))
    write_chances(board, model, lambda event: found(errors[event.truth - 1]), reason)
    _tail_mistakes(board)


def _several(board: Board, model: Model) -> None:
    means = np.array([gap(board["mean_1"], board[f"mean_{i}"]).ravel() for i in model.numbers])
    covs, rule = np.array([rows_of(board[own(board, "cov", i)]) for i in model.numbers]), regrets(board, model)
    flat, shapes = means if model.dimension == 2 else None, covs
    if flat is None and case(board) != "arbitrary":
        flat, shapes = rays.plane_of_means(means, covs[0]), np.array([np.eye(2)] * len(means))
    if flat is not None and (closed := box_errors(board, model)):
        write_chances(board, model, lambda event: Chance(closed[event.truth]), phrase("gaussians.by-boxes"))
    elif flat is not None and not by_action(board, model):
        errors = rays.errors(flat, shapes, np.log(rule.max(axis=0)))
        write_chances(board, model, lambda event: found(errors[event.truth - 1], 12), phrase("gaussians.by-rays"))
    elif flat is not None and (table := rays.chances(flat, shapes, rule)) is not None:
        reason = phrase("gaussians.by-rays")
        write_chances(board, model, lambda e: found(table[min(e.actions) - 1, e.truth - 1], 10), reason, digits=10)
    else:
        write_sampled(board, model, sample_normals(means, covs, rule))


ERRORS = Stage(_errors, check_errors)
