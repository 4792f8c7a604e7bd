"""The keys that only normal classes have: covariance estimates, missing features, matrix symbols and mixtures."""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.formula.arithmetic import mul, sub
from symbayes.formula.matrices import as_matrix, diagonal, transpose
from symbayes.formula.matrix_symbols import DIMENSION, UNIT, matrix_symbols
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ONE, Add, Call, Expr, Matrix, Mul, Name, features, number, ratio, substitute, vector
from symbayes.models.classes import read_classes
from symbayes.models.families import read_parameters
from symbayes.models.keys import ClassKeys, Component, Value
from symbayes.models.model import ClassModel, Pattern
from symbayes.models.values import Values, is_feature, require_dimension
from symbayes.wording import phrase

MISSING = "?"
MIXTURE = "normal-mixture"  # the family of every class, where one is a mixture in several dimensions
# The general case is checked in so many dimensions, and has at most so many classes.
TRIAL_SIZE, MAX_GENERAL_CLASSES = 3, 6
# Its symbol for the Mahalanobis distance between two means.
DISTANCE = "r"


def with_estimator(classes: tuple[Pattern, ...], covariance: str | None, divisor: str | None) -> tuple[Pattern, ...]:
    """Note in each learnt class what its covariance comes from, so that a class alone tells its density.

    ``unbiased`` is there if the divisor is n − 1. A pooled class holds class k's samples too, as ``samples_k``.
    """
    learnt = {k: pattern.params["samples"] for k, pattern in enumerate(classes, 1) if pattern.family == "samples"}
    if divisor and not learnt:
        raise InputError(phrase("learning.no-samples"), "divisor")
    if (covariance and not learnt) or (covariance == "pooled" and len(learnt) < len(classes)):
        raise InputError(phrase("learning.not-all-samples" if learnt else "learning.no-samples"), "covariance")

    def noted(i: int, pattern: Pattern) -> Pattern:
        others = {f"samples_{k}": samples for k, samples in learnt.items() if k != i and covariance == "pooled"}
        return replace(pattern, params=pattern.params | others | ({"unbiased": ONE} if divisor == "n-1" else {}))

    return tuple(noted(i, pattern) if i in learnt else pattern for i, pattern in enumerate(classes, 1))


def is_pooled(model: ClassModel) -> bool:
    return "samples_2" in model.classes[0].params


def read_observed(at: Sequence[Value], model: ClassModel, values: Values) -> tuple[Matrix, tuple[int, ...]]:
    """Return the values that an observation has, and their places."""
    if not model.families <= {"normal", "samples", "bernoulli", MIXTURE}:
        raise InputError(phrase("gaussians.missing-needs-normal"), "at")
    if len(at) != model.dimension:
        raise InputError(phrase("models.at-size", found=len(at), size=model.dimension), "at")
    if not (seen := tuple(k for k, value in enumerate(at) if value != MISSING)):
        raise InputError(phrase("gaussians.all-missing"), "at")
    return vector(values.scalar(at[k], f"at[{k + 1}]") for k in seen), seen


def block(tree: Expr, rows: Sequence[int] | None, columns: Sequence[int]) -> Expr:
    """Return some rows (or all) and some columns of a matrix. One entry alone is a number."""
    whole = as_matrix(tree).rows
    found = Matrix(tuple(tuple(whole[m][k] for k in columns) for m in rows or range(len(whole))))
    return found.entries[0] if found.shape == (1, 1) else found


def marginal(pattern: Pattern, seen: Sequence[int]) -> Pattern:
    """Return a class's density of some of the features."""
    params = {}
    for key, value in pattern.params.items():
        if key.startswith("mean"):
            params[key] = block(value, seen, [0])
        elif key.startswith("cov"):
            params["variance" if key == "cov" and len(seen) == 1 else key] = block(value, seen, seen)
        else:
            params[key] = block(value, None, seen) if key.startswith("samples") else value
    return replace(pattern, params=params)


