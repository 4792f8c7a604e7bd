"""The parameters of one class, read and held to what its family needs."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import asdict

from symbayes.errors import InputError
from symbayes.formula.arithmetic import sub
from symbayes.formula.choices import order
from symbayes.formula.matrices import determinant_and_adjugate, diagonal
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.polynomial import coefficients
from symbayes.formula.tree import ZERO, Expr, Matrix, Name, Num, names
from symbayes.models.densities import FAMILIES, density_of, mixture, read_density
from symbayes.models.keys import Component, Continuous, Normal
from symbayes.models.values import Values
from symbayes.wording import phrase

CONTINUOUS = (*FAMILIES, "density", "mixture")
DISCRETE = ("table", "tables", "bernoulli", "poisson")
# Past this ratio of largest to smallest eigenvalue of the correlations, doubles cannot check a derivation.
MAX_CONDITION = 1e10
# The most rows of a covariance that has symbols and is not diagonal.
MAX_SYMBOLIC_SIZE = 4


_WITH_DENSITY = ("support", "normalise")


def family_key(keys: Continuous, fields: Iterable[str], place: str) -> str:
    """Return which of these keys describes a class or a component; "" if none does."""
    given = [key for key in fields if key not in _WITH_DENSITY and getattr(keys, key) is not None]
    if len(given) > 1:
        raise InputError(phrase("models.two-families", first=given[0], second=given[1]), place)
    for key in _WITH_DENSITY:
        if getattr(keys, key) is not None and given != ["density"]:
            raise InputError(phrase("densities.needs-density", key=key), f"{place}.{key}")
    return given[0] if given else ""


def read_parameters(family: str, keys: Continuous, values: Values, owner: str) -> tuple[dict[str, Expr], int]:
    """Return the parameters by name, and the number of features.

    ``owner`` is the place of the class or the component.
    """
    raw, place = getattr(keys, family), f"{owner}.{family}"
    match family:
        case "density":
            return read_density(raw, keys, values, owner), 1
        case "mixture":
            return _mixture(raw, values, place), 1
        case "normal":
            return read_normal(raw, values, place)
        case "likelihood":
            value = values.scalar(raw, place, least=1e-300)
            values.require(value, ">=", ZERO, phrase("models.negative", value=plain(value)), place)
            values.positive |= {value.id} if isinstance(value, Name) else set()
            return {family: value}, 0
        case "table":
            table = {outcome: values.scalar(value, f"{place}.{outcome}") for outcome, value in raw.items()}
            for outcome, value in table.items():
                values.probability(value, f"{place}.{outcome}")
            values.sum_to_one(table.values(), "models.table-sum", place)
            return table, 0
        case "bernoulli":
            chances = values.vector(raw.p, f"{place}.p")
            for chance in chances.entries:
                values.probability(chance, f"{place}.p")
            return {"p": chances}, len(chances.rows)
        case "samples" | "prototypes":
            points = values.rows(raw, place)
            return {family: points}, points.shape[1]
        case "discriminant":
            return {family: values.formula(raw, place)}, 0
    params = {key: values.scalar(value, f"{place}.{key}") for key, value in asdict(raw).items()}
    for key in params.keys() & {"rate", "scale"}:
        values.above_zero(params[key], f"{place}.{key}")
    if "low" in params:
        values.require(params["low"], "<", params["high"], phrase("models.low-high"), place)
        width = sub(params["high"], params["low"])
        match list((coefficients(width, names(width)) or {}).items()):
            case [((name,), Num(factor))] if factor > 0:  # From m − d to m + d, d is positive.
                values.positive.add(name)
    if "mode" in params:
        values.require(params["low"], "<=", params["mode"], phrase("models.mode-outside"), place)
        values.require(params["mode"], "<=", params["high"], phrase("models.mode-outside"), place)
    return params, 1


def _mixture(components: list[Component], values: Values, place: str) -> dict[str, Expr]:
    weights, parts = [], []
    for k, component in enumerate(components, 1):
        own = f"{place}[{k}]"
        family = family_key(component, Continuous.__struct_fields__, own)
        params, size = read_parameters(family, component, values, own) if family else ({}, 0)
        if size != 1:
            raise InputError(phrase("densities.component", allowed=", ".join((*FAMILIES, "density"))), own)
        weights.append(values.scalar(component.weight, f"{own}.weight"))
        values.probability(weights[-1], f"{own}.weight")
        parts.append(density_of(family, params))
    values.sum_to_one(weights, "densities.weight-sum", place)
    return mixture(weights, parts)


def read_normal(raw: Normal, values: Values, place: str) -> tuple[dict[str, Expr], int]:
    mean = values.vector(raw.mean, f"{place}.mean")
    size = len(mean.rows)
    if isinstance(raw.cov, str):
        raise InputError(phrase("gaussians.cov-as-symbol"), f"{place}.cov")
    if raw.variance is not None and raw.cov is None:
        variance = values.positive_scalar(raw.variance, f"{place}.variance")
        cov = diagonal([variance] * size)
    elif raw.cov is not None and raw.variance is None:
        cov = values.rows(raw.cov, f"{place}.cov")
        if cov.shape != (size, size):
            cause = phrase("models.cov-size", rows=cov.shape[0], columns=cov.shape[1], size=size)
            raise InputError(cause, f"{place}.cov")
        require_covariance(cov, values, f"{place}.cov")
    else:
        raise InputError(phrase("models.variance-or-cov"), place)
    return {"mean": mean.rows[0][0], "variance": cov.rows[0][0]} if size == 1 else {"mean": mean, "cov": cov}, size


def require_covariance(cov: Matrix, values: Values, place: str) -> None:
    for i, row in enumerate(cov.rows):
        if names(row[i]):
            values.above_zero(row[i], place)
        elif order(row[i], ZERO) <= 0:
            raise InputError(phrase("models.not-definite"), place)
        for j in range(i):
            mirror = cov.rows[j][i]
            if row[j] != mirror and (names(row[j]) or names(mirror) or order(row[j], mirror)):
                raise InputError(phrase("models.not-symmetric", i=j + 1, j=i + 1), place)
    if names(cov):
        off_diagonal = any(entry != ZERO for i, row in enumerate(cov.rows) for entry in row[:i])
        if off_diagonal and len(cov.rows) > MAX_SYMBOLIC_SIZE:
            raise InputError(phrase("gaussians.tangled", limit=MAX_SYMBOLIC_SIZE), place)
        for size in range(2, len(cov.rows) + 1) if off_diagonal else ():
            minor = determinant_and_adjugate(Matrix(tuple(row[:size] for row in cov.rows[:size])))[0]
            values.require(minor, ">", ZERO, phrase("models.not-definite"), place)
        return
    numbers = np.array([[evaluate(entry) for entry in row] for row in cov.rows])
    spread = np.sqrt(numbers.diagonal())
    eigenvalues = np.linalg.eigvalsh(numbers / (spread[:, None] * spread))
    if not eigenvalues[0] > eigenvalues[-1] / MAX_CONDITION:
        raise InputError(phrase("models.not-definite" if eigenvalues[0] < 1e-15 else "models.near-singular"), place)
