"""What the command line does to a course: make it, issue and grade inside it, and read its gradebook."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbayes.course.assignments import load_assignment
from symbayes.course.folder import is_issued
from symbayes.errors import InputError
from symbayes.jobs.parallel import Progress
from symbayes.tables.roster import Roster, read_roster
from symbayes.tables.writing import Value
from symbayes.web.layout import LONE, RESERVED, TRIAL, Layout, course_of
from symbayes.web.startup import database_errors, move_records, open_site
from symbayes.wording import Language, Phrase, phrase

if TYPE_CHECKING:
    from symbayes.jobs.generate import Issued
    from symbayes.jobs.grade import Graded


def init(root: Path, roster: Path | None, title: str, database: str, lang: Language | None) -> tuple[int, list[Phrase]]:
    """Make a course, or add to one. Return how many students it has, and what staff should be told."""
    if Layout(root).is_lone:
        raise InputError(phrase("web.is-a-class"), root)
    listed = read_roster(roster, lang or "en") if roster else Roster([], [])
    open_site(root)
    from symbayes.web import catalogue, people
    from symbayes.web.models import Course, log

    if database:
        move_records(database)
    with database_errors():
        Course.objects.update(**{key: value for key, value in (("title", title), ("language", lang)) if value})
        if added := people.admit(listed.students).added:
            log("", "roster", added=len(added), dropped=0)
        faults = [fault.phrase for fault in catalogue.take_stock()]
        return len(people.enrolled()), _left_out(listed) + faults


def language_of(root: Path) -> Language:
    open_site(root)
    from symbayes.web.models import Course

    return "zh" if Course.objects.filter(language="zh").exists() else "en"


def _left_out(roster: Roster) -> list[Phrase]:
    return [phrase("common.placed", place=notice.place, cause=notice.cause) for notice in roster.notices]


def generate(
    course: tuple[Layout, str], assignment: Path, confirm: Callable[[list[Phrase]], None] | None, **options: Any
) -> "Issued":
    """Issue to the course's students. Before a repair takes anything from them, ``confirm`` is asked."""
    from symbayes.jobs.generate import generate

    layout, name = course
    if name in RESERVED or name.endswith(TRIAL):
        raise InputError(phrase("web.name-reserved", name=name), layout.root / name)
    wanted, path, said = load_assignment(assignment), layout.folder(name), []
    open_site(layout.root)
    from symbayes.web import catalogue, drafts, ledgers, people
    from symbayes.web.gradebook import settle
    from symbayes.web.models import Assignment, Event, log

    with database_errors():
        before = catalogue.register(name) if is_issued(path) else None
        if not before and Event.objects.filter(assignment__name=name).exists():
            raise InputError(phrase("web.other-class"), path)
        if before and options["repair"]:
            ledgers.exchange(before)
            if confirm and (lost := list(drafts.losses(before, wanted))):
                confirm(lost)
        exam = options["versions"] or (before and before.is_exam)
        if not (exam or options["count"] or (name == LONE and not options["roster"])):
            listed = read_roster(options["roster"], wanted.rules.language) if options["roster"] else Roster([], [])
            people.admit(listed.students)
            options["roster"], said = people.roster(), _left_out(listed)
        issued = generate(wanted, path, **options)
        room = catalogue.register(name)
        if options["repair"] or not before:
            Assignment.objects.filter(name=name).update(draft=None, **({} if before else {"published": True}))
            log("", "repaired" if before else "published", name)
        settle(room, options["progress"])
        ledgers.exchange(room)
    return issued._replace(notices=said + [notice for notice in issued.notices if notice.code != "jobs.not-listed"])


def grade(course: tuple[Layout, str], responses: Sequence[Path], out: Path, **options: Any) -> "Graded":
    """Grade with the overrides and extensions that the site has. Inside a course, the marks then enter it."""
    layout, name = course
    open_site(layout.root)
    from symbayes.web.entries import grade_files

    with database_errors():
        return grade_files(name, responses, out, enter=layout.is_course, **options)


def gradebook(root: Path, progress: Progress, tell: Callable[[Phrase], None]) -> tuple[list[str], list[list[Value]]]:
    if not (Layout(root).is_course or course_of(root) == (Layout(root.resolve()), LONE)):
        raise InputError(phrase("web.not-a-course"), root)
    open_site(root)
    from symbayes.web import catalogue
    from symbayes.web.gradebook import gradebook, settle
    from symbayes.web.rooms import all_rooms

    with database_errors():
        for fault in catalogue.take_stock():
            raise fault
        gone: list[InputError] = []
        for room in (rooms := all_rooms(faults=gone)):
            settle(room, progress)
        for fault in gone:
            tell(fault.phrase)
        return gradebook(rooms).table()
