"""The keys that choose and scale parts, date an assignment, and leave a part to staff."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest

from symbayes.course.assignments import Late, load_assignment
from symbayes.course.folder import ClassFolder
from symbayes.course.late import after_penalty
from symbayes.errors import InputError
from symbayes.jobs.verify import verify

PROOF = """
title = "Cells"
statement = "The prior is {{p}}."
draw = { p = { choose = [0.6, 0.7, 0.9], textbook = 0.9 } }
model = { class = [{ prior = "p", likelihood = 0.2 }, { prior = "1 - p", likelihood = 0.45 }] }
[[part]]
name = "why"
kind = "manual"
prompt = "Prove that the rule is best."
rubric = [{ points = 1, text = "Defines the error" }, { points = 2, text = "Minimises it where $p = {{p}}$" }]
[[part]]
step = "posterior_1"
prompt = "Find it."
"""
DUE = datetime.fromisoformat("2026-09-20T12:00+08:00")


def assignment(head="", use="", exercise=PROOF):
    Path("own.toml").write_text(exercise, encoding="utf-8")
    Path("hw.toml").write_text(f'title = "HW"\n{head}\n[[exercise]]\nuse = "own.toml"\n{use}', encoding="utf-8")
    return load_assignment(Path("hw.toml"))


@pytest.mark.parametrize(
    ("head", "use", "points", "rubric"),
    [
        ("", "", [3, 1], [1, 2]),
        ("", "points = 25", [18.75, 6.25], [6.25, 12.5]),
        ("", "points = { why = 1 }", [1, 1], [0.3, 0.7]),
        ("", 'parts = ["why"]\npoints = 6', [6], [2, 4]),
        ("total = 100", "points = { why = 2 }", [67, 33], [22, 45]),
    ],
)
def test_parts_are_chosen_and_scaled(head, use, points, rubric):
    read = assignment(head, use)
    parts = read.entries[0].exercise.keys.all_parts
    assert [part.points for part in parts] == points
    assert [line.points for line in parts[0].rubric] == pytest.approx(rubric, abs=0.02)
    assert read.weight == read.out_of == sum(points)


def test_a_date_alone_opens_in_the_morning_and_closes_at_night():
    rules = assignment('opens = 2026-09-01\ndue = 2026-09-20\ntimezone = "Asia/Shanghai"\nweight = 0').rules
    assert (rules.opens, rules.due[:16], rules.weight) == ("2026-09-01T00:00:00+08:00", "2026-09-20T23:59", 0)


@pytest.mark.parametrize(
    ("head", "use", "exercise", "code"),
    [
        ("late = { per_day = 0.1, days = 3 }", "", PROOF, "course.late-needs-due"),
        ("opens = 2026-09-21\ndue = 2026-09-20", "", PROOF, "course.opens-after-due"),
        ("instructions = '$\\input{x}$'", "", PROOF, "course.unknown-command"),
        ("", 'parts = ["nothing"]', PROOF, "course.no-part"),
        ("", "", PROOF.replace('name = "why"', ""), "files.missing-key"),
        ("", "", PROOF.replace('kind = "manual"', 'step = "evidence"'), "course.only-manual"),
        ("", "", PROOF.replace('name = "why"', 'name = "why"\ndigits = 2'), "course.not-for-manual"),
        ("", "", PROOF.replace('name = "why"', 'name = "why"\npoints = 1'), "course.rubric-too-high"),
    ],
)
def test_keys_that_cannot_work_are_refused(head, use, exercise, code):
    with pytest.raises(InputError) as refused:
        assignment(head, use, exercise)
    assert code in repr(refused.value.cause)


@pytest.mark.parametrize(
    ("earned", "kept"),
    [
        ([(0, 10)], 10),
        ([(0.01, 10)], 9),
        ([(24, 10)], 9),
        ([(24.01, 10)], 8),
        ([(72, 10)], 7),
        ([(72.01, 10)], 0),
        ([(-1, 5), (30, 10)], 9),
        ([(-1, 10), (1, 0)], 10),
        ([(1, 5), (50, 10)], 8),
    ],
)
def test_only_what_is_earned_late_is_charged(earned, kept):
    answers = [(DUE + timedelta(hours=hours), points) for hours, points in earned]
    assert after_penalty(answers, DUE, Late(0.1, 3)) == kept


def test_an_exercise_of_manual_parts_needs_no_model(course):
    assignment(exercise="\n".join(line for line in PROOF.splitlines()[:-3] if not line.startswith("model")))
    course.issue("7")
    assert [mark.status for mark in course.grade().results[0].marks] == ["manual"]
    assert verify("own.toml", 2).failures == []


def test_a_manual_part_is_printed_and_waits_for_staff(course):
    assignment('instructions = "No notes."\nminutes = 45')
    course.issue("7")
    sheet = Path("hw/students/7.html").read_text(encoding="utf-8")
    assert sheet.index("45 minutes") < sheet.index("No notes.") < sheet.index("Prove that") < sheet.index("Find it")
    assert "Defines the error" not in sheet
    [result], report, *_ = course.grade()
    assert [(mark.status, mark.points) for mark in result.marks] == [("manual", 0), ("correct", 1)]
    assert [(notice.kind, notice.part) for notice in report.review] == [("manual", "own.why")]
    course.save(ClassFolder(Path("hw")).overrides, [["id", "part", "points"], ["7", "1a", "2.5"]])
    [result], report, *_ = course.grade()
    assert (result.total, result.out_of, report.review) == (3.5, 4, [])
