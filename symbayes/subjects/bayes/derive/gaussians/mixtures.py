"""Mixtures of normals in several dimensions, at the observation. Their boundaries have no closed form."""

from typing import Any

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.subjects.bayes.check.mixtures import check_components, check_decision, check_parameters
from symbayes.subjects.bayes.derive.gaussians.formulas import formulas
from symbayes.subjects.bayes.derive.gaussians.likelihoods import MARGINAL_POSTERIORS, write_observation
from symbayes.subjects.bayes.derive.observation import POSTERIORS, PRIORS
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.bayes.normals import block, components
from symbayes.subjects.common.algebra import COV, MEAN, write
from symbayes.subjects.common.derive.hyperplanes import for_classes
from symbayes.subjects.common.notation import omega
from symbayes.wording import Phrase, phrase


def _index(suffix: str) -> str:
    return f"_{{{suffix.replace('_', ',')}}}"


def _parameters(board: Board, model: Model) -> None:
    board.section = phrase("gaussians.densities")
    for i, pattern in enumerate(model.classes, 1):
        parts = components(pattern, i)
        reason: Phrase | None = phrase("gaussians.mixture-class" if len(parts) > 1 else "gaussians.plain-class", i=i)
        for suffix, (weight, mean, cov) in parts.items():
            board.given(f"mean_{suffix}", MEAN + _index(suffix), mean, kind="vector", reason=reason)
            board.given(f"cov_{suffix}", COV + _index(suffix), cov, kind="matrix", range="covariance")
            if len(parts) > 1:
                board.given(f"weight_{suffix}", rf"\pi{_index(suffix)}", weight, range="probability")
            reason = None
    if model.at is None and not model.observed:
        board.remark(list(board.steps)[-1], phrase("gaussians.mixture-needs-point"))


def _component(board: Board, model: Model, suffix: str, observation: str, reason: Phrase | None) -> None:
    """Write one normal density at the observation. A class that has no other takes it as its likelihood."""
    mean, cov, size = f"mean_{suffix}", f"cov_{suffix}", len(model.seen) or model.dimension
    for name, columns, kind in ((mean, [0], "vector"), (cov, model.seen, "matrix")) if model.seen else ():
        label = rf"\tilde{{{MEAN if name == mean else COV}}}{_index(suffix)}"
        details: dict[str, Any] = {"kind": kind if size > 1 else "number", "after": (name,), "reason": reason}
        board.given(f"marginal_{name}", label, block(board[name], model.seen, columns), **details)
        reason = None
    mean, cov = (f"marginal_{name}" if model.seen else name for name in (mean, cov))
    # A component is worked in one line, from its own mean and covariance.
    gap, label = f"({observation} - {mean})", board.steps[cov].label
    squared = f"transpose{gap}*inv({cov})*{gap}" if size > 1 else f"{gap}^2/{cov}"
    write(board, f"squared_distance_{suffix}", f"r{_index(suffix)}^2", squared, range="nonnegative", reason=reason)
    write(board, f"determinant_{suffix}", rf"\lvert {label} \rvert", f"det({cov})", range="positive", hidden=size == 1)
    x, density = board.steps[observation].label, for_classes(formulas("arbitrary").likelihood(size), suffix)
    if "_" in suffix:
        write(board, f"component_{suffix}", f"p{_index(suffix)}({x})", density, range="positive")
    else:
        write(board, f"likelihood_{suffix}", rf"p({x} \mid {omega(suffix)})", density, range="positive")


def _likelihoods(board: Board, model: Model) -> None:
    observation = write_observation(board, model)
    reason: Phrase | None = phrase("gaussians.marginal" if model.seen else "gaussians.components")
    unweighted, largest = {}, {}
    for i, pattern in enumerate(model.classes, 1):
        for suffix in (parts := components(pattern, i)):
            _component(board, model, suffix, observation, reason)
            reason = None
        if len(parts) > 1:
            name, terms = f"likelihood_{i}", [f"weight_{suffix}*component_{suffix}" for suffix in parts]
            label = rf"p({board.steps[observation].label} \mid {omega(i)})"
            write(board, name, label, " + ".join(terms), reason=phrase("gaussians.mixed"), range="positive")
            unweighted[name], largest[name] = " + ".join(f"component_{s}" for s in parts), f"max({', '.join(terms)})"
            reason = phrase("gaussians.next-class", i=i + 1)
    if unweighted:
        board.mistake("gaussians.weights-left-out", unweighted)
        board.mistake("gaussians.nearest-component-only", largest)


def stages(model: Model) -> list[Stage]:
    decision = (MARGINAL_POSTERIORS if model.observed else POSTERIORS)._replace(check=check_decision)
    observed = [Stage(_likelihoods, check_components), decision] if model.observed or model.at is not None else []
    return [PRIORS, Stage(_parameters, check_parameters), *observed]
