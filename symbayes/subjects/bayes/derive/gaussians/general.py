"""The general case, as a lecture gives it: the means and covariances are symbols, in d dimensions."""

from itertools import combinations
from typing import Any

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Checks, Claims
from symbayes.derivation.stage import Stage
from symbayes.formula.arithmetic import neg
from symbayes.formula.latex import latex
from symbayes.formula.matrix_symbols import matrix_symbols
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ZERO, Add, Call, Expr, Mul, Name, Relation, children
from symbayes.subjects.bayes.check.gaussians import check_discriminants, check_expansion, check_parameters
from symbayes.subjects.bayes.check.normal_errors import check_errors
from symbayes.subjects.bayes.check.sides import check_boundaries
from symbayes.subjects.bayes.derive.decisions.boundaries import from_coefficients
from symbayes.subjects.bayes.derive.decisions.classes import gather
from symbayes.subjects.bayes.derive.gaussians.boundaries import SEPARATIONS, through_normal_forms, write_normal_forms
from symbayes.subjects.bayes.derive.gaussians.discriminants import constant_mistakes, write_coefficients
from symbayes.subjects.bayes.derive.gaussians.errors import through_phi
from symbayes.subjects.bayes.derive.gaussians.formulas import formulas
from symbayes.subjects.bayes.derive.gaussians.parameters import assume_total, case, own, owners, squared_distance
from symbayes.subjects.bayes.derive.observation import PRIORS
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.bayes.normals import DISTANCE
from symbayes.subjects.common.algebra import COV, MEAN
from symbayes.subjects.common.derive.hyperplanes import for_classes
from symbayes.subjects.common.notation import omega, pair_label, point, region
from symbayes.wording import Phrase, phrase

X = r"\mathbf{x}"


def _given(board: Board, name: str, label: str, value: Expr, reason: Phrase | None) -> None:
    """Write a given. A bare symbol is its own label and gets no line, so the solution speaks in the model's letters."""
    bare = isinstance(value, Call)
    board.given(name, latex(value) if bare else label, value, reason=reason, hidden=bare)


def _parameters(board: Board, model: Model) -> None:
    assume_total(board, model)
    board.section = phrase("gaussians.densities")
    first = model.classes[0].params
    shared = all(pattern.params["cov"] == first["cov"] for pattern in model.classes)
    for i, pattern in enumerate(model.classes, 1):
        _given(board, f"mean_{i}", f"{MEAN}_{{{i}}}", pattern.params["mean"], None)
        if not shared:
            reason = phrase("gaussians.general-normal") if i == 1 else None
            _given(board, f"cov_{i}", f"{COV}_{{{i}}}", pattern.params["cov"], reason)
    if shared:
        _given(board, "cov", COV, first["cov"], phrase("gaussians.shared"))
    if shared and "spread" in first:
        board.given("variance", latex(first["spread"]), first["spread"], range="positive", after=("cov",), hidden=True)
    covs = [own(board, "cov", i) for i in owners(board, model)]
    for cov in covs:
        label = board.steps[cov].label
        board.add(cov.replace("cov", "determinant"), rf"\lvert {label} \rvert", f"det({cov})", hidden=True)
        board.add(cov.replace("cov", "inverse"), f"{label}^{{-1}}", f"inv({cov})", hidden=True)
    if case(board) != "spherical":
        board.mistake("gaussians.cov-for-inverse", {cov.replace("cov", "inverse"): cov for cov in covs})


