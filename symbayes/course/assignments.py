"""Assignment files: which exercises, and the rules under which they are answered."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, time, tzinfo
from math import floor, isclose
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from dateutil.tz import tzlocal
from msgspec import Meta, Struct, field
from msgspec.structs import asdict, replace

from symbayes.course.exercises import NAME, Exercise, PartKeys, Points, Prose, load_exercise
from symbayes.course.prose import authored, in_language
from symbayes.errors import InputError, within
from symbayes.files import read_toml, unknown
from symbayes.models.keys import Keys
from symbayes.schemas import convert
from symbayes.tables.deadlines import read_time
from symbayes.wording import Language, Phrase, phrase

Share = Annotated[float, Meta(ge=0, le=1)]
Title = Annotated[str, Meta(min_length=1, max_length=200)]
# Scaled points are given in the first of these units that keeps each within this share of its exact part.
ROUND_POINTS, NEAR_POINTS = (1, 0.5, 0.1), 0.1


class Credit(Keys, rename="kebab"):
    follow_through: Share = 1
    imprecise: Share = 0.5


class Late(Keys):
    """Each day begun costs ``per_day`` of what was earned late. After ``days``, nothing counts."""

    per_day: Share
    days: Annotated[int, Meta(ge=1, le=366)]


class Rules(Keys, kw_only=True):
    title: Title
    language: Language = "en"
    due: Any = None  # as typed; once read, ISO 8601 with its offset
    timezone: str = ""  # left out: that of the computer
    repeats: Literal["last", "first"] = "last"
    attempts: Annotated[int, Meta(ge=1, le=1000)] = 3
    verdicts: Literal["at-once", "after-due", "never"] = "at-once"
    solutions: Literal["after-attempts", "after-due", "never"] = "after-due"
    credit: Credit = field(default_factory=Credit)
    weight: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    late: Late | None = None
    opens: Any = None  # written like ``due``
    minutes: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    instructions: Prose | None = None

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.timezone) if self.timezone else tzlocal()

    @property
    def deadline(self) -> datetime | None:
        return datetime.fromisoformat(self.due) if self.due else None

    @property
    def opening(self) -> datetime | None:
        return datetime.fromisoformat(self.opens) if self.opens else None

    @property
    def preamble(self) -> Phrase | None:
        """Return the instructions, ready to print."""
        return authored(self.instructions, {}, "instructions") if self.instructions else None


class Use(Keys):
    use: str
    name: str = ""
    numbers: Literal["drawn", "textbook"] = "drawn"
    parts: Annotated[list[str], Meta(min_length=1)] | None = None
    points: dict[str, Points] | Annotated[float, Meta(gt=0, le=1000)] = {}


class AssignmentKeys(Rules, kw_only=True):
    title: Title | Annotated[dict[Language, Title], Meta(min_length=1)]  # type: ignore[assignment]
    total: Annotated[float, Meta(gt=0, le=1000)] | None = None
    exercises: Annotated[list[Use], Meta(min_length=1, max_length=50)] = field(name="exercise")


class Entry(Struct, frozen=True):
    exercise: Exercise
    textbook: bool

    @property
    def varies(self) -> bool:
        """Return whether students draw their own numbers."""
        return not self.textbook and self.exercise.keys.varies


class Assignment(Struct, frozen=True):
    """An assignment with its exercises read in, so that it stands on its own."""

    rules: Rules
    entries: tuple[Entry, ...]

    @property
    def out_of(self) -> float:
        return round(sum(part.points for entry in self.entries for part in entry.exercise.keys.all_parts), 6)

    @property
    def weight(self) -> float:
        """Return the assignment's share of the term. Where the file gives none, that is its points."""
        return self.out_of if self.rules.weight is None else self.rules.weight


def load_assignment(path: Path) -> Assignment:
    data = read_toml(path)
    with within(path):
        if "exercise" not in data and data.keys() & {"statement", "part", "class"}:
            raise InputError(phrase("course.not-an-assignment", name=path.name))
        return read_assignment(data, path.parent)


def read_assignment(
    data: dict[str, Any], beside: Path, load: Callable[[str, Path], Exercise] = load_exercise
) -> Assignment:
    """Read the keys of an assignment file. The paths of exercises are relative to ``beside``."""
    keys = convert(data, AssignmentKeys)
    exercises: list[Exercise] = []
    points: list[float] = []
    for n, use in enumerate(keys.exercises, 1):
        with within(f"exercise[{n}]"):
            exercise = _as_used(load(use.use, beside), use)
            with within("points"):
                points += _points_as_used(exercise.keys.all_parts, use)
            if use.numbers == "textbook" and keys.solutions == "after-attempts":
                raise InputError(phrase("web.shared-solution"), "numbers")
            if any(other.name.casefold() == exercise.name.casefold() for other in exercises):
                raise InputError(phrase("course.used-twice", name=exercise.name))
        exercises.append(exercise)
    with within("total"):
        shares = iter(_shared_out(keys.total, points) if keys.total else points)
    for n, exercise in enumerate(exercises):
        exercises[n] = _with_parts(exercise, [_worth(part, next(shares)) for part in exercise.keys.all_parts])
    entries = (Entry(one, use.numbers == "textbook") for one, use in zip(exercises, keys.exercises, strict=True))
    return Assignment(_rules(keys), tuple(entries))


