"""Issuing and grading the sample assignment (12 parts) through the commands, beside version 0.2.0; and marking alone.

Both versions issue the same assignment file, each from its own library. STUDENTS=300,3000,30000 adds larger classes,
which only this version is given.
"""

import compileall
import os
import subprocess
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from benchmarks.harness import Row, clock, empty_caches
from symbayes.course.folder import ClassFolder
from symbayes.course.grading import mark_all_parts
from symbayes.course.simulate import simulated_answers
from symbayes.jobs.demo import sample_assignment
from symbayes.tables.records import Cell

SIZES = [int(size) for size in os.environ.get("STUDENTS", "300").split(",")]
TODAY = Path(__file__).parents[1]
PEER, PEER_COMMIT, GOAL = "0.2.0", "74eff3c", 2
# A small process in between, because a child's peak memory counts that of the process which started it.
WATCH = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
SIMULATE = (
    "import sys; from symbayes.jobs.demo import *; write_simulated(ClassFolder(Path(sys.argv[1])), Path(sys.argv[2]))"
)


def unpacked_peer(folder: Path) -> Path:
    packed = subprocess.run(["git", "archive", "--format=zip", PEER_COMMIT], cwd=TODAY, check=True, capture_output=True)
    ZipFile(BytesIO(packed.stdout)).extractall(folder)
    compileall.compile_dir(folder / "symbayes", quiet=1)
    return folder


def python(tree: Path, *arguments: object) -> tuple[float, float]:
    """The seconds and the megabytes that Python takes, with the version of symbayes that is in ``tree``."""
    start = clock()
    line = [sys.executable, "-c", WATCH, sys.executable, *map(str, arguments)]
    done = subprocess.run(line, cwd=tree, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return clock() - start, int(done.stdout) / (1e6 if sys.platform == "darwin" else 1e3)


def commands(tree: Path, scratch: Path, size: int) -> Iterator[tuple[float, float]]:
    """Issue a class, grade it, and grade it with feedback pages."""
    home, responses, symbayes = scratch / "class", scratch / "responses.csv", (tree, "-m", "symbayes")
    yield python(*symbayes, "generate", sample_assignment("en"), "--count", size, "--out", home)
    python(tree, "-c", SIMULATE, home, responses)
    for flag in ("--no-feedback", "--feedback"):
        yield python(*symbayes, "grade", home, responses, "--out", scratch / flag.strip("-"), flag)


def marking(folder: ClassFolder) -> Row:
    """From the stored text of each paper to its marks, for answers that are seen for the first time."""
    students = list(folder.students.values())[:3000]
    script = [
        {part: Cell(text) for part, text in simulated_answers(paper, Random()).items()}
        for paper in folder.papers(students)
    ]
    empty_caches()
    start = clock()
    papers = zip(folder.papers(students), script, strict=True)
    problems = ((problem, answers) for paper, answers in papers for problem in paper.problems)
    marks = [mark for problem, answers in problems for mark in mark_all_parts(problem, answers, folder.rules.credit)]
    seconds, answered = clock() - start, [mark for mark in marks if mark.status != "blank"]
    right = sum(mark.status == "correct" for mark in answered) / len(answered)
    note = f"{len(answered) / seconds:,.0f} answers a second (goal 10,000); {1 - right:.0%} were not correct"
    return Row(f"Mark an answer with follow-through, {len(students):,} students", seconds / len(answered), note=note)


def measure() -> Iterator[Row]:
    works = ("`generate`", GOAL), ("`grade --no-feedback`", None), ("`grade` with feedback pages", GOAL)
    for size in SIZES:
        with TemporaryDirectory() as scratch:
            ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
            peer = commands(unpacked_peer(theirs), theirs, size) if size == SIZES[0] else iter(())
            for (work, goal), (seconds, megabytes) in zip(works, commands(TODAY, ours, size), strict=True):
                note = f"{seconds / size * 1e3:.1f} ms a student; largest process {megabytes:.0f} MB"
                yield Row(f"{work}, {size:,} students", seconds, PEER, next(peer, (None,))[0], goal, note)
            yield marking(ClassFolder(ours / "class"))
