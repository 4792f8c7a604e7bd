"""What an answer costs, and what it earns. The keys are 0.22, 9/11, 2/11 and class 1."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

LEFT = "Attempts left: {} of"
# The answers sent to the first part, one after the other; what the page then says there.
ONE_PART = [
    (["0.22"], ["Correct 1 / 1"]),
    (["0.3"], ["Incorrect 0 / 1", LEFT.format(2)]),
    (["0.3", "0.3", " 0.3 ", "０.３"], ["Incorrect", LEFT.format(2)]),
    (["0.3", "0.4", "0.3"], [LEFT.format(1), "it cost none", "go back to: 0.4"]),
    (["(0.3", "I don't know", "", "-"], [LEFT.format(3), "cost none"]),
    (["0.3", "(0.22"], ["Incorrect", "still counts: 0.3", LEFT.format(2)]),
    (["0.3", ""], ["Incorrect", LEFT.format(2)]),
    (["0.3", "0.4", "11/50"], ["Correct 1 / 1"]),
    (["0.3", "0.4", "0.5", "0.22"], ["Incorrect", LEFT.format(0)]),
    (["0.3", "0.4", "0.5", "0.3"], [LEFT.format(0), "go back to: 0.4 0.5"]),
    (["0.22", "0.3"], ["Correct 1 / 1"]),
    (["0.6"], ["Incorrect", "prior"]),
]


def test_one_part(course, serve):
    served = serve(course.issue(count=len(ONE_PART)))
    for n, (answers, expected) in enumerate(ONE_PART, 1):
        student = served.student(f"S{n:03}")
        for text in answers:
            student.answer(evidence=text)
        assert [words for words in expected if words not in student.part("1a")] == [], answers


def test_a_refused_answer_is_shown_and_the_others_are_kept(course, serve):
    student = serve(course.issue("attempts = 1")).student()
    student.answer(evidence="0.3")
    response = student.answer(evidence="0.22", posterior_1="9/11")
    assert response.status_code == 409
    assert "No attempts are left, so this was not accepted: 0.22" in student.words(response)
    assert ("Incorrect" in student.part("1a"), "Correct" in student.part("1b")) == (True, True)


def test_the_pages_script_gets_the_verdict_in_one_request(course, serve):
    student = serve(course.issue()).student()
    response = student.send(student.form(evidence="0.22") | {"fragment": ""})
    assert response.status_code == 200 and "<html" not in response.text
    assert "Correct 1 / 1" in student.words(response) and "Correct" in student.part("1a")


def test_correcting_an_earlier_part_gives_back_the_attempt_that_followed_it(course, serve):
    student = serve(course.issue("attempts = 2")).student()
    student.answer(evidence="0.25", posterior_1="0.5")
    student.answer(posterior_1="0.72")  # 0.18 / 0.25
    assert "Follow-through 1 / 1" in student.part("1b")
    assert student.answer(posterior_1="9/11").status_code == 409
    assert student.answer(evidence="0.22", posterior_1="9/11").status_code == 303
    assert "Correct" in student.part("1b")


def test_going_back_restores_follow_through_and_buys_no_attempts(course, serve):
    student = serve(course.issue("attempts = 2")).student()
    student.answer(evidence="0.25", posterior_1="0.72")
    student.answer(evidence="0.3")
    assert "Incorrect" in student.part("1b") and LEFT.format(2) in student.part("1b")
    assert "an earlier answer that you have changed" in student.part("1b")
    student.answer(posterior_1="0.6")  # 0.18 / 0.3
    assert "you have changed" not in student.part("1b")
    for evidence, posterior in [("0.25", "0.72"), ("0.3", "0.6")] * 3:
        assert student.answer(evidence=evidence, posterior_1=posterior).status_code == 303
        assert "Follow-through" in student.part("1b") and LEFT.format(1) in student.part("1b")


def test_a_later_answer_is_marked_again_when_the_earlier_one_arrives(course, serve):
    student = serve(course.issue()).student()
    student.answer(posterior_1="0.72")
    assert "Incorrect" in student.part("1b")
    student.answer(evidence="0.25")
    assert "Follow-through" in student.part("1b")


def test_two_classes_cannot_be_tried_in_turn(course, serve):
    student = serve(course.issue()).student()
    assert "1 of 1" in student.part("1d")
    student.answer(decision="2")
    assert student.answer(decision="1").status_code == 409
    assert student.answer(decision="w2").status_code == 303
    assert "Incorrect" in student.part("1d")


def test_a_decision_that_followed_can_change_with_the_posteriors(course, serve):
    student = serve(course.issue()).student()
    student.answer(posterior_1="0.3", posterior_2="0.7", decision="2")
    assert "Follow-through" in student.part("1d")
    student.answer(posterior_1="9/11", posterior_2="2/11", decision="1")
    assert "Correct" in student.part("1d")


def test_only_the_first_counts_where_the_assignment_says_so(course, serve):
    student = serve(course.issue('repeats = "first"')).student()
    student.answer(evidence="0.3")
    assert student.answer(evidence="0.22").status_code == 409


def test_working_keeps_its_lines(course, serve):
    student = serve(course.issue()).student()
    student.answer(2, H_1_2="x^2 = (x - 2)^2\r\n4x = 4\r\nx = 1", error="Phi(-1)")
    assert "Correct 2 / 2" in student.part("2a") and "Correct 1 / 1" in student.part("2b")
    assert "\nx^2 = (x - 2)^2\n4x = 4\nx = 1</textarea>" in student.get("/a/class/2").text


def test_an_old_tab_does_not_undo_a_newer_answer(course, serve):
    student = serve(course.issue()).student()
    student.answer(evidence="0.3")
    old_tab = student.form(evidence="0.3", decision="1")
    student.answer(evidence="0.4")
    student.send(old_tab)
    assert "go back to: 0.3" in student.part("1a") and "Correct" in student.part("1d")


@pytest.mark.parametrize(("answers", "left", "accepted"), [(["0.3"] * 8, 2, 8), ([f"0.3{n}" for n in range(8)], 0, 3)])
def test_requests_at_once(course, serve, answers, left, accepted):
    """Double clicks, and many tabs, each with a connection of its own to the database."""
    served = serve(course.issue())
    tabs = [served.student() for _ in answers]
    forms = [tab.form(evidence=text) for tab, text in zip(tabs, answers, strict=True)]

    def send(tab, form):
        with closing(connection):
            return tab.send(form).status_code

    with ThreadPoolExecutor(len(tabs)) as pool:
        codes = list(pool.map(send, tabs, forms))
    assert sorted(codes) == [303] * accepted + [409] * (len(answers) - accepted)
    assert all(LEFT.format(left) in tab.part("1a") for tab in tabs)


def test_free_submissions_have_an_end(course, serve, monkeypatch):
    monkeypatch.setattr("symbayes.web.attempts.MOST_FREE", 1)
    student = serve(course.issue("attempts = 1")).student()
    assert [student.answer(evidence=f"({n}").status_code for n in range(6)] == [303] * 5 + [409]


def test_the_preview_is_free_and_says_nothing_of_the_key(course, serve):
    student = serve(course.issue()).student()

    def preview(text):
        return student.post("/a/class/1/preview", "/a/class/1", field="answer:screen.evidence", text=text).text

    assert "<mfrac>" in preview("11/50")
    assert preview("11/50").replace("11", "13") == preview("13/50")
    assert "Cannot be read" in preview("2*(3+")
    assert preview(" ").strip() == ""
    assert LEFT.format(3) in student.part("1a")


def test_an_answer_that_may_follow_from_a_slip_goes_to_review_and_uses_an_attempt(course, serve):
    course.edit("cut.toml", "{ normal = { mean = 0, variance = 1 } }", "{ samples = [1, 2, 3, 6] }")
    course.edit("cut.toml", "{ normal = { mean = 2, variance = 1 } }", "{ samples = [2, 5, 8, 13] }")
    course.edit("cut.toml", 'step = "H_1_2", kind = "working"', 'step = "variance_1"')
    course.edit("cut.toml", 'step = "error"', 'step = "chernoff_s"')
    served = serve(course.issue())
    student = served.student()
    student.answer(2, variance_1="8.5", chernoff_s="0.4217")
    assert "staff will review it" in student.part("2b") and LEFT.format(2) in student.part("2b")
    assert "may follow from a wrong earlier answer" in served.staff().read("/staff/a/class/review")


def test_an_answer_that_is_too_involved_to_mark_is_unreadable(course, serve):
    """It can be read, and fails only in the comparison."""
    course.edit("cut.toml", 'step = "H_1_2", kind = "working"', 'step = "region_1"')
    student = serve(course.issue()).student()
    student.answer(2, region_1="x > 1")
    student.answer(2, region_1=r"x > \int_0^x exp(-t^2) dt")
    assert "still counts: x > 1" in student.part("2a") and LEFT.format(2) in student.part("2a")
