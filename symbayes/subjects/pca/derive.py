"""From samples or a covariance to the principal components, and to what is lost by keeping only some."""

from typing import Any

from symbayes.calculus.exact_matrices import is_rational
from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.checking import floats
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.matrices import as_matrix
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ONE, ZERO, Div, Expr, Mul, Name, number, substitute
from symbayes.models.families import MAX_CONDITION
from symbayes.subjects.common.notation import vector_text
from symbayes.subjects.common.samples import SHOWN_SAMPLES, scatter, write_observation, write_samples, written_scatter
from symbayes.subjects.pca.check import check
from symbayes.subjects.pca.figures import draw
from symbayes.subjects.pca.model import PCA
from symbayes.subjects.pca.spectrum import U, write_spectrum
from symbayes.wording import phrase

X, M, SIGMA, R = r"\mathbf{x}", r"\mathbf{m}", r"\boldsymbol{\Sigma}", r"\mathbf{R}"


def stages(model: PCA) -> list[Stage]:
    return [Stage(_derive, check)]


def _derive(board: Board, model: PCA) -> None:
    board.section = phrase("pca.moments")
    samples = write_samples(board, model.samples, phrase("pca.samples")) if model.samples else []
    matrix = _from_samples(board, model, samples) if samples else _from_cov(board, model)
    if all(entry == ZERO for entry in as_matrix(board[matrix]).entries):
        raise InputError(phrase("pca.no-variance"), "samples" if samples else "cov")
    if model.matrix == "standardized":
        matrix = _standardize(board, model)
    equal = write_spectrum(board, matrix, model.size)
    board.amend([f"direction_{k}" for k in range(1, model.keep + 1)], boxed=True)
    board.mistake("pca.least-direction", {"direction_1": f"direction_{model.size}"})
    _shares(board, model)
    kept = (f"transpose(direction_{k})*{matrix}*direction_{k}/norm(direction_{k})^2" for k in range(1, model.keep + 1))
    board.route("reconstruction_error", " - ".join((f"trace({matrix})", *kept)))
    board.section = phrase("pca.projecting")
    if samples:
        _project(board, model, samples, any(equal[: model.keep]))
    if model.at:
        write_observation(board, model.at, model.size, phrase("pca.observation"))
        _reconstruct(board, model, any(equal[: model.keep]), equal[model.keep - 1])
    if model.whiten:
        _whiten(board, model, any(equal))
    _slips_in_projecting(board, model, samples)
    draw(board, model)


def _from_samples(board: Board, model: PCA, samples: list[str]) -> str:
    n, few = len(samples), len(samples) <= SHOWN_SAMPLES
    mean = f"({' + '.join(samples)})/{n}"
    board.add("mean", M, mean, written=None if few else RESULT, reason=phrase("pca.mean"))
    centred, divisor = [f"{x} - mean" for x in samples], n - model.lost
    if model.matrix == "correlation":
        name, label, own, term, slip = "correlation", R, samples, f"{X}_i", ("pca.mean-removed", centred)
    else:
        name, label, own, term, slip = "cov", SIGMA, centred, f"({X}_i - {M})", ("pca.mean-not-removed", samples)
    board.add(
        name,
        label,
        f"({scatter(own)})/{divisor}",
        definition=rf"\frac{{1}}{{{divisor}}}\sum_{{i}} {term}{term}^T",
        written=Mul((Div(ONE, number(divisor)), written_scatter(board, own))) if n <= 5 else RESULT,
        reason=phrase(f"pca.{name}"),
    )
    if any(entry != ZERO for entry in as_matrix(board["mean"]).entries):
        board.mistake(slip[0], {name: f"({scatter(slip[1])})/{divisor}"})
    if model.matrix != "standardized":
        board.mistake("pca.other-divisor", {name: f"{name}*{divisor}/{n - 1 + model.lost}"})
        board.mistake("pca.not-divided", {name: f"{name}*{divisor}"})
    return name


