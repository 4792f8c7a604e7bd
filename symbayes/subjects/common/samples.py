"""Samples: reading them, writing them as givens, and drawing them."""

from collections.abc import Iterable, Sequence

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Checks, Claims, Floats, as_given
from symbayes.derivation.figures import AnyMark, Dots, Figure, Point, Shape
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import Expr, Matrix, vector
from symbayes.models.keys import Points
from symbayes.models.model import Pattern
from symbayes.models.values import Values, require_dimension, require_sample_count
from symbayes.subjects.common.notation import omega
from symbayes.wording import Phrase, phrase

# Later samples can be named in formulas, but are not printed.
SHOWN_SAMPLES = 12
_SHAPES: tuple[Shape, ...] = ("dot", "square")


def read_samples(given: Points, values: Values, place: str, limit: int) -> Matrix:
    """Read a row for each sample. A list of numbers is so many samples on a line."""
    require_sample_count(len(given), place, limit)
    require_dimension(max(len(row) if isinstance(row, list) else 1 for row in given), place)
    return values.rows(given, place)


def point_of(row: Sequence[Expr]) -> Expr:
    """Return a vector, or a number where there is one feature."""
    return vector(row) if len(row) > 1 else row[0]


def letter(symbol: str, size: int) -> str:
    """Return a point's letter, which is bold where there are several features."""
    return rf"\mathbf{{{symbol}}}" if size > 1 else symbol


def point_kind(size: int) -> str:
    return "vector" if size > 1 else "number"


def write_samples(board: Board, samples: Matrix, reason: Phrase | None, first: int = 1) -> list[str]:
    """Write the givens ``sample_k``, numbered from ``first``, and return their names."""
    size, numbers = samples.shape[1], range(first, first + len(samples.rows))
    for k, row in zip(numbers, samples.rows, strict=True):
        details = {"kind": point_kind(size), "hidden": len(numbers) > SHOWN_SAMPLES}
        label = f"{letter('x', size)}_{{{k}}}"
        board.given(f"sample_{k}", label, point_of(row), reason=reason if k == first else None, **details)
    return [f"sample_{k}" for k in numbers]


def write_class_samples(board: Board, classes: Sequence[Pattern], code: str | None) -> list[list[str]]:
    """Write the samples of each class in turn, and return their names. ``code`` words the reason for a class."""
    members: list[list[str]] = []
    for i, pattern in enumerate(classes, 1):
        reason = phrase(code, label=omega(i)) if code else None
        members.append(write_samples(board, as_matrix(pattern.params["samples"]), reason, 1 + sum(map(len, members))))
    return members


def write_observation(board: Board, point: Expr, size: int, reason: Phrase) -> None:
    board.given("observation", f"{letter('x', size)}_0", point, kind=point_kind(size), reason=reason)


def in_plane(rows: Floats) -> tuple[Point, ...]:
    return tuple((float(x), float(y)) for x, y in rows.reshape(-1, 2))


def ellipse(centre: Floats, cov: Floats) -> Floats:
    """Return points round the centre, one standard deviation from it."""
    (variances, axes), angles = np.linalg.eigh(cov), np.linspace(0, 2 * np.pi, 61)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(centre + circle * np.sqrt(variances.clip(0)) @ axes.T)


def class_dots(rows: Floats, i: int, label: str = "") -> Dots:
    """Return the samples of class or cluster i. Its shape differs from its neighbours', for pages without colour."""
    return Dots(in_plane(rows), _SHAPES[(i - 1) % len(_SHAPES)], label=label, tone=i)


def observation_star(point: Floats, size: int = 2) -> Dots:
    return Dots(in_plane(point), "star", label=f"{letter('x', size)}_0")


def scatter_figure(name: str, caption: Phrase, after: str, marks: Iterable[AnyMark], cover: Floats) -> Figure:
    """Return a figure of the plane, with one scale for both axes, that shows every row of ``cover``."""
    low, high = cover.min(axis=0), cover.max(axis=0)
    longest = float((high - low).max()) or 2.0
    wide, tall = map(float, np.maximum((high - low) / 2, [longest / 2, longest / 4]) + 0.15 * longest)
    x, y = map(float, (low + high) / 2)
    return Figure(name, caption, after, tuple(marks), (x - wide, x + wide), (y - tall, y + tall), ("x_1", "x_2"), True)


def check_samples(claims: Claims, *groups: Expr) -> Checks:
    """Check the givens ``sample_k`` against the rows of the model's matrices in turn."""
    for k, row in enumerate((row for group in groups for row in as_matrix(group).rows), 1):
        yield f"sample_{k}", as_given(claims[f"sample_{k}"], point_of(row))
