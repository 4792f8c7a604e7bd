"""What students type, and the mark that a teaching assistant would give. Each number was worked with a calculator."""

import pytest

import symbayes
from symbayes.formula.parse import parse
from symbayes.marking import Question, compare, read
from symbayes.wording import say

RIGHT, HALF, WRONG, FOLLOWS = "correct", "imprecise", "incorrect", "follow-through"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("1/(1 + 182e^(-0.8x))", RIGHT),  # 1.5·e^4.8 = 182.3
        ("1/(1 + 183e^(-0.8x))", RIGHT),  # 1.5·122
        ("0.0712e^(-(x-8)^2/10)/(0.107e^(-(x-4)^2/10) + 0.0712e^(-(x-8)^2/10))", RIGHT),
        ("1/(1 + 189e^(-0.8x))", WRONG),
        ("1/(1 + 182e^(-0.81x))", WRONG),
        ("1/(1 + 122e^(-0.8x))", WRONG),
    ],
)
def test_a_posterior_with_rounded_constants(statuses, text, status):
    assert statuses("posterior-curve", text, p=0.6, m1=4, m2=8, v=5) == [status]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("exp(-(x - 6.6)^2/4.8)/sqrt(4.8*3.14)", RIGHT),
        ("0.257e^(-0.208(x - 6.6)^2)", RIGHT),
        ("exp(-0.5((x - 6.6)/1.55)^2)/(2.51*1.55)", RIGHT),
        ("0.2570exp(-(x - 6.6)^2/4.8)", RIGHT),  # 1/3.8905
        ("0.267exp(-(x - 6.6)^2/4.8)", WRONG),
        ("0.258exp(-(x - 6.62)^2/4.8)", WRONG),  # The mean is exact, so it has no room.
    ],
)
def test_a_density_with_rounded_constants(statuses, text, status):
    """The density is N(6.6, 2.4)."""
    assert statuses("learn-mean", "", "", text, v=2, m=3, w=1, a=8, b=10, c=9)[2] == status


@pytest.mark.parametrize(
    ("typed", "status"),
    [("1.139", RIGHT), ("1.14", RIGHT), ("1.1", HALF), ("1.15", WRONG), ("1", WRONG), ("0.495", WRONG)],
)
@pytest.mark.parametrize(("key", "form"), [("{}", "{}"), ("{} > 0", "-2*({}) < 0")])
def test_a_matrix_formula_with_a_rounded_logarithm(key, form, typed, status):
    key = parse(key.format("transpose(vec(u))*vec(x) + ln(0.32)"))
    question = Question("matrix-formula", key, ("x", "u"), matrices=(("x", "vec"), ("u", "vec")))
    assert compare(read(form.format(f"u^T*x - {typed}"), question), question).status == status


FISH = {"p": 0.2, "m1": 7, "m2": 12, "v": 3}  # x < 9.5 − 0.6·ln 4 = 8.668
DENSITIES = "0.2exp(-(x-7)^2/6) > 0.8exp(-(x-12)^2/6)"


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("p(x|ω1)P(ω1) > p(x|ω2)P(ω2)", RIGHT),
        ("p(x|ω1)P(ω1) < p(x|ω2)P(ω2)", WRONG),
        (r"P(\omega_2 \mid x) < P(\omega_1 \mid x)", RIGHT),
        (r"P(\omega_2 \mid x) \ge P(\omega_1 \mid x)", WRONG),
        ("P(w2)/P(w1) < p(x|w1)/p(x|w2)", RIGHT),
        ("-ln p(x|ω₁) + ln p(x|ω₂) < ln(P(ω₁)/P(ω₂))", RIGHT),
        ("-ln p(x|ω₁) + ln p(x|ω₂) > ln(P(ω₁)/P(ω₂))", WRONG),
        ("g2(x) - g1(x) > 0", WRONG),
        ("R(α1|x) < R(α2|x)", RIGHT),
        ("λ11 P(ω1|x) + λ12 P(ω2|x) < λ21 P(ω1|x) + λ22 P(ω2|x)", RIGHT),
    ],
)
def test_the_rule_that_opens_a_working_points_the_right_way(statuses, rule, status):
    assert statuses("line-by-line", f"{rule}; {DENSITIES}; 95 - 10x > 8.32; x < 8.67", **FISH) == [status]


