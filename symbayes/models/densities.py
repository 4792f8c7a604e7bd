"""Densities on one feature. Each is a formula in x and a support, and nothing else: the rest is derived."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf, isclose
from random import Random
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.formula.arithmetic import Undefined, neg
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import Unreadable, parse, parse_authored
from symbayes.formula.plain import plain
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import (
    INF,
    ONE,
    ZERO,
    Add,
    Call,
    Const,
    Div,
    Expr,
    Group,
    Integral,
    Logic,
    Matrix,
    Mul,
    Name,
    Pow,
    Relation,
    children,
    is_call,
    names,
    rebuild,
    size,
    substitute,
    sum_of,
    walk,
)
from symbayes.models.keys import Continuous, Value
from symbayes.models.model import Pattern
from symbayes.models.values import MAX_MAGNITUDE, Values, is_feature
from symbayes.wording import phrase

MAX_NODES = 300
MAX_POWER = 200  # of x, with powers of powers multiplied together
TRIALS = 30


class Density(NamedTuple):
    """``formula`` holds from ``low`` to ``high``, and the density is zero elsewhere."""

    formula: Expr
    low: Expr
    high: Expr

    def given(self, values: Mapping[str, Expr]) -> "Density":
        return Density(*(substitute(tree, values) for tree in self))

    @property
    def everywhere(self) -> Expr:
        """Return one formula for the whole line."""
        if (self.low, self.high) == (neg(INF), INF):
            return self.formula
        return Call("cases", (between(self.low, self.high, "<="), self.formula, ZERO))


def family(formula: str, low: str = "-inf", high: str = "inf") -> Density:
    return Density(parse(formula), reduce(parse(low)), parse(high))


FAMILIES = {
    "normal": family("1/(sd*sqrt(2*pi))*exp(-(x - mean)^2/(2*variance))"),
    "uniform": family("1/(high - low)", "low", "high"),
    "triangular": family(
        "cases(x < mode or mode = high,"
        " 2*(x - low)/((high - low)*(mode - low)), 2*(high - x)/((high - low)*(high - mode)))",
        "low",
        "high",
    ),
    "exponential": family("rate*exp(-rate*x)", "0"),
    "laplace": family("1/(2*scale)*exp(-(abs(x - location)/scale))"),
    "cauchy": family("scale/(pi*((x - location)^2 + scale^2))"),
    "rayleigh": family("x/scale^2*exp(-(x^2/(2*scale^2)))", "0"),
}
# The parameters that are above zero.
POSITIVE = frozenset(("sd", "variance", "rate", "scale"))


def between(low: Expr, high: Expr, sign: str = "<") -> Relation:
    """Return low < x < high, without an infinite end unless both are."""
    if (low == neg(INF)) == (high == INF):
        return Relation((low, Name("x"), high), (sign, sign))
    return (
        Relation((Name("x"), low), (sign.replace("<", ">"),)) if high == INF else Relation((Name("x"), high), (sign,))
    )


def density_of(kind: str, params: Mapping[str, Expr]) -> Density:
    """Return the density that a class of this family and with these parameters has."""
    if kind not in FAMILIES:
        return Density(params["density"], params["low"], params["high"])
    spread = {"sd": Call("sqrt", (params["variance"],))} if "variance" in params else {}
    return FAMILIES[kind].given({**params, **spread})


def components(pattern: Pattern) -> list[tuple[Expr, Expr]]:
    """Return a mixture's weights and densities."""
    count = sum(key.startswith("weight_") for key in pattern.params)
    return [(pattern.params[f"weight_{k}"], pattern.params[f"component_{k}"]) for k in range(1, count + 1)]


def mixture(weights: Sequence[Expr], parts: Sequence[Density]) -> dict[str, Expr]:
    """Return the parameters of a mixture. If its components differ in support, each carries its own."""
    shared = len({(part.low, part.high) for part in parts}) == 1
    formulas = [part.formula if shared else part.everywhere for part in parts]
    low, high = parts[0][1:] if shared else (neg(INF), INF)
    params = {"density": sum_of([Mul(pair) for pair in zip(weights, formulas, strict=True)]), "low": low, "high": high}
    for k, (weight, formula) in enumerate(zip(weights, formulas, strict=True), 1):
        params |= {f"weight_{k}": weight, f"component_{k}": formula}
    return params


def read_density(text: Value, keys: Continuous, values: Values, place: str) -> dict[str, Expr]:
    """Read the density at ``place``. That it integrates to 1 is tested when it is derived."""
    low, high = (read_end(end, values, f"{place}.support") for end in keys.support or ("-inf", "inf"))
    if low == INF or high == neg(INF):
        raise InputError(phrase("densities.support-order"), f"{place}.support")
    if low != neg(INF) and high != INF:
        values.require(low, "<", high, phrase("densities.support-order"), f"{place}.support")
    density = Density(read_formula(text, values, f"{place}.density"), low, high)
    params: dict[str, Expr] = {}
    if keys.normalise is not None:
        params = _normaliser(density, keys.normalise, f"{place}.normalise")
        density = density.given(dict.fromkeys(names(parse_authored(keys.normalise)), params["normaliser"]))
    values.symbols |= names(density.formula)
    _learn_conditions(density, values)
    return params | dict(zip(("density", "low", "high"), density, strict=True))


