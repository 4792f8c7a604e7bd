"""Registration, launches, and who is let in as what."""

import re
import time
from urllib.parse import urlencode

import jwt
import pytest

from tests.lti.campus import INSTRUCTOR, LEARNER, LTI, ROLES, Campus, loaded


def signed_in(browser):
    return browser.get("/a/hw1/1").status_code != 403 or browser.get("/staff/a/hw1/").status_code != 403


def test_a_site_with_no_platform_is_closed(site, serve):
    pair = site()
    for served in (lambda: pair.served, lambda: serve(None)):
        stranger = served().stranger()
        for path in ("login", "launch", "jwks", "register", "enter"):
            reply = stranger.get(f"/lti/{path}", iss=pair.campus.url, login_hint="a")
            assert reply.status_code == 404
            assert reply["Content-Security-Policy"].endswith("frame-ancestors 'none'")
            assert not reply.cookies
        assert stranger.client.post("/lti/launch").status_code == 404
    assert pair.campus.calls == []


def test_only_a_launched_browser_is_framed_and_only_by_the_platform(pair):
    policy = "Content-Security-Policy"
    assert pair.served.student("S2").get("/")[policy].endswith("frame-ancestors 'none'")
    student = pair.launch("u1", number="S1")
    assert student.page[policy].endswith(f"frame-ancestors 'self' {pair.campus.url}")
    assert {cookie["samesite"] for name, cookie in student.client.cookies.items() if "framed" not in name} == {"Lax"}
    form = student.form(evidence="0.22")
    assert student.client.post("/a/hw1/1", form, headers={"Origin": pair.campus.url}).status_code == 403


def invitation(pair):
    pair.staff.post("/staff/platforms/new", addresses=f"{pair.campus.url}/my/courses.php")
    return re.search(r"/lti/register\?key=\w+", pair.staff.get("/staff/platforms").text)[0]


def registering(pair, address, campus=None, token="once"):
    query = {"openid_configuration": f"{(campus or pair.campus).url}/configuration", "registration_token": token}
    return pair.staff.read(f"{address}&{urlencode(query)}")


def test_registration_needs_the_key_and_the_platform_that_was_named(site):
    pair = site()
    address = invitation(pair)
    assert "has been used, or has expired" in registering(pair, "/lti/register?key=")
    with Campus() as other:
        assert "not at one of the platform's addresses" in registering(pair, address, other)
        assert other.calls == pair.campus.calls == []
    assert "answered 401" in registering(pair, address, token="wrong\n令牌")
    assert "Registered" in registering(pair, address)
    assert pair.campus.registered["redirect_uris"] == ["http://testserver/lti/launch"]
    assert "has been used" in registering(pair, address)
    assert "Registered the platform" in pair.staff.read("/staff/log")
    address = invitation(pair)
    assert "registered already" in registering(pair, address)
    pair.wait(days=8)
    assert "has expired" in registering(pair, address)


def test_a_platform_that_is_badly_described_is_not_added(site):
    pair = site()
    for change, message in [
        ({"addresses": "moodle.example.edu"}, "begins with https://"),
        ({"addresses": "https://a.example;script-src"}, "begins with https://"),
        ({"addresses": "https://[a"}, "begins with https://"),
        ({"token_url": "http://moodle.example.edu/token"}, "begins with https://"),
        ({"keys_url": ""}, "needed to register by hand"),
    ]:
        assert message in pair.staff.words(pair.staff.post("/staff/platforms/new", **pair.campus.by_hand() | change))
    assert pair.staff.get("/lti/jwks").status_code == 404
    pair.register()
    assert "registered already" in pair.staff.words(pair.staff.post("/staff/platforms/new", **pair.campus.by_hand()))
    assert [sorted(key) for key in pair.staff.get("/lti/jwks").json()["keys"]] == [
        ["alg", "e", "kid", "kty", "n", "use"]
    ]


