"""The keys and the record of a perceptron."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import asdict, replace

from symbayes.derivation.checking import floats
from symbayes.errors import InputError
from symbayes.formula.tree import ZERO, Expr, Matrix
from symbayes.models.keys import Points, Value
from symbayes.models.symbols import require_numbers
from symbayes.models.values import Values
from symbayes.subjects.common.training import Training, TrainingKeys, read_entries, read_training
from symbayes.wording import phrase

MAX_SAMPLES, MAX_ROUNDS = 100, 500
MAX_START = 1e8  # times the rate; beside larger weights, a correction is lost in the doubles of the check
MAX_VISITS = 3000  # the samples that a single-sample rule looks at, in all its rounds together


class PerceptronKeys(TrainingKeys, kw_only=True):
    start: Value | Points = 0
    rate: Value = 1
    margin: Value = 0
    bias: bool = True
    update: Literal["single", "batch"] = "single"
    rivals: Literal["all", "largest"] | None = None
    order: list[int] | None = None
    iterations: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)] | None = None


KEYS = {"perceptron": PerceptronKeys}


class Perceptron(Training, frozen=True, kw_only=True):
    start: Matrix  # a column; with more than two classes, a row for each
    rate: Expr
    margin: Expr
    batch: bool
    largest_only: bool  # whether only the leading rival class is corrected
    order: tuple[int, ...]
    iterations: int | None  # None to go on until a round corrects nothing

    @property
    def limit(self) -> int:
        """Return the most rounds that are allowed."""
        return MAX_ROUNDS if self.batch else min(MAX_ROUNDS, MAX_VISITS // self.count)


def read(rule: str, keys: PerceptronKeys, values: Values) -> Perceptron:
    data = replace(read_training(rule, keys, values, MAX_SAMPLES), bias=keys.bias)
    numbers = list(range(1, data.count + 1))
    if keys.order is not None and sorted(keys.order) != numbers:
        raise InputError(phrase("perceptron.order", count=data.count), "order")
    if keys.rivals and not data.multiclass:
        raise InputError(phrase("perceptron.rivals-need-classes"), "rivals")
    if keys.update == "batch" and data.multiclass:
        raise InputError(phrase("models.two-classes", rule=f"{rule} (batch)", found=len(data.classes)), "update")
    model = Perceptron(
        **asdict(data),
        start=_start(keys.start, data, values),
        rate=values.positive_scalar(keys.rate, "rate"),
        margin=values.scalar(keys.margin, "margin"),
        batch=keys.update == "batch",
        largest_only=keys.rivals == "largest",
        order=tuple(keys.order or numbers),
        iterations=keys.iterations,
    )
    if model.margin != ZERO:
        values.above_zero(model.margin, "margin")
    if (model.iterations or 0) > model.limit:
        raise InputError(phrase("perceptron.many-iterations", limit=model.limit, count=model.count), "iterations")
    require_numbers(values, "models.only-numbers", rule)
    if abs(floats(model.start)).max() > MAX_START * floats(model.rate):
        raise InputError(phrase("perceptron.small-rate", limit=f"{MAX_START:.0e}"), "start")
    return model


def _start(given: Value | Points, data: Training, values: Values) -> Matrix:
    """With more than two classes, one number or one vector stands for every class's."""
    if isinstance(given, Value) or not any(isinstance(row, list) for row in given):
        entries = given if isinstance(given, Value) else [row for row in given if isinstance(row, Value)]
        start = read_entries(entries, data.size, values, "start", "training.weight-count")
        return Matrix((start.entries,) * len(data.classes)) if data.multiclass else start
    if not data.multiclass or len(given) != len(data.classes):
        raise InputError(phrase("perceptron.start-rows"), "start")
    rows = (
        read_entries(row, data.size, values, f"start[{i}]", "training.weight-count") for i, row in enumerate(given, 1)
    )
    return Matrix(tuple(row.entries for row in rows))
