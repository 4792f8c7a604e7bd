"""Follow-through: what a later part comes to, given the student's own earlier answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symbayes.course.records import Part
from symbayes.course.response import Response
from symbayes.course.results import Status
from symbayes.derivation.rework import Reworking
from symbayes.derivation.run import members, rests_on
from symbayes.derivation.steps import Derivation, Step
from symbayes.formula.matrices import diagonal
from symbayes.formula.numeric import evaluate
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ONE, Expr, Group, Matrix, names


class Way(NamedTuple):
    """One route to a part from earlier answers. ``wrong`` has those of the ``used`` that were not correct."""

    value: Expr
    work: Reworking
    used: tuple[str, ...]
    wrong: tuple[str, ...]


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


def telling(step: Step, value: Expr, symbols: bool) -> bool:
    """False for a value that leaves nothing to work out: 0 or 1, a unit matrix, a function with no variable.

    ``symbols`` says whether the model has any. If not, a number's key need not be read.
    """
    if isinstance(value, Matrix):
        plain = value == diagonal([ONE] * len(value.rows)) or not any(names(e) or evaluate(e) for e in value.entries)
        return not plain or value == step.result.tree
    if step.kind in ("class", "set", "tree") or names(value):
        return True
    if step.kind != "number":
        return not step.result.names
    if symbols and step.result.names:
        return False
    number = evaluate(value)
    idle = (0, 0.5, 1) if step.range == "probability" else (0,)
    return number not in idle or number == evaluate(step.result.tree)


class Trail:
    """A student's answers so far in one problem, and the mistakes that were found in them."""

    def __init__(self, derivation: Derivation) -> None:
        self.derivation = derivation
        self.answered: set[str] = set()
        self.wrong: set[str] = set()
        self.derivable: set[str] = set()  # the wrong answers that are only other ones followed through, or cut short
        self.explained: set[str] = set()  # the answers that are right, or whose every mistake is known
        self.mistakes: set[int] = set()
        self._pins: dict[str, Expr] = {}
        self._unread: list[Response] = []  # most trails are never followed, so answers become pins only when needed

    def record(self, response: Response, status: Status, mistakes: tuple[int, ...]) -> None:
        name = response.part.name
        if mistakes or status in ("correct", "follow-through"):
            self.explained.add(name)
        if status != "correct":
            self.wrong.add(name)
        if status in ("follow-through", "imprecise") and not mistakes:
            self.derivable.add(name)
        self.answered.add(name)
        self.mistakes.update(mistakes)
        self._unread.append(response)

    @property
    def pins(self) -> dict[str, Expr]:
        """The answers that can be built on. The key stands in for the others."""
        for response in self._unread:
            part, step, answer = response.part, self.derivation[response.part.name], response.tree
            if part.name in self.wrong:
                usable = self._usable(step, answer)
            else:
                usable = response.number != part.number if part.number else answer != step.result.tree
            if usable:
                self._pins[part.name] = answer
        self._unread.clear()
        return self._pins

    def _usable(self, step: Step, value: Expr) -> bool:
        return possible(step, value) and telling(step, value, bool(self.derivation.symbols))

    def _only(self, kept: set[str]) -> dict[str, Expr]:
        return {name: answer for name, answer in self.pins.items() if name in kept}

    def ways(self, target: str) -> Iterator[Way]:
        """With all earlier answers as typed; then with the correct ones carried unrounded; then the derivable too."""
        if not self.pins:
            return
        step, seen = self.derivation[target], set()
        routes = list(self._routes(target))
        choices = (dict(self.pins), self._only(self.wrong), self._only(self.wrong - self.derivable))
        # Each choice is a part of the one before, so those of one size are the same.
        for pinned in {len(pinned): pinned for pinned in choices if pinned}.values():
            plainly = Reworking(self.derivation, pinned)
            for swapped in routes:
                work = plainly.swapping(swapped)
                used = self._used(work, target)
                value = work.value(target) if used else None
                if value is not None and value not in seen and self._usable(step, value):
                    seen.add(value)
                    yield Way(value, work, used, tuple(name for name in used if name in self.wrong))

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
        plainly = Reworking(self.derivation, self._only(self.wrong))
        if not self._used(plainly, part.name):
            return
        followed, live = plainly.value(part.name), plainly.rests_on(part.name) - plainly.pins.keys()
        for slip in part.slips:
            swapped = self.derivation.mistakes[slip.mistake].formulas
            value = None if live.isdisjoint(swapped) else plainly.swapping(swapped).value(part.name)
            if value is not None and value != followed:
                yield slip.mistake, value
