"""The one table of functions: how each is spelt, printed, and read exactly and numerically."""

import math
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

Reading = Callable[..., Any]


class Function(Struct, frozen=True):
    """One row of the table. ``exact``, ``array`` and ``precise`` take their library first: SymPy, NumPy or mpmath."""

    spellings: tuple[str, ...]
    latex: str
    exact: Reading
    double: Callable[..., float]
    array: Reading
    precise: Reading
    inverse: str = ""
    arity: int | None = 1  # None for any number of arguments
    entrywise: bool = False  # whether it may be applied to a vector or a matrix

    def takes(self, count: int) -> bool:
        return count == self.arity if self.arity else count > 0


class Named(Struct, frozen=True):
    """The function that a library has under this name."""

    name: str

    def __call__(self, library: Any, *args: Any) -> Any:
        return getattr(library, self.name)(*args)


def _scipy() -> Any:
    return import_module("scipy.special")


def _special(name: str, sign: int = 1, shift: int = 0) -> Reading:
    return lambda _, x: getattr(_scipy(), name)(sign * x + shift)


def _common(name: str, latex: str, *spellings: str, inverse: str = "") -> Function:
    """Build the row of a function that every library has, and that NumPy spells with "arc" if it is an inverse."""
    array = Named("arc" + name[1:] if name.startswith("a") else name)
    return Function((name, *spellings), latex, Named(name), getattr(math, name), array, Named(name), inverse)


def _reciprocal(name: str, of: str, latex: str, *spellings: str, inverse: str = "") -> Function:
    double, array = getattr(math, of), Named(of)
    return Function(
        (name, *spellings),
        latex,
        Named(name),
        lambda x: 1 / double(x),
        lambda np, x: 1 / array(np, x),
        Named(name),
        inverse,
    )


def _extreme(name: str, pick: Reading) -> Function:
    return Function(
        (name,),
        "\\" + name,
        Named(name.title()),
        lambda *args: pick(args),
        lambda np, *args: reduce(getattr(np, name + "imum"), args),
        lambda _, *args: pick(args),
        arity=None,
    )


def _by_scipy(spellings: str, latex: str, exact: Reading, array: Reading, precise: Reading, **more: Any) -> Function:
    """Build the row of a function that the math module lacks. ``array`` takes scipy.special first."""
    return Function(
        tuple(spellings.split()),
        latex,
        exact,
        lambda *args: _finite(array(_scipy(), *args)),
        lambda _, *args: array(_scipy(), *args),
        precise,
        **more,
    )


def _finite(value: float) -> float:
    """Raise where SciPy overflows or gives up, as the math module does, so that mpmath is asked."""
    if not math.isfinite(value):
        raise OverflowError
    return value


def _lambert(special: Any, x: Any, branch: int = 0) -> Any:
    real = (x >= -1 / math.e) & (x < (0 if branch else math.inf))
    return import_module("numpy").where(real, special.lambertw(x, branch).real, math.nan)