def time_zone(name: str) -> tzinfo:
    if name not in available_timezones():
        raise unknown("course.no-zone", name, sorted(available_timezones()), "timezone")
    return ZoneInfo(name)


def _rules(keys: AssignmentKeys) -> Rules:
    given: dict[str, Any] = asdict(keys) | {"title": in_language(keys.title, keys.language)}
    rules = Rules(**{key: value for key, value in given.items() if key in Rules.__struct_fields__})
    if rules.timezone:
        time_zone(rules.timezone)
    if rules.due is None and rules.verdicts == "after-due":
        raise InputError(phrase("course.needs-due"), "verdicts")
    if rules.due is None and rules.late:
        raise InputError(phrase("course.late-needs-due"), "late")
    if rules.instructions:
        authored(rules.instructions, {}, "instructions")
    rules = replace(rules, due=_moment(rules, "due", time.max), opens=_moment(rules, "opens", time.min))
    if rules.opening and rules.deadline and rules.opening >= rules.deadline:
        raise InputError(phrase("course.opens-after-due"), "opens")
    return rules


def _moment(rules: Rules, key: str, hour: time) -> str | None:
    """Return a key's time in ISO 8601. A date alone means that ``hour`` of the day."""
    if (value := getattr(rules, key)) is None:
        return None
    with within(key):
        typed = value.isoformat() if isinstance(value, date) else str(value)
        return read_time(typed, rules.zone, hour).astimezone(rules.zone).isoformat()


def _as_used(exercise: Exercise, use: Use) -> Exercise:
    name = use.name or exercise.name
    if not NAME.fullmatch(name):
        raise InputError(phrase("course.bad-name", name=name), "name")
    parts = exercise.keys.all_parts
    with within("parts"):
        _require_parts(use.parts or (), parts)
    kept = [part for part in parts if use.parts is None or part.step in use.parts]
    return _with_parts(replace(exercise, name=name), kept)


def _with_parts(exercise: Exercise, parts: list[PartKeys]) -> Exercise:
    return replace(exercise, keys=replace(exercise.keys, all_parts=parts))


def _require_parts(names: Iterable[str], parts: list[PartKeys]) -> None:
    known = [part.step for part in parts]
    for name in names:
        if name not in known:
            raise unknown("course.no-part", name, known)


def _points_as_used(parts: list[PartKeys], use: Use) -> list[float]:
    if not isinstance(use.points, dict):
        return _shared_out(use.points, [part.points for part in parts])
    _require_parts(use.points, parts)
    return [use.points.get(part.step, part.points) for part in parts]


def _worth(part: PartKeys, points: float) -> PartKeys:
    """Return the part with other points, and its rubric in proportion."""
    if points == part.points:
        return part
    lines = [line.points for line in part.rubric]
    shares = _shared_out(sum(lines) * points / (part.points or 1), lines)
    rubric = [replace(line, points=share) for line, share in zip(part.rubric, shares, strict=True)]
    return replace(part, points=points, rubric=rubric)


def _shared_out(total: float, weights: list[float]) -> list[float]:
    """Divide a total in proportion: exactly if hundredths allow it, and else in the roundest shares that are near."""
    if total and not any(weights):
        raise InputError(phrase("course.nothing-to-scale"))
    exact = [total * weight / (sum(weights) or 1) for weight in weights]
    for unit in () if all(isclose(share, round(share, 2)) for share in exact) else ROUND_POINTS:
        shares = _in_units(exact, unit)
        near = all(abs(share - true) <= NEAR_POINTS * true + 1e-9 for share, true in zip(shares, exact, strict=True))
        if near and isclose(sum(shares), total):
            return shares
    return _in_units(exact, 0.01)


def _in_units(shares: list[float], unit: float) -> list[float]:
    """Round the shares to a unit and keep their sum, by the method of largest remainders. Of equals, the last gains."""
    counts = [floor(share / unit + 1e-9) for share in shares]
    by_remainder = sorted(range(len(shares)), key=lambda n: (round(shares[n] / unit - counts[n], 9), n), reverse=True)
    for n in by_remainder[: round(sum(shares) / unit) - sum(counts)]:
        counts[n] += 1
    return [round(float(count * unit), 2) for count in counts]
