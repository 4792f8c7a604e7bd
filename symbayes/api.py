"""Issuing and grading, for the commands and for Python. A class folder inside a course uses the course's records."""

from collections.abc import Callable, Iterable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from symbayes.errors import InputError
from symbayes.jobs.parallel import Progress
from symbayes.web.layout import course_of
from symbayes.wording import Phrase, phrase

if TYPE_CHECKING:
    from symbayes.jobs.generate import Issued
    from symbayes.jobs.grade import Graded

Place = str | PathLike[str]


def generate(
    assignment: Place,
    out: Place,
    *,
    roster: Place | None = None,
    count: int | None = None,
    versions: int | None = None,
    repair: bool = False,
    yes: bool | Callable[[list[Phrase]], None] = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> "Issued":
    """Issue an assignment to a ``roster``, to ``count`` numbered students, or as exam ``versions`` A, B, ….

    Inside a course, its students are the roster. A ``repair`` that would take answers or points from them needs
    ``yes``, which may be a function that is given the losses and raises an error to refuse them.
    """
    from symbayes.jobs.generate import generate

    issue: Callable[..., Issued] = partial(generate, assignment, out)
    if course := course_of(Path(out)):
        from symbayes.web import commands

        issue = partial(commands.generate, course, Path(assignment), None if yes is True else yes or _refuse)
    listed = None if roster is None else Path(roster)
    return issue(roster=listed, count=count, versions=versions, repair=repair, workers=workers, progress=progress)


def _refuse(losses: list[Phrase]) -> None:
    raise InputError(phrase("jobs.needs-yes", loss=losses[0]))


def grade(
    folder: Place,
    responses: Place | Iterable[Place],
    out: Place,
    *,
    roster: Place | None = None,
    points: bool = False,
    timezone: str | None = None,
    feedback: bool | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> "Graded":
    """Mark response sheets or folders of answer files. Inside a course, the marks then enter its gradebook."""
    from symbayes.jobs.grade import grade

    mark: Callable[..., Graded] = partial(grade, folder)
    if course := course_of(Path(folder)):
        from symbayes.web import commands

        mark = partial(commands.grade, course)
    options = {"roster": roster, "points": points, "timezone": timezone, "feedback": feedback}
    return mark(responses, Path(out), **options, workers=workers, progress=progress)
