"""Drawing variants for practice. These functions run in the worker, and only there is SymPy loaded."""

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from symbayes.course.exercises import LIBRARY, Exercise, load_exercise
from symbayes.course.folder import ClassFolder, freeze
from symbayes.errors import InputError
from symbayes.web.spoilers import Spoilers

if TYPE_CHECKING:
    from symbayes.course.variants import Variants

TEXTBOOK = 0  # the number of the variant with the textbook's numbers, which only the library's site has
SAMPLES = 16  # variants that show how much an exercise's answers vary


class Use(NamedTuple):
    """An exercise in a class folder, as that was at ``stamp``. It ``is_open`` while anyone may still answer it."""

    folder: Path
    stamp: object
    name: str
    is_open: bool


def from_library(name: str, number: int) -> str:
    from symbayes.course.variants import textbook

    variants = _library_variants(name)
    return freeze(textbook(variants.exercise) if number == TEXTBOOK else variants.draw(f"practice/{number}")).problem


def from_course(uses: tuple[Use, ...], number: int) -> tuple[str, frozenset[str]] | None:
    """Return a variant of the first of ``uses``, and the steps whose answers vary; or None if it would spoil a use."""
    variants, spoilers = _course_variants(uses)
    try:
        problem = variants.draw(f"practice/{number}")
    except InputError as error:
        if error.cause.code != "course.no-variant":
            raise
        return None
    return None if spoilers.spoiled_by(problem) else (freeze(problem).problem, spoilers.varied)


def _variants(exercise: Exercise) -> "Variants":
    from symbayes.course.variants import Variants

    return Variants(exercise)


@cache
def _library_variants(name: str) -> "Variants":
    return _variants(load_exercise(name, LIBRARY))


@lru_cache(32)
def _course_variants(uses: tuple[Use, ...]) -> tuple["Variants", Spoilers]:
    entries = ClassFolder(uses[0].folder).assignment.entries
    variants = _variants(next(entry.exercise for entry in entries if entry.exercise.name == uses[0].name))
    issued = [(ClassFolder(use.folder).variants(use.name), use.is_open) for use in uses]
    samples = [variants.draw(f"practice/{number}") for number in range(SAMPLES - len(issued[0][0]))]
    return variants, Spoilers(issued, samples)
