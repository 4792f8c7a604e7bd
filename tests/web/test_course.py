"""A whole term: the commands, the roster, the gradebook, lateness, time limits, exams and manual parts."""

import io
import re
import shutil
from datetime import UTC, datetime, timedelta
from zipfile import ZipFile

import pytest
from PIL import Image

from symbayes.web.limits import MAX_FILE

DUE = 'due = "2030-01-15 12:00"\n'
AT = datetime(2030, 1, 15, 12, tzinfo=UTC)
PROOF = '{ use = "proof" }'


def photo(shade=0):
    Image.new("L", (8, 8), shade).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def test_a_term_from_the_command_line(course):
    course.init()
    course.add("hw1", "weight = 30")
    course.add("hw2", "weight = 50")
    course.add("mid", "weight = 10", "--versions", 2, uses=PROOF)
    (course.home / "hw1.csv").write_text("id,1a,1b,2b\nS1,0.22,9/11,0.1587\nS2,0.22,,\n")
    (course.home / "mid.csv").write_text("id,version,1a,1b\nS1,A,0.1587,2\n2021/CS/03,B,0.5,1\n")
    for _ in range(2):
        for name in ("hw1", "mid"):
            course.run("grade", course.root / name, course.home / f"{name}.csv", "--out", course.home / name)
    book = course.gradebook()
    assert list(book["S1"]) == ["id", "name", "total", "hw1", "hw2", "mid"]
    assert [(row["hw1"], row["hw2"], row["mid"]) for row in book.values()] == [
        ("3", "", "3"),
        ("1", "", "0"),
        ("0", "", "1"),
    ]
    totals = [100 * (30 * 3 / 7 + 10 * 3 / 4) / 40, 100 * (30 / 7) / 40, 100 * (10 / 4) / 40]
    assert [float(row["total"]) for row in book.values()] == pytest.approx(totals, abs=1e-3)
    (course.root / "hw1" / "staff" / "overrides.csv").write_text("id,part,points\nS2,1b,0.5\n")
    assert course.gradebook()["S2"]["hw1"] == "1.5"
    (course.home / "mid.csv").write_text("id,version,1a,1b\nS1,A,0.5,2.5\n")  # a correction
    course.run("grade", course.root / "mid", course.home / "mid.csv", "--out", course.home / "mid")
    assert [row["mid"] for row in course.gradebook().values()] == ["2.5", "0", "1"]
    assert "not a course" in course.run("gradebook", course.home, code=2)
    assert "uses the name" in course.add("staff", code=2)


def test_a_folder_that_is_renamed_or_removed(course):
    course.init()
    course.add("hw1")
    course.run("grade", course.root / "hw1", course.root / "hw1/staff/answers.csv", "--out", course.home / "marks")
    (course.root / "hw1").rename(course.root / "week1")
    assert course.gradebook()["S1"] == {"id": "S1", "name": "Sample One", "total": "100", "week1": "7"}
    (course.root / "week1").rename(course.home / "away")
    assert "week1: this assignment's folder is gone" in course.run("gradebook", course.root)
    assert "another issue" in course.add("week1", code=2)
    (course.home / "away").rename(course.root / "week1")
    assert course.gradebook()["S1"]["week1"] == "7"


def test_late_rows_of_a_file_pay_the_same_in_the_course(course):
    course.init()
    course.add("hw1", DUE + "late = { per_day = 0.25, days = 2 }")
    (course.home / "a.csv").write_text("id,time,1a,1b\nS1,2030-01-15 11:00,0.22,0.5\nS1,2030-01-16 13:00,0.22,9/11\n")
    course.run("grade", course.root / "hw1", course.home / "a.csv", "--out", course.home / "marks")
    assert course.gradebook()["S1"]["hw1"] == "1.5"