def test_bad_launches_are_refused_with_a_reason(pair):
    now = int(time.time())
    for claims, message in [
        ({"exp": now - 120}, "expired"),
        ({"iat": now + 600}, "clock"),
        ({"exp": None}, "could not verify"),
        ({"iss": "https://other.example"}, "could not verify"),
        ({"aud": "client-2"}, "could not verify"),
        ({"aud": ["client-1", "client-2"], "azp": "client-2"}, "could not verify"),
        ({"nonce": "0" * 32}, "could not verify"),
        ({"sub": None}, "lacks something"),
        ({"sub": "a\0"}, "lacks something"),
        ({f"{LTI}version": "1.1"}, "lacks something"),
        ({f"{LTI}context": None}, "lacks something"),
        ({f"{LTI}resource_link": "text"}, "lacks something"),
        ({f"{LTI}message_type": "DataPrivacyLaunchRequest"}, "lacks something"),
        ({f"{LTI}roles": [f"{ROLES}membership#Mentor"]}, "neither a student nor a teacher"),
    ]:
        browser = pair.launch("u1", number="S1", **claims)
        assert message in browser.said, claims
        assert browser.page.status_code in (400, 403) and not signed_in(browser)
    stranger = pair.served.stranger()
    assert "not registered" in stranger.read("/lti/login", iss="https://other.example", login_hint="u1")
    assert "not registered" in stranger.read("/lti/login", iss=pair.campus.url, client_id="client-2", login_hint="u1")
    assert "did not sign you in (login_required)" in stranger.words(
        stranger.client.post("/lti/launch", {"error": "login_required"})
    )


def test_forged_tokens_are_refused(pair):
    browser = pair.served.stranger("hw1")
    form = pair.signed(browser, "u1", number="S1")
    header, _, signature = form["id_token"].split(".")
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | {f"{LTI}roles": INSTRUCTOR}
    kid = {"kid": pair.campus.signer.get_kid()}
    other = jwt.encode(claims, loaded(Campus.keys("other")[0]), "RS256", kid)
    tokens = [other, f"{header}.{other.split('.')[1]}.{signature}", jwt.encode(claims, None, "none", kid)]
    tokens += [jwt.encode(claims, "k" * 64, "HS256", kid), "", "a.b.c", "W10.W10.", "令牌"]
    for change in [*({"id_token": token} for token in tokens), {"state": form["state"] + "x"}, {"state": ""}]:
        assert "could not verify" in browser.words(browser.client.post("/lti/launch", form | change)), change
    assert not signed_in(browser)
    assert browser.client.post("/lti/launch", form, follow=True).status_code == 200


def test_a_launch_works_once_and_a_reload_does_not_need_it(pair):
    browser, thief = pair.served.stranger("hw1"), pair.served.stranger("hw1")
    form = pair.signed(browser, "u1", number="S1")
    entrance = thief.client.post("/lti/launch", form).url
    assert "another browser" in thief.read(entrance) and not signed_in(thief)
    landed = browser.client.get(entrance).url
    assert [browser.get(landed).status_code for _ in range(2)] == [200, 200]
    assert "used already" in browser.words(browser.client.post("/lti/launch", form))
    assert "used already" in browser.read(entrance)


def test_a_login_that_is_left_too_long_expires(pair, monkeypatch):
    monkeypatch.setattr("symbayes.web.lti.launches.LOGIN_LIFE", -1)
    assert "expired" in pair.launch("u1").said


def test_two_launches_at_once_leave_an_open_form_good(pair):
    student = pair.launch("u1", number="S1")
    answer, forms = student.form(evidence="0.22"), [pair.signed(student, "u1") for _ in range(2)]
    assert [student.client.post("/lti/launch", form, follow=True).status_code for form in forms] == [200, 200]
    assert student.send(answer).status_code == 303


def test_clocks_may_differ(pair):
    for claims in ({"iat": time.time() + 0.15}, {"iat": time.time() + 45}, {"exp": time.time() - 30}):
        assert pair.launch("u1", number="S1", **claims).page.status_code == 200


def test_keys_are_kept_and_fetched_again_when_they_change(pair, monkeypatch):
    pair.launch("u1", number="S1")
    pair.campus.signer.use("other")
    assert "could not verify" in pair.launch("u1").said
    assert pair.campus.calls.count("/keys") == 1
    monkeypatch.setattr("symbayes.web.lti.launches.KEYS_PAUSE", 0)
    pair.campus.interfere = lambda request: (200, "<html>Down for the night</html>")
    assert "could not fetch the platform's keys" in pair.launch("u1").said
    pair.campus.interfere = lambda request: None
    assert pair.launch("u1").page.status_code == 200


def test_the_sites_key_is_replaced(pair, campus, monkeypatch):
    """The platform refuses marks until it has fetched the new key, and none is lost."""
    monkeypatch.setattr("symbayes.web.lti.calls.generate_key_pair", lambda _: Campus.keys("other"))
    [old] = pair.staff.get("/lti/jwks").json()["keys"]
    assert "was replaced" in pair.staff.follow(pair.staff.post("/staff/platforms"))
    [new] = pair.staff.get("/lti/jwks").json()["keys"]
    assert new["kid"] != old["kid"]
    campus.interfere = lambda request: request.path == "/token" and (401, {"error": "invalid_client"})
    pair.launch("u1", number="S1").answer(evidence="0.22")
    pair.wait()
    campus.interfere = lambda request: None
    campus.signer.set_tool_key_set({"keys": [new]})
    pair.wait(minutes=2)
    assert campus.marks() == {"u1": 1}


