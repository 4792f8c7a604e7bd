"""A stretch of a derivation, with the check that covers it."""

from collections.abc import Callable
from typing import NamedTuple

from symbayes.checks.agree import Checker
from symbayes.derivation.board import Board
from symbayes.models.model import Model


class Stage(NamedTuple):
    derive: Callable[[Board, Model], None]
    check: Checker | None = None  # None where a later stage's check covers these steps
    needs: tuple[str, ...] = ()  # later steps that the check rests on
