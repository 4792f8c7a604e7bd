"""Links, sessions, roles, forms, limits, and text that stays text."""

import re
from datetime import timedelta

import pytest

from symbayes.web import people
from symbayes.web.limits import BURST, MAX_BODY, RATE, Limiter
from symbayes.web.urls import urlpatterns

OPEN = {"asset", "home", "sign_in", "assignments"}
# What a teaching assistant may open. Every other page under /staff is the instructor's.
ASSISTANTS = {"progress", "review_list", "changes", "report", "files", "class_file", "print_papers", "upload", "job"}
ASSISTANTS |= {"job_file", "work_page", "override", "queues", "mark_next", "mark", "entries", "entry", "password"}


@pytest.fixture
def served(course, serve):
    return serve(course.issue('due = "2030-01-15"'))


def routes():
    values = {"name": "class", "exercise": "screen", "file": "links.csv"}
    for pattern in urlpatterns:
        if hasattr(pattern, "name"):
            path = re.sub(r"<(?:int:)?(\w+)>", lambda found: values.get(found[1], "1"), f"/{pattern.pattern}")
            yield from ((pattern.name, method, path) for method in {"GET", "POST"} & {*pattern.callback.methods})


def test_every_page_is_closed_to_those_it_is_not_for(served):
    stranger, student, assistant = served.stranger(), served.student(), served.assistant()

    def code(person, method, path, page):
        return (person.post(path, page) if method == "POST" else person.client.get(path)).status_code

    for view, method, path in routes():
        if view not in OPEN:
            assert code(stranger, method, path, "/staff") == (404 if view.startswith("library") else 403), path
        if path.startswith("/staff") and view not in OPEN:
            assert code(student, method, path, "/") == 403, path
            if view not in {*ASSISTANTS, "sign_out"}:
                assert code(assistant, method, path, "/staff") == 403, path
    assert [person.get("/a/class~trial/1").status_code for person in (student, assistant)] == [403, 403]


def test_every_form_needs_its_token_and_its_own_site(served):
    staff, student, others = served.staff(), served.student(), served.student("S2").hidden("/")
    for view, method, path in routes():
        if method == "POST" and not view.startswith("library"):
            person, page = (staff, "/staff") if path.startswith("/staff") else (student, "/")
            foreign = {"Origin": "http://other.example"}
            for data, headers in [({}, {}), (others, {}), (person.hidden(page), foreign)]:
                assert person.client.post(path, data, headers=headers).status_code == 403, path


def test_a_link_leaves_the_address_at_once(served):
    link = served.staff().table("links.csv")[0]["link"]
    key = re.fullmatch(r"http://testserver/enter\?key=([0-9a-f]{32})", link)[1]
    person = served.stranger()
    response = person.client.get(link)
    assert (response.status_code, response.url) == (303, "/")
    assert response["Referrer-Policy"] == "same-origin" and response["Cache-Control"] == "no-store"
    assert all(cookie["httponly"] and cookie["samesite"] == "Lax" for cookie in response.cookies.values())
    assert key not in person.get("/a/class/1").text + str(response.cookies)
    assert [served.stranger().get(bad).status_code for bad in (link[:-1], "/enter", "/enter?key=%00'")] == [
        403,
        403,
        400,
    ]


def test_a_replaced_link_ends_and_the_work_stays(served):
    old, student, staff = served.link(), served.student(), served.staff()
    student.answer(evidence="0.22")
    page = f"/staff/students/{staff.pk('S1')}"
    staff.post(page)  # only the button replaces it
    assert served.link() == old
    staff.post(page, reissue="")
    assert (student.get("/a/class/1").status_code, student.get(old).status_code) == (403, 403)
    assert "Correct" in served.student().part("1a") and "Link replaced" in staff.read("/staff/log")


def test_a_page_of_one_student_cannot_be_sent_as_another(served):
    student = served.student()
    form = student.form(evidence="0.31415")
    student.get(served.link("S2"))
    assert student.send(form).status_code == 403


def test_signing_out(served):
    student, staff, thief = served.student(), served.staff(), served.stranger()
    student.post("/leave", "/")
    assert student.get("/a/class/1").status_code == 403
    staff.get(served.link())
    assert [staff.get(path).status_code for path in ("/a/class/1", "/staff/log")] == [200, 200]
    thief.client.cookies.load({name: cookie.value for name, cookie in staff.client.cookies.items()})
    staff.post("/staff/sign-out", "/staff")
    assert thief.get("/staff/log").status_code == 403


def test_the_staff_secret(served, course):
    for wrong in ("", served.secret[:-1], "密"):
        assert served.stranger().post("/staff/sign-in", "/staff", secret=wrong).status_code == 403
    files = [path for path in (course.folder / "staff").iterdir() if path.is_file()]
    assert all(served.secret.encode() not in path.read_bytes() for path in files)
    assert people.make_secret(again=False) is None
    early = served.staff()
    served.now += timedelta(hours=12)
    late, assistant = served.staff(), served.assistant()
    assert [person.get("/staff/log").status_code for person in (early, late)] == [403, 200]
    assert people.make_secret(again=True) != served.secret
    assert [person.get("/staff/a/class/").status_code for person in (late, assistant)] == [403, 403]


