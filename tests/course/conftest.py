import csv
import json
import re
from pathlib import Path

import pytest

import symbayes
from symbayes.course.assignments import Credit
from symbayes.course.draws import from_textbook
from symbayes.course.exercises import load_exercise
from symbayes.course.judge import mark_problem
from symbayes.course.variants import with_numbers
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.tables.records import Cell


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def exercise():
    """Write an exercise from its model's TOML and its parts, each a step or a step with more keys."""

    def write(model, *parts, head="", name="own"):
        asked = "".join(
            f'[[part]]\nprompt = "?"\nstep = "{part.partition(" ")[0]}"\n{part.partition(" ")[2]}\n' for part in parts
        )
        shown = "".join(f" {{{{{drawn}}}}}" for drawn in re.findall(r"^(\w+) = \{ (?:choose|from)", head, re.MULTILINE))
        text = f'title = "T"\nstatement = "S{shown}"\n{head}\n{model}\n{asked}'
        Path(f"{name}.toml").write_text(text, encoding="utf-8")
        return f"{name}.toml"

    return write


@pytest.fixture(scope="session")
def posed():
    """Return an exercise's problem for the textbook's numbers, with any changed. Each is derived once."""
    problems = {}

    def pose(use, **changes):
        exercise = load_exercise(use)
        key = repr((exercise, changes))
        if key not in problems:
            numbers = from_textbook(exercise.keys)
            assert changes.keys() <= numbers.keys()
            problems[key] = with_numbers(exercise, numbers | {k: reduce(parse(str(x))) for k, x in changes.items()})
        return problems[key]

    return pose


@pytest.fixture
def marks(posed):
    """Mark answers, given in the order of the parts."""

    def mark(use, *answers, **changes):
        problem = posed(use, **changes)
        cells = [answer if isinstance(answer, Cell) else Cell(answer) for answer in answers]
        given = {problem.part_id(part): cell for part, cell in zip(problem.parts, cells, strict=False)}
        return mark_problem(problem, given, Credit())[: len(answers)]

    return mark


@pytest.fixture
def statuses(marks):
    return lambda *args, **changes: [mark.status for mark in marks(*args, **changes)]


@pytest.fixture
def marked(marks):
    """Return "status" or "status/mistake" for each answer."""

    def mark(*args):
        return [f"{m.status}/{m.mistake}" if m.mistake and m.status == "incorrect" else m.status for m in marks(*args)]

    return mark


class Course:
    """A class in the folder hw, graded into the folder marks."""

    def assign(self, *uses, head="", textbook=False):
        entries = "".join(f'[[exercise]]\nuse = "{use}"\n' + 'numbers = "textbook"\n' * textbook for use in uses)
        Path("hw.toml").write_text(f'title = "HW"\n{head}\n{entries}', encoding="utf-8")

    def issue(self, *students, **options):
        if students:
            self.save("roster.csv", [["id", "name"], *(s if isinstance(s, list) else [s, ""] for s in students)])
            options["roster"] = "roster.csv"
        return symbayes.generate("hw.toml", out="hw", **options)

    def grade(self, rows=None, **options):
        if rows:
            self.save("responses.csv", rows)
        return symbayes.grade("hw", "responses.csv" if rows else "hw/staff/answers.csv", out="marks", **options)

    def save(self, name, rows):
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)

    def rows(self, name):
        with Path(name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))

    def results(self):
        return [json.loads(line) for line in Path("marks/results.jsonl").read_text(encoding="utf-8").splitlines()]

    def files(self, folder):
        return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def course():
    return Course()
