"""The keys and the record of least squares, for classes or for a regression."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import asdict, replace

from symbayes.errors import InputError
from symbayes.formula.tree import ONE, Expr, Matrix, number
from symbayes.models.keys import Points, Value, Vector
from symbayes.models.symbols import require_numbers
from symbayes.models.values import Values
from symbayes.subjects.common.samples import read_samples
from symbayes.subjects.common.training import Training, TrainingKeys, read_entries, read_training, with_mapping
from symbayes.wording import phrase

MAX_SAMPLES, MAX_ROUNDS = 200, 200
NEGLIGIBLE = 1e-6  # To Ho–Kashyap's test for stopping, an error below this share of the largest margin is zero.
Method = Literal["pseudo-inverse", "gradient", "widrow-hoff", "ho-kashyap"]
_DESCENTS = ("gradient", "widrow-hoff")
# The methods that have a use for each key.
_USERS = {
    "ridge": ("pseudo-inverse",),
    "start": _DESCENTS,
    "decay": _DESCENTS,
    "rate": (*_DESCENTS, "ho-kashyap"),
    "iterations": (*_DESCENTS, "ho-kashyap"),
}


class LeastSquaresKeys(TrainingKeys, kw_only=True):
    margins: Value | Vector | None = None
    samples: Points | None = None
    targets: Vector | None = None
    bias: bool = True
    method: Method = "pseudo-inverse"
    ridge: Value | None = None
    start: Value | Vector | None = None
    rate: Value | None = None
    decay: bool | None = None
    iterations: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)] | None = None


KEYS = {"least-squares": LeastSquaresKeys}


class LeastSquares(Training, frozen=True, kw_only=True):
    margins: Matrix  # the right side b; with more than two classes, a column of ones and zeros for each
    method: Method
    ridge: Expr | None
    start: Matrix
    rate: Expr
    decay: bool  # whether round k has the rate η/k
    iterations: int | None


def read(rule: str, keys: LeastSquaresKeys, values: Values) -> LeastSquares:
    for key, methods in _USERS.items():
        if getattr(keys, key) is not None and keys.method not in methods:
            raise InputError(phrase("training.unused", needs=f"method = {' / '.join(methods)}"), key)
    regression = keys.samples is not None or keys.targets is not None
    data = _regression(rule, keys, values) if regression else read_training(rule, keys, values, MAX_SAMPLES)
    data = replace(data, bias=keys.bias)
    if (data.multiclass and keys.method != "pseudo-inverse") or (regression and keys.method == "ho-kashyap"):
        raise InputError(phrase("least_squares.two-classes"), "method")
    if keys.method in _DESCENTS and keys.rate is None:
        raise InputError(phrase("least_squares.rate-needed"), "rate")
    model = LeastSquares(
        **asdict(data),
        margins=_margins(keys, data, values),
        method=keys.method,
        ridge=None if keys.ridge in (None, 0) else values.positive_scalar(keys.ridge or 0, "ridge"),
        start=read_entries(keys.start or 0, data.size, values, "start", "training.weight-count"),
        rate=values.positive_scalar("1/2" if keys.rate is None else keys.rate, "rate"),
        decay=bool(keys.decay),
        iterations=keys.iterations,
    )
    if keys.method == "ho-kashyap":
        values.require(model.rate, "<=", ONE, phrase("least_squares.rate-above-one"), "rate")
    require_numbers(values, "models.only-numbers", rule)
    return model


def _regression(rule: str, keys: LeastSquaresKeys, values: Values) -> Training:
    if keys.samples is None or keys.targets is None or keys.classes or keys.margins is not None:
        raise InputError(phrase("least_squares.classes-or-targets"), "samples")
    samples = read_samples(keys.samples, values, "samples", MAX_SAMPLES)
    data = Training(rule=rule, classes=(), dimension=samples.shape[1], samples=samples, labels=())
    return with_mapping(data, keys, values)


def _margins(keys: LeastSquaresKeys, data: Training, values: Values) -> Matrix:
    if keys.targets is not None:
        return read_entries(keys.targets, data.count, values, "targets", "least_squares.one-each")
    if data.multiclass:
        if keys.margins is not None:
            raise InputError(phrase("least_squares.two-classes"), "margins")
        return Matrix(tuple(tuple(number(int(i == label)) for i in data.numbers) for label in data.labels))
    given = 1 if keys.margins is None else keys.margins
    margins = read_entries(given, data.count, values, "margins", "least_squares.one-each")
    for k, margin in enumerate(margins.entries, 1):
        values.above_zero(margin, f"margins[{k}]")
    return margins
