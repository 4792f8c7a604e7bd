"""Derive and check one model."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from symbayes.derivation.steps import Derivation
from symbayes.errors import within
from symbayes.files import read_toml
from symbayes.models.read import read_model
from symbayes.topics.derive import derive


def solve(model: str | PathLike[str] | Mapping[str, Any]) -> Derivation:
    if isinstance(model, Mapping):
        return derive(read_model(model))
    data = read_toml(Path(model))
    with within(model):
        return derive(read_model(data))