def test_an_assistants_account(served):
    staff = served.staff()
    staff.post("/staff/accounts", username="Mei", role="assistant")
    invitation = re.search(r'/staff/invitation/(\d+)[^"]+', staff.get("/staff/accounts").text)
    assistant = served.stranger()
    assert "too short" in assistant.words(assistant.post(invitation[0], password="short"))
    assistant.post(invitation[0], password="a long enough phrase")
    assert served.stranger().get(invitation[0]).status_code == 403
    again = served.stranger()
    again.post("/staff/sign-in", "/staff", username="mei", secret="a long enough phrase")
    again.override("S1", "cut.error", "1")
    assert "mei S1 cut.error: points set to 1" in staff.read("/staff/log")
    assert "/enter" not in again.get(again.work("S1")).text
    staff.post(f"/staff/accounts/{invitation[1]}", "/staff", close="")
    assert again.get("/staff/a/class/").status_code == 403


def test_names_and_answers_stay_text(served):
    markup = "\"'></textarea><b>x</b>{{7*7}}$\\href{a}{b}$"
    student, staff = served.student("S2"), served.staff()
    student.answer(evidence=markup)
    student.answer(2, H_1_2=markup)
    staff.override("S2", "cut.error", "1", reason=markup)
    staff.post("/staff/accounts", course=markup)
    pages = [student.get(path) for path in ("/", "/a/class/1", "/a/class/2")]
    pages += [student.get("/a/class/practice/screen/1", **{"answer:screen.evidence": markup})]
    pages += [student.post("/a/class/1/preview", "/", field="answer:screen.decision", text=markup)]
    pages += [student.client.post("/a/class/1", {"answer:screen.evidence": markup})]
    paths = ("", "/a/class/review", "/log", "/a/class/report", "/students", "/gradebook", "/accounts")
    pages += [staff.get(f"/staff{path}") for path in paths] + [
        staff.get("/staff", q=markup),
        staff.get(staff.work("S2")),
    ]
    assert [page.request["PATH_INFO"] for page in pages if re.search("<b>x|<b>样例", page.text)] == []
    assert markup in staff.read(staff.work("S2"))
    assert staff.table("links.csv")[2]["name"] == staff.table("gradebook.csv")[2]["name"] == "'=1+1"


def test_bad_requests_get_a_page(served):
    student, staff = served.student(), served.staff()
    paths = (
        "/a/class/0",
        "/a/class/3",
        "/a/class/" + "9" * 5000,
        "/nothing",
        "/assets/app.py",
        "/a/none/",
        "/uploads/x",
    )
    for path in (*paths, "/a/class/practice/none", "/a/class/practice/screen/10000"):
        assert (student.get(path).status_code, "no such page" in student.read(path)) == (404, True), path
    paths = (
        "files/course.sqlite",
        "a/class/student/99",
        f"students/{'9' * 30}",
        "exercises/show?use=own:../x",
        "jobs/9/x",
    )
    assert [staff.get(f"/staff/{path}").status_code for path in paths] == [404] * 5
    assert student.answer(evidence="1" * (MAX_BODY + 1)).status_code == 413
    assert student.post("/a/class/1/preview", "/", text="1" * MAX_BODY).status_code == 413
    assert student.send(student.form(evidence="0.3\x00") | {"turns": "x"}).status_code == 303
    assert "2 of 3" in student.part("1a")


def test_one_students_haste_slows_nobody_else(served, monkeypatch):
    hasty, other = served.student(), served.student("S2")
    token, form = hasty.hidden("/"), hasty.form(evidence="0.22")
    monkeypatch.setattr("symbayes.web.limits.BURST", 20)
    monkeypatch.setattr("symbayes.web.limits.SLICE", 100)
    monkeypatch.setattr("symbayes.web.middleware.monotonic", lambda: 1e9)
    monkeypatch.setattr("symbayes.web.startup.site.limiter", Limiter())
    preview = token | {"field": "answer:screen.evidence", "text": "1"}
    codes = [hasty.client.post("/a/class/1/preview", preview).status_code for _ in range(21)]
    assert (codes[0], codes[-1]) == (200, 429)
    assert hasty.send(form).status_code == 303
    refused = [hasty.send(form) for _ in range(20)][-1]
    assert refused.status_code == 429 and int(refused["Retry-After"]) > 0 and "0.22" in refused.text
    assert other.get("/").status_code == 200


def test_the_allowance():
    limiter = Limiter()
    assert sum(not limiter.wait("a", 0) for _ in range(2 * BURST)) == BURST
    assert sum(not limiter.wait("a", 2) for _ in range(BURST)) == 2 * RATE
    limiter.wait("b", 0)
    limiter.charge("b", 0.505)
    assert sum(not limiter.wait("b", 0) for _ in range(BURST)) == BURST - 51