@pytest.mark.parametrize(
    ("lines", "status"),
    [("-1.67x + 15.8 > 1.39; x < 8.63", RIGHT), ("-1.67x + 15.8 > 1.39; x < 8.5", WRONG), ("x < 8.55", WRONG)],
)
def test_a_working_may_round_in_its_own_way(statuses, lines, status):
    assert statuses("line-by-line", f"{DENSITIES}; {lines}", **FISH) == [status]


def test_the_multipliers_follow_from_a_wrong_dual(statuses, exercise):
    """With α1 = α2 = α the dual is 2α − 4α², and the student's is 2α − 5α²."""
    model = '[model]\nrule = "svm"\nclass = [{ samples = [[3, 3]] }, { samples = [[1, 1]] }]'
    use, dual = exercise(model, "dual", "multipliers"), "α1 + α2 - 9α1^2 - α2^2 + {}α1α2"
    assert statuses(use, dual.format(6), "0.25, 0.25") == [RIGHT, RIGHT]
    assert statuses(use, dual.format(5), "0.2, 0.2") == [WRONG, FOLLOWS]
    assert statuses(use, dual.format(5), "0.3, 0.3") == [WRONG, WRONG]


def test_a_key_of_zero_has_room_only_for_rounding_on_the_way(statuses, exercise):
    steps = "".join(
        f'[[step]]\nname = "{name}"\nlabel = "z"\nformula = "{formula}"\n'
        for name, formula in (("third", "1/3"), ("inexact", "third + 2*third^2 - 5/9"), ("exact", "2*0.5 - 1"))
    )
    use = exercise(f'[model]\nrule = "pca"\ncov = [[2, 0], [0, 1]]\n{steps}', "inexact", "exact")
    assert statuses(use, "0", "0") == [RIGHT, RIGHT]
    assert statuses(use, "-0.001", "-0.001") == [RIGHT, WRONG]
    assert statuses(use, "0.01") == [WRONG]


def test_a_direction_may_come_from_a_rounded_eigenvalue(statuses, exercise):
    """λ = 13.064 lies along (1, 0.814, 0.310). With 13.1, the last two rows give (1, 0.807, 0.308)."""
    use = exercise('[model]\nrule = "pca"\ncov = [[10, 3, 2], [3, 9, 1], [2, 1, 4]]', "direction_1")
    assert statuses(use, "1, 0.807, 0.308") == [RIGHT]
    assert statuses(use, "1, 0.78, 0.308") == [WRONG]


@pytest.mark.parametrize(
    ("text", "key", "kind", "status"),
    [
        ("ξ1 = ξ2 = 0, ξ3 = 1.6", "[0, 0, 1.6]", "vector", RIGHT),
        ("ξ1 = ξ3 = 0, ξ2 = 1.6", "[0, 0, 1.6]", "vector", WRONG),
        ("α₁=α₃=1/4，α₂=0", "[1/4, 0, 1/4]", "vector", RIGHT),
        ("α1=α2=α3=1/8", "[1/8, 1/8, 1/8]", "vector", RIGHT),
        ("δ2(1)=0.035 δ2(2)=0.042", "[0.035, 0.042]", "vector", RIGHT),
        ("δ2(2)=0.042, δ2(1)=0.035", "[0.035, 0.042]", "vector", RIGHT),
        ("20 and 7", "[20, 7]", "sequence", RIGHT),
        ("k(3, -2)", "[-3, 2]", "direction", RIGHT),
        ("u = ±(3, -2)/√13", "[3, -2]", "direction", RIGHT),
    ],
)
def test_ways_to_write_a_list(text, key, kind, status):
    assert symbayes.check(text, key, kind=kind).status == status


