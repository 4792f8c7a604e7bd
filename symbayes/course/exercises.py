"""Exercise files: their keys, the library, and reading one. A file is data; nothing in it is ever run."""

import re
from collections.abc import Set
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct, field

from symbayes.derivation.steps import LETTERS, Kind, Range
from symbayes.errors import InputError, within
from symbayes.files import read_bytes, read_toml, unknown
from symbayes.models.keys import Keys, Value
from symbayes.schemas import convert
from symbayes.wording import Language, phrase

Word = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}\Z")]
Code = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9-]{0,59}\Z")]
Points = Annotated[float, Meta(ge=0, le=1000)]
Text = Annotated[str, Meta(min_length=1, max_length=10_000)]
Prose = Text | Annotated[dict[Language, Text], Meta(min_length=1)]
Option = Value | list[Value | list[Value]]
Difficulty = Literal["easy", "medium", "exam"]

NAME = re.compile(r"[^\W_][\w-]{0,59}")
# An installed wheel carries the library inside the package; in a checkout it stands beside it.
_PACKAGE = Path(__file__).parents[1]
LIBRARY = _PACKAGE / "exercises" if (_PACKAGE / "exercises").is_dir() else _PACKAGE.parent / "exercises"


class Draw(Keys):
    """Either a range with a step, or a list to choose from."""

    low: Value | None = field(default=None, name="from")
    high: Value | None = field(default=None, name="to")
    step: Value = 1
    choose: Annotated[list[Option], Meta(min_length=1)] | None = None
    textbook: Option | None = None


class OwnStep(Keys):
    name: Word
    formula: str
    label: str = ""
    kind: Kind = "number"
    reason: Prose | None = None
    routes: list[str] = []
    range: Range = "any"


class OwnMistake(Keys):
    code: Code
    hint: Prose
    formulas: Annotated[dict[str, str], Meta(min_length=1)]


class RubricKeys(Keys):
    points: Points
    text: Prose


class PartKeys(Keys, kw_only=True):
    """A manual part, or one with options, has a ``name`` in place of a step. Once read, ``step`` names every part."""

    step: str = ""
    prompt: Prose
    points: Points = 1
    digits: Annotated[int, Meta(ge=0, le=12)] | None = None
    tolerance: Annotated[float, Meta(gt=0, lt=1)] | None = None
    form: Literal["decimal", "exact", "any"] | None = None
    kind: Kind | Literal["manual"] | None = None
    start: str | None = None
    name: Word | None = None
    rubric: Annotated[list[RubricKeys], Meta(max_length=20)] = []
    options: Annotated[list[Prose], Meta(min_length=2, max_length=len(LETTERS))] | None = None
    answer: str | None = None  # the right option's letter
    reason: Prose | None = None  # why that option is right


class ExerciseKeys(Keys):
    title: Prose
    statement: Prose
    all_parts: Annotated[list[PartKeys], Meta(min_length=1, max_length=26)] = field(name="part")
    # With no model, the parts ask for the author's own steps, have options, or are manual.
    model: dict[str, Any] | Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=12)] = {}
    topic: Prose | None = None
    chapter: int = 0  # the topic's place in the course
    difficulty: Difficulty = "medium"
    teaches: Prose | None = None
    note: Prose | None = None
    draws: Annotated[dict[Word, Draw | Option], Meta(max_length=100)] = field(default={}, name="draw")
    require: Annotated[list[str], Meta(max_length=100)] = []
    symbols: Annotated[list[Word], Meta(max_length=24)] = []  # positive unknowns, where there is no model
    assume: Annotated[list[str], Meta(max_length=24)] = []  # conditions on those
    allow: list[str] = []
    figures: list[str] = []
    steps: Annotated[list[OwnStep], Meta(max_length=50)] = field(default=[], name="step")
    mistakes: Annotated[list[OwnMistake], Meta(max_length=50)] = field(default=[], name="mistake")

    @property
    def parts(self) -> list[PartKeys]:
        """Return the parts that ask for a step, which leaves out the manual ones."""
        return [part for part in self.all_parts if part.kind != "manual"]

    @property
    def drawn(self) -> dict[str, Draw]:
        """Return the numbers that are drawn at random, without those that are fixed or follow from others."""
        return {name: draw for name, draw in self.draws.items() if isinstance(draw, Draw)}

    @property
    def varies(self) -> bool:
        return bool(self.drawn)

    @property
    def has_textbook(self) -> bool:
        return all(draw.textbook is not None for draw in self.drawn.values())


