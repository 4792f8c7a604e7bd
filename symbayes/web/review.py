"""What staff should look at: answers that were not counted, and marks that a repair has changed."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from symbayes.course.grading import for_review
from symbayes.course.results import Change
from symbayes.course.summary import changes
from symbayes.tables.records import Notice, Submission
from symbayes.web.classroom import Classroom, Work
from symbayes.web.store import Logged, Scores
from symbayes.web.typed import cell
from symbayes.wording import brief, phrase


def submissions(works: Mapping[str, Work]) -> dict[str, Submission]:
    """The answers that count, of the students who have sent any."""
    return {
        student: Submission(student, work.last, {part.mark.part: cell(part.text) for part in work.parts}, "")
        for student, work in works.items()
        if work.last
    }


def unmarked(room: Classroom, works: Mapping[str, Work]) -> Iterator[Notice]:
    """Late answers, and unreadable ones that left an earlier answer standing."""
    for student, turn in room.store.late():
        lost = [
            f"{part.mark.part} = {brief(text, 200)}"
            for part in (works[student].parts if student in works else ())
            if (text := turn.answers.get(part.mark.part)) and part.mark.override is None
            if all(sent.text != text or sent.time < turn.time for sent in part.sent)
        ]
        if lost:
            time = f"{turn.time.astimezone(room.rules.zone):%Y-%m-%d %H:%M:%S}"
            yield Notice("late", student, "", phrase("web.late", time=time, answers="; ".join(lost)), "")
    for student, work in works.items():
        for part in work.parts:
            mark, unread = part.mark, part.unread
            if unread and mark.status != "invalid" and mark.override is None and mark.points < mark.out_of:
                cause = phrase("web.last-unread", answer=brief(unread.text, 200), cause=unread.cause)
                yield Notice("invalid", student, mark.part, cause, "")


def review(room: Classroom, works: Mapping[str, Work], now: datetime) -> list[Notice]:
    """Nobody is missing before their deadline."""
    chosen, found = submissions(works), list(unmarked(room, works))
    for student, work in works.items():
        if student in chosen or room.over(student, now):
            found += for_review(room.result(student, work), chosen.get(student))
    return found


def regrade(room: Classroom, now: datetime) -> list[Change]:
    """Hold every mark against the one last recorded for the same answers, and log those that differ."""
    found: list[Change] = []
    marks: list[tuple[str, int, Scores]] = []
    for student, work in room.everyone().items():
        earlier: dict[tuple[str, str], tuple[str, float]] = {}
        for name, (number, scores) in room.store.recorded(student, work.turns).items():
            if name in room.issue.places and scores != (fresh := work.standings[room.issue.places[name]].scores):
                earlier |= {(student, part): score for part, score in scores.items()}
                marks.append((student, number, fresh))
        found += changes([room.result(student, work)], earlier)
    entries = [Logged(now, "changed", change.student, _details(change)) for change in found]
    room.store.record(marks, [*entries, Logged(now, "regraded", "", {"count": str(len(found))})])
    return found


def _details(change: Change) -> dict[str, str]:
    return {"part": change.part, "old": f"{change.old_points:g}", "new": f"{change.points:g}"}
