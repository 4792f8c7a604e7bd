"""The keys that a model file may have."""

from typing import Annotated

from msgspec import Meta, Struct, field

from symbayes.models.model import Distance, Linkage, Rule

Value = int | float | str
Vector = Annotated[list[Value], Meta(min_length=1)]
Rows = Annotated[list[Vector], Meta(min_length=1)]
Points = Annotated[list[Value | Vector], Meta(min_length=1)]
Labels = Annotated[list[int | str], Meta(min_length=1)]


class Keys(Struct, forbid_unknown_fields=True):
    pass


class Normal(Keys):
    mean: Value | Vector
    variance: Value | None = None
    cov: Rows | None = None


class Bernoulli(Keys):
    p: Value | Vector


class Rate(Keys):
    rate: Value


class Uniform(Keys):
    low: Value
    high: Value


class Triangular(Keys):
    low: Value
    mode: Value
    high: Value


class Scale(Keys):
    scale: Value


class LocationScale(Keys):
    location: Value
    scale: Value


class Description(Keys):
    """A class has at most one of these."""

    likelihood: Value | None = None
    table: Annotated[dict[str, Value], Meta(min_length=1)] | None = None
    bernoulli: Bernoulli | None = None
    poisson: Rate | None = None
    normal: Normal | None = None
    uniform: Uniform | None = None
    triangular: Triangular | None = None
    exponential: Rate | None = None
    laplace: LocationScale | None = None
    cauchy: LocationScale | None = None
    rayleigh: Scale | None = None
    samples: Points | None = None
    discriminant: Value | None = None
    prototypes: Points | None = None


class ClassKeys(Description):
    name: str = ""
    name_zh: str = ""
    prior: Value | None = None
    count: Annotated[int, Meta(gt=0)] | None = None


class NodeKeys(Keys):
    """A test with its two branches, each a class, a node's name or a node; or a set of labels and its subsets."""

    name: str = ""
    test: str | None = None
    yes: "int | str | NodeKeys | None" = None
    no: "int | str | NodeKeys | None" = None
    labels: Labels | None = None
    split: list[Labels] | None = None


class StageKeys(Keys):
    cost: Value
    keep: Value | None = None
    passes: Value | None = None
    recall: Value | None = None
    accuracy: Value | None = None


class ModelKeys(Keys):
    classes: list[ClassKeys] = field(name="class", default_factory=list)
    rule: Rule | None = None
    at: Value | Vector | None = None
    loss: Rows | None = None
    alpha: Value | None = None
    constrain: int | None = None
    pairs: dict[str, Value] | None = None
    node: Annotated[list[NodeKeys], Meta(min_length=1)] | None = None
    tree: NodeKeys | None = None
    overlap: bool | None = None
    linkage: Linkage | None = None
    distance: Distance | None = None
    distances: Rows | None = None
    stage: list[StageKeys] | None = None
    candidates: Value | None = None
    positive: list[str] = []
    assume: list[str] = []
