"""Staff's pages and files, and a class that changes under a running site."""

import csv
import io
import json
import shutil
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest

from symbayes.errors import InputError
from symbayes.jobs.grade import grade

DUE = 'due = "2030-01-15 12:00"\n'
# Text that a spreadsheet, or the reader of one, treats specially.
AWKWARD = [
    *("0.22", "=11/50", "==0.22", '="0.22"', "+0.22", "-(-0.22)", "@x", "'0.22", "'=0.22", "0,22", "22%", "0.220"),
    *("11/2/25", "2024-1-2", "11-Sep", "1:30", "TRUE", "#N/A", "0.22;=1", '"0.22"', "0.2\t2", "p(x)\n=0.22", "0.22┋"),
    *("(空)", "part 1: 0.22", "第1问：0.22", "0.82", "\\frac{11}{50}", "０．２２", "0.22\u2028", "\ufeff0.22"),
]


def test_marks_equal_those_of_the_command_line(course, serve, tmp_path):
    folder = course.issue(DUE, count=len(AWKWARD) + 1)
    served = serve(folder)
    staff = served.staff()
    for n, text in enumerate(AWKWARD, 1):
        student = served.student(f"S{n:03}")
        student.answer(evidence=text, posterior_1=AWKWARD[-n], decision="1")
        student.answer(2, H_1_2="x^2 = (x-2)^2\n-4x = -4\n-x = -1", error=text)
    staff.post("/staff/student/override?id=S003", "/staff", part="screen.posterior_2", points="0.5")
    served.now = datetime(2030, 1, 16, tzinfo=UTC)
    staff = served.staff()
    staff.post("/staff/student/extension?id=S001", "/staff", until="2030-01-17T00:00")
    served.student("S001").answer(posterior_2="2/11")
    course.issue('due = "2030-01-05"', repair=True, count=1)  # answers that were in time stay so

    sheet = tmp_path / "responses.csv"
    sheet.write_bytes(staff.get("/staff/files/responses.csv").data)
    results = grade(folder, sheet, tmp_path / "out", workers=1, feedback=False).results
    assert staff.get("/staff/files/grades.csv").data == (tmp_path / "out" / "grades.csv").read_bytes()
    lines = [json.loads(line) for line in staff.get("/staff/files/results.jsonl").data.splitlines()]
    assert [line["status"] for line in lines] == [mark.status for result in results for mark in result.marks]
    for result in results:
        assert f'id="total">{result.total:g} / 7' in served.student(result.student.id).get("/").text
    by_student = {result.student.id: result.total for result in results}
    assert [by_student[who] for who in ("S001", "S002", "S013", "S032")] == [5, 4, 4, 0]


def test_progress_review_and_override(course, serve):
    served = serve(course.issue(DUE))
    staff, student = served.staff(), served.student()
    assert "Started 0 / 3" in staff.read("/staff") and "Enrolled 3" in staff.read("/staff/report")
    student.answer(evidence="0.3", posterior_1="nine in eleven", decision="1")
    student.answer(evidence="(0.22")
    assert "Started 1 / 3 Answered all 0 Mean score 1 / 7 To review 2" in staff.read("/staff")
    assert "nine in eleven" in staff.read("/staff/review") and "(0.22" in staff.read("/staff/review")
    assert "0.3 Incorrect" in staff.read("/staff/student?id=S1")
    assert [row["total"] for row in staff.table("grades.csv")] == ["1", "0", "0"]

    def override(points, part="screen.posterior_1"):
        return staff.post("/staff/student/override?id=S1", "/staff", part=part, points=points, reason="in, words")

    assert [override(bad).status_code for bad in ("2", "-1", "nan", "", "x")] == [400] * 5
    assert override("1", "screen.none").status_code == 404
    assert override("0.75").status_code == 303
    assert "0.75 / 1 Staff set the points for this part. in, words" in student.part("1b")
    assert "nine in eleven" not in staff.read("/staff/review")
    assert "screen.posterior_1: points set to 0.75. in, words" in staff.read("/staff/log")
    assert staff.table("grades.csv")[0]["total"] == "1.75"
    assert "Submitted 1" in staff.read("/staff/report")
    assert all(staff.get(f"/staff/files/{name}.csv").status_code == 200 for name in ("canvas", "moodle", "review"))
    assert staff.get("/staff/files/grades.xlsx").data.startswith(b"PK")
    served.now = datetime(2030, 2, 1, tzinfo=UTC)
    assert "S2" in served.staff().read("/staff/review")


