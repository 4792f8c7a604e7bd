"""From a model file's data to a Model, or to one clear error."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time
from fractions import Fraction
from typing import Any

import msgspec
from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.choices import holds
from symbayes.formula.plain import plain
from symbayes.formula.tree import ONE, ZERO, Expr, Logic, Matrix, Name, Num, Relation, names, natural, substitute
from symbayes.models.designs import read_cascade, read_distances
from symbayes.models.families import CONTINUOUS, read_parameters
from symbayes.models.linear import read_dimension, read_pairs, require_discriminant, require_few_pieces
from symbayes.models.model import Model, Pattern, Rule
from symbayes.models.rules import MAX_CLASSES, read_family, read_rule, require_dimension
from symbayes.models.schema import ModelKeys, Value
from symbayes.models.trees import read_tree
from symbayes.models.values import MAX_MAGNITUDE, Values, is_feature
from symbayes.schemas import convert
from symbayes.wording import phrase

MAX_SYMBOLS = 24
# Priors whose sum is this near to 1 were computed in doubles. They are scaled to sum to 1 exactly.
ROUNDING = 1e-9
# P(ω1), which a formula would read as P times ω1.
_PRIOR_NOTATION = re.compile(r"[Pp]\s*\(\s*(w|ω|\\?omega)[^()+*/-]*\)")


def read_model(data: Mapping[str, Any]) -> Model:
    keys, values = _keys(data), Values()
    rule = read_rule(keys)
    classes, size = _classes(keys, rule, values)
    model = Model(
        rule=rule,
        classes=classes,
        dimension=size,
        loss=_loss(keys, rule, values),
        alpha=_alpha(keys, values),
        constrain=keys.constrain or 1,
        pairs=read_pairs(keys.pairs or {}, len(classes), values) if rule == "pairwise" else {},
        nodes=read_tree(keys, classes, values) if rule == "tree" else (),
    )
    if rule == "cluster-tree":
        model = replace(model, distances=read_distances(keys, classes, size, values))
        model = replace(model, linkage=keys.linkage or model.linkage, distance=keys.distance or model.distance)
    if rule == "cascade":
        tiers, candidates = read_cascade(keys, values)
        model = replace(model, tiers=tiers, candidates=candidates)
    return _with_symbols(_with_features(model, keys, values), keys, values)


def _keys(data: Mapping[str, Any]) -> ModelKeys:
    try:
        return convert(_loose(data), ModelKeys)
    except RecursionError:
        raise InputError(phrase("models.too-nested")) from None


def _loose(data: Mapping[str, Any]) -> Any:
    try:
        loose = msgspec.to_builtins(dict(data), enc_hook=_builtin, str_keys=True, builtin_types=(date, time, datetime))
        repr(loose)  # Python refuses to print a whole number of thousands of digits, and so would our messages.
    except TypeError:
        raise InputError(phrase("models.key-not-text")) from None
    except ValueError:
        raise InputError(phrase("models.long-number")) from None
    return loose


def _builtin(value: Any) -> Any:
    """Python callers may pass NumPy arrays, fractions and SymPy numbers."""
    return value.tolist() if hasattr(value, "tolist") else dict(value) if isinstance(value, Mapping) else str(value)


def _classes(keys: ModelKeys, rule: Rule, values: Values) -> tuple[tuple[Pattern, ...], int]:
    """The classes, and their number of features where their parameters tell it."""
    families = [read_family(raw, n, rule) for n, raw in enumerate(keys.classes, 1)]
    if rule in ("linear-machine", "nearest-prototype"):
        require_few_pieces(sum(len(raw.prototypes or ()) for raw in keys.classes), 0)
    classes, sizes = [], []
    described = zip(keys.classes, families, _priors(keys, values), _counts(keys), strict=True)
    for n, (raw, family, prior, count) in enumerate(described, 1):
        place = f"class[{n}].{family}"
        params, size = read_parameters(family, getattr(raw, family), values, place) if family else ({}, 0)
        if family == "discriminant":
            require_discriminant(params[family], values, place, machine=rule == "linear-machine")
        classes.append(Pattern(raw.name, raw.name_zh, prior, count, family, params))
        sizes.append(size)
    _require_alike(classes, sizes, rule)
    return tuple(classes), sizes[0] if sizes else 0


def _counts(keys: ModelKeys) -> list[int | None]:
    """The numbers of cases that the priors come from, if they do."""
    learnt = all(raw.samples and raw.prior is None for raw in keys.classes)
    return [raw.count or (len(raw.samples or ()) if learnt else None) for raw in keys.classes]


def _priors(keys: ModelKeys, values: Values) -> list[Expr]:
    """As given; else from counts, or from the numbers of samples; else equal."""
    classes = keys.classes
    key = next((key for key in ("prior", "count") if any(getattr(raw, key) is not None for raw in classes)), "")
    for n, raw in enumerate(classes, 1):
        if raw.prior is not None and raw.count is not None:
            raise InputError(phrase("models.prior-and-count"), f"class[{n}]")
        if (raw.count or 0) > MAX_MAGNITUDE:
            raise InputError(phrase("models.not-a-number", value=raw.count), f"class[{n}].count")
        if key and getattr(raw, key) is None:
            raise InputError(phrase("models.prior-missing", key=key), f"class[{n}]")
    if key == "prior":
        return _given_priors([raw.prior for raw in classes if raw.prior is not None], values)
    counts = [count or 1 for count in _counts(keys)]
    cases = sum(counts)
    return [Num(Fraction(count, cases)) for count in counts]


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
        return [Num(share / total) for share in shares]
    values.sum_to_one(priors, "models.prior-sum", "class.prior")
    return priors


def _require_alike(classes: list[Pattern], sizes: list[int], rule: Rule) -> None:
    """All classes must describe the same feature, and have different names."""
    seen: dict[str, int] = {}
    for n, (pattern, size) in enumerate(zip(classes, sizes, strict=True), 1):
        first, place = classes[0].family, f"class[{n}].{pattern.family}".rstrip(".")
        for key, name in (("name", pattern.name), ("name_zh", pattern.name_zh)):
            if name and seen.setdefault(name.casefold(), n) != n:
                raise InputError(phrase("models.same-name", other=seen[name.casefold()]), f"class[{n}].{key}")
        if rule == "one-vs-rest":
            if not pattern.family and n < len(classes):
                raise InputError(phrase("models.family-needed", rule=rule, allowed="discriminant"), place)
        elif pattern.family != first and not {pattern.family, first} <= {"samples", *CONTINUOUS}:
            if not (first and pattern.family):
                cause = phrase("models.prior-missing", key=first or pattern.family)
                raise InputError(cause, f"class[{n if first else 1}]")
            raise InputError(phrase("models.mixed-families", first=first), place)
        if size != sizes[0]:
            raise InputError(phrase("models.sizes-differ", found=size, first=sizes[0]), place)


def _formulas(model: Model) -> Iterator[tuple[str, Expr]]:
    """The formulas that hold features, with their places."""
    for n, pattern in enumerate(model.classes, 1):
        if pattern.family == "discriminant":
            yield f"class[{n}].discriminant", pattern.params["discriminant"]
    yield from ((f"pairs.{i}-{j}", formula) for (i, j), formula in model.pairs.items())
    yield from (("node.test", node.test.relation) for node in model.nodes if node.test)


def _with_features(model: Model, keys: ModelKeys, values: Values) -> Model:
    """Settle the dimension, which formulas may be the only ones to tell, and read the observation."""
    if "table" in model.families and keys.at is not None:
        outcomes = [outcome for pattern in model.classes for outcome in pattern.params]
        if str(keys.at) not in outcomes:
            raise unknown("models.unknown-outcome", str(keys.at), outcomes, "at")
        return replace(model, at=str(keys.at))
    used = {name: place for place, tree in [*_formulas(model)][::-1] for name in names(tree) if is_feature(name)}
    for place, tree in _formulas(model) if not used else ():
        if names(tree):  # Such as X1 + X2, which would be a constant in two symbols.
            raise InputError(phrase("models.no-feature", formula=plain(tree)), place)
    dimension = read_dimension(used, model.dimension)
    if keys.at is not None:
        found = len(keys.at) if isinstance(keys.at, list) else 1
        require_dimension(found, "at")
        fixed = model.dimension or "x" in used
        fits = found == dimension if fixed else all(int(name[1:]) <= found for name in used)
        if not fits:
            flat = dimension == 1 and model.families <= {"prototypes", "samples"}
            raise InputError(
                phrase("models.flat-points" if flat else "models.at-size", found=found, size=dimension), "at"
            )
        point = values.vector(keys.at, "at")
        model, dimension = replace(model, at=point if found > 1 else point.entries[0]), found
    if model.rule in ("linear-machine", "nearest-prototype"):
        dimension = dimension or 1
        require_few_pieces(len(model.sheets), dimension)
    model = replace(model, dimension=dimension)
    return _in_x(model) if dimension == 1 and "x1" in used else model


def _in_x(model: Model) -> Model:
    """The one feature was written x1."""

    def renamed(formulas: dict[Any, Expr]) -> dict[Any, Expr]:
        return {key: substitute(formula, {"x1": Name("x")}) for key, formula in formulas.items()}

    return replace(
        model,
        classes=tuple(replace(pattern, params=renamed(pattern.params)) for pattern in model.classes),
        pairs=renamed(model.pairs),
        nodes=tuple(replace(node, test=node.test and replace(node.test, feature="x")) for node in model.nodes),
    )


def _with_symbols(model: Model, keys: ModelKeys, values: Values) -> Model:
    symbols = sorted((name for name in values.symbols if not is_feature(name)), key=natural)
    if len(symbols) > MAX_SYMBOLS:
        raise InputError(phrase("models.many-symbols", limit=MAX_SYMBOLS))
    if symbols and model.rule in ("huffman", "cluster-tree"):
        raise InputError(phrase("models.numbers-needed", rule=model.rule, name=symbols[0]), "class")
    assumptions = tuple(tree for text in keys.assume if names(tree := _assumption(text, symbols, values)))
    for text in keys.positive:
        values.above_zero(_over(symbols, values.scalar(text, "positive"), "positive"), "positive")
    return replace(
        model,
        symbols=tuple(symbols),
        positive=tuple(name for name in symbols if name in values.positive),
        conditions=(*values.conditions, *assumptions),
        assumptions=assumptions,
    )


def _over(symbols: list[str], tree: Expr, place: str) -> Expr:
    for name in sorted(names(tree).difference(symbols)):
        raise unknown("models.unknown-symbol", name, symbols, place)
    return tree


def _assumption(text: str, symbols: list[str], values: Values) -> Expr:
    condition = _over(symbols, values.formula(text, "assume"), "assume")
    try:
        if not isinstance(condition, Relation | Logic):
            raise Undefined("not a condition")
        if not names(condition) and not holds(condition):
            raise InputError(phrase("models.false-condition", text=text), "assume")
    except Undefined:
        raise InputError(phrase("models.not-a-condition", text=text), "assume") from None
    return condition


def _loss(keys: ModelKeys, rule: Rule, values: Values) -> Matrix | None:
    if keys.loss is None:
        return Matrix(((ZERO, ONE), (ONE, ZERO))) if rule == "minimax" else None
    actions, truths, count = len(keys.loss), len(keys.loss[0]), len(keys.classes)
    if rule == "minimax" and (actions, truths) != (2, 2):
        raise InputError(phrase("models.minimax-loss", rows=actions, columns=truths), "loss")
    if truths != count or not count <= actions <= 2 * MAX_CLASSES:
        raise InputError(phrase("models.loss-size", rows=actions, columns=truths, count=count), "loss")
    loss = values.rows(keys.loss, "loss")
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