def read_general(raws: Sequence[ClassKeys], values: Values) -> tuple[Pattern, ...]:
    """Read normal classes in d dimensions. Each mean is a symbol, and each covariance a symbol or a variance."""
    for n, raw in enumerate(raws, 1):
        if not raw.normal:
            raise InputError(phrase("gaussians.general-needs-normal"), f"class[{n}]")
    bare = [replace(raw, normal=None) for raw in raws]
    classes = list(read_classes(bare, "min-error", ("",), values, most=MAX_GENERAL_CLASSES)[0])
    shapes = {"x": "vec", UNIT: "mat"}

    def symbol(text: object, shape: str, place: str) -> Expr:
        name = Values().formula(text, place) if isinstance(text, str) else None
        if not isinstance(name, Name) or is_feature(name.id) or shapes.setdefault(name.id, shape) != shape:
            raise InputError(phrase("gaussians.needs-symbol"), place)
        return Call(shape, (name,))

    for n, normal in enumerate(filter(None, (raw.normal for raw in raws))):
        place = f"class[{n + 1}].normal"
        if (normal.cov is None) == (normal.variance is None):
            raise InputError(phrase("models.variance-or-cov"), place)
        if normal.variance is None:
            spread = {"cov": symbol(normal.cov, "mat", f"{place}.cov")}
        else:
            variance = values.positive_scalar(normal.variance, f"{place}.variance")
            spread = {"cov": mul((variance, Call("mat", (Name(UNIT),)))), "spread": variance}
        params = {"mean": symbol(normal.mean, "vec", f"{place}.mean"), **spread}
        if any(params == earlier.params for earlier in classes[:n]):
            raise InputError(phrase("gaussians.general-twins"), place)
        classes[n] = replace(classes[n], family="normal", params=params)
    reserved = [*shapes, DIMENSION, DISTANCE]
    for name in reserved:
        if name in values.symbols or reserved.count(name) > 1:
            raise InputError(phrase("gaussians.symbol-taken", name=name), "class")
    values.symbols.update(reserved)
    values.positive.add(DISTANCE)
    return tuple(classes)


def with_matrices(model: ClassModel, values: dict[str, Expr]) -> dict[str, Expr]:
    """Return the numbers for a general model's symbols, with seeded vectors and matrices where those belong."""
    rng, size = Random(repr(values)), model.dimension
    found: dict[str, Expr] = {
        DIMENSION: number(size),
        UNIT: diagonal([ONE] * size),
        "x": vector(map(Name, features(size))),
    }
    for pattern in model.classes:
        for name, shape in (matrix_symbols(pattern.params["mean"]) | matrix_symbols(pattern.params["cov"])).items():
            root = Matrix(tuple(tuple(ratio(rng.randint(-99, 99), 50) for _ in range(size)) for _ in range(size)))
            square = reduce(Add((Mul((root, transpose(root))), found[UNIT])))
            found.setdefault(name, vector(root.rows[0]) if shape == "vec" else square)
    first, second = (
        {key: substitute(tree, values | found) for key, tree in c.params.items()} for c in model.classes[:2]
    )
    between = {"gap": sub(first["mean"], second["mean"]), "cov": first["cov"]}
    return values | found | {DISTANCE: reduce(substitute(parse("sqrt(transpose(gap)*inv(cov)*gap)"), between))}


def has_mixtures(raws: Sequence[ClassKeys]) -> bool:
    """Return whether some class is a mixture of normals in several dimensions."""
    parts = [part.normal for raw in raws for part in raw.mixture or () if part.normal]
    return any(isinstance(normal.mean, list) and len(normal.mean) > 1 for normal in parts)


def read_mixtures(raws: Sequence[ClassKeys], rule: str, values: Values) -> tuple[tuple[Pattern, ...], int]:
    """Return the classes and their dimension. The k-th component of a class has a weight_k, a mean_k and a cov_k."""
    bare = [replace(raw, normal=None, mixture=None) if bool(raw.normal) != bool(raw.mixture) else raw for raw in raws]
    classes, sizes = list(read_classes(bare, rule, ("",), values)[0]), []
    for n, raw in enumerate(raws):
        params: dict[str, Expr] = {}
        for k, part in enumerate(raw.mixture or [Component(normal=raw.normal, weight=1)], 1):
            place = f"class[{n + 1}]" + f".mixture[{k}]" * bool(raw.mixture)
            if not part.normal or replace(part, normal=None) != Component(weight=part.weight):
                raise InputError(phrase("gaussians.normal-components"), place)
            require_dimension(len(part.normal.mean) if isinstance(part.normal.mean, list) else 1, place)
            normal, size = read_parameters("normal", part, values, place)
            sizes.append(size)
            if size != sizes[0]:
                raise InputError(phrase("models.sizes-differ", found=size, first=sizes[0]), place)
            values.probability(weight := values.scalar(part.weight, f"{place}.weight"), f"{place}.weight")
            params |= {f"{key}_{k}": tree for key, tree in (normal | {"weight": weight}).items()}
        weights = [tree for key, tree in params.items() if key.startswith("weight")]
        values.sum_to_one(weights, "densities.weight-sum", f"class[{n + 1}].mixture")
        classes[n] = replace(classes[n], family=MIXTURE, params=params)
    return tuple(classes), sizes[0]


def components(pattern: Pattern, i: int) -> dict[str, tuple[Expr, Expr, Expr]]:
    """Return each component's weight, mean and covariance, by its suffix: "2_1", or "2" for a class's only one."""
    count = len(pattern.params) // 3
    return {
        f"{i}_{k}" if count > 1 else str(i): (
            pattern.params[f"weight_{k}"],
            pattern.params[f"mean_{k}"],
            pattern.params[f"cov_{k}"],
        )
        for k in range(1, count + 1)
    }
