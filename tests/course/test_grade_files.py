"""Grading from files: late work, decimal commas, Moodle's downloads, and paper exams."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

import symbayes
from symbayes.course.folder import ClassFolder
from symbayes.course.workload import workload
from symbayes.errors import InputError
from symbayes.jobs import generate

DUE = 'due = "2027-03-05 12:00"\ntimezone = "UTC"\n'
NORMALS = """
[[model.class]]
prior = 0.5
normal = { mean = %s, variance = %s }
[[model.class]]
prior = 0.5
normal = { mean = %s, variance = 4 }
"""


def kinds(report):
    return [(notice.kind, notice.student) for notice in report.review if notice.kind != "no-column"]


def test_late_work_keeps_a_share_of_what_it_adds(course):
    course.assign("cell", head=DUE + "late = { per_day = 0.1, days = 3 }", textbook=True)
    course.issue("1", "2", "3", "4", "5")
    course.save("hw/staff/extensions.csv", [["id", "until"], ["4", "2027-03-08 12:00"]])
    course.save("hw/staff/overrides.csv", [["id", "part", "points"], ["5", "1a", "1"]])
    rows = [
        ["1", "2027-03-05 11:00", "0.22", "0.5"],
        ["1", "2027-03-06 12:01", "0.9", "9/11"],
        ["2", "2027-03-05 12:01", "0.22", "9/11"],
        ["3", "2027-03-08 12:01", "0.22", "9/11"],
        ["4", "2027-03-08 12:01", "0.22", "9/11"],
        ["5", "2027-03-08 12:00", "0.22", "9/11"],
    ]
    graded = course.grade([["id", "time", "1a", "1b"], *rows])
    assert [result.total for result in graded.results] == [1.8, 1.8, 0, 1.8, 1.7]
    assert [mark.penalty for mark in graded.results[0].marks[:2]] == [0, 0.2]
    assert "Points taken off: 0.2." in Path("marks/feedback/1.html").read_text(encoding="utf-8")


def test_staff_name_the_zone_of_the_download(course):
    course.assign("cell", head=DUE, textbook=True)
    course.issue("1")
    rows = [["id", "Completed", "1a"], ["1", "5 March 2027 7:30 PM", "0.22"]]
    for zone, total in ((None, 0), ("Asia/Shanghai", 1)):
        graded = course.grade(rows, timezone=zone)
        assert (graded.results[0].total, graded.zone.key) == (total, zone or "UTC")


@pytest.mark.parametrize("separator", ",;")
def test_a_decimal_comma_is_read_whatever_others_type(course, exercise, separator):
    course.assign(exercise(NORMALS % (160.8, 4, 171), "thresholds"))
    course.issue("1", "2", "3")
    rows = ["id|1a", '1|"165,9"', "2|165.9", '3|"165,900"']
    Path("in.csv").write_text("\n".join(rows).replace("|", separator), encoding="utf-8")
    marks = [result.marks[0] for result in symbayes.grade("hw", "in.csv", out="marks").results]
    assert [mark.status for mark in marks] == ["correct", "correct", "invalid" if separator == "," else "correct"]
    assert marks[0].answer == "165,9"


def test_what_moodle_may_have_cut_is_never_marked_wrong(course, exercise):
    course.assign(exercise(NORMALS % (0, 4, 2), "thresholds", "region_1", "region_2"))
    course.issue("1", "2", "3")
    cells = ["part 1: 1; part 2: x < 1; part 3: x>1", "part 1: 1; part 2: x", "part 1: 1; part 2: x>5; part 3: x>1"]
    rows = [["ID number", "Completed", "Response 1"], *([n, "2 May 2027", cell] for n, cell in enumerate(cells, 1))]
    graded = course.grade(rows)
    assert [[mark.status[:3] for mark in result.marks] for result in graded.results] == [
        ["cor", "cor", "cor"],
        ["cor", "inv", "inv"],
        ["cor", "inv", "cor"],
    ]
    assert [row[0] for row in course.rows("marks/moodle.csv")[1:]] == ["1"]
    assert "HTML" in course.rows("marks/review.csv")[1][4]
    table = "".join("<tr>" + "".join(f"<td>{str(cell).replace('<', '&lt;')}" for cell in row) for row in rows)
    Path("whole.html").write_text(f"<table>{table}</table>", encoding="utf-8")
    assert symbayes.grade("hw", "whole.html", out="marks").results[2].marks[1].status == "incorrect"


def test_a_repair_that_is_killed_leaves_no_old_sheet(course, monkeypatch):
    course.assign("cell")
    course.issue("1", "2")
    Path("hw/students/2.txt").write_text("1a: 0.5", encoding="utf-8")
    course.assign("cell", head='instructions = "Second printing."')

    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(generate, "hand_out", killed)
        course.issue(repair=True)
    assert [path.name for path in Path("hw/students").iterdir()] == ["2.txt"]
    course.issue()
    assert "Second printing." in Path("hw/students/1.html").read_text(encoding="utf-8")
    assert Path("hw/students/2.txt").read_text(encoding="utf-8") == "1a: 0.5"


def test_someone_enrolled_by_address_is_not_enrolled_again_by_number(course):
    course.assign("cell", textbook=True)
    for rows in ([["email"], ["ann@x.edu"]], [["id", "email"], ["7", "ann@x.edu"]]):
        course.save("roster.csv", rows)
        assert course.issue(roster="roster.csv").students == 1
    course.grade()
    assert course.rows("marks/moodle.csv")[1][:2] == ["", "ann@x.edu"]


@pytest.fixture
def exam(course, exercise):
    """Three versions whose threshold is m/2, with a proof. Whole and five-digit means make very unequal work."""
    head = "[draw]\nm = { choose = [2, 4, 6, 1.2347, 3.4562, 2.7183] }"
    proof = 'why kind = "manual"\npoints = 3'
    course.assign(exercise(NORMALS % (0, 4, '"m"'), "thresholds", proof, "error", head=head), head="total = 50")
    course.issue(versions=3)
    folder = ClassFolder(Path("hw"))
    return {paper.student.id: paper.problems[0] for paper in folder.papers(folder.students.values())}


def test_versions_are_equal_work_and_have_their_table(exam):
    assert {problem.numbers["m"].text.isdecimal() for problem in exam.values()} in ({True}, {False})
    assert max(map(workload, exam.values())) < 1.2 * min(map(workload, exam.values()))
    sheet = re.sub("<[^>]*>", " ", Path("hw/students/A.html").read_text(encoding="utf-8"))
    assert re.search(r"1\.9\s+0\.9713\s+0\.9719\s+0\.9726\s+0\.9732\s+0\.9738\s+0\.9744\s+0\.9750", sheet)
    assert "50 points" in sheet


def test_an_exam_is_graded_by_student_and_version(course, exam):
    a, b = (float(Fraction(exam[letter].numbers["m"].text) / 2) for letter in "AB")
    course.save("roster.csv", [["id"], ["1"], ["2"], ["3"], ["4"], ["5"]])
    rows = [["1", "A", a, "30", "5"], ["2", "b", b, "", ""], ["3", "B", a, "7.5", "0"], ["4", "Z", a, "", ""]]
    graded = course.grade([["id", "version", "1a", "1b", "1c points"], *rows], roster="roster.csv")
    assert [(r.version, r.total) for r in graded.results] == [("A", 45), ("B", 10), ("B", 7.5), ("", 0), ("", 0)]
    assert kinds(graded.report) == [("unmatched", "4"), ("manual", "2"), ("missing", "4"), ("missing", "5")]
    assert sorted(path.stem for path in Path("marks/feedback").iterdir()) == ["1", "2", "3"]

    head = ["学号", "版本", "1a", "1b", "1c"]
    assert [r.total for r in course.grade([head, ["1", "C卷", "10", "20", "2,5"]], points=True).results] == [32.5]
    with pytest.raises(InputError, match="range of 0 to 10"):
        course.grade([head, ["1", "C", "11", "", ""]], points=True)
