"""The last minutes before a deadline: a class submits to the real server, on loopback.

Submissions arrive at random at a fixed rate, however slow the server is, and are sent as the page's script sends them.
Each is timed from the moment when it was due until its verdict has arrived. Every one holds a new wrong answer, which
is the most work to mark.
"""

import asyncio
import csv
import re
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.parse import urlencode

from benchmarks.harness import Row
from symbayes.course.folder import ClassFolder
from symbayes.course.records import Paper
from symbayes.course.simulate import simulated_answers
from symbayes.jobs.generate import generate

STUDENTS = 300
GOAL = 0.25  # seconds, at the 99th percentile
# Submissions a second, previews before each, and seconds.
LOADS = [(200, 0, 15), (100, 3, 10)]
ASSIGNMENT = """
title = "Load"
attempts = 100
exercise = [{ use = "cell" }, { use = "height-weight" }, { use = "height-error" }]
"""


class Browser:
    """One connection that is kept open. It does little work of its own, since it shares the machine."""

    def __init__(self, port: int) -> None:
        self.port, self.cookie, self.used = port, "", 0.0
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, expected: int, form: dict[str, str] | None = None) -> str:
        if not self.streams or perf_counter() - self.used > 25:  # the server closes idle connections
            self.streams = await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        body = urlencode(form or {})
        writer.write(
            f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: {self.cookie}\r\n"
            f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        content = await reader.readexactly(int(re.findall(r"Content-Length: (\d+)", head)[0]))
        assert int(head.split()[1]) == expected, head
        self.cookie = next(iter(re.findall(r"Set-Cookie: ([^;]+)", head)), self.cookie)
        self.used = perf_counter()
        return content.decode("utf-8-sig")


class Student(Browser):
    """Fills in each problem as a simulated student would, and keeps getting one of its numbers wrong."""

    def __init__(self, port: int, paper: Paper, rng: Random) -> None:
        super().__init__(port)
        self.paper, self.rng, self.token, self.busy = paper, rng, "", asyncio.Lock()
        self.unsent = simulated_answers(paper, rng)
        self.hard = [p.part_id(rng.choice([x for x in p.parts if x.kind == "number"])) for p in paper.problems]

    async def enter(self, link: str) -> None:
        await self.ask(link[link.index("/enter") :], 303)
        self.token = re.findall(r'name="token" value="(\w+)"', await self.ask("/", 200))[0]

    def wrong(self, n: int) -> str:
        key = self.paper.problems[n].derivation[self.hard[n].partition(".")[2]].value
        return f"{key * self.rng.uniform(0.3, 0.8):.8g}"

    async def submit(self, due: float, previews: int) -> float:
        async with self.busy:
            n = self.rng.choice([n for n, part in enumerate(self.hard) if part])
            path, problem, text = f"/problem/{n + 1}", self.paper.problems[n], self.wrong(n)
            for cut in range(previews, 0, -1):
                typing = {"token": self.token, "field": f"answer:{self.hard[n]}", "text": text[: -2 * cut]}
                await self.ask(f"{path}/preview", 200, typing)
            answers = {name: self.unsent.pop(name, "") for name in map(problem.part_id, problem.parts)}
            answers[self.hard[n]] = text
            form = {"token": self.token, "fragment": ""} | {f"answer:{k}": v for k, v in answers.items()}
            page = await self.ask(path, 200, form)
            assert text in page
            if " readonly" in page.partition(f'"answer:{self.hard[n]}"')[2].partition(">")[0]:
                self.hard[n] = ""  # right by luck, and locked
        return perf_counter() - due


async def rush(folder: ClassFolder, port: int, secret: str, rate: int, previews: int, seconds: int) -> list[float]:
    rng, staff = Random(), Browser(port)
    await staff.ask("/staff/sign-in", 303, {"secret": secret})
    rows = csv.DictReader((await staff.ask("/staff/files/links.csv", 200)).splitlines())
    students = [Student(port, paper, rng) for paper in folder.papers(folder.students.values())]
    for student, row in zip(students, rows, strict=True):
        await student.enter(row["link"])
        for n in range(len(student.hard)):
            await student.ask(f"/problem/{n + 1}", 200)
    tasks, due = [], perf_counter()
    for n in range(rate * seconds):
        due += rng.expovariate(rate)
        await asyncio.sleep(due - perf_counter())
        tasks.append(asyncio.create_task(rng.choice(students).submit(due, previews)))
        if n % (10 * rate) == rate:  # a teacher has the live table open
            watching = asyncio.create_task(staff.ask("/staff", 200))
    await watching
    return await asyncio.gather(*tasks)


def load(folder: ClassFolder, rate: int, previews: int, seconds: int) -> Row:
    """The server is killed at the end, and its file must then hold every submission."""
    command = [sys.executable, "-m", "symbayes", "serve", str(folder.path), "--port", "0", "--lang", "en"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            secret, port = server.stderr.readline().split()[-1], re.findall(r":(\d+)/", server.stderr.readline())[0]
            times = asyncio.run(rush(folder, int(port), secret, rate, previews, seconds))
        finally:
            server.kill()
    with closing(sqlite3.connect(folder.staff / "site.sqlite")) as db:
        lost = len(times) - db.execute("SELECT count(*) FROM turns").fetchone()[0]
    for path in folder.staff.glob("site.sqlite*"):
        path.unlink()
    slow = quantiles(times, n=100)[-1]
    return Row(
        f"{len(folder.students)} students, {rate} submissions and {rate * previews} previews a second: 99th percentile",
        slow,
        note=f"median {1000 * median(times):.0f} ms; {lost} of {len(times)} lost; "
        f"goal of {1000 * GOAL:.0f} ms {'met' if slow < GOAL and not lost else '**missed**'}",
    )


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        Path(scratch, "load.toml").write_text(ASSIGNMENT, encoding="utf-8")
        folder = ClassFolder(generate(Path(scratch, "load.toml"), Path(scratch, "class"), count=STUDENTS).folder)
        for rate, previews, seconds in LOADS:
            yield load(folder, rate, previews, seconds)
