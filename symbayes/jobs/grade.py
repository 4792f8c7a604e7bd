"""Mark a class."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import tzinfo
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.assignments import time_zone
from symbayes.course.copying import Signatures, key_signatures, suspected_copies
from symbayes.course.folder import ClassFolder
from symbayes.course.grading import Overrides, for_review, mark_submission, overrides_in
from symbayes.course.records import Paper
from symbayes.course.results import Report, Result
from symbayes.course.submissions import Counted, choose
from symbayes.course.summary import changes, mistake_summaries, part_summaries
from symbayes.documents.feedback import feedback as feedback_document
from symbayes.documents.render import render
from symbayes.errors import InputError
from symbayes.files import drafting, write, writing
from symbayes.jobs.exams import sitters, with_versions
from symbayes.jobs.gradefiles import earlier_marks, grade_files
from symbayes.jobs.parallel import Crew, Progress
from symbayes.tables.deadlines import read_extensions
from symbayes.tables.overrides import read_points
from symbayes.tables.records import Notice, Override, Student, Submission
from symbayes.tables.responses import read_responses
from symbayes.tables.roster import Roster, read_roster
from symbayes.tables.writing import file_name
from symbayes.wording import phrase

Place = str | PathLike[str]
# In a larger class, feedback pages are written only when they are asked for.
FEEDBACK_UP_TO = 1000


class Graded(NamedTuple):
    """``chosen`` has the answers that counted, by student. ``zone`` is that of the times which named none, if any."""

    results: list[Result]
    report: Report
    chosen: Mapping[str, Submission] = {}
    zone: tzinfo | None = None


class _Work(NamedTuple):
    """``by_hand`` has the parts that were given points in place of an answer."""

    student: Student
    counted: Counted
    overrides: Overrides
    by_hand: Collection[str] = ()


def grade(
    folder: Place,
    responses: Place | Iterable[Place],
    out: Place,
    *,
    roster: Place | Sequence[Student] | None = None,
    points: bool = False,
    timezone: str | None = None,
    feedback: bool | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Graded:
    """Mark response sheets or folders of answer files. ``out`` keeps its earlier files until all new ones are ready.

    A ``roster`` says who sat an exam in versions. With ``points``, every part's column holds points and not answers.
    Times that name no zone are in ``timezone``, or else in the assignment's.
    """
    issued = ClassFolder(Path(folder))
    paths = [Path(place) for place in ([responses] if isinstance(responses, str | PathLike) else responses)]
    if not paths:
        raise InputError(phrase("jobs.no-responses"))
    rules, zone = issued.rules, time_zone(timezone) if timezone else issued.rules.zone
    students, notices = _students(issued, roster, paths)
    rows, unread, entered = read_responses(paths, students, issued.parts, zone, rules.language)
    rows, in_cells = _points_in_cells(issued, rows, points)
    extensions = read_extensions(issued.extensions, students, rules.zone, rules.language)
    if issued.is_exam:
        found = list(with_versions(issued, rows))
        rows, rules = [row for row in found if isinstance(row, Submission)], replace(rules, due=None)
        unread += [notice for notice in found if isinstance(notice, Notice)]
    chosen, set_aside = choose(rows, rules, extensions)
    overrides, given = overrides_in(issued, students), defaultdict[str, dict[str, Override]](dict)
    for override in (*in_cells, *entered):
        given[override.student][override.part] = override
    work = [
        _Work(one, chosen.get(one.id, Counted()), given[one.id] | overrides.get(one.id, {}), given[one.id])
        for one in students
    ]
    graded = _grade(issued, work, notices + unread + set_aside, Path(out), feedback, Crew(workers, progress))
    assumed = rules.due and any(row.time and row.time.tzinfo is zone for row in rows)
    return graded._replace(zone=zone if assumed else None)


def _students(folder: ClassFolder, roster: Place | Sequence[Student] | None, paths: Sequence[Path]) -> Roster:
    if not folder.is_exam:
        if isinstance(roster, str | PathLike):
            raise InputError(phrase("jobs.roster-for-exam"), "roster")
        return Roster(list(folder.students.values()), [])
    if isinstance(roster, str | PathLike):
        return read_roster(Path(roster), folder.rules.language)
    return Roster(list(roster or sitters(folder, paths)), [])


def _points_in_cells(
    folder: ClassFolder, rows: list[Submission], everywhere: bool
) -> tuple[list[Submission], list[Override]]:
    """Take points out of the answers' columns: ``everywhere``, or else a number under an exam's manual part."""
    out_of = {part.id: points for part, points in folder.parts.items()}
    exercises = [entry.exercise for entry in folder.assignment.entries] if folder.is_exam else []
    manual = {f"{one.name}.{part.step}" for one in exercises for part in one.keys.all_parts if part.kind == "manual"}
    if not (everywhere or manual):
        return rows, []
    kept, found = [], []
    for row in rows:
        typed = {part: cell.text for part, cell in row.answers.items() if cell.text}
        given = [p for p, text in typed.items() if everywhere or (p in manual and re.fullmatch(r"[-\d.,]+", text))]
        found += [Override(row.student, p, read_points(typed[p], out_of[p], f"{row.place}: {p}")) for p in given]
        kept.append(replace(row, answers={part: cell for part, cell in row.answers.items() if part not in given}))
    return kept, found


def _grade(
    folder: ClassFolder, work: list[_Work], notices: Sequence[Notice], out: Path, feedback: bool | None, crew: Crew
) -> Graded:
    folder.keep_from_students(out)
    if not work:
        raise InputError(phrase("jobs.nobody"), folder.path)
    earlier, parts, students = earlier_marks(out), {part.id for part in folder.parts}, {one.student.id for one in work}
    if earlier and not any(student in students and part in parts for student, part in earlier):
        raise InputError(phrase("jobs.other-marks"), out)
    chosen = {one.student.id: merged for one in work if (merged := one.counted.merged)}
    # A page from an earlier grading must not stand beside marks that it no longer shows.
    with drafting(out, (out / "feedback" / f"{file_name(student)}.html" for student in students)) as draft:
        pages = draft / "feedback" if (len(work) <= FEEDBACK_UP_TO if feedback is None else feedback) else None
        marked = list(crew.map(phrase("jobs.marking"), partial(_marked, folder, folder.is_exam, pages), work))
        results = [result for result, _ in marked]
        keys = {result.student.id: own for result, own in marked}
        review = [*notices, *(n for result in results for n in for_review(result, chosen.get(result.student.id)))]
        report = class_report(folder, results, review, None if folder.is_exam else keys)
        report = replace(report, changes=list(changes(results, earlier)))
        with writing(out):  # a workbook is made in a temporary file
            for name, content in grade_files(folder, results, report):
                write(draft / name, content)
    return Graded(results, report, chosen)


def class_report(
    folder: ClassFolder,
    results: Sequence[Result],
    review: Sequence[Notice],
    keys: Mapping[str, list[Signatures]] | None = None,
) -> Report:
    """Sum up finished results. ``keys`` saves reading every paper again, where the caller has their signatures."""
    keys = keys or {paper.student.id: _keys(paper) for paper in folder.papers(folder.students.values())}
    return Report(
        title=folder.rules.title,
        out_of=folder.assignment.out_of,
        enrolled=len(results),
        totals=[result.total for result in results if result.submitted],
        parts=part_summaries(folder.parts, results),
        mistakes=mistake_summaries(results),
        suspected_copies=list(suspected_copies(folder, results, keys)) if keys else [],
        review=list(review),
        changes=[],
    )


def _marked(
    folder: ClassFolder, exam: bool, pages: Path | None, batch: Sequence[_Work]
) -> Iterator[tuple[Result, list[Signatures]]]:
    """Mark a batch and write its pages. Someone who missed an exam is marked on any version, and gets no page."""
    versions = [one.counted.on_time.version if one.counted.on_time else "" for one in batch]
    owners = [
        folder.students[version or min(folder.students)] if exam else one.student
        for one, version in zip(batch, versions, strict=True)
    ]
    for issued, version, (student, counted, overrides, by_hand) in zip(
        folder.papers(owners), versions, batch, strict=True
    ):
        paper = replace(issued, student=student)
        result = mark_submission(paper, counted, folder.rules, overrides)
        marks = (replace(m, status="manual") if m.status == "blank" and m.part in by_hand else m for m in result.marks)
        result = replace(result, marks=tuple(marks), version=version if exam else "")
        if pages and (version or not exam):
            write(pages / f"{file_name(student.id)}.html", render(feedback_document(paper, result), "html"))
        yield result, _keys(paper)


def _keys(paper: Paper) -> list[Signatures]:
    return [key_signatures(problem) for problem in paper.problems]