def _discriminants(board: Board, model: Model) -> None:
    """Write the argument for the first class, and the results for each."""
    board.section = phrase("gaussians.discriminants")
    general, x = formulas(case(board)), point(model)
    squared = squared_distance(board, f"{x} - mean_1", 1, model.dimension)
    whole, common, discriminant = general.multiplied_out
    height, _ = children(general.likelihood(None))
    exponent, *_ = children(general.log_joint)
    density = for_classes(Mul((height, Call("exp", (exponent,)))), squared_distance_i=squared)
    board.add("density_1", rf"p({X} \mid {omega(1)})", density, reason=phrase("gaussians.general-density"))
    board.add(
        "log_joint_1",
        rf"\ln p({X} \mid {omega(1)}) + \ln P({omega(1)})",
        for_classes(general.log_joint, squared_distance_i=squared),
        result=board.work(for_classes(whole, x=x)),
        reason=phrase("gaussians.general-logarithm"),
        after=("density_1",),
    )
    reason: Phrase | None = phrase("gaussians.general-common")
    board.add("common_term", f"c({X})", for_classes(common, x=x), reason=reason, after=("log_joint_1",))
    write_coefficients(board, model)
    opening, form = ("W_1", "quadratic") if "W_1" in board else ("w_1", "linear")
    board.amend([opening], reason=phrase(f"gaussians.general-{form}"))
    board.amend(("W_1", "w_1", "w_1_0"), after=("common_term",))
    for i in model.numbers:
        formula, result = from_coefficients(board, model, i, x), board.work(for_classes(discriminant, i, x=x))
        reason = phrase("gaussians.so") if i == 1 else None
        board.add(f"g_{i}", f"g_{{{i}}}({X})", formula, result=result, reason=reason)
    gather(board, model)
    constant_mistakes(board, model)


def _name_distance(board: Board) -> None:
    """With two classes, let later results hold the distance between the means by its name."""
    if "mahalanobis_1_2" in board and "mean_3" not in board:
        board.amend(["squared_distance_1_2"], label=f"{DISTANCE}^2")
        board.results["mahalanobis_1_2"] = Name(DISTANCE)
        board.amend(["mahalanobis_1_2"], label=DISTANCE, result=Formula(DISTANCE), hidden=True)


def _boundaries(board: Board, model: Model) -> None:
    board.section = phrase("gaussians.boundaries")
    for i, j in combinations(model.numbers, 2):
        left = Add((*children(board[f"g_{i}"]), *map(neg, children(board[f"g_{j}"]))))
        details: dict[str, Any] = {"reason": phrase("gaussians.equal-discriminants") if j == 2 else None, "boxed": True}
        if "W_1" in board and i + 1 == len(model.classes):
            details["remark"] = phrase("gaussians.general-quadric")
        result = Relation((left, ZERO), ("=",))
        board.add(f"H_{i}_{j}", f"H_{{{pair_label(i, j)}}}", f"g_{i} - g_{j} = 0", result=result, **details)
    for i, j in ((1, 2), (2, 1)) if len(model.classes) == 2 else ():
        board.add(f"region_{i}", region(i), f"g_{i} > g_{j}", hidden=True)
    if case(board) != "arbitrary":
        write_normal_forms(board, model)
        through_normal_forms(board, model)
        board.amend([name for name in board.steps if name.startswith("x0_")], boxed=True)


def _errors(board: Board, model: Model) -> None:
    if len(model.classes) == 2 and case(board) != "arbitrary":
        through_phi(board, model)


def _mark_kinds(board: Board) -> None:
    """Mark every result that holds a vector or a matrix as a matrix formula."""
    held = [name for name, result in board.results.items() if matrix_symbols(result)]
    board.amend(held, kind="matrix-formula", range="any")
    for name in held:
        if board[name] == board.work(formula := board.steps[name].formula.tree):
            board.amend([name], display=Formula(formula))  # Its result would only put one letter for another.


def _check_discriminants(model: Model, claims: Claims) -> Checks:
    yield from check_expansion(model, claims)
    yield from check_discriminants(model, claims)


STAGES = [
    PRIORS,
    Stage(_parameters, check_parameters).then(_mark_kinds),
    Stage(_discriminants, _check_discriminants).then(_mark_kinds),
    SEPARATIONS.then(_name_distance).then(_mark_kinds),
    Stage(_boundaries, check_boundaries).then(_mark_kinds),
    Stage(_errors, check_errors),
]
