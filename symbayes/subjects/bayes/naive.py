"""Naive Bayes with categorical features: ``tables`` of probabilities, or ``samples`` from which to learn them."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.formula.notation import GREEK
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ZERO, Add, Div, Expr, Num, number
from symbayes.models.classes import read_classes
from symbayes.models.keys import ClassKeys, Value, Vector
from symbayes.models.model import Pattern
from symbayes.models.values import Values
from symbayes.subjects.common.cases import (
    MAX_CLASSES,
    MISSING,
    Case,
    Cases,
    Feature,
    FeatureList,
    read_case,
    read_cases,
    read_features,
    word_of,
)
from symbayes.wording import phrase

FAMILY = "tables"
# Among samples, this is a categorical value and no symbol, unless it names a Greek letter.
_WORD = re.compile(r"[A-Za-z]{3,}|[一-鿿]+")


class Naive(Struct, frozen=True):
    """Given tables are in each class's ``params``, where "2_3" is the third value of the second feature."""

    features: tuple[Feature, ...]
    cases: Cases | None = None
    smoothing: Expr = ZERO
    prior_smoothing: Expr = ZERO
    unbiased: bool = False  # whether a continuous feature's variance is divided by n − 1
    case: Case | None = None  # the observation

    @property
    def continuous(self) -> list[Feature]:
        return [feature for feature in self.features if not feature.values]


def has_categories(raws: Sequence[ClassKeys], at: Value | Vector | None) -> bool:
    """Return whether the samples hold a word, or a feature has only letters, such as S and L, and one of them twice."""
    rows = [row if isinstance(row, list) else [row] for raw in raws for row in raw.samples or ()]
    if any(_WORD.fullmatch(str(cell)) and cell not in GREEK.values() for row in rows for cell in row):
        return True
    rows += [at if isinstance(at, list) else [at]] if at else []
    columns = ([str(cell) for cell in column if cell != MISSING] for column in zip(*rows, strict=False))
    return any(all(map(str.isalpha, column)) and len(set(column)) < len(column) for column in columns)


def read_tables(
    raws: Sequence[ClassKeys], listed: FeatureList | None, rule: str, values: Values
) -> tuple[tuple[Pattern, ...], Naive]:
    given = [raw.tables or [] for raw in raws]
    for n, tables in enumerate(given, 1):
        if not tables:
            raise InputError(phrase("models.prior-missing", key=FAMILY), f"class[{n}]")
        if len(tables) != len(given[0]):
            raise InputError(
                phrase("models.sizes-differ", found=len(tables), first=len(given[0])), f"class[{n}].tables"
            )
    classes = read_classes([replace(raw, tables=None) for raw in raws], rule, [""], values, MAX_CLASSES)[0]
    # Some class must list every value of a feature, since a misspelt one would otherwise be a new one.
    fullest = (max(column, key=len) for column in zip(*given, strict=True))
    columns = [[(f"class.tables[{k}]", word) for word in table] for k, table in enumerate(fullest, 1)]
    features = read_features(columns, listed, "all")

    def masses(n: int) -> dict[str, Expr]:
        found: dict[str, Expr] = {}
        for feature, table in zip(features, given[n - 1], strict=True):
            place = f"class[{n}].tables[{feature.number}]"
            own: dict[str, Expr] = dict.fromkeys(feature.values, ZERO)
            for word, value in table.items():
                if word_of(word) not in own:
                    raise unknown("models.stray-outcome", word, list(own), place)
                own[word_of(word)] = mass = values.scalar(value, f"{place}.{word}")
                values.probability(mass, f"{place}.{word}")
            values.sum_to_one(own.values(), "models.table-sum", place)
            found |= {f"{feature.number}_{m}": mass for m, mass in enumerate(own.values(), 1)}
        return found

    return tuple(replace(own, family=FAMILY, params=masses(n)) for n, own in enumerate(classes, 1)), Naive(features)


def read_learnt(
    raws: Sequence[ClassKeys], listed: FeatureList | None, added: Sequence[Value | None], rule: str, values: Values
) -> tuple[tuple[Pattern, ...], Naive]:
    """``added`` holds the keys ``smoothing`` and ``prior_smoothing``."""
    classes, cases = read_cases(raws, listed, rule, values, "whole")
    smoothing, prior_smoothing = (
        _pseudocount(value, key, values) for value, key in zip(added, ("smoothing", "prior_smoothing"), strict=True)
    )
    if prior_smoothing != ZERO:
        if not classes[0].count:
            raise InputError(phrase("discrete.priors-given"), "prior_smoothing")
        sizes = [Add((number(pattern.count or 0), prior_smoothing)) for pattern in classes]
        classes = tuple(
            replace(c, prior=reduce(Div(n, Add(tuple(sizes))))) for c, n in zip(classes, sizes, strict=True)
        )
    rows = list(zip(cases.rows, cases.labels, cases.repeats, strict=True))
    known = {(i, k) for row, i, times in rows if times for k, value in enumerate(row, 1) if value is not None}
    for i, k in ((i, feature.number) for i in range(1, len(classes) + 1) for feature in cases.features):
        if (i, k) not in known and smoothing == ZERO:
            raise InputError(phrase("cases.no-value", k=k), f"class[{i}].samples")
    learnt = tuple(replace(pattern, family=FAMILY) for pattern in classes)
    return learnt, Naive(cases.features, cases, smoothing, prior_smoothing)


def _pseudocount(value: Value | None, key: str, values: Values) -> Expr:
    count = values.scalar(value or 0, key)
    if count != ZERO:
        values.above_zero(count, key)
    return Num(count.value) if isinstance(count, Num) else count


def observing(naive: Naive, at: Value | Vector) -> Naive:
    case = read_case(at, naive.features, "at")
    if all(value is None for value in case):
        raise InputError(phrase("gaussians.all-missing"), "at")
    return replace(naive, case=case)
