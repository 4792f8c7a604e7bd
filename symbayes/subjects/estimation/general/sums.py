"""A log-likelihood in SymPy: the logarithm of one sample's density, and its sum over x_1 … x_n."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import sympy

from symbayes.calculus.budget import attempt
from symbayes.errors import InputError
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.numeric import evaluate
from symbayes.formula.samples import COUNT
from symbayes.formula.tree import ZERO, Call, Expr, Name, size, substitute
from symbayes.subjects.estimation.family import Family
from symbayes.wording import phrase

SUM, LARGEST, SMALLEST = (sympy.Function(name) for name in ("sum", "largest", "smallest"))
N = sympy.Symbol(COUNT, positive=True)
Terms = dict[Any, Any]  # a sum, as the coefficient of each function of one variable, with 1 for the rest


class LogLikelihood:
    """``each`` is the term of one sample x_k, and ``once`` is the logarithm of the prior, if there is one."""

    def __init__(self, family: Family) -> None:
        self.family, self.positive = family, {COUNT}
        lows = {name: family.ranges[name][0].value for name in (*sorted(family.symbols), *family.parameters)}
        lows |= {} if family.density.discrete and family.density.low == ZERO else {"x_k": family.density.low}
        for name, low in lows.items():
            self.positive |= {name} if self.of(low).is_extended_nonnegative else set()
        self.x, self.parameters = self.of(Name("x_k")), {name: self.of(Name(name)) for name in family.parameters}
        self.density = self.of(substitute(family.density.formula, {"x": Name("x_k")}))
        self.each = self._logarithm(self.density)
        self.once = self._logarithm(self.of(family.prior.formula)) if family.prior else sympy.S.Zero
        self.total = from_sympy(self.summed(self.each))

    def of(self, tree: Expr) -> Any:
        return to_sympy(tree, self.positive)

    @cached_property
    def scores(self) -> dict[str, Expr]:
        """Return the derivative by each parameter, except one that holds a function which no formula can name."""
        found = {}
        for name, parameter in self.parameters.items():
            with suppress(Undefined):
                if (value := attempt(self.derivative, parameter)) is not None:
                    found[name] = from_sympy(value)
        return found

    @cached_property
    def terms(self) -> Terms:
        """Return the terms of the whole sum that hold the one parameter."""
        (parameter,) = self.parameters.values()
        found = attempt(lambda: by_function(self.summed(self.each, parameter) + self.once, parameter)) or {}
        return {function: weight for function, weight in found.items() if function != 1}

    def derivative(self, parameter: Any, opened: bool = False) -> Any:
        each, once = (_numbers_outside(part.diff(parameter)) for part in (self.each, self.once))
        return self.summed(each, parameter if opened else None) + once

    def summed(self, value: Any, opened: Any = None) -> Any:
        """Sum over the samples, with all that can be taken outside. Brackets that hold ``opened`` are opened."""
        if not value.has(self.x):
            return N * value
        outside, inside = value.as_independent(self.x, as_Add=False)
        if inside.is_Add:
            return outside * sympy.Add(*(self.summed(term, opened) for term in inside.args))
        expanded = sympy.expand(inside, log=False, force=True) if opened is not None and inside.has(opened) else inside
        return outside * (SUM(inside) if expanded == inside else self.summed(expanded, opened))

    def _logarithm(self, value: Any) -> Any:
        """Return ln of a positive product as a sum. Each case of a formula in cases is counted by its own indicator."""
        if isinstance(value, sympy.Piecewise) and all(c.free_symbols <= {self.x} for _, c in value.args):
            pieces = {n: self._logarithm(piece) for n, (piece, _) in enumerate(value.args) if piece != 0}
            shares = [_indicator(value, n) for n in list(pieces)[:-1]]
            shares.append(1 - sympy.Add(*shares))
            return sympy.Add(*(share * piece for share, piece in zip(shares, pieces.values(), strict=True)))
        terms, constant = [], sympy.S.One
        for base, power in self._factors(value, sympy.S.One):
            if base is sympy.E:
                terms.append(power)
            elif base.is_number and power.is_number:
                constant *= abs(base) ** power
            elif base.has(self.x):
                squared = power.is_even and not base.is_nonnegative
                terms.append(power / 2 * sympy.log(base**2) if squared else power * sympy.log(base))
            else:
                sign = 1 if evaluate(from_sympy(base), self.family.examples[0]) > 0 else -1
                terms.append(power * sympy.log(sign * base))
        if (constant**2 * sympy.pi).is_Rational:  # A book keeps ½·ln 2π whole.
            return sympy.Add(*terms, -sympy.log(1 / constant**2) / 2)
        return sympy.Add(*terms, -sympy.log(1 / constant) if constant < 1 else sympy.log(constant))

    def _factors(self, value: Any, outer: Any) -> Iterator[tuple[Any, Any]]:
        for factor in sympy.Mul.make_args(value):
            base, power = (factor, sympy.S.One) if factor.is_Rational else factor.as_base_exp()
            if base.is_Add and not base.has(self.x) and base.is_rational_function() and not base.is_number:
                base = sympy.factor(base)
            yield from self._factors(base, outer * power) if base.is_Mul or base.is_Pow else [(base, outer * power)]


@lru_cache(maxsize=256)
def log_likelihood(family: Family) -> LogLikelihood:
    if not (found := attempt(LogLikelihood, family)):
        raise InputError(phrase("estimation.too-hard"), "prior" if family.prior else "density")
    return found


def _indicator(cases: Any, n: int) -> Any:
    own, earlier = cases.args[n].cond, [case.cond for case in cases.args[:n]]
    overlapping = [c for c in earlier if not (isinstance(c, sympy.Eq) and isinstance(own, sympy.Eq))]
    return sympy.Piecewise((1, sympy.And(own, *map(sympy.Not, overlapping))), (0, True))


def _numbers_outside(total: Any) -> Any:
    """Return the sum with (2x − 2μ)/2 as x − μ in each of its terms."""
    products = map(sympy.Mul.make_args, sympy.Add.make_args(total))
    return sympy.Add(*(sympy.Mul(*(part for f in factors for part in f.primitive())) for factors in products))


def by_function(value: Any, variable: Any) -> Terms:
    found: Terms = {}
    for term in sympy.Add.make_args(value):
        weight, function = term.as_independent(variable, as_Add=False)
        expanded = sympy.expand(function, log=False) if function.is_Mul or function.is_Pow else function
        for part, share in (by_function(expanded, variable) if expanded.is_Add else {function: 1}).items():
            found[part] = found.get(part, 0) + weight * share
    return {function: weight for function, weight in found.items() if weight != 0}


def without_sums(value: Any) -> tuple[Any, dict[Any, Any]]:
    """Return the value with a symbol for each sum and extreme, and what those symbols stand for."""
    found = enumerate(sympy.ordered(value.atoms(SUM, LARGEST, SMALLEST)))
    back = {
        sympy.Symbol(f"~{n}", real=True, positive=whole.args[0].is_nonnegative or None): whole for n, whole in found
    }
    return value.xreplace({whole: symbol for symbol, whole in back.items()}), back


def shortest(value: Any) -> Expr:
    """Return the formula as it stands, factorised or multiplied out. A product of roots goes under one root."""
    hidden, back = without_sums(value)
    if (
        hidden.is_Mul
        and hidden.is_positive
        and all(f.is_Rational or f.as_base_exp()[1] ** 2 * 4 == 1 for f in hidden.args)
    ):
        return Call("sqrt", (shortest((hidden**2).xreplace(back)),))
    forms = (sympy.factor(hidden), hidden, sympy.together(hidden), sympy.expand_mul(hidden))
    return min((from_sympy(form.xreplace(back)) for form in forms), key=size)
