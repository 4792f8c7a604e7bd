"""In every exercise of the library, the exports accept the key and refuse each named mistake."""

import re
from decimal import Decimal
from html import unescape
from itertools import product

import pytest

from symbayes.course.assignments import Credit
from symbayes.course.exercises import library
from symbayes.course.folder import ClassFolder
from symbayes.course.judge import mark_problem
from symbayes.course.records import part_number
from symbayes.errors import InputError
from symbayes.exports.canvas import KEYPAD as CANVAS
from symbayes.exports.moodle import KEYPAD as MOODLE
from symbayes.exports.pools import pools
from symbayes.exports.shapes import shape_of
from symbayes.tables.records import Cell

VARIANTS = 2
DIGITS = (3, 4, 5, 9)
SHIFTS = (-40, -7, 3, 20)  # in parts of 10,000


def by_part(gaps):
    found = {}
    for gap in gaps:
        if number := re.search(r"<strong>(1[a-z])</strong>", gap.before):
            own = found[number[1]] = []
        own.append(gap)
    return found


def typed(value, power, part, digits):
    """As a student would round it."""
    value = Decimal(value).scaleb(-power)
    if part.digits is not None and part.digits <= 4:
        return f"{value:.{part.digits}f}"
    return f"{value:.{11 if part.tolerance else digits - 1}e}"


def earns_all(gaps, filled, part, digits):
    boxes = [gap for gap in gaps if gap.kind == "NUMERICAL"]
    shares = [gap.mark(typed(x, gap.power, part, digits))[0] for gap, x in zip(boxes, filled.numbers, strict=True)]
    right = {n for gap in gaps[len(boxes) :] for n, option in enumerate(gap.options) if option.share == 1}
    return all(share == 1 for share in shares) and right == filled.picks


def written_out(gaps, choices):
    """Moodle's right answers put into the form that the question prints: an answer for our own marking."""
    values = [str(Decimal(gap.shown).scaleb(gap.power)) for gap in gaps if gap.kind == "NUMERICAL"]
    labels = [re.findall(r"\\\(([^()]*) =\\\) $", gap.before) for gap in gaps]
    form = re.search(
        r"(?:Write the answer as|0\\\), where|in order, as) \\\((.*?)\\\)\.", gaps[0].before.split("</strong>")[-1]
    )
    picked = [n + 1 for n, option in enumerate(gaps[-1].options) if option.share == 1]
    if gaps[0].kind == "MULTIRESPONSE":
        return "{" + gaps[0].shown.replace(";", ",") + "}"
    if not values:
        return str(picked[0]) if picked[0] <= choices else gaps[0].shown
    if gaps[-1].kind == "NUMERICAL" and (not form or r"\lt" in form[1]):
        return ", ".join(values)
    if gaps[-1].kind == "NUMERICAL":
        text = form[1] if form[1].endswith("= 0") else form[1].rpartition(" = ")[2]
    else:
        text = gaps[-1].shown.replace("f", form[1].removeprefix("f = ")) if form else gaps[-1].shown
    text = re.sub("[₁-₉]", lambda digit: f"_{{{ord(digit[0]) - ord('₀')}}}", unescape(text))
    for [label], value in zip(labels, values, strict=False):
        text = text.replace(label, f"({value})")
    return text


@pytest.mark.parametrize("name", library())
def test_exercise(name, issue, moodle, canvas, monkeypatch):
    monkeypatch.setattr("symbayes.exports.markup.figure_png", lambda _: b"")  # most of the time, and no part of a key
    folder = issue(name, textbook=False, count=VARIANTS)
    try:
        cloze, quiz = moodle(folder, VARIANTS), canvas(folder, VARIANTS)
    except InputError as error:
        assert error.cause.code == "exports.nothing-to-ask"
        kinds = {part.kind for part in ClassFolder(folder).variants(name)[0].parts}
        assert not kinds & {"number", "class"}
        return
    assert "earns the points" not in cloze.losses + quiz.losses
    check_moodle(problems(folder, MOODLE), cloze)
    check_canvas(problems(folder, CANVAS), quiz)


def problems(folder, keypad):
    [pool], _ = pools(ClassFolder(folder), VARIANTS, keypad)
    return [variant.problem for variant in pool.variants]


