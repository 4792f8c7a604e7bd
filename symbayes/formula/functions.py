"""The one table of functions: how each is spelt, printed, and read exactly and numerically."""

import math
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from typing import Any

from msgspec import Struct

Reading = Callable[..., Any]


class Function(Struct, frozen=True):
    """``exact``, ``array`` and ``precise`` take their library first: SymPy, NumPy, an mpmath context."""

    spellings: tuple[str, ...]
    latex: str
    exact: Reading
    double: Callable[..., float]
    array: Reading
    precise: Reading
    inverse: str = ""
    variadic: bool = False


def _its(name: str) -> Reading:
    return lambda library, *args: getattr(library, name)(*args)


def _special(name: str, sign: int = 1, shift: int = 0) -> Reading:
    return lambda _, x: getattr(import_module("scipy.special"), name)(sign * x + shift)


def _common(name: str, latex: str, *spellings: str, inverse: str = "") -> Function:
    """A function that every library has, and that NumPy spells with "arc"."""
    array = _its("arc" + name[1:] if name.startswith("a") else name)
    return Function((name, *spellings), latex, _its(name), getattr(math, name), array, _its(name), inverse)


def _reciprocal(name: str, of: str, latex: str, *spellings: str, inverse: str = "") -> Function:
    double, array = getattr(math, of), _its(of)
    return Function(
        (name, *spellings),
        latex,
        _its(name),
        lambda x: 1 / double(x),
        lambda np, x: 1 / array(np, x),
        _its(name),
        inverse,
    )


def _extreme(name: str, pick: Reading) -> Function:
    return Function(
        (name,),
        "\\" + name,
        _its(name.title()),
        lambda *args: pick(args),
        lambda np, *args: reduce(getattr(np, name + "imum"), args),
        lambda _, *args: pick(args),
        variadic=True,
    )


def _quantile(p: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(p)


def _precise_erfc(mp: Any, x: Any) -> Any:
    """Always from the small tail: far out, mpmath's series for the other side takes most of a second."""
    return mp.erfc(x) if x > -3 else 2 - mp.erfc(-x)


def _precise_erf(mp: Any, x: Any) -> Any:
    return mp.erf(x) if abs(x) < 3 else mp.sign(x) * (1 - mp.erfc(abs(x)))


def _precise_phi(mp: Any, x: Any) -> Any:
    return mp.ncdf(x) if x < 3 else 1 - mp.ncdf(-x)


def _precise_quantile(mp: Any, p: Any) -> Any:
    """Newton's method on ln Φ, which keeps every digit far out in the tails."""
    if not 0 < p < 1:
        return {0: mp.ninf, 1: mp.inf}.get(p, mp.nan)
    if 2 * p >= 1:
        return mp.zero if 2 * p == 1 else -_precise_quantile(mp, 1 - p)
    z = mp.mpf(_quantile(float(p))) if p > 1e-300 else -mp.sqrt(-2 * mp.ln(p))
    for _ in range(20):
        below = mp.ncdf(z)
        step = mp.ln(below / p) * below / mp.npdf(z)
        z -= step
        if step * step <= mp.eps * z * z:
            break
    return z


FUNCTIONS: dict[str, Function] = {
    row.spellings[0]: row
    for row in (
        Function(("ln", "log"), r"\ln", _its("log"), math.log, _its("log"), _its("ln")),
        Function(("log10", "lg"), r"\log_{10}", lambda sp, x: sp.log(x, 10), math.log10, _its("log10"), _its("log10")),
        Function(
            ("log2",), r"\log_{2}", lambda sp, x: sp.log(x, 2), math.log2, _its("log2"), lambda mp, x: mp.log(x, 2)
        ),
        _common("exp", r"\exp"),
        _common("sqrt", r"\sqrt"),
        Function(("abs",), r"\operatorname{abs}", _its("Abs"), abs, _its("abs"), _its("fabs")),
        Function(
            ("Phi", "normcdf", "pnorm"),
            r"\Phi",
            lambda sp, x: sp.erfc(-x / sp.sqrt(2)) / 2,
            lambda x: math.erfc(-x / math.sqrt(2)) / 2,
            _special("ndtr"),
            _precise_phi,
            "Phiinv",
        ),
        Function(
            ("Q", "qfunc"),
            "Q",
            lambda sp, x: sp.erfc(x / sp.sqrt(2)) / 2,
            lambda x: math.erfc(x / math.sqrt(2)) / 2,
            _special("ndtr", sign=-1),
            lambda mp, x: _precise_phi(mp, -x),
            "Qinv",
        ),
        Function(
            ("Phiinv", "norminv", "qnorm", "probit"),
            r"\Phi^{-1}",
            lambda sp, p: sp.sqrt(2) * sp.erfinv(2 * p - 1),
            _quantile,
            _special("ndtri"),
            _precise_quantile,
        ),
        Function(("erf",), r"\operatorname{erf}", _its("erf"), math.erf, _special("erf"), _precise_erf),
        Function(("erfc",), r"\operatorname{erfc}", _its("erfc"), math.erfc, _special("erfc"), _precise_erfc),
        _common("sin", r"\sin", inverse="asin"),
        _common("cos", r"\cos", inverse="acos"),
        _common("tan", r"\tan", "tg", inverse="atan"),
        _reciprocal("cot", "tan", r"\cot", "ctg", inverse="acot"),
        _reciprocal("sec", "cos", r"\sec", inverse="asec"),
        _reciprocal("csc", "sin", r"\csc", "cosec", inverse="acsc"),
        _common("asin", r"\arcsin", "arcsin"),
        _common("acos", r"\arccos", "arccos"),
        _common("atan", r"\arctan", "arctan", "arctg"),
        *(
            Function(
                (f"a{name}", f"arc{name}"),
                rf"\operatorname{{arc{name}}}",
                _its(f"a{name}"),
                lambda x, of=of: getattr(math, f"a{of}")(1 / x),
                lambda np, x, of=of: getattr(np, f"arc{of}")(1 / x),
                _its(f"a{name}"),
            )
            for name, of in (("cot", "tan"), ("sec", "cos"), ("csc", "sin"))
        ),
        _common("sinh", r"\sinh", inverse="asinh"),
        _common("cosh", r"\cosh", inverse="acosh"),
        _common("tanh", r"\tanh", inverse="atanh"),
        _reciprocal("coth", "tanh", r"\coth"),
        _reciprocal("sech", "cosh", r"\operatorname{sech}"),
        _reciprocal("csch", "sinh", r"\operatorname{csch}"),
        _common("asinh", r"\operatorname{arsinh}", "arsinh", "arcsinh"),
        _common("acosh", r"\operatorname{arcosh}", "arcosh", "arccosh"),
        _common("atanh", r"\operatorname{artanh}", "artanh", "arctanh"),
        Function(
            ("factorial",),
            r"\operatorname{factorial}",
            _its("factorial"),
            lambda x: math.gamma(x + 1),
            _special("gamma", shift=1),
            _its("factorial"),
        ),
        Function(("ceil", "ceiling"), r"\operatorname{ceil}", _its("ceiling"), math.ceil, _its("ceil"), _its("ceil")),
        _common("floor", r"\operatorname{floor}"),
        Function(
            ("sign", "sgn"),
            r"\operatorname{sgn}",
            _its("sign"),
            lambda x: (x > 0) - (x < 0),
            _its("sign"),
            _its("sign"),
        ),
        _extreme("max", max),
        _extreme("min", min),
    )
}
