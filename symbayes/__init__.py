"""Checked derivations and fairly marked homework for pattern recognition."""

from importlib import import_module
from typing import TYPE_CHECKING

from symbayes.errors import CheckFailed, InputError

if TYPE_CHECKING:
    from symbayes.api import generate, grade
    from symbayes.jobs.solve import solve
    from symbayes.marking import check

__all__ = ["CheckFailed", "InputError", "check", "generate", "grade", "solve"]

# Loaded on first use, so that marking an answer does not pay for SymPy or Matplotlib.
_HOMES = {"check": "marking", "generate": "api", "grade": "api", "solve": "jobs.solve"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'symbayes' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"symbayes.{_HOMES[name]}"), name)
    return globals()[name]
