"""Samples: reading them, and writing them as givens."""

from collections.abc import Iterable, Sequence

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Checks, Claims, as_given
from symbayes.formula.matrices import as_matrix, transpose
from symbayes.formula.tree import Expr, Matrix, Mul, sum_of, vector
from symbayes.models.keys import Points
from symbayes.models.model import Pattern
from symbayes.models.values import Values, require_dimension, require_sample_count
from symbayes.subjects.common.notation import omega
from symbayes.wording import Phrase, phrase

# Later samples can be named in formulas, but are not printed.
SHOWN_SAMPLES = 12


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
        label, hidden = f"{letter('x', size)}_{{{k}}}", len(numbers) > SHOWN_SAMPLES
        board.given(f"sample_{k}", label, point_of(row), reason=reason if k == first else None, hidden=hidden)
    return [f"sample_{k}" for k in numbers]


def write_class_samples(board: Board, classes: Sequence[Pattern], code: str | None) -> list[list[str]]:
    """Write the samples of each class in turn, and return their names. ``code`` words the reason for a class."""
    members: list[list[str]] = []
    for i, pattern in enumerate(classes, 1):
        reason = phrase(code, label=omega(i)) if code else None
        members.append(write_samples(board, as_matrix(pattern.params["samples"]), reason, 1 + sum(map(len, members))))
    return members


def write_observation(board: Board, point: Expr, size: int, reason: Phrase) -> None:
    board.given("observation", f"{letter('x', size)}_0", point, reason=reason)


def distance(metric: str, first: str, second: str, size: int) -> str:
    """Return the formula of the euclidean, manhattan or chebyshev distance between two steps."""
    gap = f"{first} - {second}"
    sizes = [f"abs(entry({gap}, {j}))" for j in range(1, size + 1)]
    forms = {"euclidean": f"norm({gap})", "manhattan": " + ".join(sizes), "chebyshev": f"max({', '.join(sizes)})"}
    return forms[metric] if size > 1 else f"abs({gap})"


def scatter(offsets: Iterable[str]) -> str:
    """Return the formula of the sum of these vectors' outer products."""
    return " + ".join(f"({offset})*transpose({offset})" for offset in offsets)


def written_scatter(board: Board, offsets: Iterable[str]) -> Expr:
    """Return that sum with each column and row worked out."""
    return sum_of([Mul((column, transpose(column))) for column in map(board.work, offsets)])


def check_samples(claims: Claims, *groups: Expr) -> Checks:
    """Check the givens ``sample_k`` against the rows of the model's matrices in turn."""
    for k, row in enumerate((row for group in groups for row in as_matrix(group).rows), 1):
        yield f"sample_{k}", as_given(claims[f"sample_{k}"], point_of(row))
