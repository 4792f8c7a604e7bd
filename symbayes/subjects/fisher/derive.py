"""From two classes to the direction that parts them best, and the threshold on it."""

from functools import cache

import numpy as np

from symbayes.calculus import matrices
from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.checking import floats
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import ZERO, Expr
from symbayes.models.families import MAX_CONDITION
from symbayes.models.model import ClassModel
from symbayes.subjects.common.hyperplane import feature_vector, write_hyperplane
from symbayes.subjects.common.notation import omega, vector_text
from symbayes.subjects.common.samples import (
    SHOWN_SAMPLES,
    scatter,
    write_class_samples,
    write_observation,
    written_scatter,
)
from symbayes.subjects.fisher.check import check
from symbayes.subjects.fisher.figures import draw
from symbayes.wording import phrase

W, M, S = r"\mathbf{w}", r"\mathbf{m}", r"\mathbf{S}"


def stages(model: ClassModel) -> list[Stage]:
    return [Stage(_derive, check)]


@cache
def best_direction() -> Expr:
    """Derive w. J does not depend on its length, so the numerator is made largest with the denominator held."""
    w, gap, within = matrices.column("w"), matrices.column("mean_difference"), matrices.symmetric("scatter_within")
    lagrangian = matrices.scalar(w.T * gap) - matrices.scalar(w.T * within * w) / 2
    matrix, rest = matrices.linear_system(matrices.gradient(lagrangian, w), w)
    return matrices.formula(matrices.expand(-matrix.inv() * rest), {within.inv(): "inverse"})


def _derive(board: Board, model: ClassModel) -> None:
    board.section = phrase("fisher.scatter")
    members = _from_samples(board, model) if model.families == {"samples"} else _from_normals(board, model)
    _direction(board, model)
    _threshold(board, members)
    if isinstance(model.at, Expr):
        _classify(board, model.at)
    draw(board, model)


def _from_samples(board: Board, model: ClassModel) -> list[list[str]]:
    members = write_class_samples(board, model.classes, "fisher.samples")
    for i, own in enumerate(members, 1):
        board.add(
            f"mean_{i}",
            f"{M}_{i}",
            f"({' + '.join(own)})/{len(own)}",
            written=RESULT if len(own) > SHOWN_SAMPLES else None,
            reason=board.once("fisher.means"),
        )
    for i, own in enumerate(members, 1):
        offsets = [f"{x} - mean_{i}" for x in own]
        board.add(
            f"scatter_{i}",
            f"{S}_{i}",
            scatter(offsets),
            definition=rf"\sum_{{\mathbf{{x}} \in {omega(i)}}} (\mathbf{{x}} - {M}_{i})(\mathbf{{x}} - {M}_{i})^T",
            written=written_scatter(board, offsets) if len(own) <= 5 else RESULT,
            reason=board.once("fisher.class-scatter"),
        )
    sizes = {f"scatter_{i}": len(own) for i, own in enumerate(members, 1)}
    for less in (0, 1) if min(sizes.values()) > 1 else (0,):
        board.mistake("fisher.covariance-for-scatter", {name: f"{name}/{n - less}" for name, n in sizes.items()})
    raw = {f"scatter_{i}": scatter(own) for i, own in enumerate(members, 1)}
    board.mistake("fisher.mean-not-removed", raw)
    return members


def _from_normals(board: Board, model: ClassModel) -> list[list[str]]:
    for i, pattern in enumerate(model.classes, 1):
        reason = board.once("fisher.normals")
        board.given(f"mean_{i}", f"{M}_{i}", pattern.params["mean"], reason=reason)
        board.given(f"scatter_{i}", f"{S}_{i}", pattern.params["cov"])
    return []


def _direction(board: Board, model: ClassModel) -> None:
    reason = phrase("fisher.within")
    within = board.add("scatter_within", f"{S}_w", "scatter_1 + scatter_2", reason=reason, range="covariance")
    if not np.linalg.cond(floats(within)) < MAX_CONDITION:
        raise InputError(phrase("fisher.singular", size=model.dimension), "class")
    gap = board.add("mean_difference", rf"\Delta{M}", "mean_1 - mean_2", reason=phrase("fisher.between"))
    if all(entry == ZERO for entry in as_matrix(gap).entries):
        raise InputError(phrase("fisher.same-means"), "class")
    board.add("scatter_between", f"{S}_b", "mean_difference*transpose(mean_difference)")
    board.section = phrase("fisher.best")
    board.add("inverse", f"{S}_w^{{-1}}", "inv(scatter_within)", reason=phrase("fisher.stationary"))
    board.add("direction", W, best_direction(), kind="direction", boxed=True)
    board.add(
        "criterion",
        f"J({W})",
        "(transpose(direction)*mean_difference)^2/(transpose(direction)*scatter_within*direction)",
        routes=[
            "transpose(direction)*scatter_between*direction/(transpose(direction)*scatter_within*direction)",
            "transpose(mean_difference)*inv(scatter_within)*mean_difference",
        ],
        reason=phrase("fisher.criterion"),
        range="positive",
        boxed=True,
    )
    board.mistake("fisher.scatter-ignored", {"direction": "mean_difference"})
    board.mistake("fisher.not-inverted", {"direction": "scatter_within*mean_difference"})
    board.mistake("fisher.not-squared", {"criterion": "sqrt(criterion)"})


def _threshold(board: Board, members: list[list[str]]) -> None:
    board.section = phrase("fisher.projection")
    for i, own in enumerate(members, 1):
        board.add(
            f"projections_{i}",
            rf"\mathbf{{y}}_{i}",
            vector_text(f"transpose(direction)*{x}" for x in own),
            written=RESULT,
            reason=board.once("fisher.projections"),
            hidden=len(own) > SHOWN_SAMPLES,
        )
    for i in (1, 2):
        reason = board.once("fisher.midway")
        board.add(f"projected_mean_{i}", rf"\tilde m_{i}", f"transpose(direction)*mean_{i}", reason=reason)
    board.add("threshold", "y_0", "(projected_mean_1 + projected_mean_2)/2")
    function = f"transpose(direction)*{feature_vector(board)}"
    write_hyperplane(board, f"{function} - threshold", reason=phrase("fisher.boundary"))
    board.mistake("fisher.threshold-sign", {"H_1_2": f"{function} + threshold = 0"})


def _classify(board: Board, point: Expr) -> None:
    write_observation(board, point, len(board.features), phrase("fisher.observation"))
    board.add("projection", "y", "transpose(direction)*observation")
    nearer = "argmin(abs(projection - projected_mean_1), abs(projection - projected_mean_2))"
    board.add("decision", r"\hat\omega", nearer, "kept", kind="class", reason=phrase("fisher.nearer"), boxed=True)
