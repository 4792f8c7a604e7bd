"""Telling whether a practice variant would give homework away."""

from collections.abc import Iterable, Sequence

from symbayes.course.answers import typed
from symbayes.course.assignments import Credit
from symbayes.course.folder import numbers_key
from symbayes.course.judge import mark_problem
from symbayes.course.records import Problem
from symbayes.course.signatures import signature
from symbayes.tables.records import Cell

# A part with so few possible answers may match a student's own. If it never did, that would tell them which it is.
FEW = 3


class Spoilers:
    """What practice on one model must not show.

    ``issued`` has the variants of each assignment that uses the model, and whether that assignment is still open. The
    ``samples`` are more variants, which show how much each answer varies.

    In a large class, every answer of a part with a few dozen possible ones is somebody's. So an open assignment guards
    its most varied parts, until they hold half of its points. No practice shows anyone's answer to those, however
    many variants the class collects.
    """

    def __init__(self, issued: Sequence[tuple[Sequence[Problem], bool]], samples: Sequence[Problem]) -> None:
        problems = [problem for variants, _ in issued for problem in variants]
        self._numbers = set(map(numbers_key, problems))
        asked = {part.name for problem in problems for part in problem.parts if part.kind != "class"}
        keys = {step: _keys(problems, step) for step in asked}
        variety = {step: len(keys[step] | _keys(samples, step)) for step in asked}
        self.varied = frozenset(step for step in asked if variety[step] > FEW)
        self._guarded: dict[str, set[str]] = {}
        for variants in (variants for variants, is_open in issued if is_open and variants):
            parts = variants[0].parts
            unguarded = sum(part.points for part in parts) / 2
            for part in sorted((part for part in parts if part.name in self.varied), key=lambda p: -variety[p.name]):
                if unguarded > 0:
                    self._guarded.setdefault(part.name, set()).update(_keys(variants, part.name))
                    unguarded -= part.points

    def spoiled_by(self, problem: Problem) -> bool:
        """Return whether the variant has the numbers of an issued one, or a guarded answer."""
        shown = any(_keys([problem], step) & keys for step, keys in self._guarded.items())
        return shown or numbers_key(problem) in self._numbers


def _keys(problems: Iterable[Problem], step: str) -> set[str]:
    return {key_of(problem, step) for problem in problems if step in problem.derivation.named}


def key_of(problem: Problem, step: str) -> str:
    """Return a text that is equal for equal results of a step, however they are written."""
    result = problem.derivation[step].result
    value = signature(result.tree)
    return result.text if value is None else f"{value:.8g}"


def gives_away(practice: Problem, homework: Problem, varied: frozenset[str]) -> bool:
    """Return whether one of the ``varied`` steps of the practice, copied into the homework, would be marked correct."""
    parts = [part for part in homework.parts if part.name in varied and part.name in practice.derivation.named]
    copies = ({homework.part_id(part): Cell(typed(practice, part))} for part in parts)
    return any(mark.status == "correct" for copy in copies for mark in mark_problem(homework, copy, Credit()))
