"""Reading the ``[[class]]`` tables of a model."""

import re
from collections.abc import Collection, Sequence
from fractions import Fraction

from symbayes.errors import InputError
from symbayes.formula.tree import Expr, Num, number, ratio
from symbayes.models.families import CONTINUOUS, family_key, read_parameters
from symbayes.models.keys import ClassKeys, Description, Value
from symbayes.models.model import Pattern
from symbayes.models.values import MAX_MAGNITUDE, Values, require_dimension
from symbayes.wording import phrase

MAX_CLASSES = 64
# Priors whose sum is this near to 1 were computed in doubles. They are scaled to sum to 1 exactly.
ROUNDING = 1e-9
# P(ω1), which a formula would read as P times ω1.
_PRIOR_NOTATION = re.compile(r"[Pp]\s*\(\s*(w|ω|\\?omega)[^()+*/-]*\)")


def read_classes(
    raws: Sequence[ClassKeys],
    rule: str,
    families: Collection[str],
    values: Values,
    most: int = MAX_CLASSES,
    mixable: Collection[str] = ("samples", *CONTINUOUS),
    least: int = 2,
) -> tuple[tuple[Pattern, ...], int]:
    """Return the classes, and their number of features where their parameters tell it.

    ``families`` are the keys that may describe a class, with "" for a class that has only a name and a prior. All the
    classes must be of one family, unless their families are all ``mixable``.
    """
    if not raws:
        raise InputError(phrase("models.no-classes"), "class")
    if not least <= len(raws) <= most:
        code = {1: "gaussians.one-class", 2: "models.two-classes"}.get(most, "models.class-count")
        raise InputError(phrase(code, rule=rule, limit=most, found=len(raws)), "class")
    given = [_family(raw, n, rule, families) for n, raw in enumerate(raws, 1)]
    classes, sizes = [], []
    described = zip(raws, given, _priors(raws, values), _counts(raws), strict=True)
    for n, (raw, family, prior, count) in enumerate(described, 1):
        params, size = read_parameters(family, raw, values, f"class[{n}]") if family else ({}, 0)
        classes.append(Pattern(raw.name, raw.name_zh, prior, count, family, params))
        sizes.append(size)
    _require_alike(classes, sizes, mixable)
    return tuple(classes), sizes[0]


def _family(raw: ClassKeys, n: int, rule: str, families: Collection[str]) -> str:
    """Return the key that describes class n. Sizes are held to their limit here, before any value is read."""
    family = family_key(raw, Description.__struct_fields__, f"class[{n}]")
    if family not in families:
        allowed = ", ".join(sorted(filter(None, families)))
        code = "models.family-needed" if not family else "models.family-for-rule" if allowed else "models.no-family"
        raise InputError(phrase(code, rule=rule, allowed=allowed), f"class[{n}].{family}".rstrip("."))
    if raw.repeats is not None:
        raise InputError(phrase("cases.repeats-unused"), f"class[{n}].repeats")
    for point in (
        raw.normal and raw.normal.mean,
        raw.bernoulli and raw.bernoulli.p,
        *(raw.samples or raw.prototypes or ()),
    ):
        if isinstance(point, list):
            require_dimension(len(point), f"class[{n}].{family}")
    return family


def _counts(raws: Sequence[ClassKeys]) -> list[int | None]:
    """Return the numbers of cases that the priors come from, if they do."""
    learnt = all(raw.samples and raw.prior is None for raw in raws)
    return [raw.count or (len(raw.samples or ()) if learnt else None) for raw in raws]


def _priors(raws: Sequence[ClassKeys], values: Values) -> list[Expr]:
    """Return the priors as given; else in proportion to the counts or the numbers of samples; else equal."""
    key = next((key for key in ("prior", "count") if any(getattr(raw, key) is not None for raw in raws)), "")
    for n, raw in enumerate(raws, 1):
        if raw.prior is not None and raw.count is not None:
            raise InputError(phrase("models.prior-and-count"), f"class[{n}]")
        if (raw.count or 0) > MAX_MAGNITUDE:
            raise InputError(phrase("models.not-a-number", value=raw.count), f"class[{n}].count")
        if key and getattr(raw, key) is None:
            raise InputError(phrase("models.prior-missing", key=key), f"class[{n}]")
    if key == "prior":
        return _given_priors([raw.prior for raw in raws if raw.prior is not None], values)
    counts = [count or 1 for count in _counts(raws)]
    cases = sum(counts)
    return [ratio(count, cases) for count in counts]


def _given_priors(given: list[Value], values: Values) -> list[Expr]:
    priors = []
    for n, value in enumerate(given, 1):
        place = f"class[{n}].prior"
        if isinstance(value, str) and _PRIOR_NOTATION.search(value):
            raise InputError(phrase("models.prior-notation", text=value), place)
        priors.append(values.scalar(value, place))
        values.probability(priors[-1], place)
        values.above_zero(priors[-1], place)
    shares = [prior.value for prior in priors if isinstance(prior, Num)]
    if len(shares) == len(priors) and 0 < abs((total := sum(shares, Fraction(0))) - 1) < ROUNDING:
        return [number(share / total) for share in shares]
    values.sum_to_one(priors, "models.prior-sum", "class.prior")
    return priors


def _require_alike(classes: list[Pattern], sizes: list[int], mixable: Collection[str]) -> None:
    """Refuse classes that describe different features, or that share a name."""
    seen: dict[str, int] = {}
    for n, (pattern, size) in enumerate(zip(classes, sizes, strict=True), 1):
        first, place = classes[0].family, f"class[{n}].{pattern.family}".rstrip(".")
        for key, name in (("name", pattern.name), ("name_zh", pattern.name_zh)):
            if name and seen.setdefault(name.casefold(), n) != n:
                raise InputError(phrase("models.same-name", other=seen[name.casefold()]), f"class[{n}].{key}")
        if pattern.family != first and not {pattern.family, first} <= set(mixable):
            if not (first and pattern.family):
                cause = phrase("models.prior-missing", key=first or pattern.family)
                raise InputError(cause, f"class[{n if first else 1}]")
            raise InputError(phrase("models.mixed-families", first=first), place)
        if size != sizes[0]:
            raise InputError(phrase("models.sizes-differ", found=size, first=sizes[0]), place)
