"""A small course, a site on it, and people who use it through its forms.

With SYMBAYES_TEST_POSTGRESQL set to a server's URL, every course keeps its records in a new database there.
"""

import csv
import io
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from html import unescape
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.signals import got_request_exception
from django.test import Client
from typer.testing import CliRunner
from waitress import wasyncore

from symbayes.cli import app
from symbayes.jobs.generate import generate
from symbayes.web import startup
from symbayes.web.layout import Layout
from symbayes.web.server import page_server
from symbayes.web.worker import Worker

startup.configure()
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the tests' thread

ROOT = Path(__file__).parents[2]
# The lecture's cell: p(x) = 0.22, posteriors 9/11 and 2/11, class 1.
SCREEN = """
title = { en = "Screening", zh = "筛查" }
statement.en = 'The priors are ${{prior_1}}$ and ${{prior_2}}$, the densities ${{a}}$ and ${{b}}$.'
statement.zh = '先验概率为 ${{prior_1}}$ 和 ${{prior_2}}$，密度为 ${{a}}$ 和 ${{b}}$。'
model.class = [{ prior = "p", likelihood = "a" }, { prior = "1 - p", likelihood = "b" }]
part = [
  { step = "evidence", prompt = "Find the evidence." },
  { step = "posterior_1", prompt = "Find the first posterior." },
  { step = "posterior_2", prompt = "Find the second posterior." },
  { step = "decision", prompt = "Decide." },
]
[draw]
p = { from = 0.6, to = 0.95, step = 0.01, textbook = 0.9 }
a = { from = 0.11, to = 0.35, step = 0.01, textbook = 0.2 }
b = { from = 0.4, to = 0.95, step = 0.05, textbook = 0.4 }
"""
# N(0, 1) against N(2, 1) with equal priors: the boundary is x = 1, and the error Φ(-1) = 0.158655.
CUT = """
title = "One cut"
statement = 'Two equally likely normal classes have the means $0$ and $2$ and the variance $1$.'
figures = ["densities"]
model.class = [{ normal = { mean = 0, variance = 1 } }, { normal = { mean = 2, variance = 1 } }]
part = [
  { step = "H_1_2", kind = "working", prompt = "Derive the boundary.", points = 2 },
  { step = "error", prompt = "Find the error." },
]
"""
ROSTER = 'id,name,email\nS1,Sample One,one@example.edu\nS2,"<b>样例</b>",\n2021/CS/03,=1+1,\n'
BEFORE = datetime(2030, 1, 10, tzinfo=UTC)


PROOF = """
title = "A proof"
statement = 'Two normal classes have the means $0$ and $2$ and the variance $1$.'
model.class = [{ normal = { mean = 0, variance = 1 } }, { normal = { mean = 2, variance = 1 } }]
[[part]]
step = "error"
prompt = "Find the error."
[[part]]
name = "why"
kind = "manual"
prompt = "Prove that the boundary is the midpoint."
rubric = [{ points = 1, text = "Takes logarithms" }, { points = 2, text = "Cancels the squares" }]
"""
POSTGRESQL = os.environ.get("SYMBAYES_TEST_POSTGRESQL")


class Databases:
    """Gives a folder an empty database. It is copied from a template, since migrating takes a while."""

    def __init__(self, home):
        self.template, self.made = home / "template.sqlite", []
        startup.connect("default", self.create() if POSTGRESQL else self.template)
        startup.disconnect("default")

    def sql(self, statement):
        import psycopg

        with psycopg.connect(POSTGRESQL, autocommit=True) as server:
            server.execute(statement)

    def create(self):
        name = f"test_{uuid4().hex}"
        self.sql(f"CREATE DATABASE {name}" + (f" TEMPLATE {self.made[0]}" if self.made else ""))
        self.made.append(name)
        return urlsplit(POSTGRESQL)._replace(path=f"/{name}").geturl()

    def give(self, folder):
        layout = Layout(folder)
        layout.staff.mkdir(parents=True, exist_ok=True)
        if POSTGRESQL and not layout.has_records:
            layout.database_url.write_text(self.create())
        elif not layout.has_records:
            shutil.copy(self.template, layout.database)


@pytest.fixture(scope="session")
def databases(tmp_path_factory):
    made = Databases(tmp_path_factory.mktemp("databases"))
    yield made
    startup.disconnect("default")
    for name in made.made:
        made.sql(f"DROP DATABASE {name} WITH (FORCE)")


