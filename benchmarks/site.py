"""The site: practice on every exercise, deriving every subject, and the last minutes before a deadline.

The first two are processor time, with the worker in this process. The last is wall-clock time, in the first week and
in the twelfth, while a class submits to the real server.

Submissions arrive at random at a fixed rate, however slow the server is. They are sent as the page's script sends them,
each on a new connection, as a proxy would. Each is timed from the moment when it was due until its verdict has arrived.
Every one holds a new wrong answer, which is the most work to mark.

SYMBAYES_BENCH_STUDENTS and SYMBAYES_BENCH_RATE make a smaller run. SYMBAYES_BENCH_DATABASE names an empty PostgreSQL
database to use.
"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from ipaddress import IPv4Network
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any
from urllib.parse import urlencode

from django.test import Client

from benchmarks.harness import Row, clock
from benchmarks.subjects import SUBJECTS, as_toml
from symbayes.course.exercises import in_course_order
from symbayes.course.folder import ClassFolder, record_path
from symbayes.course.records import Paper
from symbayes.course.simulate import simulated_answers
from symbayes.jobs.generate import generate
from symbayes.web import commands, limits
from symbayes.web.startup import open_site, site
from symbayes.web.worker import Worker

STUDENTS = int(os.environ.get("SYMBAYES_BENCH_STUDENTS", 2000))
RATE = int(os.environ.get("SYMBAYES_BENCH_RATE", 200))  # submissions a second
SECONDS = 15
WEEKS = 12
GOAL = 0.25  # seconds, at the 99th percentile
PRACTICE_GOAL = 0.3  # seconds
# Each browser has a loopback address of its own, since the site limits how fast one address may open links.
_ADDRESSES = IPv4Network("127.1.0.0/16").hosts()
ASSIGNMENT = """
title = "Load"
attempts = 100
exercise = [{ use = "cell" }, { use = "height-weight" }, { use = "height-error" }]
"""


class Browser:
    """It does little work of its own, since it shares the machine."""

    def __init__(self, port: int) -> None:
        self.port, self.token, self.address = port, "", str(next(_ADDRESSES))
        self.cookies: dict[str, str] = {}

    async def ask(self, path: str, expected: int = 200, form: dict[str, str] | None = None) -> str:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port, local_addr=(self.address, 0))
        body = urlencode(form | {"csrfmiddlewaretoken": self.token}) if form else ""
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        writer.write(
            f"{'POST' if form else 'GET'} {path} HTTP/1.0\r\nHost: 127.0.0.1\r\nCookie: {cookies}\r\n"
            f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head, _, content = (await reader.read()).decode().partition("\r\n\r\n")
        writer.close()
        assert int(head.split()[1]) == expected, head
        if not form or expected == 303:
            self.cookies |= dict(re.findall(r"Set-Cookie: +([^=]+)=([^;]+)", head))
            self.token = next(iter(re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', content)), self.token)
        return content


class Student(Browser):
    """Fills in one problem as a simulated student would, and keeps getting one of its numbers wrong."""

    def __init__(self, port: int, week: str, paper: Paper, rng: Random) -> None:
        super().__init__(port)
        n = rng.randrange(len(paper.problems))
        self.problem, self.path, self.rng, self.busy = paper.problems[n], f"/a/{week}/{n + 1}", rng, asyncio.Lock()
        self.unsent = simulated_answers(paper, rng)
        self.hard = rng.choice([part for part in self.problem.parts if part.kind == "number"])

    async def submit(self, due: float) -> tuple[float, bool]:
        """Return the time that it took, and whether the site kept the answer: a part that is right takes no more."""
        async with self.busy:
            problem, hard = self.problem, self.problem.part_id(self.hard)
            answers = {name: self.unsent.pop(name, "") for name in map(problem.part_id, problem.parts)}
            key = problem.derivation[self.hard.name].value or 1
            answers[hard] = f"{key * self.rng.uniform(0.3, 0.8):.8g}"
            page = await self.ask(self.path, 200, {"fragment": ""} | {f"answer:{k}": v for k, v in answers.items()})
        return perf_counter() - due, answers[hard] in page


async def timed_page(browser: Browser, path: str) -> float:
    start = perf_counter()
    await browser.ask(path)
    return perf_counter() - start


async def rush(port: int, week: str, folder: ClassFolder, secret: str) -> tuple[list[float], int, dict[str, float]]:
    """Return each submission's time, how many were acknowledged, and the median time of each kind of page."""
    from symbayes.web import people

    rng, staff = Random(week), Browser(port)
    await staff.ask("/staff")
    await staff.ask("/staff/sign-in", 303, {"secret": secret})
    students = [Student(port, week, paper, rng) for paper in folder.papers(folder.students.values())]
    keys = await asyncio.to_thread(people.link_keys)
    pages: dict[str, list[float]] = {"a student's home page": [], "a problem": []}
    for student, key in zip(students, keys.values(), strict=True):
        await student.ask(f"/enter?key={key}", 303)
        for times, path in zip(pages.values(), ("/", student.path), strict=True):
            times.append(await timed_page(student, path))
    tasks, watching, due = [], [], perf_counter()
    for n in range(RATE * SECONDS):
        due += rng.expovariate(RATE)
        await asyncio.sleep(due - perf_counter())
        tasks.append(asyncio.create_task(rng.choice(students).submit(due)))
        if n % (10 * RATE) == RATE:  # a teacher has the live table open
            watching.append(asyncio.create_task(staff.ask(f"/staff/a/{week}/")))
    done = await asyncio.gather(*tasks)
    await asyncio.gather(*watching)
    for name, path in (("the live table", f"/staff/a/{week}/"), ("the gradebook", "/staff/gradebook")):
        pages[name] = [await timed_page(staff, path) for _ in range(9)]
    pages["the gradebook, when a process first reads it"] = [max(pages["the gradebook"])]
    return [time for time, _ in done], sum(kept for _, kept in done), {k: median(v) for k, v in pages.items()}


