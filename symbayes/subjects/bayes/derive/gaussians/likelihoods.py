"""Normal densities at the observation. If features are missing, those are the marginal densities of the others."""

import re
from typing import Any

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.arithmetic import mul
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.tree import ZERO, Expr, Matrix, children, number, substitute, vector
from symbayes.subjects.bayes.check.gaussians import check_density, check_likelihoods, check_marginals
from symbayes.subjects.bayes.derive.gaussians.formulas import formulas
from symbayes.subjects.bayes.derive.gaussians.parameters import case, index, own, owners, squared_distance
from symbayes.subjects.bayes.derive.observation import POSTERIORS
from symbayes.subjects.bayes.derive.scales import require_near
from symbayes.subjects.bayes.model import Model, marginal
from symbayes.subjects.bayes.normals import block
from symbayes.subjects.common.algebra import COV, MEAN, inverses, is_diagonal, worked, write, write_inverse
from symbayes.subjects.common.derive.hyperplanes import for_classes
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, omega, point
from symbayes.subjects.common.samples import point_kind
from symbayes.wording import phrase

_ARGUMENT = re.compile(r"(?<=[( ])(\\mathbf\{x\}|x)(?=[) ])")


def _density(board: Board, i: int, dimension: int, squared: str, prefix: str = "") -> Expr:
    """Return the formula of class i's density, given that of the squared distance."""
    size = prefix + own(board, "determinant" if dimension > 1 else "cov", i)
    general = formulas(case(board)).likelihood(dimension)
    return for_classes(general, i, squared_distance_i=squared, determinant=size, determinant_i=size)


def density_at_x(board: Board, model: Model, i: int) -> Expr:
    """Return the formula of class i's density as a function of the features."""
    return _density(
        board, i, model.dimension, squared_distance(board, f"{point(model)} - mean_{i}", i, model.dimension)
    )


def _label(model: Model, x: str, i: int) -> str:
    return rf"p({x} \mid {omega(i)})" if len(model.classes) > 1 else f"p({x})"


def _likelihoods(board: Board, model: Model, observation: str, dimension: int, prefix: str = "") -> None:
    x, alone = board.steps[observation].label, len(model.classes) == 1
    for i in model.numbers:
        formula = squared_distance(board, f"{observation} - {prefix}mean_{i}", i, dimension, prefix)
        reason = phrase("gaussians.squared-distance") if i == 1 else None
        details: dict[str, Any] = {"reason": reason, "range": "nonnegative", "hidden": i > SHOWN_CLASSES}
        write(board, f"squared_distance_{i}", f"r{index(model, i)}^2", formula, **details)
    if not model.symbols:  # Across a narrow class, a point may be far although each feature is near.
        require_near(np.sqrt([evaluate(board[f"squared_distance_{i}"]) for i in model.numbers]))
    for i in model.numbers if board.wants("mahalanobis_", "euclidean_") else ():
        details = {"range": "nonnegative", "hidden": not alone, "boxed": alone}
        write(board, f"mahalanobis_{i}", f"r{index(model, i)}", f"sqrt(squared_distance_{i})", **details)
        length = f"norm({observation} - {prefix}mean_{i})"
        label = rf"\lVert {x} - {board.steps[f'{prefix}mean_{i}'].label} \rVert"
        write(board, f"euclidean_{i}", label, length, range="nonnegative", hidden=True)
    for i in model.numbers:
        formula_i = _density(board, i, dimension, f"squared_distance_{i}", prefix)
        details = {"range": "positive", "hidden": i > SHOWN_CLASSES, "boxed": alone}
        reason = phrase("gaussians.likelihoods") if i == 1 else None
        write(board, f"likelihood_{i}", _label(model, x, i), formula_i, reason=reason, **details)
    doubled = {i: _density(board, i, dimension, f"2*squared_distance_{i}", prefix) for i in model.numbers}
    board.mistake("slips.half-lost", {f"likelihood_{i}": density for i, density in doubled.items()})
    # The slip has two forms: (2π)^(1/2) beside the right determinant, and the whole of 1/(σ√(2π)).
    flat = "exp(-squared_distance_{i}/2)/sqrt(2*pi*{spread})"
    spreads = [[prefix + own(board, "determinant", i) for i in model.numbers]]
    spreads += [["variance"] * len(model.classes)] if case(board) == "spherical" else []
    for spread in spreads if dimension > 1 else ():
        wrong = {f"likelihood_{i}": flat.format(i=i, spread=name) for i, name in enumerate(spread, 1)}
        board.mistake("gaussians.one-dimensional-constant", wrong)


def write_observation(board: Board, model: Model) -> str:
    """Write the observation, or the part of it that is known, and return its step's name."""
    board.section = phrase("gaussians.missing" if model.observed else "gaussians.at-observation")
    if not model.observed:
        assert isinstance(model.at, Expr)
        kind, reason = point_kind(model.dimension), phrase("gaussians.observation")
        board.given("observation", feature(model), model.at, kind=kind, reason=reason)
        return "observation"
    known = ", ".join(f"x_{{{k + 1}}}" for k in model.seen)
    label, kind = (r"\mathbf{x}_{g}", "vector") if len(model.seen) > 1 else (known, "number")
    reason = phrase("gaussians.observed", known=known)
    board.given("observed", label, block(model.observed, None, [0]), kind=kind, reason=reason)
    return "observed"