def _from_cov(board: Board, model: PCA) -> str:
    assert model.cov
    if model.mean:
        board.given("mean", M, model.mean)
    board.given("cov", SIGMA, model.cov)
    if model.matrix != "correlation":
        return "cov"
    formula = "cov + mean*transpose(mean)" if model.mean else "cov"
    board.add("correlation", R, formula, reason=phrase("pca.correlation"))
    if model.mean:
        board.mistake("pca.mean-removed", {"correlation": "cov"})
    return "correlation"


def _standardize(board: Board, model: PCA) -> str:
    for k, row in enumerate(as_matrix(board["cov"]).rows, 1):
        if row[k - 1] == ZERO:
            raise InputError(phrase("pca.constant", k=k), "matrix")
    deviations = ", ".join(f"sqrt(entry(cov, {k}, {k}))" for k in range(1, model.size + 1))
    board.add("deviations", r"\mathbf{D}", f"diag({deviations})", written=RESULT, reason=phrase("pca.standardize"))
    places = range(1, model.size + 1)
    scaled = "entry(cov, {0}, {1})/(entry(deviations, {0}, {0})*entry(deviations, {1}, {1}))"
    rows = ", ".join(vector_text(scaled.format(i, j) for j in places) for i in places)
    definition = rf"\mathbf{{D}}^{{-1}}{SIGMA}\mathbf{{D}}^{{-1}}"
    numerical = model.size > 2 and not is_rational(board["deviations"])
    board.add("correlation", R, f"[{rows}]", "factored", written=RESULT, definition=definition, numerical=numerical)
    board.mistake("pca.not-standardized", {"correlation": "cov"})
    return "correlation"


def _shares(board: Board, model: PCA) -> None:
    board.section = phrase("pca.shares")
    values = [f"eigenvalue_{k}" for k in range(1, model.size + 1)]
    total = " + ".join(values)
    details: dict[str, Any] = {"range": "probability", "after": ("eigenvalues",)}
    for k, value in enumerate(values, 1):
        reason = board.once("pca.explained")
        formula = f"{value}/({total})"
        board.add(
            f"explained_{k}", rf"\eta_{{{k}}}", formula, "factored", reason=reason, boxed=k <= model.keep, **details
        )
    for k in range(1, model.size + 1):
        formula, route = f"({' + '.join(values[:k])})/({total})", " + ".join(f"explained_{j + 1}" for j in range(k))
        boxed = 1 < k == model.keep
        board.add(
            f"cumulative_{k}",
            rf"\eta_{{1..{k}}}",
            formula,
            "factored",
            routes=[route],
            boxed=boxed,
            hidden=k == 1,
            **details,
        )
    roots = " + ".join(f"sqrt({value})" for value in values)
    board.mistake("pca.deviations-shared", {f"explained_{k}": f"sqrt({x})/({roots})" for k, x in enumerate(values, 1)})
    dropped, kept = " + ".join(values[model.keep :]), " + ".join(values[: model.keep])
    board.add(
        "reconstruction_error",
        r"\varepsilon^2",
        dropped or "0",
        "factored",
        reason=phrase("pca.error", keep=model.keep),
        after=("eigenvalues",),
        range="nonnegative",
        boxed=bool(dropped),
    )
    board.mistake("pca.kept-for-dropped", {"reconstruction_error": kept})


def _is_centred(model: PCA) -> bool:
    return model.has_mean and model.matrix != "correlation"


def _offset(model: PCA, point: str, centred: bool = True) -> str:
    """Return a point as the eigenvectors see it."""
    offset = f"({point} - mean)" if centred and _is_centred(model) else point
    return f"inv(deviations)*{offset}" if model.matrix == "standardized" else offset


def _scores(model: PCA, point: str, axis: str = "unit", centred: bool = True) -> str:
    """Return the point's coordinates on the directions that are kept."""
    scores = [f"transpose({axis}_{k})*{_offset(model, point, centred)}" for k in range(1, model.keep + 1)]
    return vector_text(scores) if model.keep > 1 else scores[0]


def _all_scores(model: PCA, samples: list[str], centred: bool = True) -> str:
    return vector_text(_scores(model, x, centred=centred) for x in samples)


