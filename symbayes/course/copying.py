"""Answers that are wrong for a student's own variant and right for someone else's."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from symbayes.course.folder import ClassFolder
from symbayes.course.judge import mark_problem
from symbayes.course.records import Problem
from symbayes.course.results import Mark, Result, SuspectedCopy
from symbayes.course.signatures import signature
from symbayes.tables.records import Cell

# Three significant digits are within this of the value that they round, relatively.
NEAR = 0.006
MOST_TRIED = 3
MOST_NAMED = 10
Signatures = tuple[float | None, ...]


def key_signatures(problem: Problem) -> Signatures:
    """Return each part's signature. A decision has none, since it says nothing about whose variant it is."""
    return tuple(
        None if part.kind == "class" else part.number or signature(problem.derivation[part.name].result.tree)
        for part in problem.parts
    )


def suspected_copies(
    folder: ClassFolder, results: Sequence[Result], keys: Mapping[str, Sequence[Signatures]]
) -> Iterator[SuspectedCopy]:
    """Yield those whose wrong answers fit another variant. ``keys`` has each student's ``key_signatures``.

    In a large class one wrong number is often someone's right one by chance, so it takes two in one exercise, unless
    the exercise asks for only one.
    """
    for n, entry in enumerate(folder.assignment.entries):
        name = entry.exercise.name
        asked = {f"{name}.{part.step}" for part in entry.exercise.keys.parts}
        holders = list(folder.holders(name).items())
        index = _Index(np.array([keys[students[0]][n] for _, students in holders], dtype=float))
        for result in results:
            marks = [mark for mark in result.marks if mark.part in asked]
            for numbers, students in (holders[k] for k in index.likely(marks)):
                parts = _right_for(folder, folder.frozen(name, numbers), marks)
                if len(parts) >= index.needed:
                    yield SuspectedCopy(result.student.id, parts, tuple(students[:MOST_NAMED]))
                    break


def _right_for(folder: ClassFolder, other: Problem, marks: Sequence[Mark]) -> tuple[str, ...]:
    theirs = mark_problem(other, {mark.part: Cell(mark.answer) for mark in marks}, folder.rules.credit)
    return tuple(
        own.part
        for own, mark in zip(marks, theirs, strict=True)
        if own.signature is not None and mark.status == "correct"
    )


class _Index:
    """The variants of one exercise, a row each, sorted by each part's key."""

    def __init__(self, keys: NDArray[np.float64]) -> None:
        self.keys = keys
        self.order = np.argsort(keys, axis=0)
        self.sorted = np.ascontiguousarray(np.take_along_axis(keys, self.order, axis=0).T)
        self.needed = min(2, max(1, int(np.isfinite(keys).any(axis=0).sum())))

    def likely(self, marks: Sequence[Mark]) -> list[int]:
        """Return the variants whose keys are nearest to the wrong answers, if no known mistake explains those."""
        wrong = {n: mark.signature for n, mark in enumerate(marks) if mark.signature is not None}
        if len(wrong) < self.needed or not any(m.status == "incorrect" and not m.mistake for m in marks):
            return []
        found = []
        for n, value in wrong.items():
            low = self.sorted[n].searchsorted(value - NEAR * abs(value))
            found.append(self.order[low : self.sorted[n].searchsorted(value + NEAR * abs(value), "right"), n])
        # A variant that is near in enough parts is in one of the shortest few stretches.
        rows = np.unique(np.concatenate(sorted(found, key=len)[: len(found) - self.needed + 1]))
        given = np.array(list(wrong.values()))
        gaps = abs(self.keys[rows][:, [*wrong]] - given) / np.maximum(abs(given), 1e-300)
        near = gaps <= NEAR
        ranked = np.lexsort((np.where(near, gaps, 0).sum(axis=1), -near.sum(axis=1)))[:MOST_TRIED]
        return [int(rows[k]) for k in ranked if near[k].sum() >= self.needed]
