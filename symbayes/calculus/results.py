"""A step's result as a value that uses only what SymPy itself knows."""

from collections.abc import Mapping
from typing import Any

import sympy

from symbayes.calculus.matrices import expression
from symbayes.formula.exact import Phi, Phiinv
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Expr


class erfc(sympy.erfc):  # type: ignore[misc]
    """SymPy turns erfc(−z) into 2 − erfc(z), which loses a far tail. This one waits until z is a number."""

    @classmethod
    def eval(cls, z: Any) -> Any:
        return sympy.erfc(z) if z.is_number else None

    def doit(self, **hints: Any) -> Any:
        return sympy.erfc(self.args[0].doit(**hints))


class erfcinv(sympy.erfcinv):  # type: ignore[misc]
    """SymPy has no numerical value for this function."""

    def _eval_evalf(self, prec: int) -> Any:
        p = self.args[0]
        if not (p.is_number and 0 < p < 2):
            return None
        digits = prec // 3 + 10 - min(0, int(sympy.log(p, 10).n(5)))
        return sympy.erfinv(1 - p.n(digits), evaluate=False).n(digits).n(prec // 3 + 1)


def in_sympy(tree: Expr, symbols: Mapping[str, Any]) -> Any:
    """Return a result in SymPy. ``symbols`` are the caller's own, by name; other names get no assumptions."""
    value = expression(reduce(tree))
    value = value.replace(Phi, lambda z: erfc(-z / sympy.sqrt(2)) / 2).replace(Phiinv, _quantile)
    value = _over_samples(value).replace(sympy.Function("summation"), lambda term, *limits: sympy.Sum(term, limits))
    return value.xreplace({sympy.Symbol(name): symbol for name, symbol in symbols.items()})


def _quantile(p: Any) -> Any:
    """Write Φ⁻¹ with erfinv, which every back end of lambdify has, unless 2p − 1 would round to ±1."""
    if p.is_number and min(p, 1 - p) < 1e-6:
        return sympy.sqrt(2) * (erfcinv(2 - 2 * p) if p > 0.5 else -erfcinv(2 * p))
    return sympy.sqrt(2) * sympy.erfinv(2 * p - 1)


def _over_samples(value: Any) -> Any:
    """Turn sum(f) and prod(f), where f holds x_k, into a Sum and a Product over k = 1 … n of x[k]."""
    k, n = sympy.symbols("k n")
    for function, whole in (("sum", sympy.Sum), ("prod", sympy.Product)):

        def indexed(term: Any, whole: Any = whole) -> Any:
            samples = {s: sympy.IndexedBase(s.name[:-2])[k] for s in term.atoms(sympy.Symbol) if s.name.endswith("_k")}
            return whole(term.xreplace(samples), (k, 1, n))

        value = value.replace(sympy.Function(function), indexed)
    return value
