"""Practice and early solutions give no homework away."""

import pytest
from msgspec.structs import replace

from symbayes.course.exercises import load_exercise
from symbayes.course.variants import Variants
from symbayes.errors import InputError
from symbayes.web.spoilers import Spoilers, gives_away
from symbayes.wording import Phrase


def drawn(name, count):
    variants = Variants(load_exercise(name))
    return [variants.draw(str(n)) for n in range(count)]


def test_practice_never_has_the_students_own_tree():
    """The first region depends on two thresholds only."""
    problems = drawn("tree-walk", 25)
    varied = Spoilers([(problems, False)], []).varied
    alike = [
        (one, other)
        for n, one in enumerate(problems)
        for other in problems[:n]
        if all(one.numbers[name].text == other.numbers[name].text for name in ("t1", "t2"))
    ]
    assert alike and all(gives_away(one, other, varied) for one, other in alike)


@pytest.mark.parametrize("name", ["radar", "svm-margin"])
def test_all_practice_together_shows_at_most_half_of_anyones_points(name):
    problems = drawn(name, 40)
    issued, practice = problems[:20], problems[20:]

    def most_shown(is_open):
        spoilers = Spoilers([(issued, is_open)], [])
        steps = [step for one in practice if not spoilers.spoiled_by(one) for step in one.derivation.steps]
        shown = {(step.name, step.result.text) for step in steps}
        assert shown
        return max(
            sum(part.points for part in one.parts if (part.name, one.derivation[part.name].result.text) in shown)
            for one in issued
        )

    assert most_shown(is_open=True) <= issued[0].out_of / 2 < most_shown(is_open=False)


def test_the_buttons_of_a_choice_do_not_depend_on_its_key():
    """Only some variants are indeterminate, and here the problem does not mention that."""
    from symbayes.web.sheets import Sheet

    words = Phrase("", {"en": "Decide.", "zh": "判决。"})
    problems = [
        replace(one, statement=words, parts=(replace(one.parts[-1], prompt=words),)) for one in drawn("one-vs-rest", 4)
    ]
    assert {one.derivation["decision"].result.text for one in problems} - {"indeterminate"}
    assert {Sheet(one, "en").fields[0].choices[-1][0] for one in problems} == {"indeterminate"}


def test_early_solutions_are_refused_with_the_textbooks_numbers(course):
    with pytest.raises(InputError, match=r"exercise\[1\]: numbers: everyone has the textbook"):
        course.issue('solutions = "after-attempts"')
