"""The keys and the record of a support vector machine."""

from math import comb
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import asdict

from symbayes.errors import InputError
from symbayes.formula.tree import ZERO, Expr
from symbayes.models.keys import Value
from symbayes.models.symbols import require_numbers
from symbayes.models.values import Values
from symbayes.subjects.common.training import Training, TrainingKeys, read_training
from symbayes.wording import phrase

Kernel = Literal["linear", "polynomial", "rbf"]
MAX_SAMPLES = {"linear": 60, "polynomial": 60, "rbf": 30}
MAX_TERMS = 100  # of a polynomial kernel, once it is multiplied out
# The kernel that has a use for each key.
_USERS = {"mapping": "linear", "degree": "polynomial", "constant": "polynomial", "gamma": "rbf"}


class SVMKeys(TrainingKeys, kw_only=True):
    cost: Value | None = field(name="C", default=None)
    kernel: Kernel = "linear"
    degree: Annotated[int, Meta(ge=1, le=4)] | None = None
    constant: Value | None = None
    gamma: Value | None = None


KEYS = {"svm": SVMKeys}


class SVM(Training, frozen=True, kw_only=True):
    cost: Expr | None  # None for a hard margin
    kernel: Kernel
    degree: int
    constant: Expr
    gamma: Expr


def read(rule: str, keys: SVMKeys, values: Values) -> SVM:
    for key, kernel in _USERS.items():
        if getattr(keys, key) is not None and keys.kernel != kernel:
            raise InputError(phrase("training.unused", needs=f'kernel = "{kernel}"'), key)
    model = SVM(
        **asdict(read_training(rule, keys, values, MAX_SAMPLES[keys.kernel], most=2)),
        cost=None if keys.cost in (None, "inf", float("inf")) else values.positive_scalar(keys.cost or 0, "C"),
        kernel=keys.kernel,
        degree=keys.degree or 2,
        constant=values.scalar(1 if keys.constant is None else keys.constant, "constant"),
        gamma=values.positive_scalar(1 if keys.gamma is None else keys.gamma, "gamma"),
    )
    if model.constant != ZERO:
        values.above_zero(model.constant, "constant")
    if model.kernel == "polynomial" and comb(model.dimension + model.degree, model.degree) > MAX_TERMS:
        raise InputError(phrase("svm.many-terms", limit=MAX_TERMS), "degree")
    require_numbers(values, "models.only-numbers", rule)
    return model
