"""One student's work on one assignment, found by playing their events in order."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache

from msgspec.structs import replace

from symbayes.course.late import after_penalty, kept_share
from symbayes.course.results import Mark, Result
from symbayes.web import queries
from symbayes.web.attempts import PartState, Referee, Standing
from symbayes.web.events import (
    Answered,
    Entered,
    Extended,
    Flag,
    Happening,
    Opened,
    Overridden,
    Score,
    Started,
    Summary,
    Tally,
    read_action,
    read_summary,
)
from symbayes.web.models import Person
from symbayes.web.rooms import TRIAL_STUDENT, Room, Variant
from symbayes.web.timing import Window
from symbayes.wording import brief, phrase

WORKS_KEPT = 4096


class Work:
    """The work after some events. ``summary`` is the one that was stored with the last, under the ``edition``."""

    def __init__(self, room: Room, person: Person, happenings: tuple[Happening, ...] = ()) -> None:
        self.room, self.person, self.happenings = room, person, happenings
        self.summary, self.edition = Summary(), room.edition
        self._played: dict[int, tuple[int, Standing]] = {}  # by problem: after how many events, and where it stood
        self.version, extension, started = "", None, None
        self.overrides: dict[str, tuple[int, Overridden]] = {}
        for turn, (time, action) in enumerate(happenings):
            match action:
                case Entered():
                    self.version = action.version
                case Extended():
                    extension = action if action.until or action.minutes else None
                case Started():
                    started = started or time
                case Overridden(points=None):
                    self.overrides.pop(action.part, None)
                case Overridden():
                    self.overrides[action.part] = turn, action
        self.window = Window(room.rules, extension, started)

    def after(self, happenings: Iterable[Happening]) -> "Work":
        """Return the work after more events. What was played stays so, unless they change which answers count."""
        later = Work(self.room, self.person, (*self.happenings, *happenings))
        later.summary, later.edition = self.summary, self.edition
        if (later.version, later.window) == (self.version, self.window):
            later._played = self._played.copy()
        return later

    def variant(self, n: int) -> Variant:
        """Return one problem. On an exam, the first version stands in until staff have said which the student sat."""
        room = self.room
        if room.is_exam:
            return room.variant(self.version or next(iter(room.folder.students)), n)
        return room.variant(TRIAL_STUDENT if room.is_trial else str(self.person.number), n)

    @property
    def variants(self) -> list[Variant]:
        return [self.variant(n) for n in self.room.places.values()]

    @property
    def parts(self) -> list[PartState]:
        """Return where each part of the whole paper stands."""
        return [part for n in self.room.places.values() for part in self.standing(n).parts]

    def referee(self, n: int) -> Referee:
        problem, keys, _ = self.variant(n)
        return Referee(problem, self.room.rules, keys)

    def standing(self, n: int) -> Standing:
        referee = self.referee(n)
        problem, (done, standing) = referee.problem, self._played.get(n) or (0, referee.start())
        for turn, (time, action) in enumerate(self.happenings[done:], done):
            match action:
                case Answered(problem.name) if not action.timely and self.window.over(time):
                    standing = replace(standing, late=(*standing.late, (time, action)))
                case Answered(problem.name):
                    standing = referee.play(standing, turn, time, action, limited=not action.accepted)[0]
                case Opened(problem.name):
                    standing = replace(standing, seen=standing.seen or time)
                case Entered():
                    standing = referee.enter(standing, turn, time, action)
        self._played[n] = len(self.happenings), standing
        return standing

    def remember(self, n: int, standing: Standing) -> None:
        """Keep a standing that has just been played, so that it is not marked twice."""
        self._played[n] = len(self.happenings), standing

    def marks(self, n: int) -> list[Mark]:
        """Return the marks as they count, after lateness and overrides."""
        return [self._mark(part) for part in self.standing(n).parts]

    def _mark(self, part: PartState) -> Mark:
        mark, late, deadline = part.mark, self.room.rules.late, self.window.deadline
        points = mark.points
        if late and deadline:
            points = after_penalty([(self._judged_time(t), p) for t, p in part.earned], deadline, late)
        points = max(0, points - part.penalty)
        if mark.part not in self.overrides:
            penalty = round(max(0, mark.points - points), 6)
            return mark if points == mark.points else replace(mark, points=round(points, 6), penalty=penalty)
        override = self.overrides[mark.part][1]
        given = min(override.points or 0, mark.out_of)
        if self.overtaken(part) and points > given:
            return replace(mark, points=round(points, 6), penalty=round(max(0, mark.points - points), 6))
        kept = given
        if late and deadline and override.rubric is not None and part.sent:
            kept = round(given * kept_share(self._judged_time(part.sent[-1].time), deadline, late), 6)
        return replace(mark, points=kept, penalty=round(given - kept, 6), override=override.reason)

    def _judged_time(self, time: datetime) -> datetime:
        """Return the time by which lateness is judged. An earlier deadline cannot make a punctual answer late."""
        answered = next((a for t, a in self.happenings if t == time and isinstance(a, Answered)), None)
        limit = self.window.last_call if answered and not answered.punctual else self.window.deadline
        return min(time, limit or time)

    def overtaken(self, part: PartState) -> bool:
        """Return whether the answer has changed since staff set its points. Those points then never cap it."""
        return part.mark.part in self.overrides and part.changed > self.overrides[part.mark.part][0]

    def tally(self, n: int) -> Tally:
        standing, marks, scores = self.standing(n), self.marks(n), {}
        for part, mark in zip(standing.parts, marks, strict=True):
            overridden = mark.part in self.overrides
            entered = overridden and self.overrides[mark.part][1].entered
            waiting = part.manual and (part.answered or bool(self.version)) and (not overridden or self.overtaken(part))
            score = Score(mark.status, part.mark.points, mark.points, part.answered, mark.override, waiting, entered)
            scores[mark.part.partition(".")[2]] = score
        return Tally(scores, list(self._flags(standing, marks)), standing.last)

    def _flags(self, standing: Standing, marks: list[Mark]) -> Iterator[Flag]:
        for part, mark in zip(standing.parts, marks, strict=True):
            name, unread = mark.part, part.unread
            if self.overtaken(part) and not part.manual:
                given = f"{self.overrides[name][1].points:g}"
                cause = phrase("web.overtaken", given=given, answer=brief(part.text, 200), points=f"{mark.points:g}")
                yield Flag("invalid", name, cause)
            if name in self.overrides:
                continue
            if late := standing.late_for(name):
                time, text, _ = late[0]
                when = self.room.time(time, "%Y-%m-%d %H:%M:%S")
                yield Flag("late", name, phrase("web.late", time=when, answers=brief(text, 200)))
            if mark.status == "invalid":
                cause = phrase("course.unmarked", answer=brief(mark.answer, 200), cause=mark.comment)
                yield Flag("damaged" if part.counted.damage else "invalid", name, cause)
            elif mark.review:
                yield Flag("invalid", name, phrase("course.check-follow-through", answer=brief(mark.answer, 200)))
            elif unread and mark.points < mark.out_of:
                cause = phrase("web.last-unread", answer=brief(unread.text, 200), cause=unread.cause)
                yield Flag("invalid", name, cause)

    def summed_up(self, only: str | None = None) -> Summary:
        """Return the summary as it is now. With ``only``, no other exercise has changed since the stored one."""
        touched = {only} if only else self._touched()
        fresh = {name: self.tally(n) for name, n in self.room.places.items() if name in touched}
        problems = self.summary.problems | fresh if only else fresh
        return Summary(problems, self.window.extension, self.window.started, self.version)

    def _touched(self) -> set[str]:
        actions = [happening.action for happening in self.happenings]
        if any(isinstance(action, Entered) for action in actions):
            return set(self.room.places)
        answered = {action.exercise for action in actions if isinstance(action, Answered)}
        return answered | {part.partition(".")[0] for part in self.overrides}

    def result(self, first: bool = False) -> Result:
        """Return the marks of the whole paper; with ``first``, those of the first readable answer to each part."""
        marks = list(map(self._mark, self.parts))
        if first:
            marks = [part.first or mark for part, mark in zip(self.parts, marks, strict=True)]
        submitted = bool(self.version) or any(part.sent for part in self.parts)
        return Result(self.person.student, tuple(marks), submitted, version=self.version)


@lru_cache(WORKS_KEPT)
def kept(room: int, edition: str, person: int) -> list[Work]:
    """Return the place, a list of at most one, in which this process keeps a work that it has played."""
    return []


def work_of(room: Room, person: Person) -> Work:
    """Return the work as the database has it now. Only events that this process has not met are read and played."""
    place = kept(room.pk, room.edition, person.pk)
    work = place[0] if place else Work(room, person)
    if events := queries.events_since(room.pk, person.pk, len(work.happenings)):
        work = work.after(Happening(event.time, read_action(event.action)) for event in events)
        work.summary, work.edition = read_summary(events[-1].summary), events[-1].edition
    work.room, work.person = room, person
    place[:] = [work]
    return work
