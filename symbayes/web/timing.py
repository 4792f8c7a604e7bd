"""When one student may answer, and when they may see verdicts."""

from datetime import datetime, timedelta
from typing import NamedTuple

from symbayes.course.assignments import Rules
from symbayes.tables.deadlines import deadline_of
from symbayes.web.events import Extended


class Window(NamedTuple):
    """One student's times: the assignment's rules, their extension, and when they started the clock."""

    rules: Rules
    extension: Extended | None = None
    started: datetime | None = None

    @property
    def deadline(self) -> datetime | None:
        until = self.extension and self.extension.until
        return deadline_of("", self.rules.deadline, {"": until} if until else {})

    @property
    def last_call(self) -> datetime | None:
        """Return the end of the days in which late work is taken."""
        deadline, late = self.deadline, self.rules.late
        return deadline + timedelta(days=late.days) if deadline and late else deadline

    @property
    def minutes(self) -> int | None:
        return self.rules.minutes and self.rules.minutes + (self.extension.minutes if self.extension else 0)

    @property
    def closing(self) -> datetime | None:
        """Return the last moment at which an answer counts."""
        ends = self.started + timedelta(minutes=self.minutes) if self.started and self.minutes else None
        return min(filter(None, (ends, self.last_call)), default=None)

    @property
    def extended(self) -> bool:
        return self.deadline != self.plain.deadline

    @property
    def plain(self) -> "Window":
        """Return the window without its extension."""
        return Window(self.rules, None, self.started)

    def late(self, now: datetime) -> bool:
        return _past(self.deadline, now)

    def over(self, now: datetime) -> bool:
        return _past(self.closing, now)

    def ended(self, now: datetime) -> bool:
        """Return whether the deadline and the late days have passed. Running out of minutes is not enough."""
        return _past(self.last_call, now)

    def unstarted(self, now: datetime) -> bool:
        """Return whether the problems stay hidden until the student starts the clock."""
        return bool(self.minutes) and not self.started and not self.ended(now)

    def tells(self, now: datetime) -> bool:
        """Return whether the student may see verdicts and points."""
        return self.rules.verdicts == "at-once" or (self.rules.verdicts == "after-due" and self.ended(now))


def _past(moment: datetime | None, now: datetime) -> bool:
    return bool(moment and now > moment)