def test_a_learner_never_gets_a_staff_page(pair):
    elsewhere = [f"{ROLES}institution/person#Instructor", f"{ROLES}system/person#Administrator"]
    for roles in (LEARNER + elsewhere, LEARNER + INSTRUCTOR):
        assert pair.launch("u1", roles, number="S1").get("/staff/a/hw1/").status_code == 403
    assert not signed_in(pair.launch("u2", elsewhere))
    assert "Only a teacher" in pair.launch("u1", choosing=True).said
    teacher = pair.launch("teacher", INSTRUCTOR, choosing=True)
    assert teacher.get("/staff/students").status_code == 200
    assert pair.launch("u1", browser=teacher).get("/staff/a/hw1/").status_code == 403


def test_each_staff_page_is_closed_to_those_it_is_not_for(pair):
    helper = pair.launch("helper", [*INSTRUCTOR, f"{ROLES}membership/Instructor#TeachingAssistant"])
    student = pair.launch("u1", number="S1")
    assert [person.get("/staff/platforms/marks").status_code for person in (helper, student)] == [200, 403]
    for path in ("", "/new", "/1", "/students"):
        assert [person.get(f"/staff/platforms{path}").status_code for person in (helper, student)] == [403, 403]
    for path in ("/new", "/1", "/students", "/courses/1"):
        assert helper.post(f"/staff/platforms{path}", "/staff", remove="").status_code == 403
        assert pair.staff.client.post(f"/staff/platforms{path}", {"remove": ""}).status_code == 403


def test_a_teacher_of_another_course_gets_nothing_until_it_is_connected(pair):
    other = {"course": "c2", "deployment": "d2"}
    assert "not connected" in pair.launch("u9", **other).said
    teacher = pair.launch("stranger", INSTRUCTOR, **other)
    assert not signed_in(teacher) and pair.numbers() == ["S1", "S2", "2021/CS/03"]
    assert re.search(r'id="code">(\w+)', teacher.page.text)[1] in pair.staff.read("/staff/platforms")
    pair.connect(**other)
    assert teacher.get(teacher.page.redirect_chain[-1][0]).status_code == 200
    assert "Sample One" in pair.launch("u1", number="S1", **other).said


@pytest.mark.parametrize("path", ["/staff/platforms/1", "/staff/platforms/courses/1"])
def test_removal_ends_sessions_and_loses_no_work(pair, path):
    student, teacher = pair.student("u7"), pair.launch("teacher", INSTRUCTOR)
    student.answer(evidence="0.22")
    pair.staff.post(path, "/staff", remove="")
    assert not signed_in(student) and not signed_in(teacher)
    if "courses" not in path:
        pair.register()
    assert "Correct" in pair.connect().launch("u7").part("1a")


def test_a_choice_makes_a_grade_column(pair):
    teacher = pair.launch("teacher", INSTRUCTOR, choosing=True)
    path = teacher.page.redirect_chain[-1][0]
    assert pair.staff.get(path).status_code == 404
    message = re.search(r'name="JWT" value="([^"]+)', teacher.post(path, assignment="hw1").text)[1]
    pair.campus.take_choice({"JWT": message})
    [item] = pair.campus.items
    assert (item["custom"], item["lineItem"]["scoreMaximum"]) == ({"assignment": "hw1"}, 7)
    claims = jwt.decode(message, options={"verify_signature": False})
    assert claims["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "opaque"
    assert claims[f"{LTI}deployment_id"] == "d1"
    pair.campus.enrol("u7", "N7")
    pair.staff.follow(pair.staff.post("/staff/platforms/courses/1", "/staff"))
    assert "N7" in pair.numbers()


def test_an_assignment_that_is_not_open_says_so(site):
    pair = site('opens = "2030-01-11"').register(trusts_numbers="on").connect()
    student = pair.launch("u1", number="S1")
    assert "Not open yet" in student.said and "Not open yet" in pair.launch("u1", assignment="no/such").said
    assert "which this course does not have" in pair.launch("teacher", INSTRUCTOR, assignment="hw9").said
    pair.wait(days=2)
    assert "Screening" in student.read(student.page.redirect_chain[-1][0])
