"""Closed forms for integrals over the parameter, which are known to converge."""

from typing import Any

import sympy

from symbayes.calculus.budget import CALLS, attempt
from symbayes.calculus.integrals import exponent_and_rest, whole_area
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.exact import from_sympy
from symbayes.formula.tree import ONE, Add, Div, Expr, Name, names, size, substitute
from symbayes.subjects.common.algebra import is_long
from symbayes.subjects.estimation.general.sums import LogLikelihood, without_sums

MAX_NODES = 150


def integral(function: LogLikelihood, body: Expr, low: Expr, high: Expr, divisor: Expr = ONE) -> Expr | None:
    """Return the integral over the one parameter, over the ``divisor``, if SymPy finds a short formula for it."""
    ((name, parameter),) = function.parameters.items()

    def in_symbols() -> Expr | None:
        """With a symbol in an exponent SymPy cannot take a limit, but the integral converges, so the terms vanish."""
        (value, *ends, below), back = without_sums(sympy.Tuple(*map(function.of, (body, low, high, divisor))))
        weight, varying = sympy.expand_power_exp(value).as_independent(parameter, as_Add=False)
        whole = sympy.integrate(sympy.powsimp(varying, combine="exp"), parameter, conds="none")
        if any(part.has(parameter) for part in whole.atoms(sympy.Function, sympy.Integral) - whole.atoms(sympy.exp)):
            return None
        start, end = (
            0 if x.is_infinite or (x == 0 and not whole.has(sympy.exp)) else whole.subs(parameter, x) for x in ends
        )
        quotient = sympy.powsimp(sympy.factor_terms(weight * (end - start)) / below, combine="exp")
        return from_sympy(quotient.xreplace(back))

    try:
        if size(body) > MAX_NODES or not attempt(_is_elementary, function.of(body), parameter):
            return None
        found = None
        if names(Add((body, low, high))) != {name}:
            found = attempt(in_symbols, calls=CALLS // 2)
        elif whole := whole_area(substitute(body, {name: Name("x")}), low, high):
            found = attempt(lambda: from_sympy(sympy.factor_terms(function.of(Div(whole, divisor)))))
    except Undefined:
        return None
    return found if found and size(found) <= MAX_NODES and not is_long(found) else None


def _is_elementary(integrand: Any, variable: Any) -> bool:
    """Return whether each piece is a sum of powers, perhaps times an exponential. SymPy mostly fails on others."""
    smooth = integrand.replace(sympy.Abs, lambda inner: inner).replace(
        sympy.Piecewise, lambda *rows: sum(r[0] for r in rows)
    )
    exponent, rest = exponent_and_rest(sympy.powsimp(smooth))
    powers = (f.as_base_exp()[0] == variable or f.is_polynomial(variable) for f in sympy.Mul.make_args(rest))
    return bool(exponent.is_rational_function(variable)) and all(powers)
