"""Follow-through: what a later part comes to, given the student's own earlier answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symbayes.course.records import Part
from symbayes.course.results import Status
from symbayes.derivation.rework import Reworking
from symbayes.derivation.run import members, rests_on
from symbayes.derivation.steps import Derivation, Step
from symbayes.formula.matrices import diagonal
from symbayes.formula.numeric import evaluate
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ONE, Expr, Group, Matrix, names


class Way(NamedTuple):
    """One route to a part from earlier answers. ``wrong`` says whether any of those that it uses was not correct."""

    value: Expr
    work: Reworking
    used: tuple[str, ...]
    wrong: bool


def possible(step: Step, value: Expr) -> bool:
    """Whether the value could be this step's at all: a probability of 1.3 cannot."""
    if step.range == "any" or names(value):
        return True
    if isinstance(value, Matrix) and step.range == "covariance":
        entries = np.array([[evaluate(entry) for entry in row] for row in value.rows])
        symmetric = entries.shape[0] == entries.shape[1] and np.allclose(entries, entries.T)
        return bool(
            symmetric and np.isfinite(entries).all() and np.linalg.eigvalsh(entries)[0] > 1e-12 * abs(entries).max()
        )
    if isinstance(value, Matrix | Group):
        return all(possible(step, entry) for entry in (value.entries if isinstance(value, Matrix) else value.items))
    number = evaluate(value)
    return {"probability": 0 <= number <= 1, "nonnegative": number >= 0}.get(step.range, number > 0)


def telling(step: Step, value: Expr) -> bool:
    """False for a value that leaves nothing to work out: 0 or 1, a unit matrix, a function with no variable."""
    if isinstance(value, Matrix):
        plain = value == diagonal([ONE] * len(value.rows)) or not any(names(e) or evaluate(e) for e in value.entries)
        return not plain or value == step.result.tree
    if names(value) or step.kind in ("class", "set", "tree"):
        return True
    if step.kind != "number":
        return not step.result.names
    number = evaluate(value)
    idle = (0, 0.5, 1) if step.range == "probability" else (0,)
    return not step.result.names and (number not in idle or number == evaluate(step.result.tree))


class Trail:
    """A student's answers so far in one problem, and the mistakes that were found in them."""

    def __init__(self, derivation: Derivation) -> None:
        self.derivation = derivation
        self.answered: set[str] = set()
        self.pins: dict[str, Expr] = {}  # the answers that can be built on; the key stands in for the others
        self.wrong: set[str] = set()
        self.explained: set[str] = set()  # the answers that are right, or whose every mistake is known
        self.mistakes: set[int] = set()

    def record(self, name: str, answer: Expr, status: Status, mistakes: tuple[int, ...]) -> None:
        step, correct = self.derivation[name], status == "correct"
        if mistakes or status in ("correct", "follow-through"):
            self.explained.add(name)
        self.answered.add(name)
        self.mistakes.update(mistakes)
        if not correct:
            self.wrong.add(name)
        if answer != step.result.tree and (correct or (possible(step, answer) and telling(step, answer))):
            self.pins[name] = answer

    def _wrong_pins(self) -> dict[str, Expr]:
        return {name: answer for name, answer in self.pins.items() if name in self.wrong}

    def ways(self, target: str) -> Iterator[Way]:
        """With all earlier answers as typed; then with the wrong ones only, the others carried unrounded."""
        typed, wrong = dict(self.pins), self._wrong_pins()
        step, seen = self.derivation[target], set()
        for pinned in [typed, wrong][: bool(typed) + (0 < len(wrong) < len(typed))]:
            plainly = Reworking(self.derivation, pinned)
            for swapped in self._routes(target):
                work = plainly.swapping(swapped)
                used = self._used(work, target)
                value = work.value(target) if used else None
                if value is not None and value not in seen and possible(step, value) and telling(step, value):
                    seen.add(value)
                    yield Way(value, work, used, not self.wrong.isdisjoint(used))

    def _routes(self, target: str) -> Iterator[dict[str, Formula]]:
        yield {}
        ancestors = rests_on(self.derivation, target) - self.answered
        for step in reversed(self.derivation.steps):
            if step.name in ancestors:
                yield from ({step.name: route} for route in step.routes)

    def _used(self, work: Reworking, target: str) -> tuple[str, ...]:
        """The pinned answers that the target rests on. A list, such as the thresholds, is used through its members."""
        reached = work.rests_on(target) & work.pins.keys()
        return tuple(n for n in work.pinned if n in reached or not reached.isdisjoint(members(self.derivation, n)))

    def slips(self, part: Part) -> Iterator[tuple[int, Expr]]:
        """What each mistake that shows in this part gives on top of the earlier wrong answers."""
        plainly = Reworking(self.derivation, self._wrong_pins())
        if not self._used(plainly, part.name):
            return
        followed, live = plainly.value(part.name), plainly.rests_on(part.name) - plainly.pins.keys()
        for slip in part.slips:
            swapped = self.derivation.mistakes[slip.mistake].formulas
            value = None if live.isdisjoint(swapped) else plainly.swapping(swapped).value(part.name)
            if value is not None and value != followed:
                yield slip.mistake, value
