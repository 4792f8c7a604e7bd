"""The real server, in a process of its own."""

import csv
import os
import re
import shutil
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from threading import Semaphore
from urllib.parse import urlencode, urlsplit

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from typer.testing import CliRunner

from symbayes.cli import app
from symbayes.course.folder import ClassFolder
from symbayes.errors import InputError
from symbayes.web.hashers import digest
from symbayes.web.server import connection_limit


class Client:
    def __init__(self, running):
        self.address, self.cookies, self.token = urlsplit(running.url).netloc, {}, ""

    def ask(self, path, form=None):
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}
        headers |= {"Content-Type": "application/x-www-form-urlencoded", "X-CSRFToken": self.token}
        with closing(HTTPConnection(self.address, timeout=120)) as connection:
            connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
            response = connection.getresponse()
            response.text = response.read().decode("utf-8-sig")
        self.cookies |= dict(line.partition(";")[0].split("=") for line in response.headers.get_all("Set-Cookie", []))
        self.token = next(iter(re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', response.text)), self.token)
        return response


def staff_of(running, secret):
    staff = Client(running)
    staff.ask("/staff")
    assert staff.ask("/staff/sign-in", {"secret": secret}).status == 303
    return staff


def links_of(staff):
    return {row["id"]: row["link"] for row in csv.DictReader(staff.ask("/staff/files/links.csv").text.splitlines())}


def test_no_acknowledged_answer_is_lost_when_the_server_is_killed(course, start):
    folder = course.issue("attempts = 1000", count=12)
    first = start(folder, "--processes", 2)
    links, arrived = links_of(staff_of(first, first.secret)), Semaphore(0)

    def work(link):
        student, acknowledged = Client(first), []
        try:
            student.ask(link)
            student.ask("/a/class/1")
            for n in count():
                text = f"0.3{n:04}1"
                if student.ask("/a/class/1", {"answer:screen.evidence": text}).status == 303:
                    acknowledged.append(text)
                    arrived.release()
        except (OSError, HTTPException):
            return acknowledged

    with ThreadPoolExecutor(len(links)) as pool:
        sent = pool.map(work, links.values())
        loaded = all(arrived.acquire(timeout=120) for _ in range(100))
        first.process.kill()
        sent = dict(zip(links, sent, strict=True))
    assert loaded

    second = start(folder)
    assert second.secret is None and "--new-secret" in second.said
    staff = staff_of(second, first.secret)
    pages = re.findall(r'href="(/staff/a/class/student/\d+)"', staff.ask("/staff").text)
    for page, acknowledged in zip(pages, sent.values(), strict=True):
        kept = re.findall(r"<code>(0\.3\d+)</code>", staff.ask(page).text)
        # The answer that was on its way may have been kept too.
        assert kept[: len(acknowledged)] == acknowledged and len(kept) <= len(acknowledged) + 1
    assert Client(second).ask(links["S001"].replace(first.url, "")).status == 303
    assert second.stop() == "" and second.process.returncode == 0


def test_what_cannot_be_served(course, tmp_path):
    folder = str(course.issue())
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            ([folder, "--port", str(taken.getsockname()[1])], "cannot listen"),
            ([folder, "--port", "70000"], "cannot listen"),
            ([folder, "--url", "example.edu"], "whole address"),
            ([str(tmp_path)], "symbayes init"),
            ([str(course.init()), "--port", "0", "--database", "mysql://x"], "PostgreSQL URL"),
        ]:
            result = CliRunner().invoke(app, ["serve", *arguments])
            assert (result.exit_code, cause in result.output) == (2, True), result.output
    assert not Path(folder, "staff", "course.sqlite").exists()  # so the secret is still to be shown


def old_site(folder):
    with closing(sqlite3.connect(folder / "staff" / "site.sqlite")) as db, db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
        db.execute("UPDATE site SET class = ?, staff_secret = ?", (digest(ClassFolder(folder).secret), digest("old")))
    (folder / "staff" / "overrides.csv").write_text("id,part,points,reason\nS1,screen.posterior_2,0.5,Nearly\n")
    (folder / "staff" / "extensions.csv").write_text("id,until,reason\nS2,2030-01-18,Ill\n")
    return folder


@pytest.mark.parametrize("alone", [True, False])
def test_a_site_of_format_1_opens(course, serve, alone):
    folder = old_site(course.issue('due = "2030-01-15"'))
    if not alone:
        folder = folder.rename(course.init() / "class").parent
    served = serve(folder)
    student, staff = served.stranger(), served.staff()
    assert "2.5 / 7" in student.read(f"/enter?key={'1' * 32}")
    assert "Correct" in student.part("1a") and "Incorrect" in student.part("1b") and "2 of 3" in student.part("1b")
    assert "Nearly" in student.part("1c") and "You have opened the solution" in student.read("/a/class/2")
    assert "Extended to 2030-01-18" in served.student("S2").read("/")
    assert "Link replaced" in staff.read("/staff/log") and "1d sent after" in staff.read("/staff/a/class/review")
    assert "No mark has moved" in staff.read("/staff/a/class/changes")
    assert staff.table("links.csv")[0]["link"].endswith("1" * 32)
    assert "2.5 / 7" in serve(folder).student().read("/")  # it is taken over only once


def test_a_class_is_moved_into_a_running_course(course, serve):
    served = serve(course.init())
    folder = old_site(course.issue('due = "2030-01-15"'))
    shutil.copytree(folder, course.root / "broken").joinpath("staff", "site.sqlite").write_text("no database" * 100)
    folder.rename(course.root / "class")
    assert re.search(r"broken.*cannot be used.*Homework class", served.staff().read("/staff"))
    served.upkeep()
    assert "2.5 / 7" in served.student().read("/")


def test_the_secret_of_format_1_still_signs_in(course, serve, monkeypatch):
    from symbayes.web import people

    make_secret = people.make_secret
    monkeypatch.setattr(people, "make_secret", lambda _: make_secret(again=False))
    served = serve(old_site(course.issue()))
    assert served.secret is None
    served.secret = "old"
    assert "S1" in served.staff().read("/staff")


def test_a_database_that_is_newer_or_damaged_is_refused(course, serve):
    path = course.issue() / "staff" / "site.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer"):
        serve(course.folder)
    path.write_text("not a database" * 100)
    with pytest.raises(InputError, match="cannot be used"):
        serve(course.folder)
    serve(course.init())
    MigrationRecorder(connection).record_applied("web", "9999_later")
    assert "newer symbayes" in course.run("gradebook", course.root, code=2)


