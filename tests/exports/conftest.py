"""Classes to export, and stand-ins for the two quiz platforms, written from the rules of their importers."""

import json
import re
from decimal import ROUND_HALF_UP, Decimal
from html import unescape
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

import symbayes
from symbayes.exports import export
from symbayes.wording import say


class Option(NamedTuple):
    share: float
    text: str
    feedback: str


class Gap(NamedTuple):
    """A Cloze gap. ``before`` and ``after`` are the HTML around it."""

    weight: int
    kind: str
    options: list[Option]
    before: str
    after: str

    def mark(self, typed):
        for option in self.options:
            if self.kind == "NUMERICAL":
                centre, reach = map(float, option.text.split(":"))
                reach += 1e-14 * max(1, abs(centre))
                if centre - reach <= float(typed) <= centre + reach:
                    return option.share, option.feedback
            elif option.text == typed:
                return option.share, option.feedback
        return 0, ""

    @property
    def shown(self):
        """What Moodle shows as the right answer."""
        right = [option.text for option in self.options if option.share == 1]
        return right[0].split(":")[0] if self.kind == "NUMERICAL" else "; ".join(right)

    @property
    def power(self):
        found = re.match(r" \\\(\\times 10\^\{(-?\d+)\}", self.after)
        return int(found[1]) if found else 0


def gaps_in(html):
    """A gap ends at its first bare brace, and its options and their feedback part at bare ~ and #."""
    pieces = re.split(r"\{(\d*):([A-Z_]+):(.+?)(?<!\\)\}", html, flags=re.DOTALL)
    assert not re.search(r"\{#\d", html)
    gaps = []
    for n in range(1, len(pieces), 4):
        weight, kind, body = pieces[n : n + 3]
        options = []
        for written in re.split(r"(?<!\\)~", body):
            right, percent, rest = re.fullmatch(r"(?:(=)|%(-?\d+)%)?(.+)", written, re.DOTALL).groups()
            texts = [re.sub(r"\\([}#])", r"\1", unescape(text)) for text in re.split(r"(?<!\\)#", rest, maxsplit=1)]
            options.append(Option(1 if right else int(percent or 0) / 100, texts[0], "".join(texts[1:])))
        assert kind in ("NUMERICAL", "MULTICHOICE_V", "MULTIRESPONSE")
        assert any(option.share == 1 for option in options)
        if kind == "NUMERICAL":
            number = r"\d+(\.\d+)?(e[-+]?\d+)?"
            assert all(re.fullmatch(rf"-?{number}:{number}", option.text) for option in options)
        else:
            assert len({option.text for option in options}) == len(options) > 1
        gaps.append(Gap(int(weight), kind, options, pieces[n - 1], pieces[n + 3]))
    assert gaps
    return gaps


class Item(NamedTuple):
    html: str
    ranges: list[tuple[Decimal, Decimal]]
    right: list[str]
    solution: str

    def accepts(self, typed):
        kept = Decimal(typed).scaleb(4).to_integral_value(ROUND_HALF_UP).scaleb(-4)
        return any(low <= kept <= high for low, high in self.ranges)


def item_in(element):
    ranges = []
    for either in element.iterfind(".//{*}or"):
        exact, low, high = (Decimal(either.findtext(f".//{{*}}{tag}")) for tag in ("varequal", "vargte", "varlte"))
        assert exact - low == high - exact
        ranges.append((low, high))
    labels = {label.get("ident"): label.findtext(".//{*}mattext") for label in element.iterfind(".//{*}response_label")}
    tests = [*element.iterfind(".//{*}conditionvar/{*}varequal"), *element.iterfind(".//{*}and/{*}varequal")]
    html, solution = (element.findtext(f"{{*}}{tag}//{{*}}mattext") for tag in ("presentation", "itemfeedback"))
    return Item(html, ranges, [labels[test.text] for test in tests], solution)


class Exported(NamedTuple):
    """``content`` is a list of questions with their gaps for Moodle, and of groups with their items for Canvas."""

    path: object
    content: list
    losses: str


@pytest.fixture
def issue(tmp_path, monkeypatch):
    monkeypatch.setattr("symbayes.jobs.generate.new_secret", lambda: "the same variants on every run")

    def issue(*uses, rules="", textbook=True, title="Homework", **who):
        entries = "".join(f"[[exercise]]\nuse = '{use}'\n" + "numbers = 'textbook'\n" * textbook for use in uses)
        path = tmp_path / "homework.toml"
        path.write_text(f"title = {json.dumps(title)}\n{rules}\n{entries}", encoding="utf-8")
        symbayes.generate(path, tmp_path / "class", workers=1, **(who or {"count": 1}))
        return tmp_path / "class"

    return issue


@pytest.fixture
def authored(tmp_path, issue):
    """Issues an exercise that has this model and asks for these steps. A step may be followed by its part's keys."""

    def authored(model, *steps, head="statement = 'Solve.'", **options):
        parts = "".join(
            f"[[part]]\nstep = '{name}'\nprompt = 'Find it.'\n{keys}\n"
            for name, _, keys in (step.partition(" ") for step in steps)
        )
        (tmp_path / "own.toml").write_text(f"title = 'Own'\n{head}\n[model]\n{model}\n{parts}", encoding="utf-8")
        return issue("own.toml", **options)

    return authored


@pytest.fixture
def moodle(tmp_path):
    def moodle(folder, variants=3):
        path = tmp_path / "moodle.xml"
        losses = export(folder, "moodle", path, variants)
        questions = ElementTree.parse(path).findall("question[@type='cloze']")
        content = [(question, gaps_in(question.findtext("questiontext/text"))) for question in questions]
        return Exported(path, content, "\n".join(say(loss, "en") for loss in losses))

    return moodle


@pytest.fixture
def canvas(tmp_path):
    def canvas(folder, variants=3):
        path = tmp_path / "canvas.zip"
        losses = export(folder, "canvas", path, variants)
        with ZipFile(path) as archive:
            manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
            listed = [file.get("href") for file in manifest.iterfind(".//{*}file")]
            assert sorted(archive.namelist()) == sorted(["imsmanifest.xml", *listed])
            quiz = ElementTree.fromstring(archive.read(listed[0]))
        groups = quiz.findall(".//{*}section/{*}section")
        content = [(group, [item_in(item) for item in group.iterfind("{*}item")]) for group in groups]
        return Exported(path, content, "\n".join(say(loss, "en") for loss in losses))

    return canvas
