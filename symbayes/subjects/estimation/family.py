"""A density with unknown parameters. Their ranges are found from the formula, so a model seldom needs to state them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, product
from math import inf, isfinite
from random import Random
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.formula.numeric import evaluate, sample
from symbayes.formula.tree import INF, Expr, Name, Neg, Num, Relation, names
from symbayes.subjects.estimation.distribution import TOLERANCE, Distribution
from symbayes.wording import phrase

TRIALS = 60
_SCALES = ((4,), (1,), (4, 1, 0.4), (0.4,), (4, 1, 0.4, 20, -1, -4), (20, 200, 1))
Examples = tuple[dict[str, float], ...]


class End(Struct, frozen=True):
    """An end of a range. A stated one is open or closed. Past a natural one the formula is no density.

    A rounded end is a natural one that is no simple fraction.
    """

    value: Expr
    kind: Literal["natural", "rounded", "open", "closed"] = "natural"


class Family(Struct, frozen=True):
    """All of a model except its samples. What follows from it is cached, since variants often differ only in those."""

    density: Distribution
    prior: Distribution | None
    parameters: tuple[str, ...]
    ranges: dict[str, tuple[End, End]]  # of the parameters and of the other symbols
    examples: Examples  # values of all those for which the formula is a density

    def __hash__(self) -> int:
        return hash((self.density, self.prior))

    @property
    def symbols(self) -> set[str]:
        return self.ranges.keys() - self.parameters

    @property
    def in_support(self) -> set[str]:
        """Return the parameters on which the support depends."""
        return self.density.end_names.intersection(self.parameters)


@lru_cache(maxsize=256)
def family_of(
    density: Distribution, prior: Distribution | None, parameters: tuple[str, ...], stated: tuple[Relation, ...]
) -> Family:
    """A range is the narrowest of the natural one, the ``stated`` one and the prior's support."""
    links = (*stated, *(prior.support if prior else ()))
    symbols = sorted(density.symbols.union(prior.symbols if prior else (), *map(names, stated)))
    valid = filter(density.is_normalised, _trials(density, symbols, links))
    examples = tuple(islice((point for point in valid if not prior or _allows(prior, density, point)), 3))
    if not examples:
        raise InputError(phrase("estimation.bad-prior"), "prior")

    def range_of(name: str, owner: Distribution) -> tuple[End, End]:
        def end(way: int) -> End:
            bounds = [end for end in _bounds(name, way, links) if names(end.value).isdisjoint(parameters)]
            value = _natural_end(owner, examples, name, way)
            natural = End(value, "rounded" if isinstance(value, Num) and value.text else "natural")
            return min([natural, *bounds], key=lambda end: way * evaluate(end.value, examples[0]))

        return end(-1), end(1)

    ranges = {name: range_of(name, density) for name in symbols if name in density.symbols or not prior}
    if prior:
        prior = replace(prior, low=ranges[prior.variable][0].value, high=ranges[prior.variable][1].value)
        ranges |= {name: range_of(name, prior) for name in symbols if name not in ranges}
    return Family(density, prior, parameters, ranges, examples)


@lru_cache(maxsize=256)
def normalised(density: Distribution, discrete: bool | None, stated: tuple[Relation, ...]) -> Distribution:
    """Return the distribution, discrete or not as its total shows, or refuse a formula whose total is not 1."""
    points = list(_trials(density, sorted(density.symbols.union(*map(names, stated))), stated))
    if not points:
        raise InputError(phrase("estimation.no-range"), "assume")
    tried = [replace(density, discrete=kind) for kind in (False, True) if discrete in (kind, None)]
    for count, kind in product((3, 7), tried):
        # Most totals must be 1. A lone one may be so by chance, and a slowly falling tail may spoil a few.
        totals = list(islice(filter(isfinite, map(kind.total, points)), count))
        if 2 * sum(abs(total - 1) < TOLERANCE for total in totals) > len(totals):
            return kind
    for point in points:
        if isfinite(total := tried[0].total(point)) and abs(total - 1) > TOLERANCE:
            where = ", ".join(f"{name} = {point[name]:g}" for name in sorted(density.symbols))
            raise InputError(phrase("estimation.total", point=where, total=f"{total:.4g}"), "density")
    raise InputError(phrase("estimation.no-density"), "density")


def _allows(prior: Distribution, density: Distribution, point: dict[str, float]) -> bool:
    """Return whether the prior is positive, wherever in its support the parameter can be."""
    low, high = (
        pick(_natural_end(density, (point,), prior.variable, way), own, key=lambda end: evaluate(end, point))
        for pick, way, own in ((max, -1, prior.low), (min, 1, prior.high))
    )
    return replace(prior, low=low, high=high).is_positive(point)


def _bounds(name: str, way: int, links: Sequence[Relation]) -> Iterator[End]:
    """Yield the stated upper (1) or lower (−1) bounds on a name."""
    for link in links:
        own, other = link.sides[:: way if "<" in link.signs[0] else -way]
        if own == Name(name) and other not in (INF, Neg(INF)):
            yield End(other, "closed" if "=" in link.signs[0] else "open")


def _trials(density: Distribution, symbols: list[str], links: Sequence[Relation]) -> Iterator[dict[str, float]]:
    """Yield seeded values on several scales that meet the links. Every other time, the support's ends are whole."""
    rng = Random(1)
    for n in range(TRIALS):
        point = {name: round(rng.uniform(0.3, 0.9) * rng.choice(_SCALES[n // 2 % 6]), 3) for name in symbols}
        point |= {name: float(rng.randint(3, 9)) for name in sorted(density.end_names) if n % 2}
        for name in symbols:
            low = max((evaluate(end.value, point) for end in _bounds(name, -1, links)), default=-inf)
            high = min((evaluate(end.value, point) for end in _bounds(name, 1, links)), default=inf)
            if not low < point[name] < high:
                step = rng.uniform(0.2, 0.8) * (high - low) if isfinite(high - low) else abs(point[name])
                point[name] = round(low + step if isfinite(low) else high - step, 9)
        if all(sample(link, point) for link in links):
            yield point


def _natural_end(density: Distribution, examples: Examples, name: str, way: int) -> Expr:
    """An end that moves with the other symbols is left out, since past it the likelihood has no value anyway."""
    ends = {_valid_end(density, tuple(point.items()), name, way) for point in examples[:2]}
    return ends.pop() if len(ends) == 1 else INF if way > 0 else Neg(INF)


@lru_cache(maxsize=1024)
def _valid_end(density: Distribution, point: tuple[tuple[str, float], ...], name: str, way: int) -> Expr:
    return density.valid_end(dict(point), name, way)