def test_a_repaired_key(course, serve):
    """The key was 0.2 · 0.9 + 0.5 · 0.1 = 0.23 by a slip. One student had it right first, and gave up on that."""
    course.edit("screen.toml", 'likelihood = "b"', 'likelihood = "b + 0.1"')
    served = serve(course.issue())
    staff, right, misled = served.staff(), served.student(), served.student("S2")
    for text in ("0.22", "0.3", "0.4"):
        right.answer(evidence=text)
    misled.answer(evidence="0.23")
    assert "Marks that changed: 0" in staff.words(staff.post("/staff/regrade", "/staff"))

    course.edit("screen.toml", "b + 0.1", "b")
    course.issue(repair=True)
    assert "Correct" in right.part("1a") and 'value="0.22"' in right.get("/problem/1").text
    assert "Incorrect" in misled.part("1a") and "2 of 3" in misled.part("1a")
    listed = staff.words(staff.post("/staff/regrade", "/staff"))
    assert "Incorrect 0 → Correct 1" in listed and "Correct 1 → Incorrect 0" in listed
    assert "regraded from 0 to 1" in staff.read("/staff/log")
    assert "Marks that changed: 0" in staff.words(staff.post("/staff/regrade", "/staff"))
    assert [row["total"] for row in staff.table("grades.csv")] == ["1", "0", "0"]


def test_late_students_and_new_rules(course, serve):
    served = serve(course.issue())
    link, student = served.link(), served.student()
    student.answer(evidence="0.3")
    student.answer(evidence="0.4")
    course.edit("roster.csv", "S1,", "S4,Sample Four,\nS1,")
    course.issue("attempts = 1", repair=True)
    assert served.student("S4").answer(evidence="0.22").status_code == 303
    assert served.link() == link
    assert "0 of 1" in student.part("1a") and 'value="0.4"' in student.get("/problem/1").text


def test_a_file_edited_by_hand(course, serve):
    folder = course.issue()
    served = serve(folder)
    staff, student = served.staff(), served.student()
    (folder / "staff" / "overrides.csv").write_text("id,part,points\nS1,cut.error,1\n")
    assert "1 / 7" in student.read("/")
    (folder / "staff" / "overrides.csv").write_text("id,part,points\nS1,cut.error,many\n")
    assert student.answer(evidence="0.22").status_code == 303
    assert "2 / 7" in student.read("/") and "many" not in student.read("/")
    assert "overrides.csv" in staff.read("/staff") and "many" in staff.read("/staff/files/grades.csv")
    with pytest.raises(InputError, match="many"):
        serve(folder)


def test_nothing_is_acknowledged_into_a_folder_that_was_replaced(course, serve):
    folder = course.issue()
    student = serve(folder).student()
    form = student.form(evidence="0.22")
    shutil.copytree(folder.rename(folder.with_name("old")), folder)
    response = student.send(form)
    assert response.status_code == 503
    assert "were not saved" in response.text and "0.22" in response.text and "sqlite" not in response.text
    (folder / "staff" / "class.sqlite").unlink()
    assert student.get("/").status_code == 503
    course.issue()
    assert student.get("/").status_code == 503
    with pytest.raises(InputError, match="another issue"):
        serve(folder)


def test_a_backup_is_a_class_folder(course, serve, tmp_path):
    served = serve(course.issue())
    staff = served.staff()
    served.student().answer(evidence="0.22")
    staff.post("/staff/student/override?id=S1", "/staff", part="cut.error", points="1")
    ZipFile(io.BytesIO(staff.get("/staff/files/backup.zip").data)).extractall(tmp_path / "restored")
    student = serve(tmp_path / "restored").stranger()
    assert "2 / 7" in student.read(served.link())


def test_languages(course, serve):
    served = serve(course.issue('language = "zh"'), "en")
    student = served.student()
    student.answer(evidence="０．２２", decision="ω2")
    assert "正确" in student.part("1a") and "剩余作答次数：0 / 1" in student.part("1d")
    assert '<html lang="zh-Hans">' in student.get("/problem/1").text and "筛查" in student.read("/")
    assert "Progress" in served.staff().read("/staff")
    rows = csv.reader(io.StringIO(served.staff().get("/staff/files/links.csv").data.decode("utf-8-sig")))
    assert next(rows) == ["id", "name", "email", "link"]
