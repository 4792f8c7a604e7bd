"""The real server, in a process of its own."""

import csv
import re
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
from typer.testing import CliRunner

from symbayes.cli import app
from symbayes.course.folder import ClassFolder
from symbayes.errors import InputError
from symbayes.web.limits import MAX_BODY
from symbayes.web.store import FORMAT, digest


class Client:
    def __init__(self, running):
        self.address, self.headers = urlsplit(running.url).netloc, {}

    def ask(self, path, form=None):
        with closing(HTTPConnection(self.address, timeout=120)) as connection:
            kind = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request("POST" if form else "GET", path, form and urlencode(form), self.headers | kind)
            response = connection.getresponse()
            response.text = response.read().decode("utf-8-sig")
        if cookie := response.headers["Set-Cookie"]:
            self.headers["Cookie"] = cookie.partition(";")[0]
        return response


def staff_of(running, secret, prefix=""):
    staff = Client(running)
    assert staff.ask(f"{prefix}/staff/sign-in", {"secret": secret}).status == 303
    return staff


def links_of(staff, prefix=""):
    rows = csv.DictReader(staff.ask(f"{prefix}/staff/files/links.csv").text.splitlines())
    return {row["id"]: row["link"] for row in rows}


def test_no_acknowledged_answer_is_lost_when_the_server_is_killed(course, start):
    folder = course.issue("attempts = 1000", count=12)
    first = start(folder)
    links, arrived = links_of(staff_of(first, first.secret)), Semaphore(0)

    def work(link):
        student, acknowledged = Client(first), []
        try:
            student.ask(link)
            token = re.search(r'name="token" value="(\w+)"', student.ask("/problem/1").text)[1]
            for n in count():
                text = f"0.3{n:04}1"
                if student.ask("/problem/1", {"token": token, "answer:screen.evidence": text}).status == 303:
                    acknowledged.append(text)
                    arrived.release()
        except (OSError, HTTPException):
            return acknowledged

    with ThreadPoolExecutor(len(links)) as pool:
        sent = pool.map(work, links.values())
        loaded = all(arrived.acquire(timeout=120) for _ in range(200))
        first.process.kill()
        sent = dict(zip(links, sent, strict=True))
    assert loaded

    second = start(folder)
    assert second.secret is None and "--new-secret" in second.said
    staff = staff_of(second, first.secret)
    for student, acknowledged in sent.items():
        kept = re.findall(r"<code>(0\.3\d+)</code>", staff.ask(f"/staff/student?id={student}").text)
        # The answer that was on its way may have been kept too.
        assert kept[: len(acknowledged)] == acknowledged and len(kept) <= len(acknowledged) + 1
    assert Client(second).ask(links["S001"].replace(first.url, "")).status == 303
    assert second.stop() == "" and second.process.returncode == 0


def test_behind_a_proxy(course, start):
    """The address is only printed and put into links. The report is made by the second process."""
    folder = course.issue()
    running = start(folder, "--url", "https://homework.example.edu/one/")
    staff = staff_of(running, running.secret, "/one")
    key = re.fullmatch(r"https://homework\.example\.edu/one/enter\?key=(\w+)", links_of(staff, "/one")["S1"])[1]
    student = Client(running)
    entered = student.ask(f"/one/enter?key={key}")
    assert entered.headers["Location"] == "/one/" and re.search("Secure.*Path=/one", entered.headers["Set-Cookie"])
    for page in (student.ask("/one/problem/1"), student.ask("/one/practice/screen/1"), staff.ask("/one/staff")):
        addresses = re.findall(r'(?:href|src|action|data-preview)="([^"#]+)', page.text)
        assert page.status == 200 and [found for found in addresses if not found.startswith("/one/")] == []
    assert "Class report" in staff.ask("/one/staff/report").text
    assert student.ask("/one/problem/1", {"text": "1" * MAX_BODY}).status == 413

    (folder / "staff" / "class.sqlite").unlink()
    assert Client(running).ask(f"/one/enter?key={key}").status == 503
    logged = running.stop()
    assert str(folder) in logged and key not in logged


def test_what_cannot_be_served(course, tmp_path):
    folder = str(course.issue())
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            ([folder, "--port", str(taken.getsockname()[1])], "cannot listen"),
            ([folder, "--port", "70000"], "cannot listen"),
            ([folder, "--url", "example.edu"], "whole address"),
            ([str(tmp_path)], "class"),
        ]:
            result = CliRunner().invoke(app, ["serve", *arguments])
            assert (result.exit_code, cause in result.output) == (2, True), result.output
    assert not Path(folder, "staff", "site.sqlite").exists()  # so the secret is still to be shown


def test_a_database_of_format_1_opens(course, serve):
    folder = course.issue('due = "2030-01-15"')
    with closing(sqlite3.connect(folder / "staff" / "site.sqlite")) as db, db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
        db.execute("UPDATE site SET class = ?", (digest(ClassFolder(folder).secret),))
    served = serve(folder)
    student, staff = served.stranger(), served.staff()
    assert "2 / 7" in student.read(f"/enter?key={'1' * 32}")
    assert "Correct" in student.part("1a") and "Incorrect" in student.part("1b") and "2 of 3" in student.part("1b")
    assert "You have opened the solution" in student.read("/problem/2")
    assert "Link replaced" in staff.read("/staff/log") and "screen.decision = 1" in staff.read("/staff/review")
    assert "changed: 0" in staff.words(staff.post("/staff/regrade", "/staff"))


def test_a_database_that_is_newer_or_damaged_is_refused(course, serve):
    path = course.issue() / "staff" / "site.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    with pytest.raises(InputError, match="newer"):
        serve(course.folder)
    path.write_text("not a database" * 100)
    with pytest.raises(InputError, match="cannot be used"):
        serve(course.folder)
