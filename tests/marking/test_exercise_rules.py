"""What holds only in an exercise: finished form, workings that show their steps, and discrete features."""

import pytest
from msgspec.structs import replace

from symbayes.derivation.steps import Step
from symbayes.formula.latex import latex
from symbayes.formula.parse import parse
from symbayes.formula.plain import plain
from symbayes.formula.stored import Formula
from symbayes.marking import Invalid, Question, compare, read, value
from symbayes.marking.kinds.working import model_working
from symbayes.wording import maths, phrase

LINE, PLANE = ("x",), ("x1", "x2")


def status(text, question):
    answer = read(text, question)
    return (
        answer.cause.code.removeprefix("marking.") if isinstance(answer, Invalid) else compare(answer, question).status
    )


@pytest.mark.parametrize(
    ("kind", "key", "variables", "right", "wrong", "left"),
    [
        ("number", "Q(1)", (), "integral(normpdf(t), t, 1, inf)", "integral(t, t, 0, 1)", "integral-left"),
        ("boundary", "x = 1", LINE, "exp(-x^2/2) = exp(-(x-2)^2/2)", "e^(-x^2) = e^(-x)", "densities-left"),
        ("boundary", "x = 1", LINE, "1/(1 + x^2) = 1/(1 + (x-2)^2)", "1/(1 + x^2) = 1/x", "densities-left"),
        ("boundary", "x = 1", LINE, "ln(exp(-x^2/2)/exp(-(x-2)^2/2)) = 0", "ln(exp(x)) = 0", "logarithm-left"),
        ("expression", "2 - 2*x", LINE, "ln(exp(-x^2/2)/exp(-(x-2)^2/2))", "ln(2e^x)", "logarithm-left"),
        ("region", "x < 1", LINE, "x^2 < (x - 2)^2", "2x > 7", "unsolved"),
        ("region", "x1 < x2", PLANE, "exp(-x1) > exp(-x2)", "exp(x1) > 2", "densities-left"),
    ],
)
def test_unfinished_is_invalid_whether_right_or_wrong(kind, key, variables, right, wrong, left):
    question = Question(kind, parse(key), variables)
    assert (status(right, question), status(wrong, question)) == ("correct", "incorrect")
    assert {status(text, replace(question, finished=True)) for text in (right, wrong)} == {left}


@pytest.mark.parametrize(
    ("kind", "key", "variables", "text"),
    [
        ("number", "Q(7/5)", (), "1 - Φ(1.4)"),
        ("number", "Q(1)", (), "integral(normpdf(t), t, 1, inf) = 0.1587"),
        ("number", "25*ln(4)", (), "25 ln(exp(2 ln 2))"),
        ("boundary", "x1*x2 = 1", PLANE, "x2 = 1/x1"),
        ("boundary", "exp(x) + x = 2", LINE, "exp(x) = 2 - x"),
        ("expression", "1/(1 + exp(-x))", LINE, "e^x/(1 + e^x)"),
        ("expression", "ln(exp(x) + 1)", LINE, "x + ln(1 + exp(-x))"),
        ("region", "-2 < x < 2", LINE, "|x| < 2"),
        ("region", "x < 1 or x > 3", LINE, "x ∉ [1, 3]"),
        ("region", "-inf < x < inf", LINE, "all x"),
        ("region", "x1 < x2", PLANE, "2x1 - 2x2 < 0"),
    ],
)
def test_what_is_finished(kind, key, variables, text):
    assert status(text, Question(kind, parse(key), variables, finished=True)) == "correct"


RULE, DENSITIES = "p(x|ω1)P(ω1) > p(x|ω2)P(ω2)", "exp(-x^2/2)/2 > exp(-(x-2)^2/2)/2"
WORKING = Question("working", parse("x < 1"), LINE, start=parse("-x^2/2 > -(x - 2)^2/2"), finished=True)


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ((RULE, DENSITIES, "x < 1"), "correct"),
        ((r"p(x \mid \omega_1) P(\omega_1) > p(x \mid \omega_2) P(\omega_2)", "4x < 4", "x < 1"), "correct"),
        (("g1(x) > g2(x)", "x^2 < (x - 2)^2", "x < 1"), "correct"),
        ((DENSITIES, "x^2 < (x - 2)^2", "x < 1"), "correct"),
        (("x < 1",), "imprecise"),
        ((RULE, "x < 1"), "imprecise"),
        ((RULE, "1 > x", "x < 1.00", "x < 1"), "imprecise"),
        ((DENSITIES, DENSITIES, "x < 1"), "imprecise"),
        (("4x < 4", "2x < 2", "x < 1"), "imprecise"),
        ((RULE, "x^2 > (x - 2)^2", "x > 1"), "incorrect"),
        ((RULE,), "only-restated"),
    ],
)
def test_a_working_starts_from_the_problem_and_shows_a_step(lines, verdict):
    assert status("\n".join(lines), WORKING) == verdict


