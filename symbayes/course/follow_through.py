"""Follow-through: what a later part comes to, given the student's own earlier answers, and whether that shows work."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import takewhile
from math import isclose, sin
from typing import NamedTuple

from symbayes.course.attempts import is_attempt
from symbayes.course.comparison import Response
from symbayes.course.help import possible
from symbayes.course.numbers import flat, paired, refilled, rows_of
from symbayes.course.records import Part
from symbayes.course.results import Status
from symbayes.course.targets import FromRounded, Target
from symbayes.derivation.pins import spread
from symbayes.derivation.run import Run, rests_on
from symbayes.derivation.steps import Derivation, Step
from symbayes.derivation.values import Value
from symbayes.formula.arithmetic import mul
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, decimal

# "Other givens" differ by up to this share. They must move an answer by the share MOVED for it to rest on them.
OTHER, MOVED = 0.2, 0.005
# A smooth value is tried with this part of the change, so that a tail which is 1.00 here is not moved into view.
LOCAL = 1e-4
TRIALS = 3
_SIZED = ("number", "vector", "matrix", "expression", "boundary", "discriminants", "points")


class Way(NamedTuple):
    """One route to a part from earlier answers. ``wrong`` has those of the ``used`` that were not correct."""

    target: Target
    used: tuple[str, ...]
    wrong: tuple[str, ...]


class EarlierAnswer(NamedTuple):
    """An earlier answer, and what it was held against."""

    response: Response
    status: Status
    mistakes: tuple[int, ...]
    key: Target
    ways: list[Way]


class Trail:
    """A student's answers so far in one problem, and the mistakes that were found in them."""

    def __init__(self, derivation: Derivation) -> None:
        self.derivation, self.key = derivation, Run(derivation)
        self.entries: dict[str, EarlierAnswer] = {}
        self.wrong: set[str] = set()
        self.mistakes: dict[int, str] = {}  # the part in which each was first made
        self.repeated: set[str] = set()  # the parts that share a mistake which no list names

    def record(self, entry: EarlierAnswer) -> None:
        name = entry.response.part.name
        self.entries[name] = entry
        if entry.status != "correct":
            self.wrong.add(name)
        self.mistakes = dict.fromkeys(entry.mistakes, name) | self.mistakes
        self.__dict__.pop("pins", None)

    @cached_property
    def pins(self) -> dict[str, Expr]:
        """Return the answers that can be built on, and that differ from the key. The key stands in for the others."""
        return {name: entry.response.tree for name, entry in self.entries.items() if self._is_pin(name, entry)}

    def _is_pin(self, name: str, entry: EarlierAnswer) -> bool:
        response, key = entry.response, entry.key
        if name in self.wrong:
            return response.value is not None and possible(self.derivation[name], response.value)
        if response.part.kind == "class":
            return False
        numbers = paired(key.rows, response.rows)
        if numbers and len(key.rows) == len(response.rows):
            return not all(isclose(x, true, rel_tol=1e-9) for x, true in zip(numbers, flat(key.rows), strict=True))
        return response.tree != key.tree

    def run(self, kept: set[str], swapped: Mapping[str, Formula]) -> Run:
        """Return the run with these of the answers pinned. A wrong one may have been carried on with more digits."""
        pins = spread(self.derivation, {name: tree for name, tree in self.pins.items() if name in kept})
        return self.key.but(pins, swapped, {step for name in self.wrong & kept for step in self._spread(name)})

    def _spread(self, name: str) -> dict[str, Expr]:
        """Return the steps that one answer pins."""
        return spread(self.derivation, {name: self.pins[name]})

    def ways(self, part: Part) -> Iterator[Way]:
        """Yield each distinct value that the part can take from the earlier answers, the most literal first."""
        if not self.pins:
            return
        step, seen = self.derivation[part.name], []
        own = {name for name, entry in self.entries.items() if entry.status == "incorrect" or entry.mistakes}
        # Each choice is a part of the one before, so those of one size are the same.
        choices = {len(kept): kept for names in (self.pins, self.wrong, own) if (kept := self.pins.keys() & names)}
        runs = ((kept, run) for kept in choices.values() for run in self._runs(kept))
        for kept, plainly in runs:
            for swapped in self._routes(part.name):
                run = plainly.but(plainly.pins, swapped, plainly.shortened) if swapped else plainly
                way = self.way(target := Target(part, run), kept)
                if way.used and target.value is not None and possible(step, target.value):
                    found = flat(target.rows) or target.tree
                    if found not in seen:
                        seen.append(found)
                        yield way if way.wrong else way._replace(target=FromRounded(part, run))

    def _runs(self, kept: set[str]) -> Iterator[Run]:
        """Yield the run in which exact answers stay as typed, and then the one in which earlier pins move them."""
        plainly = self.run(kept, {})
        exact = (plainly.changed & self.entries.keys()) - self.wrong - self.pins.keys() - plainly.pins.keys()
        if exact:
            held = spread(self.derivation, {name: self.derivation[name].result.tree for name in exact})
            yield plainly.but({**held, **plainly.pins}, {}, plainly.shortened)
        yield plainly

    def _routes(self, target: str) -> Iterator[dict[str, Formula]]:
        yield {}
        ancestors = rests_on(self.derivation, target) - self.entries.keys()
        for step in reversed(self.derivation.steps):
            if step.name in ancestors:
                yield from ({step.name: route} for route in step.routes)

    def way(self, target: Target, kept: set[str]) -> Way:
        """Find the answers that the target rests on. A list, such as the thresholds, is used through its members."""
        reached = target.run.rests_on(target.part.name) & target.run.pins.keys()
        pinned = (name for name in self.pins if name in kept) if reached else ()
        used = tuple(n for n in pinned if not reached.isdisjoint(self._spread(n)))
        return Way(target, used, tuple(name for name in used if name in self.wrong))

    def cannot_follow(self, part: Part) -> bool:
        """Return whether a wrong answer bears on the part through a step that no formula can work again."""
        reached = rests_on(self.derivation, part.name, self.pins) - self.entries.keys()
        inputs = {name for step in reached for name in self.derivation[step].computed_from}
        return bool(inputs) and not inputs.isdisjoint(self.run(self.wrong, {}).changed)

    def shows_work(self, way: Way) -> bool:
        """Return whether the wrong answers that it uses were honest attempts, or it uses the student's own numbers."""
        return all(self._is_attempt(self.entries[name]) for name in way.wrong) or self.rests_on_givens(way.target)

    def _is_attempt(self, entry: EarlierAnswer) -> bool:
        if entry.mistakes or entry.status != "incorrect" or entry.response.part.name in self.repeated:
            return True
        if is_attempt(entry.response, entry.key):
            return True
        return any(is_attempt(entry.response, way.target) and self.shows_work(way) for way in entry.ways)

    def rests_on_givens(self, target: Target) -> bool:
        """Return whether other givens would have led to another value, with the earlier answers held."""
        run, step = target.run, self.derivation[target.part.name]
        held = {name: run.value(name) for name in takewhile(step.name.__ne__, self.entries)} | dict(run.pins)
        worked = {step.name, *run.swapped}
        reached = rests_on(self.derivation, step.name, held, run.swapped) - held.keys() - worked
        if not any(_is_given(self.derivation, self.derivation[name]) for name in reached):
            return False

        def moved(trial: int, share: float) -> Target:
            others = {name: value for name, value in _other_givens(self.key, trial, share).items() if name in reached}
            return Target(target.part, run.but(others | held, run.swapped))

        if true := flat(target.rows):
            near = (paired(target.rows, moved(trial, OTHER * LOCAL).rows) or true for trial in range(TRIALS))
            smooth = step.range == "probability"
            for numbers in near:
                if any(abs(x - y) > MOVED * LOCAL * abs(y) for x, y in zip(numbers, true, strict=True)):
                    return True
                smooth = smooth or numbers != true
            if smooth:
                return False
        others = (moved(trial, OTHER) for trial in range(TRIALS))
        return any(other.value is not None and other.tree != target.tree for other in others)


