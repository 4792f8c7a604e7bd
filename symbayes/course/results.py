"""What marking gives: a mark for a part, a result for a student, a report for a class."""

from typing import Literal

from msgspec import Struct

from symbayes.tables.records import Notice, Student
from symbayes.wording import Phrase

Status = Literal["correct", "follow-through", "imprecise", "incorrect", "invalid", "blank", "manual"]


class Mark(Struct, frozen=True, gc=False):
    part: str  # its id, such as "cell.posterior_1"
    answer: str  # as typed
    status: Status
    points: float
    out_of: float
    latex: str = ""  # how the answer was read
    mistake: str | None = None
    comment: Phrase | None = None  # the hint, why it is invalid, or which earlier answers it follows from
    override: str | None = None  # staff's reason, which may be empty, where they set the points
    signature: float | None = None  # of an answer that is not the key's; see course.copying
    penalty: float = 0  # what lateness cost; ``points`` is what is left
    review: bool = False  # it may follow from the student's earlier answers, which only staff can tell


class Result(Struct, frozen=True):
    student: Student
    marks: tuple[Mark, ...]
    submitted: bool
    version: str = ""  # of the exam that the student sat

    @property
    def total(self) -> float:
        return round(sum(mark.points for mark in self.marks), 6)

    @property
    def out_of(self) -> float:
        return round(sum(mark.out_of for mark in self.marks), 6)


class PartSummary(Struct, frozen=True):
    part: str
    number: str
    out_of: float
    facility: float | None  # the mean share of the points, over those who submitted: low is difficult
    discrimination: float | None  # its correlation with the total of the other parts
    statuses: dict[Status, int]


class MistakeSummary(Struct, frozen=True):
    exercise: str
    code: str
    hint: Phrase
    students: int


class SuspectedCopy(Struct, frozen=True):
    """Answers that are wrong for a student's own variant, and right for that of the ``others``."""

    student: str
    parts: tuple[str, ...]
    others: tuple[str, ...]


class Change(Struct, frozen=True):
    """A part whose mark differs from the last grading's."""

    student: str
    part: str
    old_status: str
    old_points: float
    status: Status
    points: float


class Report(Struct, frozen=True):
    title: str
    out_of: float
    enrolled: int
    totals: list[float]  # of those who submitted
    parts: list[PartSummary]
    mistakes: list[MistakeSummary]  # the commonest first
    suspected_copies: list[SuspectedCopy]
    review: list[Notice]  # all that staff should look at
    changes: list[Change]