def given(label, formula):
    return Step(label, label, Formula(formula), Formula(formula), phrase("marking.correct"))


# Priors 1/5 and 4/5 on N(0, 1) and N(2, 1): the first class wins where x < 1 - ln(2).
SOLUTION = (
    given(r"P(\omega_{1})", "1/5"),
    given(r"P(\omega_{2})", "4/5"),
    given(r"p(x \mid \omega_{1})", "exp(-x^2/2)/sqrt(2*pi)"),
    given(r"p(x \mid \omega_{2})", "exp(-(x - 2)^2/2)/sqrt(2*pi)"),
)


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        (RULE, None),
        ("P(ω1|x) > P(ω2|x)", None),
        ("p(x|w1)/p(x|w2) > P(w2)/P(w1)", None),
        ("0.2 p(x|ω1) > 0.8 p(x|ω2)", None),
        ("ln p(x|ω1) - ln p(x|ω2) > 1.386", None),
        ("R(α1|x) < R(α2|x)", None),
        ("g1(x) - g2(x) > 0", None),
        ("g1(x)/g2(x) > 1", None),
        ("g1(x) = p(x|ω1)P(ω1)", None),
        ("P(ω1|x) = p(x|ω1)P(ω1)/p(x)", None),
        ("p(x|ω1)P(ω1) = p(x|ω2)P(ω2)", None),
        ("decide ω1 if p(x|ωi)P(ωi) > p(x|ωj)P(ωj)", None),
        ("p(x|ω1)P(ω1) < p(x|ω2)P(ω2)", "rule-reversed"),
        ("R(α1|x) > R(α2|x)", "rule-reversed"),
        ("decide ω1 if g1 < g2", "rule-reversed"),
        ("p(x|ω1) > p(x|ω2)", "start-fails"),
        ("p(x|ω1)P(ω2) > p(x|ω2)P(ω1)", "start-fails"),
        ("p(x|ω1)/p(x|ω2) > P(ω1)/P(ω2)", "start-fails"),
        ("p(x|ω1) + P(ω1) > p(x|ω2) + P(ω2)", "start-fails"),
        ("P(ω1|x)P(ω1) > P(ω2|x)P(ω2)", "start-fails"),
        ("p(x|ω1) = p(x|ω2)", "start-fails"),
    ],
)
def test_an_opening_rule_is_checked_with_the_problems_own_numbers(rule, fault):
    start, classes = parse("-x^2/2 > ln(4) - (x - 2)^2/2"), (("a",), ("b",))
    question = replace(WORKING, key=parse("x < 1 - ln(2)"), start=start, steps=SOLUTION, decided=1, choices=classes)
    outcome = compare(read(f"{rule}\n2 - 2x > ln4\nx < 1 - ln2", question), question)
    assert (outcome.status, outcome.note) == (
        ("incorrect", phrase(f"marking.{fault}", line=1)) if fault else ("correct", None)
    )


POINTS = tuple(given(rf"\mathbf{{x}}_{{{n}}}", point) for n, point in enumerate(("[1, 3]", "[-6, 4]", "[0, 2]"), 1))


@pytest.mark.parametrize(
    ("kind", "key", "right", "wrong", "unread"),
    [
        ("set", "{2, 3}", "{(-6, 4), (0, 2)}", "(1, 3), (0, 2)", "(9, 9), (0, 2)"),
        ("partition", "[1, 2, 2]", "{(1, 3)}, {(-6, 4), (0, 2)}", "{(1, 3), (0, 2)}, {(-6, 4)}", "(1, 3), (9, 9)"),
        ("vector", "[1, 3]", "x1", "x_2", "x7"),
        ("number", "15.5", "x1 ≤ 15.5", "x1 < 25", "15.5 < x1 < 25"),
        ("number", "5.08", "5.08 h", "6 hours", "5.08 kg"),
        ("number", "17", "there are 17 parameters", "16个参数", "17 bananas"),
    ],
)
def test_what_the_problem_names_may_be_used(kind, key, right, wrong, unread):
    question = Question(kind, parse(key), finished=True, steps=POINTS, prose=(maths("hours, parameters, 参数"),))
    assert (status(right, question), status(wrong, question)) == ("correct", "incorrect")
    assert isinstance(read(unread, question), Invalid)