def _normaliser(density: Density, letter: str, place: str) -> dict[str, Expr]:
    """Return the value of the factor that makes a formula integrate to 1, and the formula's shape without it."""
    from symbayes.calculus.integrals import whole_area
    from symbayes.calculus.tidy import tidy

    try:
        factor = parse_authored(letter)
    except Unreadable as error:
        raise InputError(error.cause, place) from None
    if not isinstance(factor, Name) or factor.id not in names(density.formula) - {"x", *names(Add(density[1:]))}:
        raise InputError(phrase("densities.no-factor", name=letter), place)
    shape = density.given({factor.id: ONE})
    total = whole_area(*shape)
    if total is None or total == ZERO:
        raise InputError(phrase("densities.no-normaliser", name=letter), place)
    return {"normaliser": tidy(Div(ONE, total), positive=names(total)), "shape": shape.formula}


def read_end(value: Value, values: Values, place: str) -> Expr:
    """Return an end of a support, which may be infinite."""
    if isinstance(value, float) and abs(value) == inf:
        return INF if value > 0 else neg(INF)
    tree = values.formula(value, place)
    return tree if tree in (INF, neg(INF)) else values.scalar(value, place)


def read_formula(text: Value, values: Values, place: str) -> Expr:
    """Return a real formula in x, of a size that is safe to work with. It keeps the shape in which it was written."""
    if not isinstance(text, str):
        return values.scalar(text, place)
    try:
        tree = _completed(parse_authored(text))
        if size(tree) > MAX_NODES:
            raise InputError(phrase("densities.density-long", limit=MAX_NODES), place)
        _require_scalar(tree, 1, place)
        reduce(tree)
    except Unreadable as error:
        raise InputError(error.cause, place) from None
    except Undefined:
        raise InputError(phrase("models.not-a-number", value=text), place) from None
    return tree


def _completed(tree: Expr) -> Expr:
    """Where none of its cases holds, a density is zero."""
    tree = rebuild(tree, _completed)
    is_open = is_call(tree, "cases") and len(tree.args) % 2 == 0
    return Call("cases", (*children(tree), ZERO)) if is_open else tree


def _require_scalar(tree: Expr, power: float, place: str) -> None:
    """Refuse what is no real function of x, and numbers so large that one operation on them could take hours."""
    parts = children(tree)
    match tree:
        case Call("cases", args):
            tests = [node for condition in args[:-1:2] for node in _tests(condition, place)]
            parts = (*(side for test in tests for side in test.sides), *args[1::2], args[-1])
        case Name(name) if is_feature(name) and name != "x":
            raise InputError(phrase("densities.density-feature", name=name), place)
        case Matrix() | Group() | Relation() | Logic() | Integral() | Const("inf" | "tie" | "indeterminate"):
            raise InputError(phrase("densities.density-form", part=plain(tree)), place)
        case Call(function) if function not in FUNCTIONS or (function in ("floor", "ceil") and "x" in names(tree)):
            raise InputError(phrase("densities.density-form", part=plain(tree)), place)
        case Pow(base, exponent) if not names(exponent) and base != Const("e"):
            _require_scalar(exponent, 1, place)
            power, parts = power * max(1, abs(evaluate(exponent))), (base,)
            if not power <= MAX_POWER:
                raise InputError(phrase("densities.density-power", limit=MAX_POWER), place)
    for part in parts:
        _require_scalar(part, power, place)
    if not names(tree) and not abs(evaluate(tree)) <= MAX_MAGNITUDE:
        raise InputError(phrase("models.not-a-number", value=plain(tree)), place)


def _tests(condition: Expr, place: str) -> Iterator[Relation]:
    if isinstance(condition, Logic):
        for part in condition.parts:
            yield from _tests(part, place)
    elif isinstance(condition, Relation):
        yield condition
    else:
        raise InputError(phrase("densities.density-form", part=plain(condition)), place)


def _learn_conditions(density: Density, values: Values) -> None:
    """Hold the symbols to values for which the formula is a density, and find out which of them must be positive."""
    symbols = sorted(names(Add(density)) - {"x"})
    if not symbols:
        return
    totals = (
        Integral(body, "x", density.low, density.high) for body in (density.formula, Call("abs", (density.formula,)))
    )
    condition = Logic(
        "and", tuple(Relation((parse("0.999999"), total, parse("1.000001")), ("<", "<")) for total in totals)
    )

    def is_density(point: Mapping[str, float]) -> bool:
        totals = (node for node in walk(condition) if isinstance(node, Integral))
        return all(isclose(evaluate(total, point, within=1e-7), 1, rel_tol=1e-6) for total in totals)

    rng = Random(0)
    trials = ({name: rng.uniform(0.1, 1 + n % 4) for name in symbols} for n in range(TRIALS))
    valid = next(filter(is_density, trials), None)
    if valid is None:
        return
    values.conditions.append(condition)
    shifted = is_density({name: value - 5 for name, value in valid.items()})
    for name in symbols:
        turned = valid | {name: -valid[name]}
        heights = [[evaluate(density.formula, point | {"x": x}) for x in (0.3, 1.7)] for point in (valid, turned)]
        only_squared = name in names(density.formula) and heights[0] == heights[1]
        if only_squared or not (shifted or is_density(turned)):
            values.above_zero(Name(name), "")