class Course:
    """``folder`` is a class on its own, and ``root`` a course."""

    def __init__(self, home, databases):
        self.home, self.folder, self.root, self.databases = home, home / "class", home / "course", databases
        for name, text in {"screen.toml": SCREEN, "cut.toml": CUT, "proof.toml": PROOF, "roster.csv": ROSTER}.items():
            (home / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        path = self.home / name
        assert old in path.read_text(encoding="utf-8")
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")

    def pinned(self):
        """Numbers that are drawn, and come out as the textbook's."""
        path = self.home / "screen.toml"
        path.write_text(re.sub(r"from = .*textbook = (\S+)", r"choose = [\1]", SCREEN), encoding="utf-8")
        return self

    def assignment(self, rules="", numbers="textbook", uses=None, title="Homework"):
        uses = uses or f'{{ use = "screen", numbers = "{numbers}" }}, {{ use = "cut" }}'
        text = f'title = "{title}"\ntimezone = "UTC"\n{rules}\nexercise = [{uses}]'
        (self.home / "work.toml").write_text(text, encoding="utf-8")
        return self.home / "work.toml"

    def issue(self, rules="", numbers="textbook", repair=False, count=None, uses=None):
        roster = None if count else self.home / "roster.csv"
        generate(
            self.assignment(rules, numbers, uses), self.folder, roster=roster, count=count, repair=repair, workers=1
        )
        return self.folder

    def run(self, *arguments, code=0):
        """Run a command, and return what it said."""
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    def init(self, roster=True):
        self.databases.give(self.root)
        self.run("init", self.root, *(["--roster", self.home / "roster.csv"] if roster else []))
        return self.root

    def add(self, name, rules="", *options, code=0, **keys):
        """Issue an assignment inside the course."""
        return self.run(
            "generate", self.assignment(rules, title=name, **keys), "--out", self.root / name, *options, code=code
        )

    def gradebook(self):
        return {row["id"]: row for row in csv.DictReader(self.run("gradebook", self.root).splitlines())}


class Person:
    """Reads a page, and sends its forms as a browser would. ``name`` is the assignment that they work on."""

    def __init__(self, name):
        self.client, self.name = Client(enforce_csrf_checks=True), name

    def get(self, path, **query):
        return self.client.get(path, query or None, follow=True)

    def read(self, path, **query):
        """Return the words of a page."""
        return self.words(self.get(path, **query))

    @staticmethod
    def words(response):
        text = re.sub(r"<template.*?</template>|<[^>]*>", " ", response.text, flags=re.DOTALL)
        return " ".join(unescape(text).split())

    def hidden(self, path):
        found = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)">', self.get(path).text)
        return {name: unescape(value) for name, value in found}

    def post(self, path, page=None, /, **fields):
        """A pair of a name and bytes is a file."""
        fields = {key: SimpleUploadedFile(*v) if isinstance(v, tuple) else v for key, v in fields.items()}
        return self.client.post(path, self.hidden(page or path) | fields)

    def follow(self, response):
        """Go where a form leads, once the work that it queued is done."""
        from symbayes.web.jobs import run_pending

        assert response.status_code == 303, self.words(response)
        run_pending()
        return self.read(response.url)

    def form(self, number=1, **answers):
        page = self.get(f"/a/{self.name}/{number}").text
        exercise = re.search(r'name="answer:([\w-]+)\.', page)[1]
        typed = {f"answer:{exercise}.{part}": text for part, text in answers.items()}
        return self.hidden(f"/a/{self.name}/{number}") | typed

    def send(self, form, number=1):
        return self.client.post(f"/a/{self.name}/{number}", form)

    def answer(self, number=1, **answers):
        return self.send(self.form(number, **answers), number)

    def part(self, number):
        """Return what the page says under one part, such as "1b"."""
        html = self.get(f"/a/{self.name}/{number[0]}").text
        outcome = re.search(rf'id="outcome-{number}">(.*?)</div>', html, re.DOTALL)[1]
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", outcome)).split())

    def file(self, name):
        whole = name in ("links.csv", "backup.zip", "gradebook.csv", "gradebook.xlsx")
        response = self.get(f"/staff/files/{name}" if whole else f"/staff/a/{self.name}/files/{name}")
        assert response.streaming, self.words(response)
        return response.getvalue()

    def table(self, name):
        return list(csv.DictReader(io.StringIO(self.file(name).decode("utf-8-sig"))))

    def pk(self, student):
        from symbayes.web.models import Person

        return Person.objects.get(number=student).pk

    def work(self, student):
        """Return the address of staff's page of one student's work."""
        return f"/staff/a/{self.name}/student/{self.pk(student)}"

    def override(self, student, part, points="", **fields):
        return self.post(f"{self.work(student)}/override", "/staff", part=part, points=points, **fields)

    def extend(self, student, until="2030-01-20T12:00", **fields):
        return self.post(f"{self.work(student)}/extension", "/staff", until=until, **fields)


