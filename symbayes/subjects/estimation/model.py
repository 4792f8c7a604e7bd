"""The keys and the record of parameter estimation."""

from collections.abc import Sequence
from math import nan
from typing import Annotated

from msgspec import Meta

from symbayes.errors import InputError
from symbayes.formula.arithmetic import is_number
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import Unreadable, parse_authored
from symbayes.formula.plain import plain
from symbayes.formula.samples import COUNT, has_free_sample, is_over_samples, is_sample, written_out
from symbayes.formula.tree import (
    COMPOUND,
    ZERO,
    Call,
    Expr,
    Logic,
    Matrix,
    Name,
    Pow,
    Relation,
    children,
    names,
    substitute,
    walk,
)
from symbayes.models.densities import read_end, read_formula
from symbayes.models.keys import Keys, ModelKeys, Points, Support, Value, Vector
from symbayes.models.model import Model
from symbayes.models.values import Values, is_feature
from symbayes.subjects.common.samples import read_samples
from symbayes.subjects.estimation.distribution import Distribution, listed
from symbayes.subjects.estimation.family import Family, family_of, normalised
from symbayes.wording import phrase

MAX_SAMPLES, MAX_PARAMETERS, MAX_OUTCOMES, MAX_SUMS = 200, 3, 20, 3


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
    family: Family
    with_prior: Family | None  # The prior's support bounds the posterior, but not the maximum of the likelihood.
    samples: Matrix | None  # a column; None for x_1 … x_n
    estimator: Expr | None  # another estimator of the first parameter, whose bias is wanted

    @property
    def features(self) -> tuple[str, ...]:
        """Return the variables of the answers. x is that of the predictive density."""
        return (*self.family.parameters, COUNT, *(("x",) if self.with_prior else ()))


def read(rule: str, keys: EstimateKeys, values: Values) -> Estimation:
    density, samples = _density(keys, values), _samples(keys.samples, keys.counts, values)
    parameters = _parameters(keys.parameters, density)
    if keys.prior and len(parameters) > 1:
        raise InputError(phrase("estimation.one-parameter"), "prior")
    prior = (
        _distribution(keys.prior.density, keys.prior.support, parameters[0], values, "prior.") if keys.prior else None
    )
    symbols = density.symbols.union(prior.symbols if prior else ())
    for name in sorted(name for name in symbols if name == COUNT or is_sample(name)):
        raise InputError(phrase("estimation.name-taken", name=name), "density" if name in density.symbols else "prior")
    stated = _stated(keys, parameters, symbols)
    own = tuple(link for link in stated if names(link) & density.symbols)
    density = normalised(density, isinstance(keys.density, list) or keys.discrete, own)
    family = family_of(density, None, parameters, own)
    with_prior = family_of(density, prior, parameters, stated) if prior else None
    whole = with_prior or family
    values.symbols = whole.symbols
    for name in sorted(whole.symbols):
        if _fixed(whole.ranges[name][0].value) >= 0:
            values.above_zero(Name(name), "")
        elif name not in density.symbols and whole.examples[0][name] > 0:
            # A prior without its constant does not show where it is improper.
            values.conditions.append(Relation((Name(name), ZERO), (">",)))
    estimator = None if keys.estimator is None else _estimator(keys.estimator, values)
    for tree in samples.entries if samples else ():
        x = evaluate(tree)
        if x < _fixed(density.low) or x > _fixed(density.high) or (density.discrete and x % 1):
            raise InputError(phrase("estimation.outside", value=plain(tree)), "samples")
    return Estimation(rule=rule, family=family, with_prior=with_prior, samples=samples, estimator=estimator)


def _fixed(tree: Expr) -> float:
    """Return the value, or nan if it depends on a symbol, so that every comparison with it is false."""
    return nan if names(tree) else evaluate(tree)


def _density(keys: EstimateKeys, values: Values) -> Distribution:
    if not isinstance(keys.density, list):
        return _distribution(keys.density, keys.support, "x", values, "")
    chances = [values.scalar(value, f"density[{n}]") for n, value in enumerate(keys.density, 1)]
    low, high = (values.scalar(end, "support") for end in keys.support or (0, len(chances) - 1))
    if _fixed(low) % 1 or _fixed(high) - _fixed(low) != len(chances) - 1:
        raise InputError(phrase("estimation.table-size", count=len(chances)), "support")
    return Distribution(listed(chances, int(evaluate(low))), low, high)


def _distribution(
    text: Value, support: Sequence[Value] | None, variable: str, values: Values, table: str
) -> Distribution:
    formula = substitute(read_formula(text, values, f"{table}density"), {"x": Name(variable)})
    low, high = (read_end(end, values, f"{table}support") for end in support or ("-inf", "inf"))
    if _fixed(low) >= _fixed(high) or variable in names(low) | names(high):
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
    times = list(map(_fixed, values.vector(counts, "counts").entries))
    if not all(n >= 0 and n % 1 == 0 for n in times) or not 0 < sum(times) <= MAX_SAMPLES:
        raise InputError(phrase("estimation.counts", limit=MAX_SAMPLES), "counts")
    return Matrix(tuple(row for row, n in zip(samples.rows, times, strict=True) for _ in range(int(n))))


def _parameters(given: str | list[str], density: Distribution) -> tuple[str, ...]:
    trees = [Values().formula(text, "parameters") for text in ([given] if isinstance(given, str) else given)]
    trees = [tree.base if isinstance(tree, Pow) and is_number(tree.exponent, 2) else tree for tree in trees]  # σ²
    for tree in trees:
        if not isinstance(tree, Name) or is_feature(tree.id) or trees.count(tree) > 1:
            raise InputError(phrase("estimation.not-a-name", name=plain(tree)), "parameters")
        if tree.id not in density.symbols:
            cause = phrase("estimation.not-in-density", name=tree.id, names=", ".join(sorted(density.symbols)) or "x")
            raise InputError(cause, "parameters")
    return tuple(map(plain, trees))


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
        plain(written_out(tree, {"x_k": [Name("x")] * 2})), Values(), "estimator"
    )  # It has a density's limits.
    return tree


def _stated(keys: EstimateKeys, parameters: Sequence[str], symbols: set[str]) -> tuple[Relation, ...]:
    """Return the stated inequalities, each with two sides. Those on a parameter give its range, and leave the keys."""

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
        setattr(
            keys,
            place,
            [text for text, own in found.items() if not any(names(link).intersection(parameters) for link in own)],
        )
    return tuple(stated)
