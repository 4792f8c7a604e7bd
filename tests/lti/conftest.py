"""A site with one assignment, and a platform on the loopback address."""

from datetime import timedelta

import pytest

from tests.lti.campus import INSTRUCTOR, LEARNER, Campus
from tests.web.conftest import course, databases, live, serve  # noqa: F401

TOOL = "http://testserver"


@pytest.fixture
def campus():
    with Campus() as running:
        yield running


class Pair:
    """The site in this process, and the platform."""

    def __init__(self, served, campus):
        self.served, self.campus, self.staff = served, campus, served.staff("hw1")

    def register(self, **fields):
        reply = self.staff.post("/staff/platforms/new", **self.campus.by_hand() | fields)
        assert reply.status_code == 303, self.staff.words(reply)
        self.campus.meet(TOOL, self.staff.get("/lti/jwks").json())
        return self

    def signed(self, browser, user, role=LEARNER, **options):
        """Return the form that the platform would have the browser post."""
        reply = browser.client.get(self.campus.login(user, role, **options))
        return self.campus.authorize(browser.client.get(reply.url).url)

    def launch(self, user, role=LEARNER, browser=None, **options):
        """Return a browser, whose ``page`` is where the launch ended."""
        browser = browser or self.served.stranger("hw1")
        browser.page = browser.client.post("/lti/launch", self.signed(browser, user, role, **options), follow=True)
        browser.said = browser.words(browser.page)
        return browser

    def connect(self, **options):
        from symbayes.web.lti.models import Context

        self.launch("teacher", INSTRUCTOR, **options)
        self.staff.follow(self.staff.post(f"/staff/platforms/courses/{Context.objects.latest('pk').pk}", "/staff"))
        return self

    def student(self, user, **options):
        browser = self.launch(user, **options)
        if browser.page.status_code == 503:
            self.served.upkeep()
        return browser

    def wait(self, **time):
        """Let time pass, and do the work that falls due."""
        self.served.now += timedelta(**time or {"seconds": 3})
        self.served.upkeep()

    def numbers(self):
        from symbayes.web import people

        return [person.number for person in people.students()]


@pytest.fixture
def site(course, serve, campus, monkeypatch):  # noqa: F811
    """Opens a site that knows no platform yet. The first part's answer is 0.22, for one point of seven."""
    monkeypatch.setattr("symbayes.web.lti.calls.generate_key_pair", lambda _: Campus.keys("tool"))
    monkeypatch.setattr("symbayes.web.lti.launches._keys", {})

    def open_site(rules="", roster=True):
        course.init(roster)
        course.add("hw1", rules)
        return Pair(serve(course.root), campus)

    return open_site


@pytest.fixture
def pair(site):
    return site().register(trusts_numbers="on").connect()