@pytest.mark.parametrize(
    ("text", "status"), [("x2, x3", RIGHT), ("{x₂, x₃}", RIGHT), ("x_2和x_3", RIGHT), ("x1", WRONG)]
)
def test_a_sample_may_be_named_for_its_number(text, status):
    question = Question("set", parse("{2, 3}"), ("x1", "x2"), finished=True)
    assert compare(read(text, question), question).status == status


def test_the_opposite_probability_is_an_honest_attempt(statuses):
    assert statuses("cell", "0.22", "0.182", "0.818", "2") == [RIGHT, WRONG, FOLLOWS, FOLLOWS]


def test_the_error_follows_from_the_direction_that_was_kept(statuses, exercise):
    """The eigenvalues are 17 along (1, 1), and 5 along (1, −1)."""
    use = exercise('[model]\nrule = "pca"\ncov = [[11, 6], [6, 11]]', "direction_1", "reconstruction_error")
    assert statuses(use, "1, -1", "17") == [WRONG, FOLLOWS]
    assert statuses(use, "1, 1", "17") == [RIGHT, WRONG]


def test_a_characteristic_equation_is_no_boundary(statuses, marks, exercise):
    use = exercise('[model]\nrule = "pca"\ncov = [[16, -6], [-6, 11]]', "characteristic", "eigenvalues")
    assert statuses(use, "λ² - 27λ + 176 = 0", "16, 11") == [WRONG, FOLLOWS]
    assert "boundary" not in say(marks(use, "λ² - 27λ + 50 = 0")[0].comment, "en")


def test_a_posterior_follows_from_a_wrong_evidence_with_rounded_coefficients(statuses, exercise):
    """The weights are 0.6/√(10π) = 0.107 and 0.4/√(10π) = 0.0714."""
    model = "".join(
        f"[[model.class]]\nprior = {p}\nnormal = {{ mean = {m}, variance = 5 }}\n" for p, m in ((0.6, 4), (0.4, 8))
    )
    use, wrong = (
        exercise(model, "evidence_function", "posterior_function_2"),
        "0.170e^(-(x-4)^2/10) + 0.0714e^(-(x-8)^2/10)",
    )
    for weight, status in (("0.0714", FOLLOWS), ("0.0712", FOLLOWS), ("0.0741", WRONG)):
        assert statuses(use, wrong, f"{weight}e^(-(x-8)^2/10)/({wrong.replace('0.0714', weight)})") == [WRONG, status]


def test_the_threshold_follows_from_a_slip_in_the_posterior(statuses):
    """1.5·exp(4.6 − 0.8x) is 1 at x = 6.257."""
    assert statuses("posterior-curve", "1/(1 + 1.5exp(4.6 - 0.8x))", "6.26", p=0.6, m1=4, m2=8, v=5) == [WRONG, FOLLOWS]


def test_the_gain_follows_from_another_threshold(statuses, exercise):
    """At 2.5 the branches are (2, 0) and (1, 2). At 1.5 they are (1, 0) and (2, 2): 0.48 − 0.8·0.5 = 0.08."""
    classes = "class = [{ samples = [1, 2, 4] }, { samples = [3, 5] }]"
    use = exercise(f'[model]\nrule = "grow-tree"\nimpurity = "gini"\n{classes}', "threshold_1", "gain_1")
    assert statuses(use, "1.5", "0.08") == [WRONG, FOLLOWS]


def test_a_quantile_among_many_symbols_is_not_too_involved():
    symbols = ("mu1", "mu2", "s1", "s2", "alpha")
    key = parse("Phi((mu1 - mu2 + 2*s1*Phiinv(1 - alpha))/(5*s2))")
    question = Question(
        "expression", key, ("x", *symbols), symbols[2:], assumptions=(parse("alpha < 1"),), constants=symbols
    )
    for sign, status in (("+", RIGHT), ("-", WRONG)):
        found = compare(read(f"1 - Phi((mu2 - mu1 {sign} 2*s1*Phiinv(alpha))/(5*s2))", question), question)
        assert (found.status, found.note) == (status, None)


