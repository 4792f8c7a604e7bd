"""From a model file's data to a Model, or to one clear error."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import msgspec

from symbayes.errors import InputError
from symbayes.files import convert, unknown
from symbayes.formula.tree import ONE, ZERO, Expr, Logic, Matrix, Name, Num, Relation, natural
from symbayes.models.families import CONTINUOUS, DISCRETE, read_parameters
from symbayes.models.model import Model, Pattern, Rule
from symbayes.models.schema import ClassKeys, Description, ModelKeys
from symbayes.models.values import Values, is_feature
from symbayes.wording import phrase

MAX_DIMENSION = 64
MAX_CLASSES = 64
MAX_HUFFMAN_CLASSES = 20_000
MAX_SYMBOLS = 24

_BAYES = {"", "likelihood", "samples", *CONTINUOUS, *DISCRETE}
_WITH_DENSITIES = _BAYES - {"", "likelihood"}
# For each rule: the families that it can use, the keys that it needs, and those that it also takes.
_RULES: dict[Rule, tuple[set[str], set[str], set[str]]] = {
    "min-error": (_BAYES, set(), set()),
    "min-risk": (_BAYES, {"loss"}, set()),
    "minimax": (_WITH_DENSITIES, set(), {"loss"}),
    "neyman-pearson": (_WITH_DENSITIES, {"alpha"}, {"constrain"}),
    "linear-machine": ({"discriminant", "prototypes", "normal"}, set(), set()),
    "one-vs-rest": ({"discriminant", ""}, set(), set()),
    "pairwise": ({""}, {"pairs"}, set()),
    "nearest-prototype": ({"prototypes"}, set(), set()),
    "huffman": ({""}, set(), set()),
    "cluster-tree": ({"prototypes", "normal", "samples"}, set(), set()),
    "tree": ({"", *CONTINUOUS}, set(), set()),
}
_RULE_KEYS = ("loss", "alpha", "constrain", "pairs")


def read_model(data: Mapping[str, Any]) -> Model:
    keys = convert(msgspec.to_builtins(data, enc_hook=_builtin), ModelKeys)
    rule = _rule(keys)
    values = Values()
    families = [_family(raw, n, rule) for n, raw in enumerate(keys.classes, 1)]
    priors = _priors(keys, values)
    classes, sizes = [], []
    for n, (raw, family, prior) in enumerate(zip(keys.classes, families, priors, strict=True), 1):
        place = f"class[{n}].{family}"
        params, size = read_parameters(family, getattr(raw, family), values, place) if family else ({}, 0)
        classes.append(Pattern(raw.name, raw.name_zh, prior, raw.count, family, params))
        sizes.append(size)
    _require_alike(classes, sizes, rule)
    pairs = _pairs(keys, values)
    assumptions = tuple(_assumption(text, values) for text in keys.assume)
    at, dimension = _observation(keys, classes, sizes[0], values)
    loss, alpha = _loss(keys, rule, values), _alpha(keys, values)
    symbols = sorted((name for name in values.symbols if not is_feature(name)), key=natural)
    if len(symbols) > MAX_SYMBOLS:
        raise InputError(phrase("models.many-symbols", limit=MAX_SYMBOLS))
    for name in keys.positive:
        values.above_zero(values.scalar(name, "positive"), "positive")
    return Model(
        rule=rule,
        classes=tuple(classes),
        dimension=dimension,
        at=at,
        loss=loss,
        alpha=alpha,
        constrain=keys.constrain or 1,
        pairs=pairs,
        symbols=tuple(symbols),
        positive=tuple(name for name in symbols if name in values.positive),
        conditions=(*values.conditions, *assumptions),
        assumptions=assumptions,
    )


def _builtin(value: Any) -> Any:
    """Python callers may pass NumPy arrays, fractions and SymPy numbers."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _rule(keys: ModelKeys) -> Rule:
    implied: list[tuple[object, Rule]] = [
        (keys.loss, "min-risk"),
        (keys.pairs, "pairwise"),
        (any(raw.discriminant is not None for raw in keys.classes), "linear-machine"),
        (any(raw.prototypes for raw in keys.classes), "nearest-prototype"),
    ]
    rule = keys.rule or next((rule for given, rule in implied if given), "min-error")
    _, needed, optional = _RULES[rule]
    for key in _RULE_KEYS:
        given = getattr(keys, key) is not None
        if given != (key in needed) and key not in optional:
            raise InputError(phrase("models.key-not-for-rule" if given else "models.key-needed", rule=rule), key)
    limit = MAX_HUFFMAN_CLASSES if rule == "huffman" else 2 if rule in ("minimax", "neyman-pearson") else MAX_CLASSES
    if not 2 <= len(keys.classes) <= limit:
        code = "models.two-classes" if limit == 2 else "models.class-count"
        raise InputError(phrase(code, rule=rule, limit=limit, found=len(keys.classes)), "class")
    return rule


def _family(raw: ClassKeys, n: int, rule: Rule) -> str:
    given = [key for key in Description.__struct_fields__ if getattr(raw, key) is not None]
    if len(given) > 1:
        raise InputError(phrase("models.two-families", first=given[0], second=given[1]), f"class[{n}]")
    family = given[0] if given else ""
    if family not in _RULES[rule][0]:
        allowed = ", ".join(sorted(_RULES[rule][0] - {""}))
        code = "models.family-needed" if not family else "models.family-for-rule" if allowed else "models.no-family"
        raise InputError(phrase(code, rule=rule, allowed=allowed), f"class[{n}].{family}".rstrip("."))
    if raw.normal and isinstance(raw.normal.mean, list):
        _require_dimension(len(raw.normal.mean), f"class[{n}].normal.mean")
    return family


