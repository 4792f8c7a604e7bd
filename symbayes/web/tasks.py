"""The site's long work. Each task may be run again after an interruption."""

from shutil import rmtree
from typing import Any

from django.utils import timezone
from msgspec.structs import replace

from symbayes.course.folder import ClassFolder, is_issued
from symbayes.documents import papers
from symbayes.documents.render import SUFFIXES, render
from symbayes.errors import InputError, Stopped
from symbayes.files import make_folder, write
from symbayes.jobs.generate import generate
from symbayes.jobs.parallel import Crew
from symbayes.tables.records import Student
from symbayes.tables.writing import csv_bytes, xlsx_bytes
from symbayes.web import catalogue, drafts, ledgers, people, reports
from symbayes.web.authoring import verified
from symbayes.web.backup import write_backup
from symbayes.web.entries import grade_files
from symbayes.web.gradebook import gradebook, settle
from symbayes.web.jobs import Running, task
from symbayes.web.layout import TRIAL
from symbayes.web.models import Assignment, Job, log
from symbayes.web.rooms import TRIAL_STUDENT, Room, all_rooms, room_of
from symbayes.web.startup import site
from symbayes.web.uploads import as_uploaded
from symbayes.wording import Language, phrase

Outcome = dict[str, Any]


def _room(name: str) -> Room:
    return room_of(Assignment.objects.get(name=name))


@task
def publish(job: Running, name: str, draft: drafts.Draft) -> Outcome:
    """Issue a draft to the course; or repair the assignment, if it is out already."""
    path, wanted = site.layout.folder(name), drafts.assignment_of(name, draft)
    repair, versions = is_issued(path), draft["versions"]
    before = ClassFolder(path).assignment.entries if repair else ()
    roster = None if versions else people.roster()
    keep = [entry.exercise.name for entry in wanted.entries if entry in before]  # a new deadline moves no key
    issued = generate(
        wanted, path, roster=roster, versions=versions, repair=repair, keep=keep, workers=1, progress=job.progress
    )
    room = catalogue.register(name)
    settle(room, job.progress)
    row = Assignment.objects.get(name=name)
    row.draft = None if row.draft == draft else row.draft
    row.published |= not repair or not draft.get("repair")
    row.save(update_fields=["draft", "published"])
    log(job.author, "repaired" if draft.get("repair") else "published", name)
    ledgers.exchange(room)
    return {"said": [said for said in issued.notices if said.code not in ("jobs.repaired", "jobs.not-listed")]}


@task
def try_out(job: Running, name: str, draft: drafts.Draft) -> None:
    """Issue one paper for staff to answer. It keeps the draft's rules, but is open now whatever its dates."""
    wanted = drafts.assignment_of(name, draft)
    rules = replace(wanted.rules, opens=None)
    if rules.deadline and rules.deadline < timezone.now():
        rules = replace(rules, due=None, late=None, verdicts="at-once")
    Assignment.objects.filter(name=name + TRIAL).delete()
    rmtree(path := site.layout.folder(name + TRIAL), ignore_errors=True)
    generate(replace(wanted, rules=rules), path, roster=[Student(TRIAL_STUDENT)], workers=1, progress=job.progress)
    catalogue.register(name + TRIAL)


@task
def issue_papers(job: Running, name: str) -> None:
    """Draw the problems of students who have joined since the assignment was issued."""
    room = _room(name)
    roster = people.roster()
    generate(room.folder.assignment, room.path, roster=roster, workers=1, progress=job.progress)


@task
def regrade(job: Running, name: str) -> None:
    settle(room := _room(name), job.progress)
    ledgers.exchange(room)


@task
def exchange(job: Running, name: str) -> None:
    Job.objects.filter(task="exchange", state=Job.FAILED, arguments__name=name).delete()  # this run has the last word
    ledgers.exchange(_room(name))


@task
def class_files(job: Running, name: str) -> Outcome:
    for file, content in reports.class_files(_room(name), timezone.now(), job.progress):
        write(job.folder / file, content)
    return {"files": reports.FILES}


@task
def print_papers(job: Running, name: str, what: str, format: str) -> Outcome:
    folder = _room(name).folder
    make = {"sheets": papers.sheets, "solutions": papers.solutions, "keys": papers.keys}[what]
    issued = list(Crew(1, job.progress).map(phrase("jobs.writing"), folder.papers, [*folder.students.values()]))
    write(job.folder / (file := what + SUFFIXES[format]), render(make(issued), format))
    return {"files": [file]}


@task
def term_files(job: Running) -> Outcome:
    for room in (rooms := all_rooms()):
        settle(room, job.progress)
    table = gradebook(rooms).table()
    write(job.folder / "gradebook.csv", csv_bytes(*table))
    write(job.folder / "gradebook.xlsx", xlsx_bytes(*table))
    return {"files": ["gradebook.xlsx", "gradebook.csv"]}


@task
def backup(job: Running) -> Outcome:
    make_folder(job.folder)
    write_backup(job.folder / "backup.zip")
    log(job.author, "backup")
    return {"files": ["backup.zip"]}


@task
def verify(job: Running, name: str, source: str, lang: Language) -> Outcome:
    job.progress(phrase("jobs.verifying", name=name), 0, 0)
    passed, report = verified(name, source, lang)
    return {"said": [phrase("web.verify-passed" if passed else "web.verify-failed")], "report": report}


@task
def grade_table(job: Running, name: str, table: str, points: bool) -> Outcome:
    """Grade a table that staff uploaded, and enter its marks."""
    path = site.layout.made / table
    try:
        graded = grade_files(name, [path], job.folder, author=job.author, points=points, feedback=False, workers=1)
    except InputError as error:
        rmtree(path.parent)
        raise InputError(as_uploaded(error.phrase, path)) from None
    said = [phrase("web.logged-graded", count=len(graded.chosen))]
    for notice in [notice for notice in graded.report.review if notice.kind not in ("missing", "manual")][:100]:
        said.append(as_uploaded(Stopped(notice.cause, notice.place, notice.student, notice.part).phrase, path))
    rmtree(path.parent)
    return {"said": said, "files": ["review.csv"]}