def test_plus_or_minus_is_read_only_where_either_sign_is_right():
    question = Question("number", parse("13/sqrt(2)"))
    assert (status("±9.19", replace(question, either_sign=True)), status("±9.19", question)) == ("correct", "commas")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("u·x + |a - b| + d", "correct"),
        ("x'u + |b - a| + tr(I)", "correct"),
        ("u·u + |a - b| + d", "incorrect"),
        ("u'x + a - b + d", "incorrect"),
        ("u'x + b - a + d", "incorrect"),
        ("u'x + |a - b| + d + (d - 3)(d - 4)", "incorrect"),
        ("u'x + |a - b| + min(d, 20)", "incorrect"),
    ],
)
def test_a_matrix_formula_must_hold_for_every_size_and_order_of_its_symbols(text, verdict):
    key, shapes = parse("transpose(vec(u))*vec(x) + abs(a - b) + d"), (("u", "vec"), ("x", "vec"), ("I", "mat"))
    assert status(text, Question("matrix-formula", key, ("a", "b", "d", "u", "x", "I"), matrices=shapes)) == verdict


@pytest.mark.parametrize(
    ("start", "key"),
    [
        ("7*x - 3 = 11", "2"),
        ("x^2 > 4", "x < -2 or x > 2"),
        (None, "1 < x < 2"),
        (None, "1/2"),
        ("(x + 1)^2 - 1", "x^2 + 2*x"),
    ],
)
def test_the_model_working_earns_full_marks(start, key):
    question = Question("working", parse(key), LINE, start=start and parse(start), finished=True)
    assert status("\n".join(map(plain, model_working(question.start, question.key, LINE))), question) == "correct"


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        (
            "2*x1 - 3*x2 - 1/2 > 0",
            ("{(1,0)}", "x1 > x2", "x1 = 1 and x2 = 0", "x1 = 1, x2 = 0", "x ∈ {(1, 0)}", "[1, 0]^T", "x1(1 - x2) = 1"),
            ("{(0,1)}", "x1 >= x2", "x1 = 1", "{(1,0), (1,1)}", "none"),
        ),
        ("x1 + x2 > 1", ("{(1,1)}", "x1 + x2 >= 1", "(1,1), (0,1)"), ("{(0,1)}", "all x")),  # Ties go either way.
    ],
)
def test_binary_features_are_compared_on_the_points_that_can_occur(key, right, wrong):
    question = Question("region", parse(key), PLANE, outcomes=(0, 1), finished=True)
    assert [status(text, question) for text in (*right, *wrong)] == ["correct"] * len(right) + ["incorrect"] * len(
        wrong
    )


@pytest.mark.parametrize(
    ("kind", "key", "text", "pinned"),
    [
        ("direction", "[2, -3]", "(-1, 3)", "[1, -3]"),
        ("sequence", "(1, 2, 2)", "221", "(2, 2, 1)"),
        ("sequence", "[3, 1]", "4, 2", "[4, 2]"),
        ("points", "{[1, 2]}", "(3, 4), (3, 4)", "{[3, 4]}"),
        ("partition", "[2, 2, 2, 1, 1]", "A A B B B", "[2, 2, 1, 1, 1]"),
        ("partition", "[1, 1, 2]", "{1}, {2}, {3}", "[1, 3, 2]"),
        ("partition", "{{3, 4}, {1, 2}}", "1, 1, 1, 2", "{{4}, {1, 2, 3}}"),
        ("statistic", "sum(x_k)/n", "Σx_i/(N - 1)", "sum(x_k)/(n - 1)"),
    ],
)
def test_a_pin_has_the_form_of_its_key(kind, key, text, pinned):
    question = Question(kind, parse(key))
    assert plain(value(read(text, question), question)) == pinned


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        ("direction", "[2/3, -sqrt(3)]"),
        ("sequence", "(1, 2, 2)"),
        ("sequence", "[5/2, -1]"),
        ("points", "{[1, 2], [1/3, 4]}"),
        ("points", "{(1, 2)}"),
        ("partition", "[1, 2, 2, 1]"),
        ("partition", "{{1, 4}, {}, {2}, {3}}"),
        ("statistic", "sum((x_k - sum(x_k)/n)^2)/n"),
        ("statistic", "prod(x_k)*n + sum(ln(x_k) + 1) - sum(1/x_k)^2*prod(2*x_k)"),
        ("statistic", "(largest(x_k) - smallest(x_k))*largest(abs(x_k))"),
    ],
)
def test_a_printed_key_is_right_when_typed_back(kind, key):
    tree = parse(key)
    assert [status(text, Question(kind, tree)) for text in (plain(tree), latex(tree))] == ["correct"] * 2
