"""The keys and the record of parameter estimation."""

from collections.abc import Sequence
from math import nan
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.formula.arithmetic import is_number
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import Unreadable, parse_authored
from symbayes.formula.plain import plain
from symbayes.formula.samples import COUNT, has_free_sample, is_over_samples, is_sample
from symbayes.formula.tree import (
    COMPOUND,
    ZERO,
    Add,
    Call,
    Expr,
    Logic,
    Matrix,
    Name,
    Pow,
    Relation,
    children,
    names,
    number,
    rebuild,
    substitute,
    walk,
)
from symbayes.models.densities import read_end, read_formula
from symbayes.models.keys import Keys, ModelKeys, Points, Support, Value, Vector
from symbayes.models.model import Model
from symbayes.models.values import Values, is_feature
from symbayes.subjects.common.samples import read_samples
from symbayes.subjects.estimation.distribution import Distribution
from symbayes.subjects.estimation.ranges import End, examples_of, natural_end, range_of
from symbayes.wording import phrase

MAX_SAMPLES, MAX_PARAMETERS, MAX_OUTCOMES, MAX_SUMS = 200, 3, 20, 3
X = Name("x")


class PriorKeys(Keys):
    density: Value
    support: Support | None = None


class EstimateKeys(ModelKeys, kw_only=True):
    density: Value | Annotated[Vector, Meta(max_length=MAX_OUTCOMES)]
    parameters: str | Annotated[list[str], Meta(min_length=1, max_length=MAX_PARAMETERS)]
    support: Support | None = None
    discrete: bool | None = None
    samples: Points | None = None
    counts: Vector | None = None
    prior: PriorKeys | None = None
    estimator: str | None = None


KEYS = {"estimate": EstimateKeys}


class Estimation(Model, frozen=True, kw_only=True):
    density: Distribution
    ranges: dict[str, tuple[End, End]]  # of the parameters, in their order
    posterior_ranges: dict[str, tuple[End, End]]  # those, within the prior's support
    samples: Matrix | None  # a column; None for x_1 … x_n
    prior: Distribution | None
    estimator: Expr | None  # another estimator of the first parameter, whose bias is wanted
    examples: tuple[dict[str, float], ...]  # values of the parameters and the symbols for which this is a model

    def __hash__(self) -> int:
        """The variants of an exercise often differ only in their samples, so what holds for any samples is cached."""
        return hash((self.density, self.prior, self.samples))

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.ranges)

    @property
    def features(self) -> tuple[str, ...]:
        """The variables of the answers. x is that of the predictive density."""
        return (*self.ranges, COUNT, *(("x",) if self.prior else ()))

    def under_prior(self) -> "Estimation":
        """The prior's support bounds the posterior, but not the maximum of the likelihood."""
        return replace(self, ranges=self.posterior_ranges)


def read(rule: str, keys: EstimateKeys, values: Values) -> Estimation:
    density, samples = _density(keys, values), _samples(keys.samples, keys.counts, values)
    parameters = _parameters(keys.parameters, density)
    prior = _prior(keys.prior, parameters, values) if keys.prior else None
    symbols = density.symbols | (prior.symbols if prior else set())
    for name in sorted(symbols):
        if name == COUNT or is_sample(name):
            raise InputError(
                phrase("estimation.name-taken", name=name), "density" if name in density.symbols else "prior"
            )
    stated = _stated(keys, parameters, symbols)
    kinds = (True,) if isinstance(keys.density, list) else (False, True) if keys.discrete is None else (keys.discrete,)
    density, examples = examples_of(density, prior, tuple(stated), kinds)
    ranges, narrower = (
        {name: range_of(name, parameters, density, own, stated, examples) for name in parameters}
        for own in (None, prior)
    )
    if prior:
        low, high = narrower[prior.variable]
        prior = replace(prior, low=low.value, high=high.value)
    values.symbols = symbols - set(parameters)
    for name in sorted(values.symbols):
        owner = prior if prior and name not in density.symbols else density
        if evaluate(natural_end(owner, examples, name, -1)) >= 0:
            values.above_zero(Name(name), "")
        elif owner is prior and examples[0][name] > 0:  # An unnormalised prior does not show where it is improper.
            values.conditions.append(Relation((Name(name), ZERO), (">",)))
    model = Estimation(
        rule=rule,
        density=density,
        ranges=ranges,
        posterior_ranges=narrower,
        samples=samples,
        prior=prior,
        estimator=None if keys.estimator is None else _estimator(keys.estimator, values),
        examples=tuple(map(dict, examples)),
    )
    _require_possible(model)
    return model


def _density(keys: EstimateKeys, values: Values) -> Distribution:
    if not isinstance(keys.density, list):
        return _distribution(keys.density, keys.support, "x", values, "")
    chances = [values.scalar(value, f"density[{n}]") for n, value in enumerate(keys.density, 1)]
    low, high = (values.scalar(end, "support") for end in keys.support or (0, len(chances) - 1))
    if names(low) or names(high) or evaluate(low) % 1 or evaluate(high) - evaluate(low) != len(chances) - 1:
        raise InputError(phrase("estimation.table-size", count=len(chances)), "support")
    rows = ((Relation((X, number(n)), ("=",)), p) for n, p in enumerate(chances, int(evaluate(low))))
    return Distribution(Call("cases", (*(part for row in rows for part in row), ZERO)), low, high)


