"""Mark a class."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from symbayes.course.echoes import Signatures, echoes, key_signatures
from symbayes.course.folder import ClassFolder
from symbayes.course.grading import Overrides, for_review, mark_paper, overrides_in
from symbayes.course.results import Report, Result
from symbayes.course.summary import changes, mistake_summaries, part_summaries
from symbayes.documents.feedback import feedback as feedback_document
from symbayes.documents.render import render
from symbayes.errors import InputError
from symbayes.files import drafting, write
from symbayes.jobs.gradefiles import earlier_marks, grade_files
from symbayes.jobs.parallel import Crew, Progress
from symbayes.tables.deadlines import choose, read_extensions
from symbayes.tables.records import Notice, Student, Submission
from symbayes.tables.responses import read_responses
from symbayes.tables.writing import file_name
from symbayes.wording import phrase

Place = str | PathLike[str]
# In a larger class, feedback pages are written only when they are asked for.
FEEDBACK_UP_TO = 1000


class Graded(NamedTuple):
    results: list[Result]
    report: Report


def grade(
    folder: Place,
    responses: Place | Iterable[Place],
    out: Place,
    *,
    feedback: bool | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Graded:
    """Mark response sheets or folders of answer files. ``out`` keeps its earlier files until all new ones are ready."""
    issued = ClassFolder(Path(folder))
    paths = [Path(place) for place in ([responses] if isinstance(responses, str | PathLike) else responses)]
    if not paths:
        raise InputError(phrase("jobs.no-responses"))
    students, rules = list(issued.students.values()), issued.rules
    submissions, unread = read_responses(paths, students, list(issued.parts), rules.zone)
    extensions = read_extensions(issued.extensions, students, rules.zone)
    chosen, set_aside = choose(submissions, rules.deadline, extensions, rules.repeats)
    return grade_submissions(issued, chosen, unread + set_aside, Path(out), feedback, Crew(workers, progress))


def grade_submissions(
    folder: ClassFolder,
    chosen: Mapping[str, Submission],
    notices: Sequence[Notice],
    out: Path,
    feedback: bool | None,
    crew: Crew,
) -> Graded:
    """``chosen`` has the answers that count, by student; ``notices`` start the review list."""
    folder.keep_from_students(out)
    overrides, earlier = overrides_in(folder), earlier_marks(out)
    parts = {part.id for part in folder.parts}
    if earlier and not any(student in folder.students and part in parts for student, part in earlier):
        raise InputError(phrase("jobs.other-marks"), out)
    work = [(student, chosen.get(number), overrides.get(number, {})) for number, student in folder.students.items()]
    # A page from an earlier grading must not stand beside marks that it no longer shows.
    with drafting(out, (out / "feedback" / f"{file_name(student.id)}.html" for student, _, _ in work)) as draft:
        pages = draft / "feedback" if (len(work) <= FEEDBACK_UP_TO if feedback is None else feedback) else None
        marked = list(crew.map(phrase("jobs.marking"), partial(_marked, folder, pages), work))
        results = [result for result, _ in marked]
        report = Report(
            title=folder.rules.title,
            out_of=results[0].out_of,
            enrolled=len(results),
            totals=[result.total for result in results if result.submitted],
            parts=part_summaries(folder.parts, results),
            mistakes=mistake_summaries(results),
            echoes=list(echoes(folder, results, {result.student.id: keys for result, keys in marked})),
            review=[*notices, *(n for result in results for n in for_review(result, chosen.get(result.student.id)))],
            changes=list(changes(results, earlier)),
        )
        for name, content in grade_files(folder, results, report):
            write(draft / name, content)
    return Graded(results, report)


def _marked(
    folder: ClassFolder, pages: Path | None, batch: Sequence[tuple[Student, Submission | None, Overrides]]
) -> Iterator[tuple[Result, list[Signatures]]]:
    for paper, (student, submission, overrides) in zip(folder.papers(row[0] for row in batch), batch, strict=True):
        result = mark_paper(paper, submission.answers if submission else None, folder.rules.credit, overrides)
        if pages:
            write(pages / f"{file_name(student.id)}.html", render(feedback_document(paper, result), "html"))
        yield result, [key_signatures(problem) for problem in paper.problems]