def _require_dimension(size: int, place: str) -> None:
    if size > MAX_DIMENSION:
        raise InputError(phrase("models.many-features", found=size, limit=MAX_DIMENSION), place)


def _priors(keys: ModelKeys, values: Values) -> list[Expr]:
    """As given; else from counts, or from the numbers of samples; else equal."""
    classes = keys.classes
    key = next((key for key in ("prior", "count") if any(getattr(raw, key) is not None for raw in classes)), "")
    for n, raw in enumerate(classes, 1):
        if raw.prior is not None and raw.count is not None:
            raise InputError(phrase("models.prior-and-count"), f"class[{n}]")
        if key and getattr(raw, key) is None:
            raise InputError(phrase("models.prior-missing", key=key), f"class[{n}]")
    if key != "prior":
        learnt = all(raw.samples for raw in classes)
        counts = [raw.count or (len(raw.samples or ()) if learnt else 1) for raw in classes]
        total = sum(counts)
        return [Num(Fraction(count, total)) for count in counts]
    priors = [values.scalar(raw.prior or 0, f"class[{n}].prior") for n, raw in enumerate(classes, 1)]
    for n, prior in enumerate(priors, 1):
        values.probability(prior, f"class[{n}].prior")
        values.above_zero(prior, f"class[{n}].prior")
    values.sum_to_one(priors, "models.prior-sum", "class.prior")
    return priors


def _require_alike(classes: list[Pattern], sizes: list[int], rule: Rule) -> None:
    """All classes must describe the same feature."""
    first = classes[0]
    seen: dict[str, int] = {}
    for n, (pattern, size) in enumerate(zip(classes, sizes, strict=True), 1):
        place = f"class[{n}].{pattern.family}".rstrip(".")
        _require_dimension(size, place)
        if pattern.name and seen.setdefault(pattern.name.casefold(), n) != n:
            raise InputError(phrase("models.same-name", other=seen[pattern.name.casefold()]), f"class[{n}].name")
        if rule == "one-vs-rest":
            if not pattern.family and n < len(classes):
                raise InputError(phrase("models.family-needed", rule=rule, allowed="discriminant"), place)
        elif pattern.family != first.family and not {pattern.family, first.family} <= {"samples", *CONTINUOUS}:
            raise InputError(phrase("models.mixed-families", first=first.family or "-"), place)
        if size != sizes[0]:
            raise InputError(phrase("models.sizes-differ", found=size, first=sizes[0]), place)


def _pairs(keys: ModelKeys, values: Values) -> dict[tuple[int, int], Expr]:
    pairs = {}
    count = len(keys.classes)
    for key, formula in (keys.pairs or {}).items():
        found = re.fullmatch(r"(\d+)-(\d+)", key)
        i, j = map(int, found.groups()) if found else (0, 0)
        if not (1 <= i <= count and 1 <= j <= count) or i == j or (j, i) in pairs:
            raise InputError(phrase("models.bad-pair", count=count), f"pairs.{key}")
        pairs[i, j] = values.formula(formula, f"pairs.{key}")
    return pairs


def _assumption(text: str, values: Values) -> Expr:
    condition = values.formula(text, "assume")
    if not isinstance(condition, Relation | Logic):
        raise InputError(phrase("models.not-a-condition", text=text), "assume")
    return condition


def _observation(keys: ModelKeys, classes: list[Pattern], size: int, values: Values) -> tuple[Expr | str | None, int]:
    """The observation, and the dimension, which formulas in x1, x2, … may be the only ones to tell."""
    used = max((int(name[1:] or 1) for name in values.symbols if is_feature(name)), default=0)
    _require_dimension(used, "class")
    if keys.at is None:
        return None, size or used
    if classes[0].family == "table":
        outcomes = [outcome for pattern in classes for outcome in pattern.params]
        if str(keys.at) not in outcomes:
            raise unknown("models.unknown-outcome", str(keys.at), outcomes, "at")
        return str(keys.at), 0
    point = values.vector(keys.at, "at")
    found = len(point.rows)
    _require_dimension(found, "at")
    if found != size if size else found < used:
        raise InputError(phrase("models.at-size", found=found, size=size or used), "at")
    return point if found > 1 else point.entries[0], found


def _loss(keys: ModelKeys, rule: Rule, values: Values) -> Matrix | None:
    if keys.loss is None:
        return Matrix(((ZERO, ONE), (ONE, ZERO))) if rule == "minimax" else None
    loss, count = values.rows(keys.loss, "loss"), len(keys.classes)
    actions, truths = loss.shape
    if truths != count or not count <= actions <= (count if rule == "minimax" else 2 * MAX_CLASSES):
        raise InputError(phrase("models.loss-size", rows=actions, columns=truths, count=count), "loss")
    values.positive |= {node.id for node in loss.entries if isinstance(node, Name)}
    return loss


def _alpha(keys: ModelKeys, values: Values) -> Expr | None:
    if keys.alpha is None:
        return None
    if keys.constrain not in (None, 1, 2):
        raise InputError(phrase("models.constrain"), "constrain")
    alpha = values.scalar(keys.alpha, "alpha")
    values.above_zero(alpha, "alpha")
    values.require(alpha, "<", ONE, phrase("models.alpha"), "alpha")
    return alpha