def test_a_course_moves_to_postgresql(course):
    """Where the tests have no server, the move must fail cleanly."""
    course.run("init", course.root, "--roster", course.home / "roster.csv")
    course.add("hw1")
    (course.home / "a.csv").write_text("id,1a\nS1,0.22\n")
    course.run("grade", course.root / "hw1", course.home / "a.csv", "--out", course.home / "marks")
    if os.environ.get("SYMBAYES_TEST_POSTGRESQL"):
        course.run("init", course.root, "--database", course.databases.create())
        assert not (course.root / "staff" / "course.sqlite").exists()
    else:
        url = f"postgresql:///none?host={course.home}"  # a folder with no socket in it
        assert "cannot be used" in course.run("init", course.root, "--database", url, code=2)
    (course.home / "a.csv").write_text("id,1a\nS2,0.22\n")
    course.run("grade", course.root / "hw1", course.home / "a.csv", "--out", course.home / "marks")
    assert [row["hw1"] for row in course.gradebook().values()] == ["1", "1", "0"]


def test_connections_stay_within_the_limit_of_open_files(monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (256, 256))
    monkeypatch.setattr("resource.setrlimit", lambda *_: None)
    assert connection_limit() == 64
    monkeypatch.setattr("sys.platform", "win32")
    assert connection_limit() < 512
