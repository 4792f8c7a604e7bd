"""Marking a class, and the files that it leaves."""

import subprocess
import sys
from pathlib import Path
from statistics import correlation

import pytest
from python_calamine import CalamineWorkbook

import symbayes
from symbayes import InputError

HEAD = ["id", "cell.evidence", "cell.posterior_1", "cell.posterior_2", "cell.decision"]
RIGHT = ["0.22", "9/11", "2/11", "1"]


@pytest.fixture
def cell(course):
    course.assign("cell", textbook=True, head='due = "2027-03-05 12:00"\ntimezone = "UTC"')
    course.issue(["1", "=cmd|' /C calc'!A0"], ["2", "<script>alert(1)</script>"], "3", "4")
    return course


def review(graded):
    return sorted((notice.kind, notice.student) for notice in graded.report.review if notice.kind != "undated")


def test_the_grades_and_the_results(cell):
    cell.grade([HEAD, ["1", *RIGHT], ["2", "0.6", "0.3", "", "x+"], ["3", "0.22", "0.82", "2/11", "2"]])
    grades = cell.rows("marks/grades.csv")
    assert grades[0] == ["id", "name", "total", "out_of", *HEAD[1:]]
    assert [[row[0], *row[2:]] for row in grades[1:]] == [
        ["1", "4", "4", "1", "1", "1", "1"],
        ["2", "1", "4", "0", "1", "0", "0"],
        ["3", "2.5", "4", "1", "0.5", "1", "0"],
        ["4", "0", "4", "0", "0", "0", "0"],
    ]
    sheet = CalamineWorkbook.from_path("marks/grades.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert sheet[3] == ["3", "", 2.5, 4, 1, 0.5, 1, 0]
    line = {"id": "2", "part": "cell.evidence", "answer": "0.6", "status": "incorrect", "points": 0, "out_of": 1}
    assert cell.results()[4] == line | {"mistake": "evidence-without-priors", "override": None}
    assert [row[0] for row in cell.rows("marks/moodle.csv")[1:]] == ["1", "2", "3"]


def test_names_and_answers_stay_text(cell):
    cell.grade([HEAD, ["1", "=HYPERLINK(1)", *RIGHT[1:]], ["2", "<img src=x onerror=alert(1)>", *RIGHT[1:]]])
    for path, content in cell.files("marks").items():
        if path.suffix == ".csv":
            assert not [field for row in cell.rows(path) for field in row if field.startswith("=")]
        elif path.suffix == ".html":
            assert b"<script>alert" not in content
            assert b"<img src=x" not in content
    assert "&lt;img src=x" in Path("marks/feedback/2.html").read_text(encoding="utf-8")


def test_missing_and_unknown_students_are_all_named(course):
    course.assign("cell", textbook=True)
    course.issue(*(str(n) for n in range(1000, 1300)))
    graded = course.grade([HEAD, *([n, *RIGHT] for n in (*range(1004, 1300), 9999))], feedback=False)
    assert len(graded.report.totals) == 296
    assert review(graded) == [*(("missing", str(n)) for n in range(1000, 1004)), ("unmatched", "")]
    assert "9999" in Path("marks/review.csv").read_text(encoding="utf-8")


def test_an_empty_late_row_does_not_undo_a_full_one(cell):
    Path("hw/staff/extensions.csv").write_text("id,until\n3,2027-03-06\n")
    graded = cell.grade(
        [
            [*HEAD, "time"],
            ["1", *RIGHT, "2027-03-05 11:59"],
            ["1", "", "", "", "", "2027-03-05 12:01"],
            ["2", *RIGHT, "2027-03-05 12:01"],
            ["3", *RIGHT, "2027-03-06 23:00"],
        ]
    )
    assert [result.total for result in graded.results] == [4, 0, 4, 0]
    assert review(graded) == [("late", "1"), ("late", "2"), ("missing", "2"), ("missing", "4")]


def test_damage_goes_to_review_until_an_override_settles_it(cell):
    rows = [HEAD, ["1", "0.22", "11-Sep", "#NAME?", "maybe"], *([n, *RIGHT] for n in "234")]
    assert review(cell.grade(rows)) == [("damaged", "1"), ("damaged", "1"), ("invalid", "1")]
    Path("hw/staff/overrides.csv").write_text("id,part,points,reason\n1,cell.posterior_1,1\u3000,Was 9/11\n", "utf-8")
    for changes in (1, 0):
        graded = cell.grade(rows)
        assert (graded.results[0].total, len(graded.report.changes)) == (2, changes)
        assert review(graded) == [("damaged", "1"), ("invalid", "1")]
    assert "Was 9/11" in Path("marks/feedback/1.html").read_text(encoding="utf-8")


def test_a_folder_of_filled_in_answer_files(cell):
    Path("sent").mkdir()
    text = Path("hw/students/3.txt").read_text(encoding="utf-8")
    for part, answer in zip(HEAD[1:], RIGHT, strict=True):
        text = text.replace(f"{part}:", f"{part}: {answer}")
    Path("sent/homework.txt").write_text(text, encoding="utf-8")
    assert [result.total for result in symbayes.grade("hw", ["sent"], out="marks").results] == [0, 0, 4, 0]


def test_the_report_on_parts_and_mistakes(cell):
    ignored = ["0.22", "1/3", "2/3", "2"]
    report = cell.grade([HEAD, ["1", *RIGHT], ["2", *ignored], ["3", "0.5", "1/3", "", ""]]).report
    assert report.totals == [4, 3, 0]
    assert [part.facility for part in report.parts] == pytest.approx([2 / 3, 1 / 3, 2 / 3, 2 / 3])
    assert report.parts[1].discrimination == pytest.approx(correlation([1, 0, 0], [3, 3, 0]))
    assert [(mistake.code, mistake.students) for mistake in report.mistakes] == [("priors-ignored", 2)]


def test_answers_that_are_right_for_another_variant(course):
    course.assign("height-weight")
    course.issue(count=10)
    head, first, second, *rest = course.rows("hw/staff/answers.csv")
    copies = course.grade([head, first, ["S002", *first[1:]], *rest], feedback=False).report.suspected_copies
    assert second != first
    assert [(copy.student, copy.others) for copy in copies] == [("S002", ("S001",))]


@pytest.mark.parametrize("fault", [KeyboardInterrupt, ZeroDivisionError])
def test_an_interruption_or_our_own_bug_leaves_the_earlier_output_whole(cell, monkeypatch, fault):
    cell.grade()
    before = cell.files("marks")

    def fail(*_):
        raise fault

    monkeypatch.setattr("symbayes.course.judge.response_to", fail)
    with pytest.raises(fault):
        cell.grade([HEAD, ["4", *RIGHT]])
    assert cell.files("marks") == before


def test_old_feedback_does_not_outlive_its_marks(cell):
    cell.grade()
    Path("marks/feedback/notes.html").write_text("mine")
    cell.grade(feedback=False)
    assert [path.name for path in Path("marks/feedback").iterdir()] == ["notes.html"]


def test_marks_are_not_written_among_the_handouts(cell):
    with pytest.raises(InputError, match="handed out"):
        symbayes.grade("hw", "hw/staff/answers.csv", out="hw/students/marks")


def test_marking_a_class_needs_no_sympy(course):
    course.assign("cell", "height-weight", "height-error")
    course.issue(count=1)
    script = (
        "import sys, symbayes; symbayes.grade('hw', 'hw/staff/answers.csv', 'marks'); print('sympy' in sys.modules)"
    )
    where = f"import sys; sys.path.insert(0, {str(Path(symbayes.__file__).parents[1])!r}); "
    assert subprocess.run([sys.executable, "-c", where + script], capture_output=True, text=True).stdout == "False\n"
