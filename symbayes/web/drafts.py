"""An assignment while it is built in the browser: the keys of an assignment file, and the number of exam versions."""

from collections import Counter
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Any

import msgspec

from symbayes.course.assignments import Assignment, read_assignment
from symbayes.course.exercises import Exercise, library_files, load_exercise
from symbayes.course.folder import ClassFolder
from symbayes.errors import InputError
from symbayes.web import people
from symbayes.web.gradebook import summaries
from symbayes.web.rooms import Room
from symbayes.web.startup import site
from symbayes.wording import Phrase, phrase

Draft = dict[str, Any]
# An exercise's ``use`` is a library name, or one of these and a name.
ISSUED, OWN = "issued:", "own:"


def draft_of(room: Room) -> Draft:
    """Return the draft that would issue the assignment just as it is."""
    keys = {key: value for key, value in msgspec.to_builtins(room.rules).items() if value not in (None, "")}
    uses = [
        {"use": ISSUED + entry.exercise.name, "numbers": "textbook" if entry.textbook else "drawn"}
        for entry in room.entries
    ]
    versions = len(room.folder.students) if room.is_exam else None
    return {"keys": keys | {"exercise": uses}, "versions": versions, "issued": versions}


def own_path(name: str) -> Path:
    return site.layout.exercises / f"{name}.toml"


def exercise_of(name: str, use: str) -> Exercise:
    """Read one exercise of the draft of the assignment ``name``."""
    if use.startswith(ISSUED):
        entries = ClassFolder(site.layout.folder(name)).assignment.entries
        return next(entry.exercise for entry in entries if ISSUED + entry.exercise.name == use)
    if use.startswith(OWN):
        exercise = load_exercise(str(own_path(use.removeprefix(OWN))))
        return Exercise(exercise.name, f"exercises/{exercise.name}.toml", exercise.keys)
    return load_exercise(str(library_files()[use])) if use in library_files() else load_exercise(use)


def source_of(exercise: Exercise) -> str | None:
    """Return the ``use`` that gives an issued exercise as its file now has it, if the site can reach that file."""
    stem = Path(exercise.place).stem
    if exercise.place in library_files():
        return exercise.place
    return OWN + stem if own_path(stem).is_file() else None


def assignment_of(name: str, draft: Draft) -> Assignment:
    return read_assignment(draft["keys"], site.layout.root, lambda use, _: exercise_of(name, use))


def losses(room: Room, wanted: Assignment) -> Iterator[Phrase]:
    """Say what a repair would take from students: overrides that no longer fit, and answers to parts that go."""
    worth = {
        f"{e.exercise.name}.{part.step}": part.points for e in wanted.entries for part in e.exercise.keys.all_parts
    }
    numbers = {person.pk: person.number for person in people.enrolled()}
    answered = dict.fromkeys(room.worth.keys() - worth.keys(), 0)
    raised = Counter[str]()
    for pk, summary in summaries(room).items():
        for part, score in summary.scores.items() if pk in numbers else ():
            if part in answered:
                answered[part] += score.answered or score.reason is not None
            elif score.reason is not None and score.points > (most := worth.get(part, score.points)):
                yield phrase(
                    "web.loss-override", student=numbers[pk], part=part, old=f"{score.points:g}", new=f"{most:g}"
                )
            elif score.reason is not None and worth.get(part, 0) > room.worth.get(part, inf):
                raised[part] += 1
    for part, count in raised.items():
        yield phrase(
            "jobs.points-not-scaled", part=part, old=f"{room.worth[part]:g}", new=f"{worth[part]:g}", count=count
        )
    yield from (phrase("web.loss-part", part=part, count=count) for part, count in sorted(answered.items()) if count)


def renewed(name: str, use: dict[str, Any], issued: Exercise, source: str) -> dict[str, Any]:
    """Return an issued exercise's entry with its file's present text, and the same name, parts and total."""
    kept = {part.step: part.points for part in issued.keys.all_parts if part.step in use.get("parts", [part.step])}
    entry = {"use": source, "name": issued.name, "numbers": use["numbers"]}
    try:
        now = {part.step: part.points for part in exercise_of(name, source).keys.all_parts}
    except InputError:
        return entry
    if kept.keys() < now.keys():
        entry["parts"] = list(kept)
    total = use.get("points") or round(sum(kept.values()), 6)
    return entry | ({"points": total} if total and total != sum(now.get(step, 0) for step in kept) else {})
