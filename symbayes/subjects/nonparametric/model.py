"""The keys and the records of Parzen windows and of nearest neighbours."""

from itertools import accumulate, pairwise, starmap
from typing import Literal

from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import ONE, Expr, Matrix, Num
from symbayes.models.classes import read_classes
from symbayes.models.features import with_features
from symbayes.models.keys import ObservedKeys, Points, Value
from symbayes.models.model import ClassModel, Pattern
from symbayes.models.symbols import require_numbers
from symbayes.models.values import Values, require_dimension, require_sample_count
from symbayes.subjects.common.samples import read_samples
from symbayes.wording import phrase

MAX_SAMPLES, MAX_FEATURES = 200, 8
Window = Literal["box", "normal", "triangular", "epanechnikov"]
Metric = Literal["euclidean", "manhattan", "chebyshev"]
NORM_ORDERS = {"euclidean": 2, "manhattan": 1, "chebyshev": float("inf")}


class SampleKeys(ObservedKeys, kw_only=True):
    samples: Points | None = None


class ParzenKeys(SampleKeys, kw_only=True):
    window: Window = "box"
    width: Value


class NeighbourKeys(SampleKeys, kw_only=True):
    k: Value = 1
    distance: Metric = "euclidean"


KEYS = {"parzen": ParzenKeys, "knn": NeighbourKeys}


class Sampled(ClassModel, frozen=True, kw_only=True):
    """Samples without classes are held as one class."""

    @property
    def groups(self) -> list[Matrix]:
        return [as_matrix(pattern.params["samples"]) for pattern in self.classes]

    @property
    def labels(self) -> list[int]:
        """Return the class of each sample."""
        return [i for i, group in enumerate(self.groups, 1) for _ in group.rows]

    @property
    def members(self) -> list[range]:
        """Return the samples' numbers, class by class."""
        return list(starmap(range, pairwise(accumulate((len(group.rows) for group in self.groups), initial=1))))


class Parzen(Sampled, frozen=True, kw_only=True):
    window: Window
    width: Expr


class Neighbours(Sampled, frozen=True, kw_only=True):
    k: int
    distance: Metric


def read(rule: str, keys: ParzenKeys | NeighbourKeys, values: Values) -> Sampled:
    classes, size = _classes(rule, keys, values)
    require_dimension(size, "samples", MAX_FEATURES)
    model: Sampled
    if isinstance(keys, ParzenKeys):
        width = values.positive_scalar(keys.width, "width")
        model = Parzen(rule=rule, classes=classes, dimension=size, window=keys.window, width=width)
    else:
        model = _neighbours(
            Neighbours(rule=rule, classes=classes, dimension=size, k=1, distance=keys.distance), keys, values
        )
    model = with_features(model, keys.at, values)
    require_numbers(values, "models.only-numbers", rule)
    return model


def _classes(rule: str, keys: SampleKeys, values: Values) -> tuple[tuple[Pattern, ...], int]:
    if (keys.samples is None) == (not keys.classes):
        raise InputError(phrase("nonparametric.samples-or-classes"), "samples")
    if keys.samples is not None:
        samples = read_samples(keys.samples, values, "samples", MAX_SAMPLES)
        return (Pattern("", "", ONE, None, "samples", {"samples": samples}),), samples.shape[1]
    require_sample_count(sum(len(raw.samples or ()) for raw in keys.classes), "class", MAX_SAMPLES)
    return read_classes(keys.classes, rule, ("samples",), values)


def _neighbours(model: Neighbours, keys: NeighbourKeys, values: Values) -> Neighbours:
    for i, raw in enumerate(keys.classes, 1):
        if raw.prior is not None or raw.count is not None:
            raise InputError(phrase("nonparametric.no-priors"), f"class[{i}]")
    k, count = values.scalar(keys.k, "k"), len(model.labels)
    if not (isinstance(k, Num) and k.value.denominator == 1 and 1 <= k.value <= count):
        raise InputError(phrase("nonparametric.k-range", count=count), "k")
    return replace(model, k=int(k.value))
