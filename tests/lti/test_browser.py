"""The whole exchange in Chromium, behind nginx, with third-party cookies blocked.

The platform is at localhost and the site at 127.0.0.1, which a browser takes for different sites.
"""

import json
import shutil
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.lti.campus import INSTRUCTOR, LEARNER
from tests.web.test_browser import nginx  # noqa: F401

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)


@pytest.fixture
def browse(tmp_path):
    """Opens a browser with a user's own settings. ``rule`` is a pair of sites that may have no cookies at all."""
    with sync_playwright() as playwright:
        faults = []

        def open_browser(name, rule=None):
            rules = {"cookies": {rule: {"setting": 2}}} if rule else {}
            settings = {"profile": {"cookie_controls_mode": 1, "content_settings": {"exceptions": rules}}}
            (tmp_path / name / "Default").mkdir(parents=True)
            (tmp_path / name / "Default" / "Preferences").write_text(json.dumps(settings))
            context = playwright.chromium.launch_persistent_context(
                tmp_path / name, executable_path=shutil.which("chromium"), ignore_https_errors=True
            )
            context.set_default_timeout(60_000)
            context.on("weberror", faults.append)
            context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
            return context.pages[0]

        yield open_browser
        assert faults == []


def test_from_registration_to_the_gradebook(course, live, campus, browse, nginx):  # noqa: F811
    def framed(page, address):
        page.goto(f"{campus.url}/frame?{urlencode({'src': address})}")
        return page.frame_locator("iframe")

    def answer(place, part, text):
        place.get_by_role("link", name="Problem 1").first.press("Enter")
        place.locator(f'[name="answer:screen.{part}"]').fill(text)
        place.locator(f'[name="answer:screen.{part}"]').press("Enter")
        expect(place.locator(".edited")).to_have_count(0)

    def arrives(marks):
        running.now += timedelta(seconds=3)
        running.upkeep()
        assert campus.marks() == marks

    course.init(roster=False)
    course.add("hw1")
    (url, proxy), page = nginx, browse("usual")
    proxy(running := live(course.root, url=url))
    campus.enrol("u1", "2030001")

    staff = page.context.new_page()
    staff.goto(f"{url}/staff")
    staff.locator("#secret").fill(running.secret)
    staff.keyboard.press("Enter")
    staff.wait_for_selector("nav")
    staff.goto(f"{url}/staff/platforms/new")
    staff.locator("[name=addresses]").fill(campus.url)
    staff.get_by_role("button", name="Save").click()
    query = urlencode({"openid_configuration": f"{campus.url}/configuration", "registration_token": "once"})
    framed(page, f"{staff.locator('#invitation-1').input_value()}&{query}")
    expect(page).to_have_title("org.imsglobal.lti.close")
    assert campus.registered["jwks_uri"] == f"{url}/lti/jwks"
    campus.signer.set_tool_key_set(staff.request.get(f"{url}/lti/jwks").json())  # it would not trust the certificate

    frame = framed(page, campus.login("teacher", INSTRUCTOR, choosing=True))
    code = frame.locator("#code").inner_text()
    staff.reload()
    staff.locator("li", has_text=code).get_by_role("button", name="Connect").click()
    expect(staff.get_by_role("button", name="Disconnect")).to_be_visible()
    running.upkeep()
    frame.get_by_role("link", name="Continue").press("Enter")
    frame.get_by_role("button", name="Choose").press("Enter")
    expect(frame.locator("h1")).to_have_text("Added")
    assert campus.columns[campus.column()]["scoreMaximum"] == 7

    running.upkeep()
    frame = framed(page, campus.login("u1", LEARNER, number="2030001"))
    answer(frame, "evidence", "0.22")
    expect(frame.locator("#outcome-1a")).to_contain_text("Correct")
    assert page.frames[1].evaluate("document.cookie = 'third=1; SameSite=None; Secure', document.cookie") == ""
    frame.get_by_role("link", name="中文").press("Enter")
    expect(frame.locator("#outcome-1a")).to_contain_text("正确")
    arrives({"u1": 1})
    assert framed(page, f"{url}/staff/students").locator("#secret").count() == 1

    # Someone new, in a window of its own.
    page.goto(campus.login("u2", LEARNER))
    expect(page.get_by_text("being prepared")).to_be_visible()
    running.upkeep()
    page.reload()
    answer(page, "evidence", "0.5")
    arrives({"u1": 1, "u2": 0})
    page.context.close()

    # A browser that allows a frame no cookies of any kind.
    page = browse("strict", rule="127.0.0.1,localhost")
    with page.expect_popup() as opened:
        framed(page, campus.login("u1", LEARNER)).get_by_role("link", name="Open in a new window").press("Enter")
    answer(opened.value, "posterior_1", "9/11")
    arrives({"u1": 2, "u2": 0})