def test_the_roster_may_come_later(course, serve):
    course.init(roster=False)
    course.add("hw1")
    served = serve(course.root)
    staff = served.staff("hw1")
    roster = "学号,姓名\n007,张三\n008,李四\n".encode("gb18030")
    read = staff.post("/staff/students/roster", "/staff", file=("名单.csv", roster))
    assert "New 2" in staff.words(read) and "张三" in read.text and staff.table("links.csv") == []
    signed = re.search(r'name="roster" value="([^"]+)"', read.text)[1]
    staff.post("/staff/students/apply", "/staff", roster=signed)
    waiting = served.student("007", "hw1")
    assert "being prepared" in waiting.read("/a/hw1/1")
    served.upkeep()
    assert waiting.answer(evidence="0.22").status_code == 303

    read = staff.post("/staff/students/roster", "/staff", file=("r.csv", b"id,name\n8,Li Si\n9,New\n"))
    assert "New 1 Changed 1" in staff.words(read) and "not in this file (1) 007" in staff.words(read)
    staff.post(
        "/staff/students/apply", "/staff", roster=re.search(r'"roster" value="([^"]+)"', read.text)[1], drop="on"
    )
    assert list(course.gradebook()) == ["008", "9"] and waiting.get("/a/hw1/1").status_code == 403
    staff.post(f"/staff/students/{staff.pk('007')}", restore="")
    assert course.gradebook()["007"]["hw1"] == "1"
    refused = staff.post("/staff/students/roster", "/staff", file=("notes.csv", b"colour\nred\n"))
    assert refused.status_code == 400 and "notes.csv" in refused.text and "/tmp" not in refused.text


def test_one_link_for_the_term(course, serve):
    course.init()
    course.add("past", 'due = "2030-01-12"')
    course.add("present", DUE + 'verdicts = "after-due"')
    course.add("future", 'opens = "2030-02-01"')
    served = serve(course.root)
    student = served.student(name="past")
    student.answer(evidence="0.22")
    student.name = "present"
    student.answer(evidence="0.22", decision="1")
    served.now += timedelta(days=4)
    home = student.read("/")
    assert re.search(
        r"weighted 14.29 / 100 To do present Due 2030-01-15 12:00 \S+ · 2 of 6 parts answered Marks past", home
    )
    assert "future" not in home + student.read("/practice")
    assert [student.get(f"/a/future/{path}").status_code for path in ("", "1", "practice/screen/1")] == [404] * 3
    served.staff().post("/staff/a/past/manage", "/staff", hide="")
    assert student.get("/a/past/").status_code == 404


def test_late_days_cost_a_share_of_what_they_add(course, serve):
    course.init()
    course.add("hw1", DUE + "late = { per_day = 0.1, days = 2 }")
    served = serve(course.root)
    student = served.student(name="hw1")
    student.answer(evidence="0.22")
    served.now = AT + timedelta(hours=25)
    student.answer(posterior_1="9/11")
    assert "Correct 0.8 / 1 Lateness cost 0.2" in student.part("1b") and "Show the solution" not in student.read(
        "/a/hw1/1"
    )
    served.now = AT + timedelta(hours=49)
    assert student.answer(posterior_2="2/11").status_code == 409
    assert course.gradebook()["S1"]["hw1"] == "1.8"
    served.staff("hw1").extend("S1", "2030-01-16T13:30")
    assert course.gradebook()["S1"]["hw1"] == "2.9"


def test_a_time_limit(course, serve):
    course.init()
    course.add("quiz", DUE + "minutes = 20")
    served = serve(course.root)
    student, slower = served.student(name="quiz"), served.student("S2", "quiz")
    assert "Screening" not in student.read("/a/quiz/") + student.read("/practice")
    assert student.get("/a/quiz/1").status_code == 403
    served.staff("quiz").extend("S2", "", extra="10")
    for person in (student, slower):
        person.post("/a/quiz/start", "/a/quiz/")
    served.now += timedelta(minutes=19)
    student.post("/a/quiz/start", "/a/quiz/")  # starting again gives no more time
    assert student.answer(evidence="0.22").status_code == 303
    served.now += timedelta(minutes=2)
    assert [person.answer(decision="1").status_code for person in (student, slower)] == [409, 303]
    assert "Show the solution" not in student.read("/a/quiz/1")