class Served:
    """The site in this process, with a clock that the test sets."""

    def __init__(self, folder, lang, url, clock):
        from symbayes.web import catalogue, jobs, people

        self.clock, self.name = clock, "class"
        startup.open_site(folder, lang, url)
        if folder:
            for fault in catalogue.take_stock():
                raise fault
            self.secret = people.make_secret(True)
            jobs.run_pending()

    now = property(lambda self: self.clock[0], lambda self, time: self.clock.__setitem__(0, time))

    def stranger(self, name=None):
        return Person(name or self.name)

    def staff(self, name=None):
        person = self.stranger(name)
        assert person.post("/staff/sign-in", "/staff", secret=self.secret).status_code == 303
        return person

    def assistant(self, name=None):
        staff, person = self.staff(), self.stranger(name)
        staff.post("/staff/accounts", username="ta", name="Sample Assistant", role="assistant")
        invitation = re.search(r"/staff/invitation/[^\"]+", staff.get("/staff/accounts").text)[0]
        assert person.post(invitation, password="a long enough phrase").status_code == 303
        return person

    def link(self, student="S1"):
        from symbayes.web.models import Link

        return f"/enter?key={Link.objects.filter(person__number=student).latest('pk').key}"

    def student(self, student="S1", name=None):
        person = self.stranger(name)
        assert person.get(self.link(student)).status_code == 200
        return person

    def upkeep(self):
        """Do what the site's background process does every few seconds."""
        from symbayes.web import catalogue, jobs

        catalogue.queue_upkeep()
        jobs.run_pending()


@pytest.fixture
def course(tmp_path, databases):
    return Course(tmp_path, databases)


@pytest.fixture
def serve(monkeypatch, databases):
    """Opens a site on a course, a class folder or the library. Tests are hasty, so there is no limit on rate."""
    from django.contrib.auth.hashers import PBKDF2PasswordHasher

    from symbayes.web import jobs

    clock = [BEFORE]
    monkeypatch.setattr("symbayes.web.limits.BURST", 10**6)
    monkeypatch.setattr("django.utils.timezone.now", lambda: clock[0])
    monkeypatch.setattr(PBKDF2PasswordHasher, "iterations", 1)
    monkeypatch.setattr(jobs, "sleep", lambda _: jobs.run_pending())
    monkeypatch.setattr(startup.site, "worker", Worker(lambda: ThreadPoolExecutor(1)))
    monkeypatch.setattr(Worker, "ahead", lambda *_: None)

    def open_site(folder, lang="en", url=""):
        if folder:
            databases.give(folder)
        return Served(folder, lang, url, clock)

    yield open_site
    startup.site.worker.close()


@pytest.fixture
def live(serve):
    """Opens a site as ``serve`` does, and lets a browser reach it at its ``url``. No page may raise an error."""
    running, faults = [], []

    def note(request, **_):
        faults.append(request.path)

    def open_site(*arguments, **options):
        served = serve(*arguments, **options)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            server, served.url = page_server(listener, "127.0.0.1"), f"http://127.0.0.1:{listener.getsockname()[1]}"
        running.append((server, Thread(target=server.run, daemon=True)))
        running[-1][1].start()
        return served

    got_request_exception.connect(note)
    yield open_site
    for server, thread in running:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda sockets=server._map: wasyncore.close_all(sockets))
        thread.join()
    assert faults == []


class Running:
    """``symbayes serve`` in a process of its own, on a free port of the loopback address."""

    def __init__(self, arguments):
        command = [sys.executable, "-m", "symbayes", "serve", "--port", "0", "--processes", "1", *map(str, arguments)]
        self.process = subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, encoding="utf-8")
        self.said = ""
        while "Ctrl-C" not in self.said:
            line = self.process.stderr.readline()
            assert line, self.said
            self.said += line
        self.url = re.search(r"http://127\.0\.0\.1:\d+", self.said)[0]
        self.secret = next(iter(re.findall(r"\b[0-9a-f]{32}\b", self.said)), None)

    def stop(self):
        """All that it printed after it had started."""
        self.process.terminate()
        return self.process.communicate(timeout=60)[1]


@pytest.fixture
def start(databases):
    started = []

    def run(*arguments):
        if arguments:
            databases.give(arguments[0])
        started.append(Running(arguments))
        return started[-1]

    yield run
    for running in started:
        running.process.kill()
        running.process.wait()
        running.process.stderr.close()