def _is_given(derivation: Derivation, step: Step) -> bool:
    return step.kind in _SIZED and not step.routes and derivation.named.keys().isdisjoint(step.formula.names)


def _other_givens(key: Run, trial: int, share: float) -> dict[str, Value]:
    """Return the givens, each changed by up to the share. Equal ones stay equal, and probabilities keep their sum."""

    def factor(number: float) -> float:
        return 1 + share * sin(1000 * number + 2 * trial + 1)

    givens: dict[str, Value] = {}
    families = defaultdict(list)
    for step in key.derivation.steps:
        if not _is_given(key.derivation, step):
            continue
        value = key.value(step.name)
        if key.exact:
            givens[step.name] = mul((decimal(factor(sum(step.result.text.encode()))), value))
        elif numbers := flat(rows_of(value)):
            others = [number * factor(number) for number in numbers]
            if step.range == "probability" and len(numbers) > 1 and isclose(sum(numbers), 1):
                others = [number / sum(others) for number in others]
            givens[step.name] = refilled(value, others)
            if step.range == "probability" and type(value) is float:
                families[step.name.rstrip("0123456789")].append(step.name)
    for family in families.values():
        if isclose(sum(map(key.value, family)), 1):
            total = sum(givens[name] for name in family)
            givens |= {name: givens[name] / total for name in family}
    return givens