def _at_observation(board: Board, model: Model) -> None:
    _likelihoods(board, model, write_observation(board, model), model.dimension)


def _at_observed_features(board: Board, model: Model) -> None:
    assert model.observed
    write_observation(board, model)
    _marginals(board, model)
    _likelihoods(board, model, "observed", len(model.seen), "marginal_")
    values = dict(zip(model.seen, model.observed.entries, strict=True))
    filled = plain(vector(values.get(k, ZERO) for k in range(model.dimension)))
    squares = {i: squared_distance(board, f"{filled} - mean_{i}", i, model.dimension) for i in model.numbers}
    zeros: dict[str, str | Expr] = {f"squared_distance_{i}": square for i, square in squares.items()}
    zeros |= {f"likelihood_{i}": _density(board, i, model.dimension, square) for i, square in squares.items()}
    board.mistake("gaussians.missing-as-zero", zeros)


def _decided(board: Board, model: Model) -> None:
    """Apply Bayes' rule to the observed features, with their name for x in its labels."""
    earlier, label = set(board.steps), board.steps["observed"].label
    POSTERIORS.derive(board, marginal(model))
    for name in board.steps.keys() - earlier:
        board.amend([name], label=_ARGUMENT.sub(lambda _: label, board.steps[name].label))


def _marginals(board: Board, model: Model) -> None:
    """Write the observed features' own entries of each mean and covariance."""
    seen, many = model.seen, len(model.seen) > 1
    chosen = Matrix(tuple(tuple(number(int(k == m)) for m in range(model.dimension)) for k in seen))

    def part(name: str, label: str, formula: str, result: Expr, **details: Any) -> Expr:
        # Where the whole was estimated, the part is a formula over it, so that a slip in the estimate carries on.
        picked = formula.format(plain(chosen), name)
        ways = {"formula": picked} if "samples" in model.families else {"formula": result, "after": (name,)}
        return board.add(f"marginal_{name}", label, result=result, **ways, **details)

    for i in model.numbers:
        label = rf"\tilde{{{MEAN}}}" if many else r"\tilde{\mu}"
        details: dict[str, Any] = {"kind": "vector" if many else "number", "hidden": i > SHOWN_CLASSES}
        details["reason"] = phrase("gaussians.marginal") if i == 1 else None
        part(f"mean_{i}", label + index(model, i), "{}*{}", block(board[f"mean_{i}"], seen, [0]), **details)
    blocks = [block(board[own(board, "cov", i)], seen, seen) for i in owners(board, model)]
    found, numerical = inverses(blocks, board.positive)
    kind, wrong = "matrix" if many else "number", {}
    for i, cov, (inverse, determinant) in zip(owners(board, model), blocks, found, strict=True):
        suffix, below = ("", "") if "cov" in board else (f"_{i}", index(model, i))
        label = rf"\tilde{{{COV}}}{below}" if many else rf"\tilde{{\sigma}}{below}^2"
        hidden = i > SHOWN_CLASSES or case(board) == "spherical"
        part(f"cov{suffix}", label, "{0}*{1}*transpose({0})", cov, kind=kind, range="covariance", hidden=hidden)
        name, inverse = f"marginal_cov{suffix}", inverse if many else as_matrix(inverse).entries[0]
        write_inverse(board, name, inverse, determinant, numerical=numerical, hidden=hidden or not many)
        if not is_diagonal(as_matrix(board[f"cov{suffix}"])):
            wrong[name] = f"inv({plain(chosen)}*inverse{suffix}*transpose({plain(chosen)}))"
    if wrong:
        board.mistake("gaussians.block-of-inverse", wrong)


def _as_function(board: Board, model: Model) -> None:
    """Write a lone normal's density, with its quadratic form multiplied out."""
    board.section = phrase("gaussians.density")
    x, formula = feature(model), squared_distance(board, f"{point(model)} - mean_1", 1, model.dimension)
    reason = phrase("gaussians.form")
    form = board.add("quadratic_form", f"r^2({x})", formula, "collected", kind="expression", reason=reason)
    density = _density(board, 1, model.dimension, "quadratic_form")
    height = worked(board, substitute(density, {"quadratic_form": ZERO}))
    decay = substitute(children(density)[-1], {"quadratic_form": form})
    board.add("density_1", f"p({x})", density, result=mul((height, decay)), kind="expression", boxed=model.at is None)


LIKELIHOODS = Stage(_at_observation, check_likelihoods)
MARGINALS = Stage(_at_observed_features, check_marginals)
DENSITY = Stage(_as_function, check_density)
MARGINAL_POSTERIORS = POSTERIORS.seeing(marginal)._replace(derive=_decided)
