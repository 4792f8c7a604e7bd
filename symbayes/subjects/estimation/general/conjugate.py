"""The conjugate priors. Each is a density and its support; SymPy finds its parameters, its moments and its mode."""

from functools import cache, cached_property, lru_cache
from typing import Any

import sympy

from symbayes.calculus.integrals import exponent_and_rest
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.tree import INF, ONE, ZERO, Call, Expr, Mul, Name, Neg, size, substitute
from symbayes.subjects.estimation.distribution import listed
from symbayes.subjects.estimation.general.candidates import solved
from symbayes.subjects.estimation.general.sums import LogLikelihood, Terms, by_function

MAX_LISTED = 4  # The predictive probabilities of so many outcomes are listed one by one.
ALPHA, BETA, MEAN, VARIANCE = (f"posterior_{name}" for name in ("alpha", "beta", "mean", "variance"))
LABELS = {ALPHA: r"\alpha_n", BETA: r"\beta_n", MEAN: r"\mu_n", VARIANCE: r"\sigma_n^2"}
POSITIVE = (ALPHA, BETA, VARIANCE)
T = sympy.Symbol("t", real=True)


class Conjugate:
    """A density of t in an exponential family. Its parameters a and b become the two ``steps``."""

    def __init__(
        self, name: str, density: str, ends: tuple[Expr, Expr], steps: tuple[str, str] = (ALPHA, BETA)
    ) -> None:
        self.name, self.ends, self.steps = name, ends, steps
        self.formula = substitute(parse(density), {"a": Name(steps[0]), "b": Name(steps[1])})
        logarithm = sympy.expand_log(sympy.log(to_sympy(self.formula, POSITIVE)), force=True)
        self.terms = by_function(logarithm, T)
        self.constant = exponential(self.terms.pop(sympy.S.One))

    @cached_property
    def _solved(self) -> tuple[dict[Any, Any], dict[Any, Any]]:
        """Return a letter for the coefficient of each function of t, and the parameters in those letters."""
        letters = {function: sympy.Dummy() for function in self.terms}
        a, b = (to_sympy(Name(step), POSITIVE) for step in self.steps)
        first, second = sorted((self.terms[f] - letter for f, letter in letters.items()), key=lambda e: e.has(b))
        return letters, {p: solved(e, p)[0] for p, e in ((a, first), (b, second))}

    def parameters(self, terms: Terms, stepwise: bool = False) -> dict[Any, Any]:
        """Return the parameters at which the log-density has these terms. ``stepwise``, b may be written in a."""
        letters, roots = self._solved
        known, found = {letter: terms.get(function, sympy.S.Zero) for function, letter in letters.items()}, {}
        for symbol, root in roots.items():
            # By way of its reciprocal, a variance becomes one over a sum of precisions.
            found[symbol] = 1 / (1 / root).xreplace(known) if sympy.denom(root) != 1 else root.xreplace(known)
            known |= {} if stepwise else found
        return found

    @cached_property
    def _ratio(self) -> Any:
        """Return the ratio of the constants before and after the letters are added to the log-density's terms."""
        moved = self.parameters(
            {function: self.terms[function] + letter for function, letter in self._solved[0].items()}
        )
        moved = {symbol: value if value.is_Add else sympy.factor(value) for symbol, value in moved.items()}
        exponent, rest = exponent_and_rest(sympy.powsimp(self.constant / self.constant.xreplace(moved), combine="exp"))
        return rest * sympy.exp(sympy.factor(exponent))

    def expectation(self, terms: Terms) -> Any:
        """Return the mean of exp(terms). That factor keeps the density in its family, so it is a ratio of constants."""
        added = {letter: terms.get(function, sympy.S.Zero) for function, letter in self._solved[0].items()}
        return sympy.powsimp(self._ratio.xreplace(added), combine="exp")

    @cached_property
    def moments(self) -> tuple[Expr, Expr]:
        """Return the mean and the variance, from E[t^s] or else from the derivatives of E[exp(s·t)]."""
        s = sympy.Dummy()
        if sympy.log(T) in self.terms:
            first, second = (sympy.expand_func(self.expectation({sympy.log(T): r})) for r in (1, 2))
        else:
            first, second = (self.expectation({T: s}).diff(s, r).xreplace({s: 0}) for r in (1, 2))
        return from_sympy(sympy.factor(first)), from_sympy(sympy.factor(second - first**2))

    @cached_property
    def mode(self) -> Expr:
        slope = sum(weight * function.diff(T) for function, weight in self.terms.items())
        return from_sympy(sympy.factor(solved(slope, T)[0]))


