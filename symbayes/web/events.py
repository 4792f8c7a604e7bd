"""What an event's row holds. Databases store these records as JSON, so a change here needs a migration."""

from datetime import datetime
from typing import NamedTuple

import msgspec
from msgspec import Struct

from symbayes.tables.records import Cell
from symbayes.wording import Phrase


class _Action(Struct, frozen=True, omit_defaults=True, tag=str.lower):
    pass


class Answered(_Action, frozen=True):
    """One press of Submit: the answers that changed, as typed and by part id.

    The three flags tell how it stood when it was sent. What was in time under the class's own rules stays so whatever
    is changed later. What was in time by an extension counts for as long as the extension does.
    """

    exercise: str
    answers: dict[str, str]
    keys: dict[str, str] = {}  # a fingerprint of the key that each answer was marked against
    files: dict[str, list[str]] = {}  # for manual parts, the keys of the uploads
    accepted: bool = True  # it was marked, and held to the attempts
    timely: bool = True  # the assignment was open, even without an extension
    punctual: bool = True  # and it was before the class's deadline


class Opened(_Action, frozen=True):
    """The student opened a solution."""

    exercise: str


class Started(_Action, frozen=True):
    """The student started the clock of an assignment with a time limit."""


class Entered(_Action, frozen=True):
    """Answers that staff typed from a paper, or graded from a file. ``penalties`` has what lateness cost there."""

    answers: dict[str, Cell]
    version: str = ""
    penalties: dict[str, float] = {}


class Extended(_Action, frozen=True):
    """A later deadline and extra minutes. With neither, an extension is undone."""

    until: datetime | None = None
    minutes: int = 0
    reason: str = ""


class Overridden(_Action, frozen=True):
    """Points that staff set; None undoes them. ``rubric`` has the lines that were ticked, where a part was marked.

    Points that were ``entered`` with a paper or a file are no ruling on an appeal, so a later entry replaces them.
    """

    part: str
    points: float | None
    reason: str = ""
    rubric: list[int] | None = None
    entered: bool = False


class Shift(NamedTuple):
    """How a repair moved one part's automatic mark. The status is empty for a part that was taken out."""

    part: str
    old_status: str
    old_points: float | None
    status: str
    points: float


class Regraded(_Action, frozen=True):
    shifts: list[Shift] = []


Action = Answered | Opened | Started | Entered | Extended | Overridden | Regraded


class Happening(NamedTuple):
    time: datetime
    action: Action


class Score(NamedTuple):
    """One part's mark. ``earned`` is before lateness and overrides; a site of format 1 did not record it."""

    status: str
    earned: float | None
    points: float
    answered: bool
    reason: str | None = None  # staff's, which may be empty, where they set the points
    waiting: bool = False  # a manual part that staff have yet to mark
    entered: bool = False  # the points came with a paper or a file

    @property
    def sign(self) -> str:
        """Return the status that a table of marks shows."""
        if self.status == "manual" and (self.waiting or self.reason is None):
            return "waiting" if self.waiting else "blank"
        return "manual" if self.status == "blank" and self.reason is not None else self.status


class Flag(Struct, frozen=True, array_like=True):
    """An entry for the review list."""

    kind: str
    part: str
    cause: Phrase


class Tally(Struct, frozen=True, omit_defaults=True):
    """One problem's marks, by the name of each part."""

    scores: dict[str, Score]
    flags: list[Flag] = []
    last: datetime | None = None


class Summary(Struct, frozen=True, omit_defaults=True):
    """A student's marks in one assignment. A problem that nobody has touched is left out."""

    problems: dict[str, Tally] = {}
    extension: Extended | None = None
    started: datetime | None = None
    version: str = ""

    @property
    def scores(self) -> dict[str, Score]:
        return {f"{name}.{part}": s for name, tally in self.problems.items() for part, s in tally.scores.items()}

    @property
    def points(self) -> float | None:
        scores = [score for tally in self.problems.values() for score in tally.scores.values()]
        if not (self.version or any(s.answered or s.reason is not None or s.status == "invalid" for s in scores)):
            return None
        return round(sum(score.points for score in scores), 6)

    @property
    def last(self) -> datetime | None:
        return max(filter(None, (tally.last for tally in self.problems.values())), default=None)


def kind_of(action: Action) -> str:
    return type(action).__name__.lower()


def encoded(record: Action | Summary) -> str:
    return msgspec.json.encode(record).decode()


read_action = msgspec.json.Decoder(Action).decode
read_summary = msgspec.json.Decoder(Summary).decode