class Exercise(Struct, frozen=True):
    """An exercise as it was read. ``place`` names its file in messages."""

    name: str
    place: str
    keys: ExerciseKeys


@cache
def library_files() -> dict[str, Path]:
    """Return the library's files by name. It has a folder for each subject, beside that of the sample assignments."""
    return {path.stem: path for path in LIBRARY.glob("*/*.toml") if path.parent.name != "assignments"}


def library() -> list[str]:
    return sorted(library_files())


def in_course_order() -> list[Exercise]:
    """Return the library as a course is taught: by chapter, and within one from easy to exam level."""
    found = (load_exercise(name, LIBRARY) for name in library())
    return sorted(found, key=lambda each: (each.keys.chapter, get_args(Difficulty).index(each.keys.difficulty)))


def locate(use: str, beside: Path = Path()) -> Path:
    """Return the file for a library name, or for a path that is relative to ``beside``.

    A name that fits both a file and the library is refused, lest the wrong one be issued.
    """
    if not NAME.fullmatch(use):
        return beside / use
    own, stock = beside / f"{use}.toml", library_files().get(use)
    found = [path for path in (own, stock) if path and path.is_file()]
    if not found and not (beside / use).is_file():
        raise unknown("course.no-exercise", use, library())
    if stock and own.is_file() and not own.samefile(stock) and read_bytes(own) != read_bytes(stock):
        raise InputError(phrase("course.two-exercises", name=use, path=own))
    return found[-1] if found else beside / use


def load_exercise(use: str, beside: Path = Path()) -> Exercise:
    path = locate(use, beside)
    data = read_toml(path)
    place = use if path == library_files().get(use) else str(path)
    with within(place):
        if "exercise" in data:
            raise InputError(phrase("course.is-an-assignment"))
        if "class" in data:
            raise InputError(phrase("course.model-class"))
        keys = convert(data, ExerciseKeys)
        for n, (part, typed) in enumerate(zip(keys.all_parts, data["part"], strict=True), 1):
            with within(f"part[{n}]"):
                _complete(part, typed.keys())
        _require_model(keys)
        asked = [part.step for part in keys.all_parts]
        for n, step in enumerate(asked):
            if step in asked[:n]:
                raise InputError(phrase("course.asked-twice", step=step), f"part[{n + 1}].step")
    return Exercise(path.stem, place, keys)


def _require_model(keys: ExerciseKeys) -> None:
    """Refuse keys that a model would bring itself, and an exercise with neither a model nor steps to ask for."""
    counts = {len(part.options) for part in keys.parts if part.options}
    for key, given in {"options": counts, "symbols": keys.symbols, "assume": keys.assume}.items():
        if keys.model and given:
            raise InputError(phrase("course.only-without-model", key=key))
    if len(counts) > 1:
        raise InputError(phrase("course.options-differ"))
    if not keys.model and not keys.steps and not all(part.options for part in keys.parts):
        raise InputError(phrase("files.missing-key", key="model"))


def _complete_options(part: PartKeys, given: Set[str]) -> None:
    for key in sorted(given - {"name", "prompt", "points", "options", "answer", "reason"}):
        raise InputError(phrase("course.not-with-options", key=key))
    for key in sorted({"name", "options", "answer"} - given):
        raise InputError(phrase("files.missing-key", key=key))
    letters = LETTERS[: len(part.options or ())]
    if part.answer not in letters:
        raise InputError(phrase("files.one-of", name=part.answer or "", choices=", ".join(letters)), "answer")
    part.step = part.name or ""


def _complete(part: PartKeys, given: Set[str]) -> None:
    """Refuse keys that do not suit the part's kind. Give a manual part its name, and the points of its rubric."""
    if given & {"options", "answer"}:
        return _complete_options(part, given)
    if "reason" in given:
        raise InputError(phrase("course.only-with-options"), "reason")
    if part.kind != "manual":
        for key in sorted(given & {"name", "rubric"}):
            raise InputError(phrase("course.only-manual", key=key))
        if not part.step:
            raise InputError(phrase("files.missing-key", key="step"))
        return None
    for key in sorted(given & {"digits", "tolerance", "form", "start"}):
        raise InputError(phrase("course.not-for-manual", key=key))
    part.step = part.name or part.step
    if not NAME.fullmatch(part.step):
        raise InputError(phrase("files.missing-key", key="name"))
    if part.rubric and "points" not in given:
        part.points = round(sum(line.points for line in part.rubric), 6)
    if any(line.points > part.points for line in part.rubric):
        raise InputError(phrase("course.rubric-too-high", points=f"{part.points:g}"), "rubric")
    return None
