"""The likelihood of one set of samples in floating point: its highest point, and integrals over the posterior."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from math import inf, isclose, isfinite, nan
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.optimize import minimize

from symbayes.derivation.checking import Floats, floats
from symbayes.formula.numeric import evaluate
from symbayes.formula.samples import written_out
from symbayes.formula.tree import Call, Expr, Matrix, decimal
from symbayes.subjects.estimation.distribution import Point, area, spread
from symbayes.subjects.estimation.family import Family

SIZES = (7, 12, 9)  # the numbers of samples on which general formulas are tried
LEVEL = 1e-10  # Log-likelihoods that differ by this share are equal.
_STEPS = {1: 401, 2: 51, 3: 15}  # on each axis of the first search, by the number of parameters
_REACH = 25  # The search goes within e^−25 of a finite end, and out to e^25.
_STARTS = 3


class Peak(NamedTuple):
    point: dict[str, float]
    height: float
    at_end: bool  # the likelihood is as high at an end of a range, where it may have no value
    tied: bool


class Likelihood:
    """``known`` has numbers for the family's symbols. If the family has a prior, that is a factor too."""

    def __init__(self, family: Family, known: dict[str, float], samples: Floats) -> None:
        self.family, self.known, self.samples = family, known, samples
        self.ends = {name: [evaluate(end.value, known) for end in family.ranges[name]] for name in family.parameters}
        self._distinct, self._counts = np.unique(samples, return_counts=True)
        self._written = {"x_k": list(map(decimal, samples))}

    def value(self, tree: Expr, point: Point | None = None) -> float:
        """Evaluate a formula that may hold sums over the samples."""
        return evaluate(written_out(tree, self._written), {**self.known, **(point or {})})

    def dropped(self, kernel: Expr, point: Point) -> float:
        """Return the logarithm of the factor by which a formula differs from the likelihood."""
        return float(self.log(point)) - self.value(Call("ln", (kernel,)), point)

    def log(self, point: Point) -> Floats:
        """Return the log-likelihood at one point or at many, and −∞ where it has no value."""
        own = {name: np.asarray(point[name], dtype=float) for name in self.ends}
        each = {name: value[..., None] for name, value in own.items()}
        with np.errstate(all="ignore"):
            total = self.family.density.log({**self.known, **each, "x": self._distinct}) @ self._counts.astype(float)
            total = total + (self.family.prior.log(self.known | own) if self.family.prior else 0)
        for name, (low, high) in self.ends.items():
            total = np.where((low <= own[name]) & (own[name] <= high), total, nan)
        return np.where(np.isnan(total), -inf, total)

    def reaches(self, point: Point, height: float) -> bool:
        return height - LEVEL * (10 + abs(height)) <= float(self.log(point)) < inf

    def peak(self, hints: Sequence[float] = ()) -> Peak:
        """Climb from the highest hills of a grid, which also holds the samples and the ``hints``."""
        axes = [self._axis(low, high, hints) for low, high in self.ends.values()]
        grid = self.log(self._named(np.meshgrid(*axes, indexing="ij", sparse=True)))
        hills = np.argwhere((grid == maximum_filter(grid, 3, mode="nearest")) & (grid > -inf))
        starts = sorted(hills, key=lambda place: -grid[tuple(place)])[:_STARTS]
        if not starts:
            return Peak({}, -inf, False, False)
        tops = [self._named(self._climb(axes, place.tolist())) for place in starts]
        best = max(tops, key=lambda point: float(self.log(point)))
        height = float(self.log(best))
        pushed = [best | {name: axis[side]} for name, axis in zip(best, axes, strict=True) for side in (0, -1)]
        level = [top for top in tops if self.reaches(top, height)]
        apart = any(not isclose(top[name], best[name], rel_tol=1e-3, abs_tol=1e-4) for top in level for name in best)
        return Peak(best, height, height == inf or any(self.reaches(point, height) for point in pushed), apart)

    @cached_property
    def posterior(self) -> "Posterior":
        return Posterior(self)

    def _named(self, values: Iterable[Any]) -> dict[str, Any]:
        return dict(zip(self.ends, values, strict=True))

    def _axis(self, low: float, high: float, hints: Sequence[float]) -> Floats:
        steps = _STEPS[len(self.ends)]
        seen = np.quantile(self.samples, np.linspace(0, 1, steps // 5), method="nearest")
        scales = np.outer([*hints, self.samples.std(), self.samples.var()], [1e-3, 1, 1e3]).ravel()
        extra = np.concatenate([seen, scales, [(seen[0] + seen[-1]) / 2]])
        axis = np.concatenate([spread(_REACH * np.linspace(-1, 1, steps) ** 3, low, high), extra])
        return np.unique(axis[(low < axis) & (axis < high)])

    def _climb(self, axes: list[Floats], place: Sequence[int]) -> Floats:
        near = [axis.take([n - 1, n, n + 1], mode="clip") for axis, n in zip(axes, place, strict=True)]
        below, start, above = np.transpose(near)
        if len(axes) == 1:  # Narrowing a grid needs no derivative, so it also finds a kink or the support's edge.
            for _ in range(8):
                line = np.union1d(np.linspace(below, above, 161), start)
                n = self.log(self._named([line])).argmax()
                below, start, above = line.take([[n - 1], [n], [n + 1]], mode="clip")
            return np.asarray(start)
        unit = np.maximum((above - below) / 4, abs(start) / 100)
        bounds = [(axis[[0, -1]] - x) / size for axis, x, size in zip(axes, start, unit, strict=True)]
        options = {"initial_simplex": np.eye(len(axes) + 1, len(axes)), "xatol": 1e-8, "fatol": inf, "maxfev": 900}

        def depth(u: Floats) -> float:
            return -float(self.log(self._named(start + unit * u)))

        with np.errstate(all="ignore"):
            found = minimize(depth, 0 * start, method="Nelder-Mead", bounds=bounds, options=options)
        return np.asarray(start + unit * found.x)


class Posterior:
    """The posterior of the one parameter, by quadrature. What has no finite integral is nan."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, (self.name,) = likelihood, likelihood.ends
        self._logs: dict[bytes, Floats] = {}  # Each integral asks for much the same points.
        self.mode = likelihood.peak().point.get(self.name, nan)
        # Heights are taken from a point beside the mode, since at the mode the posterior may be infinite.
        near = self.mode + np.array([-1e-5, 1e-5]) * max(abs(self.mode), 1e-6)
        heights = likelihood.log({self.name: near})
        self.typical, self.log_evidence = float(near[heights.argmax()]), float(heights.max())
        with np.errstate(all="ignore"):
            self.log_evidence += float(np.log(self.mean_of(np.ones_like)))
        self.is_proper = isfinite(self.log_evidence)
        self.mean = self.mean_of(lambda values: values) if self.is_proper else nan
        self.variance = self.mean_of(lambda values: (values - self.mean) ** 2) if isfinite(self.mean) else nan

    def density(self, values: Floats) -> Floats:
        if (key := values.tobytes()) not in self._logs:
            self._logs[key] = self.likelihood.log({self.name: values})
        return np.exp(self._logs[key].reshape(values.shape) - self.log_evidence)

    def predictive(self, x: float) -> float:
        known, density = self.likelihood.known, self.likelihood.family.density
        return self.mean_of(lambda values: np.exp(density.log({**known, self.name: values, "x": x})))

    def mean_of(self, function: Callable[[Floats], Floats]) -> float:
        low, high = self.likelihood.ends[self.name]
        marks = [self.mode, self.likelihood.samples.min(), self.likelihood.samples.max()]
        return area(lambda values: function(values) * self.density(values), low, high, marks)


@lru_cache(maxsize=128)
def likelihoods(family: Family, samples: Matrix | None) -> list[Likelihood]:
    """Return the likelihood at each of the family's examples: of these samples, or else of seeded ones."""
    if samples:
        return [Likelihood(family, point, floats(samples)) for point in family.examples[: 3 if family.symbols else 1]]
    rng, pairs = np.random.default_rng(0), zip(family.examples, SIZES, strict=False)
    return [Likelihood(family, point, family.density.draw(point, rng.random(size))) for point, size in pairs]
