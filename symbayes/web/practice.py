"""Which variants a student may practise on.

The whole class practises on one stock of variants, so each is drawn once in a process, however many students ask.
"""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from weakref import WeakSet

from symbayes.course.exercises import ExerciseKeys
from symbayes.course.folder import numbers_key, seed, thaw
from symbayes.course.records import Problem
from symbayes.web import draws, spoilers
from symbayes.web.draws import Use
from symbayes.web.recording import still_working
from symbayes.web.rooms import Room, all_rooms
from symbayes.web.startup import site
from symbayes.web.timing import Window

STOCK = 100  # draws of one exercise, of which those that spoil no homework are offered
_prepared = WeakSet[Room]()


class Offer(NamedTuple):
    """An exercise as one student may practise it. ``uses`` has every place where its model is set, its own first."""

    rooms: tuple[Room, ...]
    uses: tuple[Use, ...]
    student: str


def offer(room: Room, exercise: str, student: str, now: datetime) -> Offer:
    """Return an exercise with every assignment that has its model, even one that is hidden or not open yet."""
    model = _model(room.entries[room.places[exercise]].exercise.keys)
    alike = (
        (other, entry.exercise.name)
        for other in all_rooms(faults=[])
        for entry in other.entries
        if _model(entry.exercise.keys) == model
    )
    found = dict.fromkeys([(room, exercise), *alike])
    uses = (Use(other.path, other.stamp, name, _is_open(other, now)) for other, name in found)
    return Offer(tuple(other for other, _ in found), tuple(uses), student)


def prepare(room: Room, student: str, now: datetime) -> None:
    """Start on an assignment's first variants, once in a process, so that no student waits for SymPy to load."""
    if room not in _prepared and not (room.is_exam or room.is_trial):
        _prepared.add(room)
        varying = (entry.exercise.name for entry in room.entries if entry.exercise.keys.varies)
        offers = [offer(room, name, student, now) for name in varying]
        site.worker.ahead(lambda: [variant(offered, 1) for offered in offers])


def _model(keys: ExerciseKeys) -> object:
    return keys.model or keys.steps or keys.parts


def _is_open(room: Room, now: datetime) -> bool:
    return not Window(room.rules).ended(now) or bool(still_working(room, now))


@lru_cache(1024)
def variant(offered: Offer, number: int) -> Problem | None:
    """Return the student's variant of this number, from 1. They begin again after the last. None if there is none."""
    found = list(islice(_variants(offered), number))
    return found[(number - 1) % len(found)] if found else None


def _variants(offered: Offer) -> Iterator[Problem]:
    """Yield the stock, without what answers the student's own problems.

    Each student meets a secret half of it first. Otherwise a variant that a friend has, and they lack, would be known
    to hold one of their answers.
    """
    secret, seen = offered.rooms[0].folder.secret, set()
    for number in sorted(range(STOCK), key=lambda n: seed(secret, f"practice/{offered.student}/{n}") < "8"):
        if (problem := _harmless(offered, number)) and (numbers := numbers_key(problem)) not in seen:
            seen.add(numbers)
            yield problem


@lru_cache(16384)
def _harmless(offered: Offer, number: int) -> Problem | None:
    if not (drawn := _drawn(offered.uses, number)):
        return None
    problem, varied = drawn
    return None if any(spoilers.gives_away(problem, own, varied) for own in _own_problems(offered)) else problem


@lru_cache(16 * STOCK)
def _drawn(uses: tuple[Use, ...], number: int) -> tuple[Problem, frozenset[str]] | None:
    drawn = site.worker.run(draws.from_course, uses, number)
    return drawn and (thaw(drawn[0]), drawn[1])


def _own_problems(offered: Offer) -> Iterator[Problem]:
    """Yield the student's problems on this model. Any version of an exam may be theirs."""
    for room, use in zip(offered.rooms, offered.uses, strict=True):
        for owner in room.folder.students if room.is_exam else room.folder.students.keys() & {offered.student}:
            yield room.variant(owner, room.places[use.name]).problem