def test_a_manual_part(course, serve):
    course.init()
    course.add("hw1", uses=PROOF)
    served = serve(course.root)
    student, other, assistant = served.student(name="hw1"), served.student("S2", "hw1"), served.assistant("hw1")
    student.post("/a/hw1/1", **{"answer:proof.why": "Take logs.", "files:proof.why": ("a.html", photo())})
    other.post("/a/hw1/1", **{"files:proof.why": ("a.png", b"%PDF-1.4 <script>")})
    assert "Staff will mark it" in student.part("1b") and "0 of 2 marked" in assistant.read("/staff/a/hw1/mark")

    first = assistant.client.get("/staff/a/hw1/mark/proof.why").url
    image = assistant.get(re.search(r'<img src="([^"]+)"', assistant.get(first).text)[1])
    assert (image["Content-Type"], image.getvalue()) == ("image/png", photo()) and "sandbox" in image[
        "Content-Security-Policy"
    ]
    second = assistant.post(first, rubric=["1"], reason="No logarithms").url
    pdf = re.search(r"/uploads/\w+\.pdf", assistant.get(second).text)[0]
    assert other.get(pdf)["Content-Disposition"].startswith("attachment") and student.get(pdf).status_code == 404
    assert "Marked 2 / 3" in student.part("1b") and "Cancels the squares 2 / 2" in student.part("1b")

    stale = assistant.hidden(second)
    other.answer(why="Better now.")
    assert assistant.client.post(second, stale | {"points": "0"}).status_code == 409
    assert assistant.post(second, points="4").status_code == 400
    assert "Every answer to 1b is marked" in assistant.follow(assistant.post(second, points="2.5"))
    student.answer(why="Take logs, and cancel.")
    assert "1 of 2 marked" in assistant.read("/staff/a/hw1/mark")
    assert [row["hw1"] for row in course.gradebook().values()] == ["2", "2.5", "0"]


def test_uploads_have_limits(course, serve):
    course.init()
    course.add("hw1", uses=PROOF)
    student = serve(course.root).student(name="hw1")

    def send(content, **fields):
        return student.post("/a/hw1/1", **{"files:proof.why": ("a.png", content), "answer:proof.why": "Mine"} | fields)

    for content, cause in [(b"<svg onload=x>", "is not a JPEG"), (photo() + bytes(MAX_FILE), "larger than 10 MB")]:
        assert cause in (refused := send(content)).text and "Mine" in refused.text
    assert [send(photo(shade)).status_code for shade in (1, 1, 2, 3, 4, 5)] == [303] * 5 + [400]
    assert (
        send(photo(5), remove=re.search(r'"remove" value="(\w+)"', student.get("/a/hw1/1").text)[1]).status_code == 303
    )


def test_a_paper_exam(course, serve):
    course.init()
    course.add("mid", "total = 40", "--versions", 2, uses=PROOF)
    served = serve(course.root)
    student, assistant = served.student(name="mid"), served.assistant("mid")
    assert student.get("/a/mid/1").status_code == 404 and "A proof" not in student.read("/practice")
    assert b"Prove that" in assistant.get("/staff/a/mid/print", what="sheets", format="html").getvalue()
    page, paper = f"/staff/a/mid/enter/{assistant.pk('S1')}", {"answer:proof.error": "0.1587", "points:proof.why": "12"}
    assert assistant.post(page, **paper).status_code == 400
    assert "Sample One: 22 / 40 saved" in assistant.follow(assistant.post(page, version="B", **paper))
    assert "22 / 40" in student.read("/") and "Correct 10 / 10" in student.part("1a")
    assert student.answer(error="0.2").status_code == 404
    table = ("marks.csv", b"id,version,1a,1b\nS2,A,4,30\nS9,A,1,1\n")
    assert "S9" in assistant.follow(assistant.post("/staff/a/mid/enter", file=table, points="on"))
    assert [row["mid"] for row in course.gradebook().values()] == ["22", "34", "0"]
    assert [row["total"] for row in assistant.table("grades.csv")] == ["22", "34", "0"]


