"""The surfaces H_ij between normal classes, and the regions that they bound."""

from itertools import combinations
from typing import Any

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.arithmetic import is_number, neg
from symbayes.formula.matrices import as_matrix
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import assemble
from symbayes.formula.tree import substitute
from symbayes.subjects.bayes.check.gaussians import check_log_ratio, check_separations
from symbayes.subjects.bayes.check.sides import check_boundaries
from symbayes.subjects.bayes.derive.decisions.actions import scores
from symbayes.subjects.bayes.derive.decisions.boundaries import between, turned
from symbayes.subjects.bayes.derive.decisions.classes import boundaries, differ, no_walls
from symbayes.subjects.bayes.derive.decisions.weights import general_loss, plus_log, weights
from symbayes.subjects.bayes.derive.gaussians.formulas import formulas
from symbayes.subjects.bayes.derive.gaussians.parameters import case, own, squared_distance
from symbayes.subjects.bayes.derive.gaussians.picture import draw_regions
from symbayes.subjects.bayes.derive.gaussians.surfaces import Both, Surface, surface
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import worked, write
from symbayes.subjects.common.derive.adjacency import walls
from symbayes.subjects.common.derive.hyperplanes import for_classes
from symbayes.subjects.common.notation import SHOWN_CLASSES, pair_label, point
from symbayes.wording import Phrase, phrase

# Past this dimension, only the surface between two lone classes is named.
NAMED_DIMENSIONS = 10


def _shown_pairs(model: Model) -> list[tuple[int, int]]:
    return list(combinations(model.numbers[:SHOWN_CLASSES], 2))


def _separations(board: Board, model: Model) -> None:
    if case(board) == "arbitrary":
        return
    board.section = phrase("gaussians.separation")
    for i, j in _shown_pairs(model):
        name, label = f"squared_distance_{i}_{j}", f"r_{{{pair_label(i, j)}}}"
        reason = phrase("gaussians.between-means") if j == 2 else None
        formula = squared_distance(board, f"mean_{i} - mean_{j}", i, model.dimension)
        write(board, name, f"{label}^2", formula, reason=reason, range="nonnegative")
        details: dict[str, Any] = {"range": "nonnegative", "hidden": len(model.classes) > 2}
        write(board, f"mahalanobis_{i}_{j}", label, f"sqrt({name})", **details)


def _surface(board: Board, model: Model, i: int, j: int) -> Surface:
    def both(first: str, second: str) -> Both:
        return as_matrix(board[first]), as_matrix(board[second])

    first, second = (own(board, "determinant", k) for k in (i, j))
    covs, inverses = (both(own(board, stem, i), own(board, stem, j)) for stem in ("cov", "inverse"))
    large = model.dimension > NAMED_DIMENSIONS and len(model.classes) > 2
    if covs[0] != covs[1] and (large or board.steps[first].numerical):
        return Surface("quadric")
    weight = weights(board, model)
    lead = parse(f"ln({weight[i - 1]}/{weight[j - 1]})" + f" - ln({first}/{second})/2" * (covs[0] != covs[1]))
    return surface(both(f"mean_{i}", f"mean_{j}"), covs, inverses, substitute(lead, board.results))


def _boundaries(board: Board, model: Model) -> None:
    def describe(i: int, j: int) -> tuple[Phrase | None, int]:
        name, side = _surface(board, model, i, j)
        if name in ("line", "hyperplane") and len(model.classes) > 2:
            return None, side
        return phrase(f"surfaces.{name}", pair=pair_label(i, j), winner=i if side > 0 else j), side

    normal_forms = board.wants("x0_", *(f"w_{i}_{j}" for i, j in _shown_pairs(model)))
    if normal_forms and case(board) != "arbitrary" and not general_loss(board, model):
        board.section = phrase("gaussians.boundaries")
        write_normal_forms(board, model)
    boundaries(board, model, describe, no_walls if case(board) == "arbitrary" or len(model.classes) == 2 else walls)
    through_normal_forms(board, model)
    if "region_1" in board:
        after = next(name for name in ("H_1_2", "region_1", "g_1") if name in board and not board.steps[name].hidden)
        draw_regions(board, model, scores(board, model), after)


def write_normal_forms(board: Board, model: Model) -> None:
    """Write each hyperplane as wᵀ(x − x0) = 0."""
    reason: Phrase | None = phrase(f"gaussians.{case(board)}-plane")
    weight, general = weights(board, model), formulas(case(board))
    for i, j in _shown_pairs(model):
        if is_number(board[f"squared_distance_{i}_{j}"], 0):
            continue
        pair, ratio = pair_label(i, j) * (len(model.classes) > 2), f"{weight[i - 1]}/{weight[j - 1]}"
        label = rf"\mathbf{{w}}_{{{pair}}}" if pair else r"\mathbf{w}"
        write(board, f"w_{i}_{j}", label, for_classes(general.normal, i, j), kind="vector", reason=reason)
        label = rf"\mathbf{{x}}_{{0,{pair}}}" if pair else r"\mathbf{x}_{0}"
        crossing = for_classes(general.crossing, i, j, ratio=ratio)
        write(board, f"x0_{i}_{j}", label, crossing, kind="vector", after=(f"w_{i}_{j}",))
        if case(board) == "shared":
            through_normal = f"transpose(w_{i}_{j})*(mean_{i} - mean_{j})"
            board.route(f"x0_{i}_{j}", substitute(crossing, {f"squared_distance_{i}_{j}": parse(through_normal)}))
        reason = None
    if "ratio_threshold" not in board and differ(board, model, "prior"):
        _point_mistakes(board, model)


def through_normal_forms(board: Board, model: Model) -> None:
    """Let each boundary follow from a student's own w and x0."""
    for i, j in _shown_pairs(model):
        if f"x0_{i}_{j}" in board:
            sign = "-" if turned(board, i, j) else ""
            board.route(f"H_{i}_{j}", f"{sign}transpose(w_{i}_{j})*({point(model)} - x0_{i}_{j}) = 0")


def _point_mistakes(board: Board, model: Model) -> None:
    pairs, crossing = [(i, j) for i, j in _shown_pairs(model) if f"x0_{i}_{j}" in board], formulas(case(board)).crossing
    for code, ratio in (
        ("observation.priors-ignored", "1"),
        ("slips.prior-term-sign", "prior_{j}/prior_{i}"),
        ("slips.log10-for-ln", "exp(log10(prior_{i}/prior_{j}))"),
    ):
        if wrong := {f"x0_{i}_{j}": for_classes(crossing, i, j, ratio=ratio.format(i=i, j=j)) for i, j in pairs}:
            board.mistake(code, wrong)


def _log_ratio(board: Board, model: Model) -> None:
    """Write −ln l(x), which is g_2 − g_1 without the weights."""
    if not board.wants("minus_log"):
        return
    first, second = weights(board, model)
    formula = f"g_2 - g_1{plus_log(first)} - ln({second})"
    terms = {monomial: worked(board, neg(value)) for monomial, value in between(board, model, 1, 2).items()}
    terms[()] = worked(board, formula.replace("g_2 - g_1", "w_2_0 - w_1_0"))
    result = assemble(terms)
    details: dict[str, Any] = {"kind": "expression", "reason": phrase("gaussians.minus-log"), "hidden": True}
    write(board, "minus_log", r"h(\mathbf{x})", formula, result, definition=r"-\ln l(\mathbf{x})", **details)


LOG_RATIO = Stage(_log_ratio, check_log_ratio)
SEPARATIONS = Stage(_separations, check_separations)
BOUNDARIES = Stage(_boundaries, check_boundaries)
