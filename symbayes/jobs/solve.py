"""Derive and check one model."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any

from msgspec.structs import replace

from symbayes.course.examples import in_full
from symbayes.course.exercises import load_exercise, locate
from symbayes.course.records import Problem
from symbayes.derivation.excerpt import excerpt
from symbayes.derivation.for_sympy import for_sympy
from symbayes.derivation.steps import Derivation
from symbayes.documents.notebook import Displayed, displayed
from symbayes.errors import InputError, within
from symbayes.files import read_toml, unknown
from symbayes.models.sympy_values import without_sympy
from symbayes.subjects import read_model
from symbayes.subjects.solving import derive
from symbayes.wording import LANGUAGES, Language, phrase

Source = str | PathLike[str] | Mapping[str, Any]


def solve(model: Source, *, steps: str | Sequence[str] = (), lang: Language = "en") -> Displayed:
    """Derive a model, from its file or its data, or an exercise with its textbook numbers.

    With ``steps``, only those and what leads to them are kept. ``lang`` is the language in which it shows itself.
    """
    if lang not in LANGUAGES:
        raise InputError(phrase("files.one-of", name=lang, choices=", ".join(LANGUAGES)), "lang")
    if not isinstance(model, Mapping | str | PathLike):
        raise InputError(phrase("models.not-a-model"))
    source, symbols = without_sympy(model) if isinstance(model, Mapping) else (model, {})
    derivation, problem = _derived(source)
    derivation = for_sympy(derivation, symbols)
    if wanted := [steps] if isinstance(steps, str) else steps:
        for name in sorted(set(wanted) - derivation.named.keys()):
            raise unknown("course.no-step", name, list(derivation.named), "steps")
        derivation, problem = replace(excerpt(derivation, wanted), note=None), None
    return displayed(derivation, lang, problem, excerpt=bool(wanted))


def is_model(data: Mapping[str, Any]) -> bool:
    """Tell a model's file from that of an exercise or an assignment."""
    return not data.keys() & {"model", "part", "statement", "exercise"}


def _derived(model: Source) -> tuple[Derivation, Problem | None]:
    if isinstance(model, Mapping):
        return derive(read_model(model)), None
    path = locate(fspath(model))
    data = read_toml(path)
    if not is_model(data):
        return in_full(load_exercise(fspath(model)))
    with within(path):
        return derive(read_model(data)), None