def _quantile(p: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(p)


def _precise_erfc(mp: Any, x: Any) -> Any:
    """Work from the small tail, since far out mpmath's series for the other side takes most of a second."""
    return mp.erfc(x) if x > -3 else 2 - mp.erfc(-x)


def _precise_erf(mp: Any, x: Any) -> Any:
    return mp.erf(x) if abs(x) < 3 else mp.sign(x) * (1 - mp.erfc(abs(x)))


def _precise_phi(mp: Any, x: Any) -> Any:
    return mp.ncdf(x) if x < 3 else 1 - mp.ncdf(-x)


def _precise_quantile(mp: Any, p: Any) -> Any:
    """Invert Φ by Newton's method on ln Φ, which keeps every digit far out in the tails."""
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
        Function(("ln", "log"), r"\ln", Named("log"), math.log, Named("log"), Named("ln"), entrywise=True),
        Function(
            ("log10", "lg"), r"\log_{10}", lambda sp, x: sp.log(x, 10), math.log10, Named("log10"), Named("log10")
        ),
        Function(
            ("log2",), r"\log_{2}", lambda sp, x: sp.log(x, 2), math.log2, Named("log2"), lambda mp, x: mp.log(x, 2)
        ),
        replace(_common("exp", r"\exp"), entrywise=True),
        _common("sqrt", r"\sqrt"),
        Function(("abs",), r"\operatorname{abs}", Named("Abs"), abs, Named("abs"), Named("fabs")),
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
        Function(("erf",), r"\operatorname{erf}", Named("erf"), math.erf, _special("erf"), _precise_erf),
        Function(("erfc",), r"\operatorname{erfc}", Named("erfc"), math.erfc, _special("erfc"), _precise_erfc),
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
                Named(f"a{name}"),
                lambda x, of=of: getattr(math, f"a{of}")(1 / x),
                lambda np, x, of=of: getattr(np, f"arc{of}")(1 / x),
                Named(f"a{name}"),
            )
            for name, of in (("cot", "tan"), ("sec", "cos"), ("csc", "sin"))
        ),
        _common("sinh", r"\sinh", inverse="asinh"),
        _common("cosh", r"\cosh", inverse="acosh"),
        replace(_common("tanh", r"\tanh", inverse="atanh"), entrywise=True),
        _reciprocal("coth", "tanh", r"\coth"),
        _reciprocal("sech", "cosh", r"\operatorname{sech}"),
        _reciprocal("csch", "sinh", r"\operatorname{csch}"),
        _common("asinh", r"\operatorname{arsinh}", "arsinh", "arcsinh"),
        _common("acosh", r"\operatorname{arcosh}", "arcosh", "arccosh"),
        _common("atanh", r"\operatorname{artanh}", "artanh", "arctanh"),
        Function(
            ("factorial",),
            r"\operatorname{factorial}",
            Named("factorial"),
            lambda x: math.gamma(x + 1),
            _special("gamma", shift=1),
            Named("factorial"),
        ),
        Function(
            ("ceil", "ceiling"), r"\operatorname{ceil}", Named("ceiling"), math.ceil, Named("ceil"), Named("ceil")
        ),
        _common("floor", r"\operatorname{floor}"),
        Function(
            ("sign", "sgn"),
            r"\operatorname{sgn}",
            Named("sign"),
            lambda x: (x > 0) - (x < 0),
            Named("sign"),
            Named("sign"),
            entrywise=True,
        ),
        Function(
            ("heaviside",),
            r"\operatorname{step}",
            lambda sp, x: sp.Heaviside(x, 1),
            lambda x: float(x >= 0),
            lambda np, x: np.heaviside(x, 1),
            lambda mp, x: mp.mpf(x >= 0),
            entrywise=True,
        ),
        Function(
            ("sigmoid", "expit"),
            r"\operatorname{sigmoid}",
            lambda sp, x: 1 / (1 + sp.exp(-x)),
            lambda x: 1 / (1 + math.exp(-x)),
            _special("expit"),
            Named("sigmoid"),
            entrywise=True,
        ),
        Function(("Gamma", "gamma"), r"\Gamma", Named("gamma"), math.gamma, _special("gamma"), Named("gamma")),
        _by_scipy("digamma", r"\psi", Named("digamma"), Named("digamma"), Named("digamma")),
        _by_scipy("lambertw LambertW", r"\operatorname{W}", Named("LambertW"), _lambert, Named("lambertw")),
        _by_scipy(
            "lambertw_lower",
            r"\operatorname{W}_{-1}",
            lambda sp, x: sp.LambertW(x, -1),
            lambda special, x: _lambert(special, x, -1),
            lambda mp, x: mp.lambertw(x, -1),
        ),
        _by_scipy("binomial", r"\operatorname{C}", Named("binomial"), Named("binom"), Named("binomial"), arity=2),
        _by_scipy(
            "lowergamma",
            r"\gamma",
            Named("lowergamma"),
            lambda special, a, x: special.gamma(a) * special.gammainc(a, x),
            lambda mp, a, x: mp.gammainc(a, 0, x),
            arity=2,
        ),
        _by_scipy(
            "uppergamma",
            r"\Gamma",
            Named("uppergamma"),
            lambda special, a, x: special.gamma(a) * special.gammaincc(a, x),
            Named("gammainc"),
            arity=2,
        ),
        _extreme("max", max),
        _extreme("min", min),
    )
}
