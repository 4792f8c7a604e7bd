"""A table of cases: the ``samples`` of each class, where a feature's values are words or numbers."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.models.classes import read_classes
from symbayes.models.keys import ClassKeys, Keys, Value, Vector
from symbayes.models.model import Pattern
from symbayes.models.values import Values, require_dimension, require_sample_count
from symbayes.wording import Phrase, brief, maths, phrase

MISSING = "?"
MAX_CASES, MAX_FEATURES, MAX_VALUES, MAX_CLASSES = 1000, 32, 32, 16
_NUMBER = re.compile(r"[-+]?(?:(?:\d{1,18}\.?\d{0,24}|\.\d{1,24})(?:[eE][-+]?\d\d?)?|\d{1,18}/[1-9]\d{0,17})", re.ASCII)
# A word that can stand in a formula or a figure as it is.
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9 ]{0,11}")

# A categorical feature's value is its place among the feature's values, from 0. A missing value is None.
Case = tuple[Fraction | int | None, ...]
# Which features of numbers are categorical although no values are listed: none, those of whole numbers, or all.
Coded = Literal["none", "whole", "all"]


class FeatureKeys(Keys):
    name: str = ""
    values: Annotated[list[Value], Meta(min_length=1)] | None = None
    continuous: bool = False


FeatureList = list[str | FeatureKeys]


class Feature(Struct, frozen=True):
    number: int  # from 1
    name: str = ""
    values: tuple[str, ...] = ()  # none, if the feature is numeric

    @property
    def label(self) -> str:
        return f"x_{{{self.number}}}"

    @property
    def heading(self) -> Phrase:
        return phrase("cases.named", label=self.label, name=self.name) if self.name else maths(self.label)

    def value_label(self, place: int) -> str:
        """Return a value in LaTeX. Text that LaTeX could misread is called v_1, v_2, … instead."""
        text = self.values[place]
        return text if is_numeral(text) else rf"\text{{{text}}}" if _PLAIN.fullmatch(text) else f"v_{{{place + 1}}}"

    def value_heading(self, place: int) -> str | Phrase:
        label, text = self.value_label(place), self.values[place]
        return phrase("cases.named", label=label, name=text) if label.startswith("v_") else text


class Cases(Struct, frozen=True):
    features: tuple[Feature, ...]
    rows: tuple[Case, ...]
    labels: tuple[int, ...]  # each row's class, from 1
    repeats: tuple[int, ...]  # how many cases each row stands for


def is_numeral(value: Value) -> bool:
    return bool(_NUMBER.fullmatch(str(value).strip()))


def word_of(value: Value) -> str:
    """Return a categorical value as text. The numbers 1 and 1.0 are the same value."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()


def read_cases(
    raws: Sequence[ClassKeys], listed: FeatureList | None, rule: str, values: Values, coded: Coded = "none"
) -> tuple[tuple[Pattern, ...], Cases]:
    """Return the classes with their priors, and the cases."""
    placed: list[tuple[str, Vector]] = []
    labels, repeats, bare = [], [], []
    for n, raw in enumerate(raws, 1):
        if not raw.samples:
            raise InputError(phrase("models.family-needed", rule=rule, allowed="samples"), f"class[{n}]")
        times = raw.repeats or [1] * len(raw.samples)
        if len(times) != len(raw.samples) or not any(times):
            raise InputError(phrase("cases.repeats", count=len(raw.samples)), f"class[{n}].repeats")
        placed += [(f"class[{n}].samples[{k}]", _listed(row)) for k, row in enumerate(raw.samples, 1)]
        labels += [n] * len(times)
        repeats += times
        counted = raw.count or (sum(times) if raw.prior is None else None)
        bare.append(replace(raw, samples=None, repeats=None, count=counted))
    classes = read_classes(bare, rule, [""], values, MAX_CLASSES)[0]
    require_sample_count(len(placed), "class", MAX_CASES)
    for place, row in placed:
        if len(row) != len(placed[0][1]):
            raise InputError(phrase("models.ragged", found=len(row), first=len(placed[0][1])), place)
    columns = [[(place, row[k]) for place, row in placed] for k in range(len(placed[0][1]))]
    features = read_features(columns, listed, coded)
    rows = tuple(read_case(row, features, place) for place, row in placed)
    return classes, Cases(features, rows, tuple(labels), tuple(repeats))


def _listed(row: Value | Vector) -> Vector:
    return row if isinstance(row, list) else [row]


def read_features(
    columns: Sequence[Sequence[tuple[str, Value]]], listed: FeatureList | None, coded: Coded
) -> tuple[Feature, ...]:
    """Read the features. A column holds the values that the file has for one feature, each after its place."""
    require_dimension(len(columns), "class", MAX_FEATURES)
    if listed is not None and len(listed) != len(columns):
        raise InputError(phrase("cases.feature-count", found=len(listed), size=len(columns)), "features")
    described = (FeatureKeys(keys) if isinstance(keys, str) else keys for keys in listed or [""] * len(columns))
    pairs = enumerate(zip(described, columns, strict=True), 1)
    return tuple(Feature(k, keys.name, _values(k, keys, column, coded)) for k, (keys, column) in pairs)


def _values(k: int, keys: FeatureKeys, column: Sequence[tuple[str, Value]], coded: Coded) -> tuple[str, ...]:
    found = [(f"features[{k}].values", value) for value in keys.values] if keys.values else column
    places = {word: place for place, value in found[::-1] if (word := word_of(value)) != MISSING}
    words = [word for word in dict.fromkeys(word_of(value) for _, value in found) if word in places]
    if not words or "" in places:
        raise InputError(phrase("cases.no-value", k=k), places.get("", found[0][0]))
    numbers = [Fraction(word) for word in words if is_numeral(word)]
    categorical = coded == "all" or (coded == "whole" and all(n.denominator == 1 for n in numbers))
    if keys.continuous:
        if keys.values or coded == "all":
            raise InputError(phrase("cases.not-continuous"), f"features[{k}].continuous")
        return ()
    if not keys.values and len(numbers) == len(words):
        if not categorical:
            return ()
        words.sort(key=Fraction)
    elif numbers and not (keys.values or categorical):
        word = next(word for word in words if not is_numeral(word))
        raise InputError(phrase("cases.mixed", k=k, word=brief(word)), places[word])
    if len(words) > MAX_VALUES:
        raise InputError(phrase("cases.many-values", k=k, limit=MAX_VALUES), places[words[MAX_VALUES]])
    spellings: dict[str, str] = {}
    for word in () if keys.values else words:
        if (other := spellings.setdefault(word.casefold(), word)) != word:
            raise InputError(phrase("cases.two-spellings", word=brief(word), other=brief(other)), places[word])
    return tuple(words)


def read_case(given: Value | Vector, features: Sequence[Feature], place: str) -> Case:
    row = _listed(given)
    if len(row) != len(features):
        raise InputError(phrase("models.at-size", found=len(row), size=len(features)), place)
    return tuple(_cell(word_of(value), feature, place) for value, feature in zip(row, features, strict=True))


def _cell(word: str, feature: Feature, place: str) -> Fraction | int | None:
    if word == MISSING:
        return None
    if word in feature.values:
        return feature.values.index(word)
    if feature.values:
        raise unknown("cases.unknown-value", brief(word), list(feature.values), place)
    if not is_numeral(word):
        raise InputError(phrase("models.not-a-number", value=brief(word)), place)
    return Fraction(word)
