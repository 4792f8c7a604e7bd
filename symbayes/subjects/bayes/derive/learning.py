"""Means and covariances of the classes that are given by samples: by maximum likelihood, unbiased, or pooled."""

from typing import Any

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.matrices import as_matrix, transpose
from symbayes.formula.tree import ONE, Add, Div, Expr, Matrix, Mul, Neg, names, number, vector
from symbayes.models.families import require_covariance
from symbayes.models.values import Values
from symbayes.subjects.bayes.check.learning import check_estimates
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.bayes.normals import is_pooled
from symbayes.subjects.common.algebra import COV, MEAN
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, listed
from symbayes.subjects.common.samples import point_of
from symbayes.wording import phrase

# Up to so many samples of a class are listed, and its sums are written term by term.
LISTED_SAMPLES = 12
LISTED_NUMBERS = 48


def _learn(board: Board, model: Model) -> None:
    board.section = phrase("learning.section")
    learnt = {i: as_matrix(c.params["samples"]) for i, c in enumerate(model.classes, 1) if c.family == "samples"}
    lost = int(any("unbiased" in pattern.params for pattern in model.classes))
    counts, pooled = {i: len(samples.rows) for i, samples in learnt.items()}, is_pooled(model)
    # Each estimate's scatter, its number of samples, and its number of means.
    parts: dict[str, tuple[str, int, int]] = {}
    for i, samples in learnt.items():
        _estimate(board, model, i, samples, lost)
        if not pooled or (model.dimension > 1 and counts[i] > lost):
            _require_enough(counts[i], 1 if pooled else model.dimension + 1, f"class[{i}].samples")
            name = _covariance(board, model, i, f"1/{counts[i] - lost}*scatter_{i}")
            parts[name] = f"scatter_{i}", counts[i], 1
            if not pooled:
                require_estimate(board[name], counts[i], f"class[{i}].samples")
    if pooled:
        name = _pool(board, model, counts, lost)
        parts[name] = f"({listed('scatter_{i}', model, ' + ')})", sum(counts.values()), len(counts)
    other = {name: f"{total}/{n - means * (1 - lost)}" for name, (total, n, means) in parts.items() if n > means}
    board.mistake("learning.divided-by-n" if lost else "slips.n-minus-1", other)
    board.mistake("learning.not-divided", {name: total for name, (total, _, _) in parts.items()})


def _pool(board: Board, model: Model, counts: dict[int, int], lost: int) -> str:
    """Write the one covariance of all the classes, and return its name."""
    many, total = model.dimension > 1, sum(counts.values())
    _require_enough(total, model.dimension + len(counts), "class")
    freedom, name = total - lost * len(counts), "cov" if many else "pooled_variance"
    own = " + ".join(f"{count - lost}*cov_{i}" for i, count in counts.items() if f"cov_{i}" in board)
    board.add(
        name,
        rf"\hat{{{COV}}}" if many else r"\hat\sigma^2",
        f"1/{freedom}*({listed('scatter_{i}', model, ' + ')})",
        routes=[f"({own})/{freedom}"] if own else (),
        kind="matrix" if many else "number",
        range="covariance" if many else "positive",
        reason=phrase("learning.pooled-unbiased" if lost else "learning.pooled", count=total, classes=len(counts)),
    )
    require_estimate(board[name], total, "class")
    for i in () if many else counts:
        board.add(f"variance_{i}", r"\hat\sigma^2", name, range="positive", hidden=True)
    if lost:
        board.mistake("learning.one-mean-counted", {name: f"({listed('scatter_{i}', model, ' + ')})/{total - 1}"})
    if len(set(counts.values())) > 1 and min(counts.values()) > lost:
        shares = " + ".join(f"scatter_{i}/{count - lost}" for i, count in counts.items())
        board.mistake("learning.not-weighted", {name: f"({shares})/{len(counts)}"})
    return name


def _require_enough(count: int, least: int, place: str) -> None:
    if count < least:
        raise InputError(phrase("learning.few-samples", found=count, least=least), place)


