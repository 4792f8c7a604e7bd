"""The files that staff take from one assignment, as ``symbayes grade`` would write them."""

from collections.abc import Iterator
from datetime import datetime

from symbayes.course.results import Result
from symbayes.documents.report import report as report_document
from symbayes.documents.writers.html import blocks_html
from symbayes.jobs.grade import class_report
from symbayes.jobs.gradefiles import grade_files
from symbayes.jobs.parallel import Progress
from symbayes.tables.writing import Value, csv_bytes
from symbayes.web import people, review
from symbayes.web.recording import current
from symbayes.web.rooms import Room
from symbayes.web.typed import for_sheet
from symbayes.web.work import Work
from symbayes.wording import LANGUAGES, phrase

GRADE_FILES = ("grades.xlsx", "grades.csv", "canvas.csv", "moodle.csv", "results.jsonl", "review.csv", "report.html")
FILES = (*GRADE_FILES, "responses.csv")


def class_files(room: Room, now: datetime, progress: Progress) -> Iterator[tuple[str, bytes]]:
    """Yield the ``FILES``, and the site's own two reports in each language: of final answers, and of first ones."""
    students = [person for person in people.students() if room.has_paper(person)]
    final: list[Result] = []
    first: list[Result] = []
    rows, summaries = [], {}
    for done, person in enumerate(students, 1):
        work = current(room, person)
        final.append(work.result())
        first.append(work.result(first=True))
        summaries[person.pk] = work.summary
        rows += [_response(work)] if final[-1].submitted else []
        progress(phrase("jobs.marking"), done, len(students))
    notices = list(review.notices(room, summaries, now))
    reports = {"final": class_report(room.folder, final, notices), "first": class_report(room.folder, first, [])}
    yield from grade_files(room.folder, final, reports["final"])
    yield "responses.csv", csv_bytes(["id", "name", "version" if room.is_exam else "time", *room.worth], rows)
    for lang in LANGUAGES:
        for which, report in reports.items():
            blocks = report_document(report, lang).handouts[0].blocks
            yield f"{which}-{lang}.html", blocks_html(blocks, lang).encode()


def _response(work: Work) -> list[Value]:
    """Return a student's row of responses.csv. Work that counts in full has no time if it would now look late."""
    room, last = work.room, work.summary.last
    penalised = any(mark.penalty for mark in work.result().marks)
    stands = last and work.window.late(last) and not penalised
    time = None if stands or not last else last.astimezone(room.rules.zone).isoformat(" ")
    answers = (for_sheet(part.text) for part in work.parts)
    return [work.person.number, work.person.name, work.version if room.is_exam else time, *answers]
