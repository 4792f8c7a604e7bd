"""Derive and check one model."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any

from symbayes.course.exercises import load_exercise, locate
from symbayes.derivation.steps import Derivation
from symbayes.documents.notebook import displayed
from symbayes.errors import within
from symbayes.files import read_toml
from symbayes.models.read import read_model
from symbayes.topics.derive import derive


def solve(model: str | PathLike[str] | Mapping[str, Any]) -> Derivation:
    """``model`` is a model file or its data; or an exercise's name or file, for its textbook numbers."""
    if isinstance(model, Mapping):
        return displayed(derive(read_model(model)))
    path = locate(fspath(model))
    data = read_toml(path)
    if data.keys() & {"model", "part", "statement"}:
        from symbayes.course.variants import in_full

        return displayed(in_full(load_exercise(fspath(model))))
    with within(path):
        return displayed(derive(read_model(data)))