def require_estimate(cov: Expr, count: int, place: str) -> None:
    """Refuse a covariance, estimated from ``count`` samples, that has no inverse."""
    size = len(as_matrix(cov).rows)
    _require_enough(count, size + 1, place)
    try:
        if not names(cov):
            require_covariance(as_matrix(cov), Values(), place)
    except InputError:
        raise InputError(phrase("learning.flat" if size > 1 else "learning.all-equal"), place) from None


def _estimate(board: Board, model: Model, i: int, samples: Matrix, lost: int) -> None:
    """Write class i's mean and scatter."""
    count, many, x = len(samples.rows), model.dimension > 1, feature(model)
    mean = rf"\hat{{{MEAN}}}_{{{i}}}" if many else rf"\hat\mu_{{{i}}}"
    point: dict[str, Any] = {"kind": "vector" if many else "number", "hidden": i > SHOWN_CLASSES}
    square: dict[str, Any] = point | {"kind": "matrix" if many else "number"}
    gap, total = f"({x}_{{{i},k}} - {mean})", rf"\sum_{{k=1}}^{{{count}}}"
    if not names(samples) and (count > LISTED_SAMPLES or count * model.dimension > LISTED_NUMBERS):
        summed, scatter = _sums(board, samples)
        reason = phrase("learning.summed", i=i, count=count)
        board.given(f"sum_{i}", rf"{total} {x}_{{{i},k}}", summed, reason=reason, **point)
        formulas: tuple[str, str | Expr] = f"1/{count}*sum_{i}", scatter
    else:
        formulas = _listed(board, i, samples, x, point)
    method = "learning.means" if is_pooled(model) else "learning.unbiased" if lost else "learning.estimates"
    reason = phrase("learning.of-class", i=i) if any(f"scatter_{k}" in board for k in range(i)) else phrase(method)
    board.add(f"mean_{i}", mean, formulas[0], reason=reason, **point)
    definition = f"{total} {gap}{gap}^T" if many else f"{total} {gap}^2"
    definition *= not isinstance(formulas[1], str) or f"scatter_{i - 1}" not in board  # It is said once.
    result = formulas[1] if isinstance(formulas[1], Expr) else None
    label = rf"\mathbf{{S}}_{{{i}}}" if many else f"S_{{{i}}}"
    board.add(f"scatter_{i}", label, formulas[1], result=result, definition=definition, after=(f"mean_{i}",), **square)


def _covariance(board: Board, model: Model, i: int, formula: str) -> str:
    """Write class i's own estimate, and return its name."""
    if model.dimension == 1:
        name, label, kind, values = f"variance_{i}", rf"\hat\sigma_{{{i}}}^2", "number", "positive"
    else:
        name, label, kind, values = f"cov_{i}", rf"\hat{{{COV}}}_{{{i}}}", "matrix", "covariance"
    board.add(name, label, formula, kind=kind, range=values, hidden=i > SHOWN_CLASSES)
    return name


def _listed(board: Board, i: int, samples: Matrix, x: str, details: dict[str, Any]) -> tuple[str, str]:
    """Write the samples as givens, and return the formulas of their mean and their scatter."""
    many, given = samples.shape[1] > 1, [f"sample_{i}_{k}" for k in range(1, len(samples.rows) + 1)]
    for k, (name, row) in enumerate(zip(given, samples.rows, strict=True), 1):
        reason = phrase("learning.samples", i=i) if k == 1 else None
        board.given(name, f"{x}_{{{i},{k}}}", point_of(row), reason=reason, **details)
    gaps = [f"({name} - mean_{i})" for name in given]
    squares = [f"{gap}*transpose{gap}" if many else f"{gap}^2" for gap in gaps]
    return f"1/{len(given)}*({' + '.join(given)})", " + ".join(squares)


def _sums(board: Board, samples: Matrix) -> tuple[Expr, Expr]:
    """Return the samples' sum and their scatter."""
    total = board.work(Mul((transpose(samples), vector([ONE] * len(samples.rows)))))
    squares = Mul((transpose(samples), samples)), Neg(Div(Mul((total, transpose(total))), number(len(samples.rows))))
    return total, board.work(Add(squares))


LEARNING = Stage(_learn, check_estimates)
