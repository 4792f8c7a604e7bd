"""Links, sessions, forms, limits, and text that stays text."""

import re
from datetime import timedelta

import pytest

from symbayes.web.limits import BURST, MAX_BODY, RATE, Limiter

OPEN = {"asset", "student.home", "staff.sign_in", "staff.progress"}


@pytest.fixture
def served(course, serve):
    return serve(course.issue('due = "2030-01-15"'))


def routes(served):
    for rule in served.app.url_map.iter_rules():
        path = rule.rule.replace("<int:number>", "1").replace(
            "<name>", "links.csv" if "staff" in rule.rule else "screen"
        )
        yield from ((rule.endpoint, method, f"{path}?id=S2") for method in rule.methods & {"GET", "POST"})


def test_every_page_is_closed_to_those_it_is_not_for(served):
    stranger, student = served.stranger(), served.student()
    token = student.hidden("/")
    for endpoint, method, path in routes(served):
        if endpoint not in OPEN:
            assert stranger.client.open(path, method=method).status_code == 403, path
        if endpoint.startswith("staff."):
            assert "Staff secret" in student.client.open(path, method=method, data=token).text, path


def test_every_form_needs_its_token_and_its_own_site(served):
    people = {"staff": served.staff(), "student": served.student()}
    others = served.student("S2").hidden("/")
    for endpoint, method, path in routes(served):
        if method == "POST" and endpoint != "staff.sign_in":
            person = people["staff" if endpoint.startswith("staff.") else "student"]
            own = person.hidden("/staff" if person is people["staff"] else "/")
            for data, site in [({}, "same-origin"), ({"token": "é"}, "none"), (others, "none"), (own, "same-site")]:
                assert person.client.post(path, data=data, headers={"Sec-Fetch-Site": site}).status_code == 403, path


def test_a_link_leaves_the_address_at_once(served):
    link = served.link()
    key = re.fullmatch(r"http://localhost/enter\?key=([0-9a-f]{32})", link)[1]
    person = served.stranger()
    response = person.client.get(link)
    assert (response.status_code, response.location) == (303, "/")
    assert response.headers["Referrer-Policy"] == "no-referrer" and response.headers["Cache-Control"] == "no-store"
    assert "HttpOnly" in response.headers["Set-Cookie"] and "SameSite=Lax" in response.headers["Set-Cookie"]
    assert key not in person.get("/problem/1").text
    assert link == served.link() != served.link("S2")
    assert [served.stranger().get(bad).status_code for bad in (link[:-1], "/enter", "/enter?key=%00'")] == [403] * 3


def test_a_replaced_link_ends_and_the_work_stays(served):
    old, student = served.link(), served.student()
    student.answer(evidence="0.22")
    served.staff().post("/staff/student/link?id=S1", "/staff")
    assert (student.get("/problem/1").status_code, student.get(old).status_code) == (403, 403)
    assert "Correct" in served.student().part("1a")
    assert "Link replaced" in served.staff().read("/staff/log")


def test_students_see_only_their_own_work(served):
    served.student().answer(evidence="0.31415")
    other = served.student("S2")
    assert all("0.31415" not in other.get(f"{path}?id=S1&student=S1").text for path in ("/", "/problem/1"))


def test_signing_out(served):
    student, staff = served.student(), served.staff()
    student.post("/leave", "/")
    assert student.get("/problem/1").status_code == 403
    signed_in = served.stranger().client.post("/staff/sign-in", data={"secret": f" {served.secret}\n"})
    name, key = signed_in.headers["Set-Cookie"].partition(";")[0].split("=")
    staff.client.set_cookie(name, key)
    staff.post("/staff/sign-out", "/staff")
    staff.client.set_cookie(name, key)
    assert staff.get("/staff/log").status_code == 403


def test_the_staff_secret(served):
    store = served.site.watch.store
    for wrong in ("", served.secret[:-1], "密"):
        assert served.stranger().client.post("/staff/sign-in", data={"secret": wrong}).status_code == 403
    assert all(served.secret.encode() not in path.read_bytes() for path in store.path.parent.iterdir())
    assert store.make_secret(again=False) is None
    early = served.staff()
    served.now += timedelta(hours=12)
    late = served.staff()
    assert [person.get("/staff/log").status_code for person in (early, late)] == [403, 200]
    assert store.make_secret(again=True) != served.secret
    assert late.get("/staff/log").status_code == 403


def test_names_and_answers_stay_text(served):
    markup = "\"'></textarea><b>x</b>{{7*7}}$\\href{a}{b}$"
    student, staff = served.student("S2"), served.staff()
    student.answer(evidence=markup)
    student.answer(2, H_1_2=markup)
    staff.post("/staff/student/override?id=S2", "/staff", part="cut.error", points="1", reason=markup)
    pages = [student.get(path) for path in ("/", "/problem/1", "/problem/2")]
    pages += [student.get("/practice/screen/1", query_string={"answer:screen.evidence": markup})]
    pages += [student.post("/problem/1/preview", "/", field="answer:screen.decision", text=markup)]
    pages += [student.client.post("/problem/1", data={"answer:screen.evidence": markup})]
    pages += [staff.get(f"/staff{path}") for path in ("", "/review", "/log", "/report", "/student?id=S2")]
    assert [page.request.path for page in pages if re.search("<b>x|<b>样例", page.text)] == []
    assert markup in staff.read("/staff/student?id=S2")
    assert staff.table("links.csv")[2]["name"] == "'=1+1"
    assert "2021/CS/03" in staff.read(re.findall(r'href="(/staff/student[^"]*)"', staff.get("/staff").text)[2])


def test_bad_requests_get_a_page(served):
    student, staff = served.student(), served.staff()
    for path in (
        "/problem/0",
        "/problem/3",
        "/problem/" + "9" * 5000,
        "/nothing",
        "/assets/app.py",
        "/practice/none",
        "/practice/screen/10000",
    ):
        assert (student.get(path).status_code, "no such page" in student.read(path)) == (404, True), path
    assert [staff.get(path).status_code for path in ("/staff/files/site.sqlite", "/staff/student?id=x")] == [404, 404]
    assert student.answer(evidence="1" * MAX_BODY).status_code == 413
    assert student.send(student.form(evidence="0.3\x00") | {"turns": "x"}).status_code == 303
    assert "2 of 3" in student.part("1a")


def test_one_students_haste_slows_nobody_else(served, monkeypatch):
    hasty, other = served.student(), served.student("S2")
    token, form = hasty.hidden("/"), hasty.form(evidence="0.22")
    monkeypatch.setattr("symbayes.web.limits.BURST", BURST)
    monkeypatch.setattr("symbayes.web.access.monotonic", lambda: 1e9)
    preview = token | {"field": "answer:screen.evidence", "text": "1"}
    codes = [hasty.client.post("/problem/1/preview", data=preview).status_code for _ in range(BURST + 1)]
    assert (codes[0], codes[-1]) == (200, 429)
    assert hasty.send(form).status_code == 303
    refused = [hasty.send(form) for _ in range(BURST)][-1]
    assert refused.status_code == 429 and int(refused.headers["Retry-After"]) > 0 and "0.22" in refused.text
    assert other.get("/").status_code == 200


def test_the_allowance():
    limiter = Limiter()
    assert sum(not limiter.wait("a", 0) for _ in range(2 * BURST)) == BURST
    assert sum(not limiter.wait("a", 2) for _ in range(BURST)) == 2 * RATE
    limiter.wait("b", 0)
    limiter.charge("b", 0.505)
    assert sum(not limiter.wait("b", 0) for _ in range(BURST)) == BURST - 51
