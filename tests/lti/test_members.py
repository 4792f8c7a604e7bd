"""The platform's roster, and which student an account is."""

import re

from tests.lti.campus import INSTRUCTOR


def fields(pair):
    """Return the numbers that the page of matches offers, by the names of their fields."""
    return dict(re.findall(r'name="(student-\d+)" value="([^"]*)"', pair.staff.get("/staff/platforms/students").text))


def test_someone_new_gets_a_variant_on_the_first_visit(pair):
    student = pair.student("u7", number="2030007", name="<i>新生</i>\0")
    student.answer(evidence="0.22")
    assert "Correct" in pair.launch("u7", number="changed", name="Changed").part("1a")
    assert "&lt;i&gt;新生" in student.get("/").text
    pair.student("u8", number="$Person.sourcedId")
    assert pair.numbers()[3] == "2030007" and re.fullmatch(r"lti-\w{10}", pair.numbers()[4])


def test_a_trusted_number_is_the_student_of_the_roster(pair):
    pair.served.student("S1", "hw1").answer(evidence="0.22")
    assert "Correct" in pair.launch("u1", number="s1").part("1a")
    assert "Which student are you?" in pair.launch("u2", number="S1").said
    assert len(pair.numbers()) == 3 and list(fields(pair).values()) == [""]


def test_nobody_takes_over_work_by_what_they_can_edit(site):
    pair = site().register().connect()
    for n, claim in enumerate([{"number": "S1"}, {"email": "One@example.edu"}, {"name": "Sample One"}]):
        browser = pair.launch(f"u{n}", **claim)
        assert "Which student are you?" in browser.said and browser.get("/a/hw1/1").status_code == 403
    assert "Which student are you?" in pair.launch("u2", name="Someone Else").said
    assert len(pair.numbers()) == 3 and set(fields(pair).values()) == {""}


def test_a_private_link_proves_who_someone_is(site):
    pair = site().register().connect()
    student, other = (pair.launch(user, email="one@example.edu") for user in ("u1", "u2"))
    here, there = (browser.page.redirect_chain[-1][0] for browser in (student, other))
    assert "not valid" in student.words(student.post(here, link="0" * 32))
    assert student.post(here, link=f" https://homework.example.edu{pair.served.link('S1')} ").status_code == 303
    assert "Sample One" in pair.launch("u1").said
    assert "already matched" in other.words(other.post(there, link=pair.served.link("S1")))


def test_staff_confirm_matches_at_once_and_can_undo_one(site, campus):
    campus.enrol("u1", "S1")
    campus.enrol("u2", "S2")
    campus.enrol("u3", "2021/CS/03")
    pair = site().register().connect()
    offered = {number: name for name, number in fields(pair).items()}
    form = {offered["S1"]: "S1", offered["S2"]: "S9", offered["2021/CS/03"].replace("student", "new"): "on"}
    assert "S9 is not on the roster" in pair.staff.follow(pair.staff.post("/staff/platforms/students", **form))
    student = pair.launch("u1")
    assert "Sample One" in student.said and pair.numbers()[3].startswith("lti-")
    student.answer(evidence="0.22")
    pair.wait()
    assert campus.marks() == {"u1": 1}
    pair.staff.post("/staff/platforms/students", undo="S1")
    pair.staff.post("/staff/platforms/1", **campus.by_hand(), trusts_numbers="on")
    pair.wait()
    assert student.get("/a/hw1/1").status_code == 403 and "Which student" in pair.launch("u1").said
    assert campus.marks() == {"u1": None} and "S2" in pair.launch("u2").read("/")
    assert "No longer matched" in pair.staff.read("/staff/log")


