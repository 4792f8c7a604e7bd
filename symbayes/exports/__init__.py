"""An issued class, packed for Gradescope, Moodle or Canvas."""

from pathlib import Path
from typing import Literal, get_args

from symbayes.course.folder import ClassFolder
from symbayes.errors import InputError
from symbayes.files import unknown, write
from symbayes.wording import Phrase, phrase

Platform = Literal["gradescope", "moodle", "canvas"]
MAX_VARIANTS = 1000


def export(folder: Path, to: Platform, out: Path, variants: int = 30) -> list[Phrase]:
    """Write the file, and return what is lost on the way. ``variants`` is the size of each exercise's pool."""
    # The autograder imports this package, and has none of the libraries that draw variants and figures.
    from symbayes.exports.canvas import canvas
    from symbayes.exports.gradescope import gradescope
    from symbayes.exports.moodle import moodle

    if to not in get_args(Platform):
        raise unknown("exports.no-platform", to, list(get_args(Platform)))
    if not 1 <= variants <= MAX_VARIANTS:
        raise InputError(phrase("jobs.out-of-range", most=MAX_VARIANTS), "variants")
    issued = ClassFolder(Path(folder))
    issued.keep_from_students(Path(out))
    quiz = moodle if to == "moodle" else canvas
    content, losses = gradescope(issued) if to == "gradescope" else quiz(issued, variants)
    write(Path(out), content)
    ending = ".xml" if to == "moodle" else ".zip"
    return losses if Path(out).suffix.lower() == ending else [*losses, phrase("exports.rename", ending=ending)]
