"""What a student is given. Class folders store these records as they are, so a change here is a change of format."""

from typing import Literal

from msgspec import Struct, field

from symbayes.derivation.steps import Derivation, Kind
from symbayes.formula.stored import Formula
from symbayes.tables.records import Student
from symbayes.wording import Language, Phrase

Interval = tuple[float, float]


class MistakenAnswer(Struct, frozen=True, array_like=True, gc=False):
    """What a known mistake gives in one part."""

    mistake: int  # its place in the derivation's list
    answer: Formula
    signature: float | None  # see course.signatures; of a number, its value


class Part(Struct, frozen=True, omit_defaults=True):
    """One question. Its key is the result of the step of the same name."""

    name: str
    prompt: Phrase
    kind: Kind
    points: float
    digits: int | None = None  # decimal places
    tolerance: float | None = None  # relative
    form: Literal["decimal", "exact", "any"] | None = None
    start: Formula | None = None  # what the first line of a working must follow from
    priors: tuple[Formula, ...] = ()  # where any tree with as few expected tests is right
    mistaken: tuple[MistakenAnswer, ...] = field(default=(), name="slips")
    number: float | None = None  # the key's value, if it is one number; earlier releases did not store it
    # What is right for each number of the key, in the order of course.numbers. Earlier releases did not store these.
    intervals: tuple[Interval, ...] | None = None
    working_digits: int | None = None  # the significant digits that the sheet says to keep, where three are too few

    @property
    def is_usual(self) -> bool:
        """Return whether the part takes three significant digits, and sets no precision of its own."""
        return self.digits is None and not self.tolerance and self.form != "exact"


class RubricLine(Struct, frozen=True):
    points: float
    text: Phrase


class ManualPart(Struct, frozen=True, omit_defaults=True):
    """A question that staff mark. ``position`` is its place among all the parts of its problem, from 0."""

    name: str
    prompt: Phrase
    points: float
    position: int
    rubric: tuple[RubricLine, ...] = ()
    kind: Literal["manual"] = "manual"


class Problem(Struct, frozen=True, omit_defaults=True):
    """One variant of an exercise, frozen. Its derivation is the worked solution, and all that marking needs."""

    name: str
    title: Phrase
    statement: Phrase  # a blank line parts paragraphs; a paragraph that is one formula is displayed
    parts: tuple[Part, ...]  # those that are marked automatically
    derivation: Derivation
    numbers: dict[str, Formula]  # as drawn
    note: Phrase | None = None  # follows the solution
    shown: tuple[str, ...] = ()  # the derivation's figures that belong to the statement
    manual: tuple[ManualPart, ...] = ()

    @property
    def all_parts(self) -> list[Part | ManualPart]:
        """Return the automatic and the manual parts, in the order of the sheet."""
        parts: list[Part | ManualPart] = list(self.parts)
        for part in self.manual:
            parts.insert(part.position, part)
        return parts

    @property
    def out_of(self) -> float:
        return round(sum(part.points for part in self.all_parts), 6)

    def part_id(self, part: Part | ManualPart) -> str:
        return f"{self.name}.{part.name}"

    def number(self, place: int, part: Part | ManualPart) -> str:
        """Return the part's number on the sheet, where this problem has the ``place``, counted from 0."""
        return part_number(place, [other.name for other in self.all_parts].index(part.name))


class Paper(Struct, frozen=True):
    """All that one student gets. An exam version is a paper whose student has only an id, such as "A"."""

    title: str
    language: Language
    student: Student
    problems: tuple[Problem, ...]
    due: str = ""  # as it is printed
    instructions: Phrase | None = None
    minutes: int | None = None

    @property
    def out_of(self) -> float:
        return round(sum(problem.out_of for problem in self.problems), 6)


def is_version(student: Student) -> bool:
    """Return whether this stands for one of an exam's versions A, B, …, and for no student."""
    return not student.name and len(student.id) == 1 and student.id.isalpha()


def part_number(problem: int, part: int) -> str:
    """Return the number on the sheet, such as "1b", from places counted from 0."""
    return f"{problem + 1}{chr(ord('a') + part)}"
