"""The keys and the records of k-means and of hierarchical clustering."""

from typing import Annotated, Literal

from msgspec import Meta

from symbayes.errors import InputError
from symbayes.formula.tree import Matrix
from symbayes.models.keys import ModelKeys, Points
from symbayes.models.model import Model
from symbayes.models.symbols import require_numbers
from symbayes.models.values import Values
from symbayes.subjects.common.linkage import Linkage
from symbayes.subjects.common.samples import read_samples
from symbayes.wording import phrase

MAX_SAMPLES, MAX_CENTRES, MAX_ROUNDS = 100, 10, 30
MAX_MERGED = 60
Metric = Literal["euclidean", "manhattan"]


class KMeansKeys(ModelKeys, kw_only=True):
    samples: Points
    centres: Points
    iterations: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)] | None = None


class HierarchyKeys(ModelKeys, kw_only=True):
    samples: Points
    linkage: Linkage = "single"
    distance: Metric = "euclidean"
    clusters: Annotated[int, Meta(ge=1)] = 2


KEYS = {"k-means": KMeansKeys, "hierarchical": HierarchyKeys}


class KMeans(Model, frozen=True, kw_only=True):
    samples: Matrix
    centres: Matrix
    iterations: int | None  # None to go on until nothing moves


class Hierarchy(Model, frozen=True, kw_only=True):
    samples: Matrix
    linkage: Linkage
    distance: Metric
    clusters: int


def read(rule: str, keys: KMeansKeys | HierarchyKeys, values: Values) -> Model:
    model = _means(rule, keys, values) if isinstance(keys, KMeansKeys) else _hierarchy(rule, keys, values)
    require_numbers(values, "models.only-numbers", rule)
    return model


def _means(rule: str, keys: KMeansKeys, values: Values) -> KMeans:
    samples = read_samples(keys.samples, values, "samples", MAX_SAMPLES)
    centres = read_samples(keys.centres, values, "centres", MAX_CENTRES)
    if centres.shape[1] != samples.shape[1]:
        raise InputError(phrase("clustering.centre-size", found=centres.shape[1], size=samples.shape[1]), "centres")
    if not 2 <= len(centres.rows) <= len(samples.rows):
        raise InputError(phrase("clustering.centre-count", count=len(samples.rows)), "centres")
    return KMeans(rule=rule, samples=samples, centres=centres, iterations=keys.iterations)


def _hierarchy(rule: str, keys: HierarchyKeys, values: Values) -> Hierarchy:
    samples = read_samples(keys.samples, values, "samples", MAX_MERGED)
    if len(samples.rows) < max(2, keys.clusters):
        raise InputError(phrase("clustering.few-samples", least=max(2, keys.clusters)), "samples")
    if keys.linkage == "centroid" and keys.distance != "euclidean":
        raise InputError(phrase("clustering.centroid-euclidean"), "linkage")
    return Hierarchy(rule=rule, samples=samples, linkage=keys.linkage, distance=keys.distance, clusters=keys.clusters)