def load(root: Path, number: int) -> Iterator[Row]:
    """The server is killed at the end, and its database must then hold every submission."""
    from symbayes.web.models import Event

    week = f"hw{number}"
    command = [sys.executable, "-m", "symbayes", "serve", str(root), "--port", "0", "--lang", "en", "--new-secret"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            secret, port = server.stderr.readline().split()[-1], re.findall(r":(\d+)/", server.stderr.readline())[0]
            times, acknowledged, pages = asyncio.run(rush(int(port), week, ClassFolder(root / week), secret))
        finally:
            server.kill()
    lost = acknowledged - Event.objects.filter(assignment__name=week, kind="answered").count()
    slow, when = quantiles(times, n=100)[-1], f"{STUDENTS} students, week {number}"
    yield Row(
        f"{when}, {RATE} submissions a second: 99th percentile",
        slow,
        note=f"median {1000 * median(times):.0f} ms; {lost} of {acknowledged} lost; "
        f"goal of {1000 * GOAL:.0f} ms {'met' if slow < GOAL and not lost else '**missed**'}",
    )
    yield from (Row(f"{when}: {name}", seconds) for name, seconds in pages.items())


def fill_term(root: Path) -> None:
    """Every week is a copy of the first. All but the last get its events, six times over."""
    from symbayes.web import catalogue
    from symbayes.web.models import Event

    events = list(Event.objects.order_by("pk").values())
    for number in range(2, WEEKS + 1):
        (root / f"hw{number}" / "staff").mkdir(parents=True)
        shutil.copy(record_path(root / "hw1"), record_path(root / f"hw{number}"))
        room = catalogue.register(f"hw{number}")
        copies = (
            Event(**event | {"id": None, "assignment_id": room.pk, "number": 6 * event["number"] + k})
            for event in events
            for k in range(6 if number < WEEKS else 0)
        )
        Event.objects.bulk_create(copies, batch_size=2000)


class OwnWorker(Worker):
    """Works in this process, and draws ahead only when told to, as if the student had paused to work."""

    def __init__(self) -> None:
        super().__init__(lambda: ThreadPoolExecutor(1))
        self.pause: Callable[[], object] = lambda: None

    def ahead(self, prepare: Callable[..., object], *arguments: Any) -> None:
        self.pause = partial(prepare, *arguments)


def page_time(ask: Callable[..., Any], path: str, data: dict[str, str] | None = None) -> tuple[float, Any]:
    start = clock()
    response = ask(path, data, follow=True)
    assert response.status_code == 200, response.text
    return clock() - start, response


def practice_pages() -> Iterator[Row]:
    """Each exercise is opened, opened with new numbers before they could be drawn ahead, and then after a pause."""
    open_site(None)
    site.worker = worker = OwnWorker()
    ask, limits.BURST = Client().get, 10**6
    ask("/practice/cell/0?solution=")  # which pays for the imports
    times: dict[str, dict[str, float]] = {}
    for name in (exercise.name for exercise in in_course_order()):
        path = f"/practice/{name}"
        own = {"the first of its shape, not drawn ahead": page_time(ask, path)[0]}
        own |= {"new numbers, not drawn ahead": page_time(ask, path)[0]}
        worker.pause()
        own["new numbers, drawn ahead"], page = page_time(ask, path)
        own["its solution"] = page_time(ask, page.redirect_chain[-1][0], {"solution": ""})[0]
        for case, seconds in own.items():
            times.setdefault(case, {})[name] = seconds
    for case, by_name in times.items():
        slowest, over = max(by_name, key=by_name.__getitem__), sum(t > PRACTICE_GOAL for t in by_name.values())
        note = f"the median of {len(by_name)}; {over} over the goal of {1000 * PRACTICE_GOAL:.0f} ms; "
        note += f"{slowest} took {1000 * by_name[slowest]:.0f} ms"
        yield Row(f"A practice page: {case}", median(by_name.values()), note=note)


def derived_subjects(root: Path) -> Iterator[Row]:
    """An instructor derives each subject on the site, at its usual size and then at ten times that."""
    open_site(root)
    from symbayes.web import people

    site.worker, staff = OwnWorker(), Client()
    staff.post("/staff/sign-in", {"secret": people.make_secret(again=True)})

    def derived(model: dict[str, Any]) -> float:
        source = as_toml(model)
        seconds, page = page_time(staff.post, "/staff/derive", {"source": source, "fragment": ""})
        assert "<article" in page.text, page.text
        return seconds

    for name, (unit, usual, draw) in SUBJECTS.items():
        derived(draw(usual))
        small, large = (median(derived(draw(n)) for _ in range(3)) for n in (usual, 10 * usual))
        yield Row(f"{name} on the site, {10 * usual} {unit}", large, note=f"{1000 * small:.0f} ms for {usual}")


def measure() -> Iterator[Row]:
    yield from practice_pages()
    with TemporaryDirectory() as scratch:
        yield from derived_subjects(Path(scratch, "deriving"))
        root, assignment = Path(scratch, "course"), Path(scratch, "load.toml")
        assignment.write_text(ASSIGNMENT, encoding="utf-8")
        generate(assignment, root / "hw1", count=STUDENTS)
        commands.init(root, None, "Load", os.environ.get("SYMBAYES_BENCH_DATABASE", ""), None)
        yield from load(root, 1)
        fill_term(root)
        yield from load(root, WEEKS)
