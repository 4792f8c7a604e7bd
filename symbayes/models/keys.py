"""The keys that the model files of several subjects share."""

from typing import Annotated

from msgspec import Meta, Struct, field

Value = int | float | str
Vector = Annotated[list[Value], Meta(min_length=1)]
Rows = Annotated[list[Vector], Meta(min_length=1)]
Points = Annotated[list[Value | Vector], Meta(min_length=1)]
Labels = Annotated[list[int | str], Meta(min_length=1)]
Support = Annotated[list[Value], Meta(min_length=2, max_length=2)]


class Keys(Struct, forbid_unknown_fields=True):
    pass


class ModelKeys(Keys, kw_only=True):
    """The keys of every model. A subject extends them for each of its rules."""

    rule: str = ""
    positive: list[str] = []
    assume: list[str] = []


class Normal(Keys):
    mean: Value | Vector
    variance: Value | None = None
    cov: Rows | str | None = None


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


class Continuous(Keys):
    """The ways to give one density. ``support`` and ``normalise`` go with ``density``."""

    normal: Normal | None = None
    uniform: Uniform | None = None
    triangular: Triangular | None = None
    exponential: Rate | None = None
    laplace: LocationScale | None = None
    cauchy: LocationScale | None = None
    rayleigh: Scale | None = None
    density: Value | None = None
    support: Support | None = None
    normalise: str | None = None


class Component(Continuous, kw_only=True):
    weight: Value


class Description(Continuous):
    """The ways to describe a class. It has at most one of them."""

    mixture: Annotated[list[Component], Meta(min_length=1, max_length=12)] | None = None
    likelihood: Value | None = None
    table: Annotated[dict[str, Value], Meta(min_length=1)] | None = None
    tables: Annotated[list[Annotated[dict[str, Value], Meta(min_length=1)]], Meta(min_length=1)] | None = None
    bernoulli: Bernoulli | None = None
    poisson: Rate | None = None
    samples: Points | None = None
    discriminant: Value | None = None
    prototypes: Points | None = None


class ClassKeys(Description):
    name: str = ""
    name_zh: str = ""
    prior: Value | None = None
    count: Annotated[int, Meta(gt=0)] | None = None
    repeats: list[Annotated[int, Meta(ge=0, le=1_000_000)]] | None = None  # of each sample, in a table of cases


class ClassModelKeys(ModelKeys, kw_only=True):
    classes: list[ClassKeys] = field(name="class", default_factory=list)


class ObservedKeys(ClassModelKeys, kw_only=True):
    """Classes, and perhaps an observation to classify."""

    at: Value | Vector | None = None
