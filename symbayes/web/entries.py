"""Marks that come from outside the site: a paper that staff type in, or a file that is graded."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from symbayes.course.grading import as_meant
from symbayes.course.results import Mark, Result
from symbayes.errors import InputError
from symbayes.jobs.grade import Graded, grade
from symbayes.tables.records import Cell, Submission
from symbayes.web import catalogue, ledgers, people
from symbayes.web.attempts import PartState
from symbayes.web.events import Entered, Overridden
from symbayes.web.models import Person, log
from symbayes.web.recording import record
from symbayes.web.rooms import Room
from symbayes.web.work import Work
from symbayes.wording import phrase


def enter_answers(
    room: Room, person: Person, version: str, cells: Mapping[str, Cell], penalties: Mapping[str, float], author: str
) -> Work:
    """Record the answers that differ from those that count, so that entering the same again changes nothing."""

    def differs(part: PartState, given: Cell) -> bool:
        if part.sent and part.sent[-1].cost != "entered":
            # What the student sent to the site is kept against an empty cell, and against its own copy in a download.
            return given.text not in ("", part.counted.text, f"${part.counted.text}$")
        return (given, penalties.get(part.mark.part, 0)) != (part.counted, part.penalty)

    def changes(work: Work) -> Entered | None:
        parts = {part.mark.part: part for part in work.parts}
        changed = {name: given for name, given in cells.items() if differs(parts[name], given)}
        lost = {name: points for name, points in penalties.items() if name in changed}
        return Entered(changed, version, lost) if changed or version != work.version else None

    return record(room, person, changes, author)


def set_points(room: Room, person: Person, action: Overridden, author: str) -> Work:
    """Record an override, unless the same is in force for the same answer."""

    def change(work: Work) -> Overridden | None:
        if action.part not in work.overrides:
            return None if action.points is None else action
        overtaken = any(part.mark.part == action.part and work.overtaken(part) for part in work.parts)
        return action if overtaken or work.overrides[action.part][1] != action else None

    return record(room, person, change, author)


def grade_files(
    name: str, responses: Sequence[Path], out: Path, enter: bool = True, author: str = "", **options: Any
) -> Graded:
    room = catalogue.register(name)
    ledgers.exchange(room)
    if room.is_exam and enter:
        if options.get("roster"):
            raise InputError(phrase("web.course-roster"), "--roster")
        options["roster"] = people.roster()
    graded = grade(room.path, responses, out, **options)
    if enter:
        if room.is_exam and not options["roster"]:  # a course with no roster yet takes those who sat the exam
            people.admit([one.student for one in graded.results if one.student.id not in room.folder.students])
        everyone = {person.number: person for person in people.students(dropped=True)}
        for result in graded.results:
            if (person := everyone.get(result.student.id)) is None:
                continue
            if chosen := graded.chosen.get(result.student.id):
                _enter(room, person, result, chosen, author)
            for mark in result.marks:
                if mark.override is not None or mark.answer:
                    record(room, person, partial(_points_given, mark), author)
        log(author, "graded", name, count=len(graded.chosen))
        ledgers.exchange(room)
    return graded


def _points_given(mark: Mark, work: Work) -> Overridden | None:
    """Return the change that a file makes by giving a part points, or an answer where it gave points before."""
    score = work.summary.scores.get(mark.part)
    if mark.override is None:
        return Overridden(mark.part, None) if score and score.entered and mark.status != "manual" else None
    same = score and score.reason is not None and score.points == mark.points
    return None if same else Overridden(mark.part, mark.points, entered=True)


def _enter(room: Room, person: Person, result: Result, chosen: Submission, author: str) -> None:
    """Enter each cell as ``grade`` read it, so that the course gives the same marks."""
    paper = room.folder.paper(room.folder.students[result.version or result.student.id])
    parts = {problem.part_id(part): (problem, part) for problem in paper.problems for part in problem.parts}
    cells = {}
    for mark in (mark for mark in result.marks if mark.part in chosen.answers):
        given = replace(chosen.answers[mark.part], text=mark.answer)
        if mark.status == "invalid":
            given = replace(given, damage=mark.comment) if given.stripped else given
        cells[mark.part] = as_meant(given, *parts[mark.part]) if mark.part in parts else given
    penalties = {mark.part: mark.penalty for mark in result.marks if mark.penalty}
    enter_answers(room, person, result.version, cells, penalties, author)