def test_a_row_stands_for_a_column_in_a_matrix_formula(statuses):
    assert statuses("general-hyperplane", "", "(mu1 - mu2)^T Sigma^-1")[1] == RIGHT
    assert statuses("general-hyperplane", "", "(mu1 - mu2)^T Sigma")[1] == WRONG


def test_one_slip_in_a_symmetric_matrix_is_an_honest_attempt(statuses, exercise):
    """The covariance is [9, 1; 1, 9]. With 2 beside the diagonal, the eigenvalues are 11 and 7."""
    use = exercise('[model]\nrule = "pca"\nsamples = [[6, 9], [6, 1], [0, 3], [8, 3]]', "cov", "eigenvalues")
    assert statuses(use, "[9, 2; 2, 9]", "11, 7") == [WRONG, FOLLOWS]
    assert statuses(use, "[1, 0; 0, 1]", "1, 1") == [WRONG, WRONG]


def test_stopping_k_means_early_costs_once(statuses, exercise):
    """The centres go from (2, 7) to (3, 13.75), and then to (13/3, 16)."""
    model = '[model]\nrule = "k-means"\nsamples = [2, 4, 7, 12, 17, 19]\ncentres = [2, 7]'
    use = exercise(model, "centre_1", "centre_2", "criterion")
    assert statuses(use, "3", "13.75", "88.75") == [WRONG, FOLLOWS, FOLLOWS]
    assert statuses(use, "13/3", "15", "41.7") == [RIGHT, WRONG, FOLLOWS]


def test_a_hidden_gradient_follows_from_the_output_gradient(statuses, exercise):
    """The hidden output is 2 and δ is 6 − 1 = 5. A gradient of 8 shows δ = 4, and 4·3·1 = 12."""
    layers = '[{ weights = [[2]], activation = "relu" }, { weights = [[3]], activation = "linear" }]'
    use = exercise(f'[model]\nrule = "network"\nat = 1\ntarget = 1\nlayers = {layers}', "gradient_2", "gradient_1")
    assert statuses(use, "10", "15") == [RIGHT, RIGHT]
    assert statuses(use, "8", "12") == [WRONG, FOLLOWS]


def test_a_list_typed_for_a_row_is_followed(statuses, exercise):
    """The gradient is (4, 8), and each weight moves by a tenth of its own."""
    layers = '[{ weights = [[1, 2]], activation = "linear" }]'
    model = f'[model]\nrule = "network"\nat = [1, 2]\ntarget = 1\nrate = 0.1\nlayers = {layers}'
    assert statuses(exercise(model, "gradient_1", "weights_1"), "(4, 7)", "(0.6, 1.3)") == [WRONG, FOLLOWS]


@pytest.mark.parametrize(("log", "status"), [("1.99", RIGHT), ("1.994", RIGHT), ("2.00", RIGHT), ("2.05", WRONG)])
def test_formulas_in_symbols_with_a_rounded_ratio_of_priors(statuses, log, status):
    """ln(0.12/0.88) is −1.992, and ln 0.136 is −1.995."""
    point, error = f"(mu1 + mu2)/2 + {log}(mu1 - mu2)/r^2", f"0.12Phi({log}/r - r/2) + 0.88Phi(-{log}/r - r/2)"
    assert statuses("general-hyperplane", "", "", point, error, p1=0.12, p2=0.88)[2:] == [status] * 2


def test_a_correct_answer_gives_a_later_one_no_more_room(statuses):
    """The threshold is 7 + ln(2)/2 = 7.347. With log10 it is 7.151, which is under 3% away."""
    curve, numbers = "1/(1 + 2*exp(-2*x + 14))", {"p": "2/3", "m1": 5, "m2": 9, "v": 2}
    for threshold in ("7.151", "7.22", "7.5"):
        assert statuses("posterior-curve", curve, threshold, **numbers) == [RIGHT, WRONG]
    assert statuses("posterior-curve", curve, "7.35", **numbers) == [RIGHT, RIGHT]