def _project(board: Board, model: PCA, samples: list[str], tied: bool) -> None:
    offset = f"({X}_i - {M})" if _is_centred(model) else f"{X}_i"
    offset = rf"\mathbf{{D}}^{{-1}}{offset}" if model.matrix == "standardized" else offset
    board.add(
        "projections",
        r"\mathbf{Y}" if model.keep > 1 else r"\mathbf{y}",
        _all_scores(model, samples),
        "factored",
        kind="matrix" if model.keep > 1 else "vector",
        definition=rf"\left[{U}_{'k' if model.keep > 1 else 1}^T{offset}\right]",
        written=RESULT,
        reason=phrase("pca.projections"),
        tied=tied,
        boxed=True,
    )


def _reconstruct(board: Board, model: PCA, tied: bool, cut_tied: bool) -> None:
    """A repeated eigenvalue leaves the reconstruction unique, unless it is both kept and dropped."""
    several = model.keep > 1
    label = r"\mathbf{y}_0" if several else "y_0"
    written = None if several else f"{_scores(model, 'observation', 'direction')}/norm(direction_1)"
    formula = _scores(model, "observation")
    board.add("projection", label, formula, "factored", written=written, tied=tied, boxed=True)
    terms = [f"entry(projection, {k})*unit_{k}" for k in range(1, model.keep + 1)] if several else ["projection*unit_1"]
    offset = f"deviations*({' + '.join(terms)})" if model.matrix == "standardized" else " + ".join(terms)
    details: dict[str, Any] = {"tied": cut_tied, "boxed": True}
    formula, reason = "mean + " * _is_centred(model) + offset, phrase("pca.reconstruction")
    board.add("reconstruction", rf"\hat{{{X}}}_0", formula, "factored", reason=reason, **details)
    board.add("residual", "d^2", "norm(observation - reconstruction)^2", "factored", range="nonnegative", **details)
    if _is_centred(model):
        board.mistake("pca.mean-not-restored", {"reconstruction": offset})


def _whiten(board: Board, model: PCA, tied: bool) -> None:
    least, largest = board[f"eigenvalue_{model.size}"], board["eigenvalue_1"]
    if not model.symbols and floats(least) * MAX_CONDITION < floats(largest):
        raise InputError(phrase("pca.singular"), "whiten")
    board.section = phrase("pca.whitening")

    def scaled(column: str) -> str:
        return f"columns({', '.join(column.format(k) for k in range(1, model.size + 1))})"

    details: dict[str, Any] = {"tied": tied, "boxed": True}
    formula, reason = scaled("unit_{0}/sqrt(eigenvalue_{0})"), phrase("pca.whiten")
    board.add("whitening", r"\mathbf{A}_w", formula, "factored", reason=reason, **details)
    board.mistake("pca.root-forgotten", {"whitening": scaled("unit_{0}/eigenvalue_{0}")})
    if model.at:
        formula = f"transpose(whitening)*{_offset(model, 'observation')}"
        board.add("whitened", r"\mathbf{z}_0", formula, "factored", **details)


def _slips_in_projecting(board: Board, model: PCA, samples: list[str]) -> None:
    """Note the mistakes. A student who leaves a direction unscaled is taken to use the key's own."""

    def swaps(centred: bool, axes: dict[str, Expr]) -> dict[str, Expr]:
        found = {"projections": _all_scores(model, samples, centred)} if samples else {}
        found |= {"projection": _scores(model, "observation", centred=centred)} if model.at else {}
        return {name: substitute(Formula(formula).tree, axes) for name, formula in found.items()}

    if samples or model.at:
        lengths = {k: board.work(f"norm(direction_{k})", "kept") for k in range(1, model.keep + 1)}
        board.mistake("pca.not-unit", swaps(True, {f"unit_{k}": Mul((lengths[k], Name(f"unit_{k}"))) for k in lengths}))
        if _is_centred(model):
            board.mistake("pca.not-centred", swaps(False, {}))
