"""What SymPy derives from the normal density, in matrix form and in any dimension, once for each case of covariance.

The results are formulas over steps whose names hold the letters i and j, as in `hyperplanes`.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, Literal

import sympy
from sympy import Determinant, Trace

from symbayes.calculus.matrices import DIMENSION, IDENTITY, column, expand, formula, put, quadratic, scalar, symmetric
from symbayes.calculus.tidy import tidied
from symbayes.formula.exact import from_sympy
from symbayes.formula.parse import parse
from symbayes.formula.tree import Add, Call, Div, Expr, Mul, Neg, substitute
from symbayes.subjects.common.derive.hyperplanes import Coefficients, X

Case = Literal["spherical", "shared", "arbitrary"]

_MEAN, _MIDDLE, _GAP = map(column, ("mean_i", "middle", "gap"))
_PRIOR, _VARIANCE, _DISTANCE, _RATIO = sympy.symbols("prior_i variance mahalanobis_i_j ratio", positive=True)
_CIRCLE, _SQUARED = sympy.symbols("circle squared_distance_i", positive=True)


def density(x: Any, mean: Any, cov: Any) -> Any:
    height = 1 / sympy.sqrt((2 * sympy.pi) ** DIMENSION * Determinant(cov))
    return height * sympy.exp(-scalar((x - mean).T * cov.inv() * (x - mean)) / 2)


class Formulas:
    """The formulas for one case of covariance. Each is derived when it is first asked for."""

    def __init__(self, definition: Callable[..., Any], case: Case) -> None:
        self.definition, self.case = definition, case
        suffix = "_i" if case == "arbitrary" else ""
        self.cov = _VARIANCE * IDENTITY if case == "spherical" else symmetric(f"cov{suffix}")
        self.named = {self.cov.inv(): f"inverse{suffix}", Determinant(self.cov): f"determinant{suffix}"}

    def _log_density(self, x: Any, mean: Any, cov: Any) -> Any:
        return sympy.expand_log(sympy.log(self._density(x, mean, cov)), force=True)

    def _density(self, x: Any, mean: Any, cov: Any) -> Any:
        """Return the density with 2π as one symbol, so that it stays whole, and no factor inside the determinant."""
        value = self.definition(x, mean, cov).xreplace({sympy.pi: _CIRCLE / 2})
        return value.replace(Determinant, lambda matrix: Determinant(matrix).doit()).xreplace(
            {Determinant(IDENTITY): 1}
        )

    def _written(self, value: Any) -> Expr:
        return substitute(formula(value, self.named), {_CIRCLE.name: parse("2*pi")})

    @cached_property
    def log_joint(self) -> Expr:
        """Return ln(p(x|ω_i) P(ω_i)) before it is multiplied out, in terms of the squared Mahalanobis distance."""
        squared = scalar(column("squared").T * column("squared"))
        joint = self._log_density(X, _MEAN, self.cov).replace(Trace, lambda _: squared) + sympy.log(_PRIOR)
        return substitute(formula(joint, self.named | {squared: _SQUARED.name}), {_CIRCLE.name: parse("2*pi")})

    @cached_property
    def _split(self) -> tuple[Any, Any]:
        """Multiply out ln(p(x|ω_i) P(ω_i)), and return the terms that are the same for every class, and the others."""
        own = [_MEAN, _PRIOR, *([self.cov] if self.case == "arbitrary" else [])]
        joint = expand(self._log_density(X, _MEAN, self.cov) + sympy.log(_PRIOR))
        return joint.as_independent(*own, as_Add=True)  # type: ignore[no-any-return]

    @cached_property
    def multiplied_out(self) -> tuple[Expr, Expr, Expr]:
        """Return ln(p(x|ω_i) P(ω_i)), the part of it that every class has, and the rest, which is g_i."""
        common, own = self._split
        return self._written(common + own), self._written(common), self._written(own)

    @cached_property
    def coefficients(self) -> Coefficients:
        return Coefficients(*(formula(part, self.named) for part in quadratic(self._split[1], X)))

    @cache  # noqa: B019 (there are three of these objects, and they live as long as the process)
    def likelihood(self, dimension: int | None) -> Expr:
        """Return the density at a point whose squared Mahalanobis distance is known. The dimension may be left as d."""
        value = self._density(X, _MEAN, self.cov).replace(Trace, lambda _: _SQUARED)
        value = value.replace(Determinant, lambda cov: sympy.Symbol(self.named[Determinant(cov)], positive=True))
        height, decay = value.subs(DIMENSION, dimension or DIMENSION).as_independent(_SQUARED)
        return Mul((Div(parse("1"), self._written(1 / height)), from_sympy(decay)))

    @cached_property
    def _log_ratio(self) -> Any:
        """Return ln p(x|ω_i) − ln p(x|ω_j) for one covariance, in terms of the means' midpoint and their difference."""
        first, second = (self._log_density(X, _MIDDLE + side * _GAP / 2, self.cov) for side in (1, -1))
        return expand(first - second)

    def _through_distance(self, value: Any) -> Any:
        scale, product = expand(scalar(_GAP.T * self.cov.inv() * _GAP)).as_independent(Trace)
        return expand(value).xreplace({product: _DISTANCE**2 / scale})

    @cached_property
    def normal(self) -> Expr:
        """Return the w of wᵀ(x − x0) = 0. Books leave out the factor 1/σ² that it has for Σ = σ²I."""
        slope = quadratic(self._log_ratio, X).w * (_VARIANCE if self.case == "spherical" else 1)
        return substitute(formula(expand(slope), self.named), {"gap": parse("mean_i - mean_j")})

    @cached_property
    def crossing(self) -> Expr:
        """Return x0, the point of the line through the means at which g_i = g_j. ``ratio`` is P(ω_i)/P(ω_j)."""
        back = sympy.Symbol("back")
        on_line = self._through_distance(put(self._log_ratio, {X: _MIDDLE - back * _GAP}))
        _, share = sympy.solve_linear(on_line + sympy.log(_RATIO), symbols=[back])
        squared = _VARIANCE / sympy.Symbol("length") ** 2 if self.case == "spherical" else None
        share = share.subs(_DISTANCE**-2, squared or 1 / sympy.Symbol("squared_distance_i_j"))
        shift = substitute(from_sympy(share), {"length": parse("norm(mean_i - mean_j)")})
        return Add((parse("1/2*(mean_i + mean_j)"), Neg(Mul((shift, parse("mean_i - mean_j"))))))

    @cached_property
    def moments(self) -> tuple[Any, Any, Any]:
        """Return the log ratio's means under ω_i and ω_j, and its variance. It is linear in x, so it is normal."""
        slope = quadratic(self._log_ratio, X).w
        means = (put(self._log_ratio, {X: _MIDDLE + side * _GAP / 2}) for side in (1, -1))
        first, second, variance = map(self._through_distance, (*means, scalar(slope.T * self.cov * slope)))
        return first, second, variance

    @cache  # noqa: B019
    def tail(self, own: bool, above: bool, even: bool) -> Expr:
        """Return the chance that the likelihood ratio is above or below ``ratio``, which is 1 if ``even``.

        ``own`` is for a case of class i, and otherwise it is of class j.
        """
        first, second, variance = self.moments
        z = ((0 if even else sympy.log(_RATIO)) - (first if own else second)) / sympy.sqrt(variance)
        return Call("Phi", (from_sympy(sympy.expand(-z if above else z)),))

    @cache  # noqa: B019
    def squared_radius(self, dimension: int) -> Expr:
        """Return the squared distance under Σ_i at which l(x) is ``ratio``, for one mean and Σ_j = kΣ_i."""
        k, squared = sympy.symbols("cov_ratio squared", positive=True)
        origin = sympy.ZeroMatrix(*X.shape)
        first, second = (self._log_density(X, origin, factor * self.cov) for factor in (1, k))
        gap = expand(first - second).replace(Trace, lambda _: squared).subs(DIMENSION, dimension)
        (found,) = sympy.solve(gap - sympy.log(_RATIO), squared, simplify=False)
        return from_sympy(sympy.factor(found))


def formulas(case: Case) -> Formulas:
    return _derived(density, case)


_derived = cache(Formulas)


@cache
def chi_square_tail(freedom: int) -> Expr:
    """Return the chance that a χ² variable exceeds ``t``."""
    t, half = sympy.Symbol("t", positive=True), sympy.Rational(freedom, 2)
    return tidied(sympy.collect(sympy.expand(sympy.uppergamma(half, t / 2) / sympy.gamma(half)), sympy.exp(-t / 2)))
