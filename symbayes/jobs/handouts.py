"""The files that go with an issued class: each student's sheet and answer file, and the staff's table of answers."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from symbayes.course.answers import right_answers
from symbayes.course.folder import ClassFolder
from symbayes.documents.maths.unicode import prose_text
from symbayes.documents.papers import prompt, sheets
from symbayes.documents.render import render
from symbayes.files import read_text, write, writing
from symbayes.jobs.parallel import Crew
from symbayes.tables.answerfile import read_answers, template
from symbayes.tables.records import Student
from symbayes.tables.writing import csv_bytes, file_name
from symbayes.wording import phrase


def withdraw(folder: ClassFolder, students: Sequence[Student]) -> None:
    """Delete the files that a change to the class is about to outdate, except answer files that were filled in.

    A run that is killed then leaves files missing, which the next one writes, and never old sheets beside new keys.
    """
    paths = [folder.staff / "answers.csv"]
    for student in students:
        sheet, blank = _files(folder, student)
        paths += [sheet, blank] if blank.exists() and _untouched(blank, folder) else [sheet]
    for path in paths:
        with writing(path):
            path.unlink(missing_ok=True)


def hand_out(folder: ClassFolder, crew: Crew) -> None:
    """Write every student's files that are missing, and the staff's table of answers."""
    rows = crew.map(phrase("jobs.writing"), partial(_written, folder), list(folder.students.values()))
    write(folder.staff / "answers.csv", csv_bytes(["id", *(part.id for part in folder.parts)], rows))


def _files(folder: ClassFolder, student: Student) -> tuple[Path, Path]:
    stem = file_name(student.id)
    return folder.handouts / f"{stem}.html", folder.handouts / f"{stem}.txt"


def _written(folder: ClassFolder, students: Sequence[Student]) -> Iterator[list[str]]:
    for paper in folder.papers(students):
        sheet, blank = _files(folder, paper.student)
        if not sheet.exists():
            write(sheet, render(sheets([paper]), "html"))
        if not blank.exists():
            prompts = (prose_text(prompt(part, paper.language)) for p in paper.problems for part in p.all_parts)
            questions = dict(zip(folder.parts, prompts, strict=True))
            write(blank, template(paper.student, paper.title, questions, paper.language))
        right = {part: text for problem in paper.problems for part, text in right_answers(problem).items()}
        yield [paper.student.id, *(right.get(part.id, "") for part in folder.parts)]


def _untouched(blank: Path, folder: ClassFolder) -> bool:
    written = read_answers(read_text(blank, folder.rules.language), list(folder.parts), str(blank))
    return not (written.notices or any(cell.text for cell in written.answers.values()))
