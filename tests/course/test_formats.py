"""A class folder of each released format opens, whole. The committed folders are never written again."""

import shutil
from pathlib import Path

import pytest

from symbayes.course.folder import ClassFolder
from symbayes.documents.papers import keys, solutions
from symbayes.documents.render import render
from symbayes.exports.asking import Box
from symbayes.exports.moodle import KEYPAD
from symbayes.exports.pools import pools
from symbayes.wording import LANGUAGES, say


def opened(name):
    return ClassFolder(shutil.copytree(Path(__file__).parent / name, Path("hw")))


@pytest.fixture
def stored():
    return opened("format-1")


def test_format_3_keeps_its_numerical_roots_and_its_digits(course):
    """By SciPy, the upper threshold is 1.27928 and the first error 0.10040. From 1.5 that error is 0.066807."""
    paper = (folder := opened("format-3")).paper(folder.students["007"])
    assert [part.working_digits for part in paper.problems[1].parts if part.name == "variance_2"] == [4]
    [result] = course.grade().results
    assert {mark.status for mark in result.marks} == {"correct"}
    for answers, statuses in (("1.28", "0.100"), {"correct"}), (("1.5", "0.0668"), {"incorrect", "follow-through"}):
        [result] = course.grade([["id", "mixed.threshold_2", "mixed.error_1"], ["007", *answers]]).results
        assert {mark.status for mark in result.marks if mark.answer} == statuses
    assert "1.279" in render(solutions([paper]), "latex").decode()


def test_format_2_keeps_its_rules_kinds_and_rounds(course):
    """Its problems have the textbooks' numbers. With sample 3 in the first cluster, that centre moves to (3, 1)."""
    folder = opened("format-2")
    assert (folder.assignment.weight, folder.assignment.rules.late.per_day) == (5, 0.1)
    [result] = course.grade().results
    assert {mark.status for mark in result.marks} == {"correct"}
    head = ["id", "height-error.error", "k-means-plane.assignment_round_1", "k-means-plane.centre_1_round_1"]
    [result] = course.grade([head, ["007", "0.0808", "{1, 3, 4}, {2, 5, 6}", "(3, 1)"]]).results
    assert [mark.status for mark in result.marks if mark.answer] == ["correct", "incorrect", "follow-through"]
    assert "0.08076" in render(solutions([folder.paper(folder.students["007"])]), "latex").decode()


def test_it_is_marked_as_it_was_issued(stored, course):
    [result] = course.grade().results
    assert (result.student.id, result.student.name) == ("007", "王玥")
    # The staff's answer to the working goes straight from its first line to its last, which earns half.
    assert [(m.part, m.status) for m in result.marks if m.status != "correct"] == [
        ("line-by-line.region_1", "imprecise")
    ]
    head = ["id", "cell.posterior_1", "height-error.thresholds", "height-error.error_1", "huffman.expected_tests"]
    [result] = course.grade([head, ["007", "1/3", "164", "0.0548", "2.2"]]).results
    assert [(mark.status, mark.mistake) for mark in result.marks if mark.answer] == [
        ("incorrect", "priors-ignored"),
        ("incorrect", None),
        ("follow-through", None),
        ("correct", None),
    ]


def test_its_solutions_and_hints_still_have_their_words(stored):
    paper = stored.paper(stored.students["007"])
    assert "0.08076" in render(solutions([paper]), "latex").decode()
    mistakes = [mistake for problem in paper.problems for mistake in problem.derivation.mistakes]
    assert all(say(mistake.hint, lang) for mistake in mistakes for lang in LANGUAGES)
    assert mistakes


def test_its_key_and_its_quiz_get_intervals(stored):
    """The threshold is 163, so the error is Φ(−1.4) = 0.080757. It is 0.0807 when cut, and 0.0808 in a table."""
    key = render(keys([stored.paper(stored.students["007"])]), "latex").decode()
    assert r"[0.0807,\ 0.0808" in key
    found, _ = pools(stored, 1, KEYPAD)
    boxes = [field for pool in found for asked in pool.variants[0].asked.values() for field in asked.fields]
    boxes = [field for field in boxes if isinstance(field, Box)]
    assert pytest.approx((0.0807, 0.0808), rel=1e-4) in [tuple(map(float, box.right)) for box in boxes]