def exponential(total: Any) -> Any:
    """Return exp of a sum, with each multiple of a logarithm turned back into a power."""
    powers, exponent = [], sympy.S.Zero
    for term in sympy.Add.make_args(total):
        match [factor for factor in sympy.Mul.make_args(term) if isinstance(factor, sympy.log)]:
            case [logarithm]:
                powers.append(logarithm.args[0] ** (term / logarithm))
            case _:
                exponent += term
    return sympy.Mul(*powers) * sympy.exp(exponent)


@cache
def _families() -> list[Conjugate]:
    return [
        Conjugate("normal", "1/sqrt(2*pi*a)*exp(-((t - b)^2/(2*a)))", (Neg(INF), INF), (VARIANCE, MEAN)),
        Conjugate("beta", "Gamma(a + b)/(Gamma(a)*Gamma(b))*t^(a - 1)*(1 - t)^(b - 1)", (ZERO, ONE)),
        Conjugate("gamma", "b^a/Gamma(a)*t^(a - 1)*exp(-b*t)", (ZERO, INF)),
        Conjugate("inverse-gamma", "b^a/Gamma(a)*t^(-a - 1)*exp(-(b/t))", (ZERO, INF)),
    ]


def _in_t(terms: Terms, variable: Any) -> Terms:
    return {function.xreplace({variable: T}): weight for function, weight in terms.items()}


@lru_cache(maxsize=256)
def recognise(function: LogLikelihood) -> tuple[Conjugate, Terms] | None:
    """Return the family to which likelihood times prior belongs, if any, and the terms of its logarithm in t."""
    ((name, parameter),) = function.parameters.items()
    terms, ends = _in_t(function.terms, parameter), tuple(end.value for end in function.family.ranges[name])
    for family in _families() if terms and not function.family.in_support else ():
        if family.ends == ends and terms.keys() <= family.terms.keys():
            return family, terms
    return None


@lru_cache(maxsize=128)
def predictive(function: LogLikelihood, posterior: Conjugate) -> Expr | None:
    """Return ∫ p(x | θ) p(θ | D) dθ, in the posterior's parameters."""
    (parameter,), density, x = function.parameters.values(), function.family.density, function.x
    terms = _in_t(by_function(function.each, parameter), parameter)
    outside = exponential(sympy.expand_mul(terms.pop(sympy.S.One, sympy.S.Zero)))
    if not terms.keys() <= posterior.terms.keys():
        return None
    value = outside * posterior.expectation(terms)
    if density.discrete and not density.end_names and evaluate(density.high) - evaluate(density.low) < MAX_LISTED:
        outcomes = list(map(int, density.outcomes({})))
        return listed((from_sympy(sympy.factor(sympy.expand_func(value.subs(x, k)))) for k in outcomes), outcomes[0])
    exponent, rest = exponent_and_rest(value)
    if not rest.has(x) and exponent.is_polynomial(x) and (density.low, density.high) == (normal := _families()[0]).ends:
        found = normal.parameters(_in_t(by_function(exponent, x), x))
        variance, mean = (from_sympy(sympy.cancel(each)) for each in found.values())
        return substitute(normal.formula, {"t": Name("x"), VARIANCE: variance, MEAN: mean})
    factor = min(from_sympy(sympy.expand_func(rest)), from_sympy(rest), key=size)
    whole = Mul((factor, Call("exp", (from_sympy(sympy.factor(exponent)),)))) if exponent != 0 else factor
    return substitute(whole, {"x_k": Name("x")})
