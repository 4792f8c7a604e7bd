"""Follow-through: what a later part comes to, given the student's own earlier answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symbayes.course.records import Part
from symbayes.derivation.excerpt import needed
from symbayes.derivation.run import members, run
from symbayes.derivation.steps import Derivation, Step
from symbayes.formula.matrices import diagonal
from symbayes.formula.numeric import evaluate
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ONE, Expr, Matrix, names


class Way(NamedTuple):
    """One route to a part from earlier answers. ``wrong`` says whether any of those that it uses was not correct."""

    value: Expr
    pinned: dict[str, Expr]
    swapped: dict[str, Formula]
    used: tuple[str, ...]
    wrong: bool


def possible(step: Step, value: Expr) -> bool:
    """Whether the value could be this step's at all: a probability of 1.3 cannot."""
    if step.range == "any" or names(value):
        return True
    if isinstance(value, Matrix):
        entries = np.array([[evaluate(entry) for entry in row] for row in value.rows])
        if step.range == "covariance":
            symmetric = entries.shape[0] == entries.shape[1] and np.allclose(entries, entries.T)
            return bool(symmetric and np.linalg.eigvalsh(entries)[0] > 1e-12 * abs(entries).max())
        return all(possible(step, entry) for entry in value.entries)
    number = evaluate(value)
    return {"probability": 0 <= number <= 1, "nonnegative": number >= 0}.get(step.range, number > 0)


def telling(step: Step, value: Expr) -> bool:
    """False for a value that leaves nothing to work out: 0 or 1, a unit matrix, a function with no variable."""
    key = step.result
    if isinstance(value, Matrix):
        plain = value == diagonal([ONE] * len(value.rows)) or not any(names(e) or evaluate(e) for e in value.entries)
        return not plain or value == key.tree
    if key.names:
        return bool(names(value))
    if step.kind != "number":
        return True
    number = evaluate(value)
    idle = (0, 0.5, 1) if step.range == "probability" else (0,)
    return number not in idle or number == evaluate(key.tree)


class Trail:
    """A student's answers so far in one problem, and the mistakes that were found in them."""

    def __init__(self, derivation: Derivation) -> None:
        self.derivation = derivation
        self.answers: dict[str, Expr] = {}
        self.wrong: set[str] = set()
        self.mistakes: set[int] = set()

    def record(self, name: str, answer: Expr, correct: bool, mistakes: tuple[int, ...]) -> None:
        self.answers[name] = answer
        self.mistakes.update(mistakes)
        if not correct:
            self.wrong.add(name)

    def _pins(self) -> dict[str, Expr]:
        """The earlier answers that can be built on. The key stands in for the others."""
        steps = self.derivation
        return {
            name: answer
            for name, answer in self.answers.items()
            if answer != steps[name].result.tree
            and (name not in self.wrong or (possible(steps[name], answer) and telling(steps[name], answer)))
        }

    def ways(self, target: str) -> Iterator[Way]:
        """With all earlier answers as typed; then with the wrong ones only, the others carried unrounded."""
        typed = self._pins()
        wrong = {name: answer for name, answer in typed.items() if name in self.wrong}
        step, seen = self.derivation[target], set()
        for pinned in [typed, wrong][: bool(typed) + (0 < len(wrong) < len(typed))]:
            for swapped in self._routes(target):
                value = run(self.derivation, pinned, swapped, target).get(target)
                if value is None or value in seen or not (possible(step, value) and telling(step, value)):
                    continue
                seen.add(value)
                if used := self._used(target, pinned, swapped):
                    yield Way(value, pinned, swapped, used, not self.wrong.isdisjoint(used))

    def _routes(self, target: str) -> Iterator[dict[str, Formula]]:
        yield {}
        ancestors = needed(self.derivation, [target])
        for step in reversed(self.derivation.steps):
            if step.name in ancestors and step.name not in self.answers:
                yield from ({step.name: route} for route in step.routes)

    def _used(self, target: str, pinned: dict[str, Expr], swapped: dict[str, Formula]) -> tuple[str, ...]:
        """The pinned answers that the target rests on by this route."""
        reached, queue = {target}, [target]
        while queue:
            name = queue.pop()
            if name not in pinned:
                fresh = {n for n in swapped.get(name, self.derivation[name].formula).names if n in self.derivation}
                queue += fresh - reached
                reached |= fresh
        # A pinned list, such as the thresholds, is used through its members.
        return tuple(n for n in pinned if n in reached or not reached.isdisjoint(members(self.derivation, n)))

    def slips(self, part: Part) -> Iterator[tuple[int, Expr]]:
        """What each mistake that shows in this part gives on top of the earlier wrong answers."""
        pinned = {name: answer for name, answer in self._pins().items() if name in self.wrong}
        if not self._used(part.name, pinned, {}):
            return
        for slip in part.slips:
            swapped = self.derivation.mistakes[slip.mistake].formulas
            if (value := run(self.derivation, pinned, swapped, part.name).get(part.name)) is not None:
                yield slip.mistake, value
