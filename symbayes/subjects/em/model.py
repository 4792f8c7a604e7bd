"""The keys and the record of a mixture that EM is to fit."""

from typing import Annotated, Literal

from msgspec import Meta

from symbayes.errors import InputError
from symbayes.formula.plain import plain
from symbayes.formula.tree import Expr, Matrix, Num, ratio
from symbayes.models.families import read_normal
from symbayes.models.keys import Keys, ModelKeys, Normal, Points, Rows, Value, Vector
from symbayes.models.model import Model
from symbayes.models.symbols import require_numbers
from symbayes.models.values import Values, require_dimension
from symbayes.subjects.common.samples import point_of, read_samples
from symbayes.wording import phrase

MAX_SAMPLES, MAX_FEATURES, MAX_COMPONENTS, MAX_ROUNDS, MAX_TOSSES = 100, 4, 5, 30, 100
MAX_RESPONSIBILITIES = 2000  # in all the rounds together
Covariance = Literal["separate", "pooled", "diagonal"]


class ComponentKeys(Keys):
    weight: Value | None = None
    mean: Value | Vector | None = None
    variance: Value | None = None
    cov: Rows | None = None
    p: Value | Vector | None = None


class MixtureKeys(ModelKeys, kw_only=True):
    samples: Points
    components: Annotated[list[ComponentKeys], Meta(min_length=2, max_length=MAX_COMPONENTS)] | None = None
    responsibilities: Rows | None = None
    iterations: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)] = 1
    tosses: Annotated[int, Meta(ge=1, le=MAX_TOSSES)] | None = None
    fixed: list[Literal["weight", "mean", "variance", "p"]] = []
    covariance: Covariance = "separate"


KEYS = {"em": MixtureKeys}


class Mixture(Model, frozen=True, kw_only=True):
    """A mixture starts from each component's parameters, by name, or else from the responsibilities."""

    samples: Matrix
    start: tuple[dict[str, Expr], ...]
    responsibilities: Matrix | None
    iterations: int
    tosses: int  # 0 for normals
    fixed: tuple[str, ...]
    covariance: Covariance

    @property
    def size(self) -> int:
        return self.samples.shape[1]

    @property
    def components(self) -> range:
        return range(1, 1 + (self.responsibilities.shape[1] if self.responsibilities else len(self.start)))

    @property
    def numbers(self) -> range:
        """Return the samples' numbers."""
        return range(1, len(self.samples.rows) + 1)

    @property
    def parameters(self) -> tuple[str, ...]:
        return ("weight", "p") if self.tosses else ("weight", "mean", "variance")


def read(rule: str, keys: MixtureKeys, values: Values) -> Mixture:
    samples = read_samples(keys.samples, values, "samples", MAX_SAMPLES)
    if (keys.components is None) == (keys.responsibilities is None):
        raise InputError(phrase("em.one-start"), "components")
    listed = keys.components or []
    tosses = keys.tosses or int(any(raw.p is not None for raw in listed))
    if not tosses:
        require_dimension(samples.shape[1], "samples", MAX_FEATURES)
    model = Mixture(
        rule=rule,
        samples=samples,
        start=_start(listed, samples.shape[1], bool(tosses), values),
        responsibilities=_given(keys.responsibilities, len(samples.rows), values) if keys.responsibilities else None,
        iterations=keys.iterations,
        tosses=tosses,
        fixed=tuple(dict.fromkeys(keys.fixed)),
        covariance=keys.covariance,
    )
    require_numbers(values, "models.only-numbers", rule)
    if (found := len(model.numbers) * len(model.components) * model.iterations) > MAX_RESPONSIBILITIES:
        raise InputError(phrase("em.too-long", found=found, limit=MAX_RESPONSIBILITIES), "iterations")
    if keys.fixed and not (listed and set(keys.fixed) < set(model.parameters)):
        raise InputError(phrase("em.fixed", names=", ".join(model.parameters)), "fixed")
    if tosses and keys.covariance != "separate":
        raise InputError(phrase("em.coins-covariance"), "covariance")
    for i, row in enumerate(samples.rows if tosses else (), 1):
        for heads in row:
            if not (isinstance(heads, Num) and heads.value in range(tosses + 1)):
                raise InputError(phrase("em.heads", value=plain(heads), tosses=tosses), f"samples[{i}]")
    return model


def _start(listed: list[ComponentKeys], size: int, coins: bool, values: Values) -> tuple[dict[str, Expr], ...]:
    start = []
    for k, raw in enumerate(listed, 1):
        place = f"components[{k}]"
        if (raw.weight is None) != (listed[0].weight is None):
            raise InputError(phrase("em.weights"), place)
        weight = ratio(1, len(listed)) if raw.weight is None else values.scalar(raw.weight, f"{place}.weight")
        values.above_zero(weight, f"{place}.weight")
        if coins and raw.p is not None and (raw.mean, raw.variance, raw.cov) == (None, None, None):
            chances = values.vector(raw.p, f"{place}.p").entries
            for chance in chances:
                values.probability(chance, f"{place}.p")
            own, found = {"p": point_of(chances)}, len(chances)
        elif not coins and raw.mean is not None:
            normal, found = read_normal(Normal(raw.mean, raw.variance, raw.cov), values, place)
            own = {"mean": normal["mean"], "variance": normal["cov" if found > 1 else "variance"]}
        else:
            raise InputError(phrase("em.coin-keys" if coins else "em.normal-keys"), place)
        if found != size:
            raise InputError(phrase("em.sizes", found=found, size=size), place)
        start.append({"weight": weight, **own})
    if start:
        values.sum_to_one((own["weight"] for own in start), "em.weight-sum", "components")
    return tuple(start)


def _given(rows: Rows, count: int, values: Values) -> Matrix:
    matrix = values.rows(rows, "responsibilities")
    if len(rows) != count or not 2 <= matrix.shape[1] <= MAX_COMPONENTS:
        raise InputError(phrase("em.given-size", count=count, limit=MAX_COMPONENTS), "responsibilities")
    values.row_distributions(matrix, "responsibilities")
    return matrix