def entries(problem, part):
    """The part's shape, and what the key and each mistake put in it."""
    shape = shape_of(problem, part, "en")
    key = shape.fill(problem.derivation[part.name].result.tree)
    return shape, key, list(filter(None, (shape.fill(slip.answer.tree) for slip in part.mistaken)))


def check_moodle(problems, exported):
    for problem, (_, gaps) in zip(problems, exported.content, strict=True):
        asked = by_part(gaps)
        for n, part in enumerate(problem.parts):
            if not (own := asked.get(part_number(0, n))):
                assert f"({problem.part_id(part)}) cannot be asked" in exported.losses
                continue
            check_key(problem, part, own)
            if part.kind == "number" and part.form != "exact":
                check_neighbours(problem, part, *own)
            _, key, slips = entries(problem, part)
            for digits in DIGITS:
                assert earns_all(own, key, part, digits), (part.name, digits)
            assert not [slip for slip in slips if earns_all(own, slip, part, max(DIGITS))], part.name


def check_canvas(problems, exported):
    titled = [pair for group, items in exported.content for pair in zip(group.iterfind("{*}item"), items, strict=True)]
    for v, problem in enumerate(problems, 1):
        for n, part in enumerate(problem.parts):
            own = [item for tag, item in titled if re.fullmatch(rf"{part_number(0, n)} .* {v:03}", tag.get("title"))]
            if not own:
                assert f"({problem.part_id(part)}) cannot be asked" in exported.losses
                continue
            shape, key, slips = entries(problem, part)
            for filled, digits in [*product([key], DIGITS), *product(slips, DIGITS[-1:])]:
                passed = all(passes(item, shape, key, filled, part, digits) for item in own)
                assert passed == (filled is key), (part.name, filled, digits)


def check_key(problem, part, gaps):
    if part.form == "exact" or part.kind == "working":
        return
    answer = written_out(gaps, len(problem.derivation.choices))
    marks = mark_problem(problem, {problem.part_id(part): Cell(answer)}, Credit())
    assert marks[problem.parts.index(part)].status == "correct", (part.name, answer)


def check_neighbours(problem, part, gap):
    """Near the key, Moodle gives full marks where our own marking does. It cannot see a trailing zero."""
    for shift in SHIFTS:
        for digits in (3, 4, 5):
            text = f"{Decimal(gap.shown) * (1 + Decimal(shift) / 10_000):.{digits - 1}e}"
            if not text.partition("e")[0].endswith("0"):
                cell = Cell(f"{Decimal(text).scaleb(gap.power):e}")
                mark = mark_problem(problem, {problem.part_id(part): cell}, Credit())[problem.parts.index(part)]
                assert (gap.mark(text)[0] == 1) == (mark.status == "correct"), (part.name, gap.shown, text, mark)


def passes(item, shape, key, filled, part, digits):
    if not item.ranges:
        return filled.picks == key.picks
    scaled = re.search(
        r"<p>(?:\\\((.*) =\\\))? \\\(N\\\) \\\(\\times 10\^\{(-?\d+)\}", item.html.rpartition("</strong>")[0][-300:]
    )
    label = scaled[1] if scaled else "".join(re.findall(r"<strong>Enter \\\((.*)\\\)\.", item.html))
    n = shape.labels.index(label) if len(shape.labels) > 1 else 0
    return item.accepts(typed(filled.numbers[n], int(scaled[2]) if scaled else 0, part, digits))


def test_each_of_two_thresholds_allows_the_rounding_that_our_own_marking_does(issue, moodle):
    """The same two numbers are asked as a set and as the ends of a region."""
    folder, compared = issue("two-thresholds", textbook=False), 0
    for problem, (_, gaps) in zip(problems(folder, MOODLE), moodle(folder, VARIANTS).content, strict=True):
        low, high, _, end = gaps[:4]
        for shift in range(-30, 31):
            text = f"{float(high.shown) * (1 + shift / 10_000):.4f}"[:-1] + "1"
            answer = {problem.part_id(problem.parts[0]): Cell(f"{{{low.shown}, {text}}}")}
            if mark_problem(problem, answer, Credit())[0].status == "correct":
                assert (high.mark(text)[0], end.mark(text)[0]) == (1, 1), (high.shown, text)
                compared += 1
    assert compared > 10
