"""Assignment files: which exercises, and the rules under which they are answered."""

from datetime import date, datetime, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from dateutil.tz import tzlocal
from msgspec import Meta, Struct, field
from msgspec.structs import asdict, replace

from symbayes.course.exercises import NAME, Exercise, Points, load_exercise
from symbayes.errors import InputError, within
from symbayes.files import read_toml, unknown
from symbayes.models.schema import Keys
from symbayes.schemas import convert
from symbayes.tables.deadlines import read_time
from symbayes.wording import Language, phrase

Share = Annotated[float, Meta(ge=0, le=1)]


class Credit(Keys, rename="kebab"):
    follow_through: Share = 1
    imprecise: Share = 0.5


class Rules(Keys, kw_only=True):
    title: Annotated[str, Meta(min_length=1, max_length=200)]
    language: Language = "en"
    due: Any = None  # as typed; once read, ISO 8601 with its offset
    timezone: str = ""  # left out: that of the computer
    repeats: Literal["last", "first"] = "last"
    attempts: Annotated[int, Meta(ge=1, le=1000)] = 3
    verdicts: Literal["at-once", "after-due", "never"] = "at-once"
    solutions: Literal["after-attempts", "after-due", "never"] = "after-due"
    credit: Credit = field(default_factory=Credit)

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else tzlocal()

    @property
    def deadline(self) -> datetime | None:
        return datetime.fromisoformat(self.due) if self.due else None


class Use(Keys):
    use: str
    name: str = ""
    numbers: Literal["drawn", "textbook"] = "drawn"
    points: dict[str, Points] = {}


class AssignmentKeys(Rules, kw_only=True):
    exercises: Annotated[list[Use], Meta(min_length=1, max_length=50)] = field(name="exercise")


class Entry(Struct, frozen=True):
    exercise: Exercise
    textbook: bool

    @property
    def varies(self) -> bool:
        """Whether students draw their own numbers."""
        return not self.textbook and self.exercise.keys.varies


class Assignment(Struct, frozen=True):
    """An assignment with its exercises read in, so that it stands on its own."""

    rules: Rules
    entries: tuple[Entry, ...]


def load_assignment(path: Path) -> Assignment:
    data = read_toml(path)
    with within(path):
        if "exercise" not in data and data.keys() & {"statement", "part", "class"}:
            raise InputError(phrase("course.not-an-assignment", name=path.name))
        keys = convert(data, AssignmentKeys)
        entries: dict[str, Entry] = {}
        for n, use in enumerate(keys.exercises, 1):
            with within(f"exercise[{n}]"):
                exercise = _exercise(use, path.parent)
                if exercise.name.casefold() in entries:
                    raise InputError(phrase("course.used-twice", name=exercise.name))
            entries[exercise.name.casefold()] = Entry(exercise, use.numbers == "textbook")
        return Assignment(_rules(keys), tuple(entries.values()))


def _rules(keys: AssignmentKeys) -> Rules:
    rules = Rules(**{key: value for key, value in asdict(keys).items() if key != "exercises"})
    if rules.timezone and rules.timezone not in available_timezones():
        raise unknown("course.no-zone", rules.timezone, sorted(available_timezones()), "timezone")
    if rules.due is None:
        if rules.verdicts == "after-due":
            raise InputError(phrase("course.needs-due"), "verdicts")
        return rules
    with within("due"):
        typed = rules.due.isoformat() if isinstance(rules.due, date) else str(rules.due)
        return replace(rules, due=read_time(typed, rules.zone).astimezone(rules.zone).isoformat())


def _exercise(use: Use, beside: Path) -> Exercise:
    exercise = load_exercise(use.use, beside)
    name = use.name or exercise.name
    if not NAME.fullmatch(name):
        raise InputError(phrase("course.bad-name", name=name), "name")
    asked = [part.step for part in exercise.keys.parts]
    for step in sorted(use.points.keys() - asked):
        raise unknown("course.no-part", step, asked, "points")
    parts = [replace(part, points=use.points.get(part.step, part.points)) for part in exercise.keys.parts]
    return Exercise(name, exercise.place, replace(exercise.keys, parts=parts))