def test_two_markers_enter_one_paper_at_once(course, serve):
    course.init()
    course.add("mid", "total = 40", "--versions", 2, uses=PROOF)
    served = serve(course.root)
    staff, assistant, student = served.staff("mid"), served.assistant("mid"), served.student(name="mid")
    page = f"/staff/a/mid/enter/{staff.pk('S1')}"
    empty = {"version": "A", "answer:proof.error": "", "points:proof.error": "", "points:proof.why": ""}
    opened = assistant.hidden(page) | empty
    staff.post(page, **empty | {"points:proof.error": "7"})
    assert assistant.client.post(page, opened | {"points:proof.why": "31"}).status_code == 400
    assistant.client.post(page, opened | {"points:proof.why": "12"})
    assert course.gradebook()["S1"]["mid"] == "19"
    assert student.part("1a").startswith("Marked 7 / 10")

    staff.post(page, **empty | {"points:proof.why": "12"})
    assert course.gradebook()["S1"]["mid"] == "12"


def test_one_assignment_in_another_language_leaves_the_courses_as_it_is(course, serve):
    course.init()
    course.add("hw1")
    course.add("hw2", 'language = "zh"')
    student = serve(course.root).student()
    assert '<html lang="en"' in student.get("/").text and "提交答案" in student.read("/a/hw2/1")


def test_staffs_totals_follow_each_new_mark(course, serve):
    course.init()
    course.add("hw1", uses=PROOF)
    served = serve(course.root)
    staff = served.staff("hw1")
    assert "0 of 3" in staff.read("/staff") and "Sample One – –" in staff.read("/staff/gradebook")
    served.student(name="hw1").answer(error="0.1587")
    served.now += timedelta(hours=1)  # so that the totals are kept
    assert "1 of 3" in staff.read("/staff") and "Sample One 25 1" in staff.read("/staff/gradebook")
    staff.override("S1", "proof.why", "2")
    assert "Sample One 75 3" in staff.read("/staff/gradebook")


def test_a_refused_roster_is_named_as_it_was_uploaded(course, serve):
    staff = serve(course.init(roster=False)).staff()
    staff.client.defaults |= {"HTTP_HOST": "testserver", "HTTP_REFERER": "http://testserver/staff/students"}
    refused = staff.post("/staff/students/roster", "/staff", file=("r.csv", b"id,name\n8,Li Si\n8,Li Wu\n"))
    assert "r.csv:3: the student number 8 is repeated; it is also at r.csv:2" in staff.words(refused)
    assert 'href="http://testserver/staff/students"' in refused.text


def test_a_backup_is_a_course(course, serve, tmp_path):
    course.init()
    course.add("hw1", uses=PROOF)
    served = serve(course.root)
    served.student(name="hw1").post("/a/hw1/1", **{"answer:proof.error": "0.1587", "files:proof.why": ("a", photo())})
    link = served.link()
    ZipFile(io.BytesIO(served.staff().file("backup.zip"))).extractall(tmp_path / "restored")
    student = serve(tmp_path / "restored").stranger("hw1")
    assert "1 / 4" in student.read(link)
    assert student.get(re.search(r"/uploads/\w+", student.get("/a/hw1/1").text)[0]).getvalue() == photo()


def test_a_class_that_was_served_alone_joins_a_course(course, serve):
    served = serve(course.issue())
    served.student().answer(evidence="0.22")
    served.staff().override("S1", "cut.error", "1")
    link = served.link()
    course.init()
    shutil.copytree(course.folder, course.root / "hw0")
    served = serve(course.root)
    assert "2 / 7" in served.stranger().read(link) and "points set to 1" in served.staff().read("/staff/log")


def test_interrupted_work_is_taken_up_again(course, serve):
    from symbayes.web import jobs

    served = serve(course.init())
    job = jobs.enqueue("backup")
    assert jobs._claim() == job
    jobs.run_pending()
    assert "Working" in served.staff().read(f"/staff/jobs/{job.pk}")
    served.now += 2 * jobs.SILENCE
    jobs.run_pending()
    assert "backup.zip" in served.staff().read(f"/staff/jobs/{job.pk}")