def _distribution(
    text: Value, support: Sequence[Value] | None, variable: str, values: Values, table: str
) -> Distribution:
    formula = substitute(read_formula(text, values, f"{table}density"), {"x": Name(variable)})
    low, high = (read_end(end, values, f"{table}support") for end in support or ("-inf", "inf"))
    if (not names(low) | names(high) and not evaluate(low) < evaluate(high)) or variable in names(low) | names(high):
        raise InputError(phrase("estimation.support-order"), f"{table}support")
    match formula:  # A formula with one case has its support in that case's condition.
        case Call("cases", (Relation(sides, signs), piece, otherwise)) if not support and is_number(otherwise, 0):
            sides = sides if signs[0] in ("<", "<=") else sides[::-1]
            if Name(variable) in sides and len({sign[0] for sign in signs}) == 1 and signs[0][0] in "<>":
                ends, place = (low, *sides, high), sides.index(Name(variable)) + 1
                if len(sides) == 2 or place == 2 == len(signs):
                    return Distribution(piece, ends[place - 1], ends[place + 1], variable)
    return Distribution(formula, low, high, variable)


def _samples(given: Points | None, counts: Vector | None, values: Values) -> Matrix | None:
    """``counts`` says how often each sample came."""
    if counts is not None and len(counts) != len(given or ()):
        raise InputError(phrase("estimation.counts", limit=MAX_SAMPLES), "counts")
    if given is None:
        return None
    samples = read_samples(given, values, "samples", MAX_SAMPLES)
    if samples.shape[1] > 1 or names(samples):
        raise InputError(phrase("estimation.plain-samples"), "samples")
    if counts is None:
        return samples
    times = [nan if names(tree) else evaluate(tree) for tree in values.vector(counts, "counts").entries]
    if not all(n >= 0 and n % 1 == 0 for n in times) or not 0 < sum(times) <= MAX_SAMPLES:
        raise InputError(phrase("estimation.counts", limit=MAX_SAMPLES), "counts")
    return Matrix(tuple(row for row, n in zip(samples.rows, times, strict=True) for _ in range(int(n))))


def _parameters(given: str | list[str], density: Distribution) -> list[str]:
    trees = [Values().formula(text, "parameters") for text in ([given] if isinstance(given, str) else given)]
    trees = [tree.base if isinstance(tree, Pow) and is_number(tree.exponent, 2) else tree for tree in trees]  # σ²
    for tree in trees:
        if not isinstance(tree, Name) or is_feature(tree.id) or trees.count(tree) > 1:
            raise InputError(phrase("estimation.not-a-name", name=plain(tree)), "parameters")
        if tree.id not in density.symbols:
            cause = phrase("estimation.not-in-density", name=tree.id, names=", ".join(sorted(density.symbols)) or "x")
            raise InputError(cause, "parameters")
    return list(map(plain, trees))


def _prior(keys: PriorKeys, parameters: list[str], values: Values) -> Distribution:
    if len(parameters) > 1:
        raise InputError(phrase("estimation.one-parameter"), "prior")
    return _distribution(keys.density, keys.support, parameters[0], values, "prior.")


def _estimator(text: str, values: Values) -> Expr:
    try:
        tree = parse_authored(text, ("x_k", COUNT, *sorted(values.symbols)))
    except Unreadable as error:
        raise InputError(error.cause, "estimator") from None
    sums = [node for node in walk(tree) if is_over_samples(node)]
    fits = names(tree) - {COUNT} - values.symbols == {"x_k"} and 0 < len(sums) <= MAX_SUMS
    if not fits or has_free_sample(tree) or any(len(children(node)) > 1 for node in sums):
        raise InputError(phrase("estimation.not-statistic", limit=MAX_SUMS), "estimator")
    read_formula(
        plain(_one_sample(substitute(tree, {"x_k": X}))), Values(), "estimator"
    )  # It has a density's limits of size.
    return tree


def _one_sample(tree: Expr) -> Expr:
    return _one_sample(children(tree)[0]) if is_over_samples(tree) else rebuild(tree, _one_sample)


def _stated(keys: EstimateKeys, parameters: list[str], symbols: set[str]) -> list[Relation]:
    """The stated inequalities, each with two sides. Those on a parameter give its range, and leave the keys."""

    def links(text: str, place: str) -> list[Relation]:
        tree = Values().formula(text, place)
        tree = Relation((tree, ZERO), (">",)) if place == "positive" else tree
        parts = tree.parts if isinstance(tree, Logic) and tree.op == "and" else (tree,)
        chains = [part for part in parts if isinstance(part, Relation) and set(part.signs) <= {"<", "<=", ">", ">="}]
        found = [Relation(c.sides[n : n + 2], (sign,)) for c in chains for n, sign in enumerate(c.signs)]
        if len(chains) == len(parts) and names(tree) <= symbols and all(map(is_plain, found)):
            return found
        if names(tree).isdisjoint(parameters):
            return []
        raise InputError(phrase("estimation.not-a-range", text=text), place)

    def is_plain(link: Relation) -> bool:
        scalar = not any(isinstance(node, COMPOUND) for side in link.sides for node in walk(side))
        return scalar and all(isinstance(side, Name) or names(side).isdisjoint(parameters) for side in link.sides)

    stated = []
    for place in ("positive", "assume"):
        found = {text: links(text, place) for text in getattr(keys, place)}
        stated += [link for own in found.values() for link in own]
        setattr(keys, place, [text for text, own in found.items() if names(Add(tuple(own))).isdisjoint(parameters)])
    return stated


def _require_possible(model: Estimation) -> None:
    """Refuse a sample that no value of the parameters could give."""
    density = model.density
    for tree in model.samples.entries if model.samples else ():
        x = evaluate(tree)
        below = not names(density.low) and x < evaluate(density.low)
        above = not names(density.high) and x > evaluate(density.high)
        if below or above or (density.discrete and x % 1):
            raise InputError(phrase("estimation.outside", value=plain(tree)), "samples")
