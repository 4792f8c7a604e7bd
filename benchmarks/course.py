"""Issuing and grading the sample assignment (12 parts), through the commands, and marking alone on one core.

Set STUDENTS=300,3000 to leave out the largest class.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.harness import Row, empty_caches
from symbayes.course.folder import ClassFolder
from symbayes.course.grading import mark_paper
from symbayes.course.simulate import simulated_answers
from symbayes.jobs.demo import sample_assignment, write_simulated
from symbayes.jobs.memory import collect_seldom
from symbayes.tables.records import Cell

SIZES = [int(size) for size in os.environ.get("STUDENTS", "300,3000,30000").split(",")]
# A small process in between, because a child's peak memory counts that of the process which started it.
WATCH = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def command(work: str, students: int, *arguments: object) -> Row:
    start = perf_counter()
    line = [sys.executable, "-c", WATCH, sys.executable, "-m", "symbayes", *map(str, arguments)]
    peak = int(subprocess.run(line, check=True, capture_output=True).stdout) / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    seconds = perf_counter() - start
    note = f"{seconds / students * 1e3:.1f} ms a student; largest process {peak:.0f} MB"
    return Row(f"`{arguments[0]}`, {students:,} students{work}", seconds, note=note)


def marking(folder: ClassFolder) -> Row:
    """From the stored text of each paper to its marks, for answers that are seen for the first time."""
    students = list(folder.students.values())[:3000]
    script = [
        {part: Cell(text) for part, text in simulated_answers(paper, Random()).items()}
        for paper in folder.papers(students)
    ]
    empty_caches()
    collect_seldom()  # as the commands do
    start = perf_counter()
    papers = zip(folder.papers(students), script, strict=True)
    marks = [mark for paper, answers in papers for mark in mark_paper(paper, answers, folder.rules.credit, {}).marks]
    seconds, answered = perf_counter() - start, [mark for mark in marks if mark.status != "blank"]
    right = sum(mark.status == "correct" for mark in answered) / len(answered)
    note = f"{len(answered) / seconds:,.0f} answers a second (goal 3,000); {1 - right:.0%} were not correct"
    return Row("Mark an answer on one core, with follow-through", seconds / len(answered), note=note)


def measure() -> Iterator[Row]:
    for size in SIZES:
        with TemporaryDirectory() as scratch:
            home, marks, responses = (Path(scratch, name) for name in ("class", "marks", "responses.csv"))
            yield command("", size, "generate", sample_assignment("en"), "--count", size, "--out", home)
            folder = ClassFolder(home)
            if size == SIZES[min(1, len(SIZES) - 1)]:
                yield marking(folder)
            write_simulated(folder, responses)
            yield command("", size, "grade", home, responses, "--out", marks, "--no-feedback")
            if size == SIZES[0]:
                yield command(", with feedback pages", size, "grade", home, responses, "--out", marks)
                yield command(
                    ", the staff's answers", size, "grade", home, folder.staff / "answers.csv", "--out", marks
                )
                totals = {tuple(line.split(",")[2:4]) for line in (marks / "grades.csv").read_text().splitlines()[1:]}
                assert totals == {("12", "12")}, totals
