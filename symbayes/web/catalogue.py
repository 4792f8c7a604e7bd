"""Keeping the course's list of assignments in step with the class folders on the disk."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from symbayes.course.folder import ClassFolder, is_issued
from symbayes.errors import InputError
from symbayes.web import jobs, ledgers, legacy, people
from symbayes.web.hashers import digest
from symbayes.web.layout import LONE, RESERVED, TRIAL
from symbayes.web.models import Assignment, Course, Event, Job
from symbayes.web.rooms import Room, issued_rows, room_of, stamp
from symbayes.web.startup import site

RETRY = timedelta(minutes=10)
# The state of each class folder when this process last registered it.
_met: dict[tuple[str, str], object] = {}


def folder_names() -> list[str]:
    if site.lone:
        return [LONE]
    folders = sorted(path for path in site.layout.root.iterdir() if (path / "staff" / "class.sqlite").is_file())
    return [path.name for path in folders if path.name not in RESERVED and not path.name.endswith(TRIAL)]


def register(name: str) -> Room:
    """Take a class folder into the course, with its students and all that an earlier site of its own recorded."""
    with transaction.atomic():
        _follow_renaming(name)
        row = Assignment.objects.select_for_update().get_or_create(name=name, defaults={"published": True})[0]
        fresh = not row.identity or not Event.objects.filter(assignment=row).exists()
        row.identity = "" if fresh else row.identity
        room = room_of(row)
        if room.is_trial:
            row.identity = room.identity
        else:
            if not room.is_exam:
                people.admit(list(room.folder.students.values()), update=False)
            if not row.edition:
                legacy.take_over(room, row)
                Course.objects.filter(language="").update(language=room.rules.language)
            row.identity, row.edition = room.identity, row.edition or "-"
        row.save()
    return room


def _follow_renaming(name: str) -> None:
    """Give a folder that has only changed its name the answers and marks that it had."""
    if not Assignment.objects.filter(name=name).exists():
        same = Assignment.objects.filter(identity=digest(ClassFolder(site.layout.folder(name)).secret))
        if gone := [row.pk for row in same if not stamp(site.layout.folder(row.name))]:
            Assignment.objects.filter(pk=gone[0]).update(name=name)


def take_stock() -> list[InputError]:
    """Take in every class folder, and queue the work that is owed. Return the faults that were met."""
    faults = take_in(folder_names())
    queue_upkeep()
    return faults


def take_in(names: Iterable[str]) -> list[InputError]:
    """Register these class folders, and read staff's own files in them. Return the faults that were met."""
    faults = []
    for name in names:
        try:
            if is_issued(site.layout.folder(name)):
                ledgers.exchange(register(name))
        except InputError as error:
            faults.append(error)
            if issued_rows().filter(name=name).exists():
                jobs.enqueue("exchange", name=name)  # if it fails too, staff's pages say why
    return faults


def queue_upkeep() -> None:
    """Queue the work that follows from a new folder, a repair, or a student who has no paper yet."""
    rows = {row.name: row for row in Assignment.objects.defer("draft", "ledgers")}
    numbers = {student.number for student in people.enrolled()}
    for name in folder_names():
        try:
            row = rows.get(name)
            room = room_of(row) if row and row.identity else None
            if not room or _met.get((room.identity, name)) != room.stamp:
                if not is_issued(site.layout.folder(name)):
                    continue
                room = register(name)
                _met[room.identity, name] = room.stamp
        except InputError:
            continue  # staff's first page names the fault
        if not row or row.edition != room.edition:
            _once("regrade", room, room.edition)
        if not room.is_exam and (lacking := numbers - room.folder.students.keys()):
            _once("issue_papers", room, sorted(lacking))


def _once(task: str, room: Room, state: object) -> None:
    """Queue a task, unless it has just failed. It is tried again after a while, or once staff dismiss the failure."""
    failed = Job.objects.filter(task=task, state=Job.FAILED, arguments__name=room.name)
    failed.filter(pulse__lt=timezone.now() - RETRY).delete()
    if not failed.exists():
        jobs.enqueue(task, state=[room.stamp, state], name=room.name)