def test_every_page_of_the_roster_is_read(site, campus):
    for n in range(120):
        campus.enrol(f"u{n}", f"N{n}", name="张伟")
    campus.enrol("teacher", roles=INSTRUCTOR)
    campus.enrol("gone", status="Inactive")
    pair = site(roster=False).register().connect()
    assert pair.numbers() == [f"N{n}" for n in range(120)]

    def read_again():
        pair.served.now = pair.served.now.replace(minute=pair.served.now.minute + 1)
        pair.staff.follow(pair.staff.post("/staff/platforms/courses/1", "/staff"))
        return pair.staff.read("/staff/platforms")

    leaver = campus.members["c1"].pop(0)
    campus.interfere = lambda request: request.get_data.get("page") == "3" and (500, {"error": "busy"})
    assert "answered 500" in read_again() and len(pair.numbers()) == 120
    campus.interfere = lambda request: "members" in request.path and (200, {"members": []})
    assert "answered" not in read_again() and len(pair.numbers()) == 120
    loop = ("Link", f'<{campus.url}/c1/members>; rel="next"')
    campus.interfere = lambda request: "members" in request.path and (200, {"members": []}, loop)
    assert "too long" in read_again()
    campus.interfere = lambda request: None
    assert "Students: 119" in read_again() and "N0" not in pair.numbers()
    campus.members["c1"].append(leaver)
    assert "Students: 120" in read_again() and "N0" in pair.numbers()


def test_someone_whom_staff_dropped_stays_out(pair):
    pair.launch("u1", number="S1")
    pair.staff.post(f"/staff/students/{pair.staff.pk('S1')}", drop="")
    assert "has been closed" in pair.launch("u1").said
    pair.launch("teacher", INSTRUCTOR)
    account = re.search(r'action="(/staff/accounts/\d+)', pair.staff.get("/staff/accounts").text)[1]
    pair.staff.post(account, "/staff", close="")
    assert "has been closed" in pair.launch("teacher", INSTRUCTOR).said


def rights(person):
    """Return whether they have an assistant's pages, and an instructor's."""
    return [person.get(path).status_code == 200 for path in ("/staff/a/hw1/", "/staff/students")]


def test_moodles_non_editing_teacher_is_never_an_instructor(pair, campus):
    early = pair.launch("early", INSTRUCTOR)
    assert rights(early) == [True, False]
    for user in ("early", "late"):
        campus.enrol(user, user, roles=["Learner"])
    pair.wait(minutes=16)
    assert rights(early) == rights(pair.launch("late", INSTRUCTOR)) == [True, False]
    pair.wait(minutes=16)
    assert pair.numbers() == ["S1", "S2", "2021/CS/03"]


def test_an_instructor_is_one_by_deep_linking_or_while_the_roster_says_so(pair, campus):
    assert rights(pair.launch("teacher", INSTRUCTOR, choosing=True)) == [True, True]
    assert rights(pair.launch("teacher", INSTRUCTOR)) == [True, False]
    campus.enrol("teacher", roles=INSTRUCTOR)
    pair.wait(minutes=16)
    assert rights(teacher := pair.launch("teacher", INSTRUCTOR)) == [True, True]
    campus.members["c1"][0]["roles"] = ["Learner"]
    pair.wait(minutes=16)
    assert rights(teacher) == [True, False]


def test_an_instructor_of_an_earlier_release_must_prove_it_again(pair, course, serve):
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from symbayes.web.models import Person

    pair.launch("teacher", INSTRUCTOR, choosing=True)
    MigrationExecutor(connection).migrate([("lti", "0001_initial")])
    serve(course.root)
    assert list(Person.objects.exclude(role="student").order_by("pk").values_list("role", flat=True)) == [
        "instructor",
        "assistant",
    ]


def test_an_unverified_address_does_not_capture_a_later_roster(pair):
    from symbayes.tables.records import Student
    from symbayes.web import people

    pair.launch("u7", number="N7", email="later@example.edu")
    people.admit([Student("later@example.edu", "Sample Later")])
    assert pair.numbers()[3:] == ["N7", "later@example.edu"]
