"""What the printed solutions show of their working."""

import re

import pytest
from msgspec.structs import replace

import symbayes
from symbayes.derivation.excerpt import excerpt
from symbayes.subjects import read_model
from symbayes.subjects.solving import derive


def printed(model, **options):
    return " ".join(str(symbayes.solve(model, **options)).split())


@pytest.mark.parametrize(
    ("exercise", "shown"),
    [
        ("height-error", "P(e) = ∫ P(e|x) p(x) dx"),
        ("height-error", "z = (x − μᵢ)/σᵢ"),
        ("line-by-line", "−2x + 12 + ln 2 > 0"),
        ("minimax", "6u² + u − 1 = 0"),
        ("reject-band", "α₃ is to reject"),
    ],
)
def test_the_working_that_was_asked_for(exercise, shown):
    assert shown in printed(exercise)


@pytest.mark.parametrize("wanted", [["error"], ["thresholds"], ["region_1"], ["posterior_function_1", "thresholds"]])
@pytest.mark.parametrize(
    "second", [{"normal": {"mean": 3, "variance": v}} for v in (1, 4)] + [{"density": "exp(-abs(x))/2"}]
)
def test_leaving_out_unwanted_steps_changes_no_excerpt(wanted, second):
    model = read_model({"class": [{"prior": 0.3, "normal": {"mean": 0, "variance": 1}}, {"prior": 0.7, **second}]})
    short, whole = (excerpt(derive(model, names), wanted) for names in (wanted, ()))
    assert [replace(step, check=None) for step in short.steps] == [replace(step, check=None) for step in whole.steps]
    assert short.figures[:1] == whole.figures[:1]
    assert {each.code for each in whole.mistakes} - {each.code for each in short.mistakes} <= {"bound-for-error"}


def test_a_mixtures_mistakes_are_known_when_only_a_posterior_is_asked_for():
    mixture = [{"weight": weight, "normal": {"mean": mean, "variance": 1}} for weight, mean in ((0.2, -2), (0.8, 2))]
    model = read_model({"class": [{"normal": {"mean": 0, "variance": 1}}, {"mixture": mixture}], "at": 1})
    for wanted in (["posterior_1"], ()):
        codes = [mistake.code for mistake in derive(model, wanted).mistakes]
        assert codes.count("weights-dropped") == codes.count("weights-equal") == 1


def test_a_numerical_theta_stays_a_short_decimal():
    classes = [{"cauchy": {"location": location, "scale": 1}} for location in (-1, 1)]
    assert not re.search(r"10¹|\d{7}", printed({"class": classes, "alpha": 0.2}, steps=["g_2", "H_1_2", "error_2"]))


def test_the_reject_band_is_labelled():
    figure = symbayes.solve("reject-band").figures[0]
    assert [mark.label for mark in figure.marks if type(mark).__name__ == "Band"] == [r"\alpha_{3}"]
