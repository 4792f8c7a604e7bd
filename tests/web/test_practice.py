import re
from datetime import timedelta
from fractions import Fraction

import pytest

from symbayes.course.exercises import in_course_order
from symbayes.web.startup import site
from symbayes.web.worker import MOST_WAITING

FEW = [
    ("from = 0.6, to = 0.95, step = 0.01", "choose = [0.9]"),
    ("from = 0.4, to = 0.95, step = 0.05", "choose = [0.4]"),
]


def givens(person, path):
    """The priors and the densities in the statement."""
    found = re.search(r"priors are (\S+) and (\S+) , the densities (\S+) and (\S+) ", person.read(path))
    return tuple(map(Fraction, found.groups()))


def test_practice_is_marked_and_costs_nothing(course, serve):
    served = serve(course.issue('due = "2030-01-15"\nverdicts = "never"', numbers="drawn"))
    student = served.student()
    path = student.client.get("/a/class/practice/screen").url
    p, q, a, b = givens(student, path)
    typed = {"answer:screen.evidence": str(p * a + q * b), "answer:screen.posterior_1": "(1"}
    page = student.get(path, **typed)
    assert "Correct 1 / 1" in student.words(page) and "Cannot be read" in page.text
    assert 'id="solution"' not in page.text and 'id="solution"' in student.get(f"{path}?solution=").text
    assert len({student.client.get("/a/class/practice/screen").url for _ in range(5)}) > 1
    assert "3 of 3" in student.part("1a") and served.staff().table("responses.csv") == []


@pytest.mark.parametrize("numbers", ["textbook", "drawn"])
def test_practice_is_never_a_marked_variant(course, serve, numbers):
    """There are five problems in all, each under three sets of numbers."""
    for old, new in [*FEW, ("from = 0.11, to = 0.35, step = 0.01", "choose = [0.2, 0.23, 0.26, 0.29, 0.31]")]:
        course.edit("screen.toml", old, new)
    course.edit("screen.toml", "[draw]", "[draw]\nidle = { choose = [1, 2, 3], textbook = 1 }")
    served = serve(course.issue(numbers=numbers))
    marked = {givens(served.student(who), "/a/class/1") for who in ("S1", "S2", "2021/CS/03")}
    student = served.student()
    practised = {givens(student, f"/a/class/practice/screen/{number}") for number in range(1, 7)}
    assert len(practised) > 1 and not practised & marked
    assert student.get("/a/class/practice/screen/0").status_code == 404


def test_an_exercise_with_no_other_numbers_has_no_practice(course, serve):
    for old, new in [*FEW, ("from = 0.11, to = 0.35, step = 0.01", "choose = [0.2]")]:
        course.edit("screen.toml", old, new)
    student = serve(course.issue('due = "2030-01-05"', numbers="drawn")).student()
    for path in ("/practice", *(f"/a/class/practice/{end}" for end in ("cut", "cut/0?solution=", "screen/7"))):
        assert "no other numbers" in student.read(path), path


def test_practice_waits_while_every_answer_is_someones(course, serve):
    """The posteriors depend on the ratio of the densities alone, which has four values."""
    course.edit("screen.toml", *FEW[0])
    course.edit("screen.toml", "from = 0.11, to = 0.35, step = 0.01", "from = 0.011, to = 0.09, step = 0.001")
    course.edit("screen.toml", "from = 0.4, to = 0.95, step = 0.05", 'choose = ["2*a", "4*a", "5*a", "7*a"]')
    served = serve(course.issue('due = "2030-01-15"', "drawn", count=40, uses='{ use = "screen" }'))
    student, path = served.student("S001"), "/a/class/practice/screen"
    assert "classmate's answers" in student.read(path)
    served.staff().extend("S002", "2030-01-20T12:00")
    served.now += timedelta(days=7)
    assert "classmate's answers" in student.read(path)
    served.now += timedelta(days=7)
    assert "Practice, not for marks" in student.read(path)


def test_students_cannot_compare_what_is_kept_from_them(course, serve):
    """If both met the same variants in the same order, one that only a friend has would hold one's own answer."""
    served = serve(course.issue(numbers="drawn"))
    one, other = (
        {givens(student, f"/a/class/practice/screen/{n}") for n in range(1, 21)}
        for student in map(served.student, ("S1", "S2"))
    )
    assert len(one) == len(other) == 20 and len(one - other) > 1


@pytest.mark.parametrize(("lang", "correct"), [("en", "Correct"), ("zh", "正确")])
def test_the_library_alone(serve, lang, correct):
    person = serve(None, lang).stranger()
    assert re.findall(r'href="/practice/([\w-]+)"', person.get("/").text) == [one.name for one in in_course_order()]
    assert correct in person.read("/practice/cell/0?answer:cell.posterior_1=9/11")
    preview = person.post("/practice/cell/0/preview", "/practice/cell/0", field="answer:cell.evidence", text="1/3")
    assert "<mfrac>" in preview.text
    assert person.get("/practice/cell").status_code == 200
    assert [person.get(path).status_code for path in ("/staff", "/a/class/1", "/enter")] == [404] * 3


def test_a_busy_worker_holds_up_no_submission(course, serve):
    served = serve(course.issue())
    student = served.student()
    for _ in range(MOST_WAITING):
        site.worker._places.acquire()
    response = student.get("/a/class/practice/screen")
    assert (response.status_code, response["Refresh"][0]) == (503, "2")
    assert student.answer(evidence="0.22").status_code == 303
