"""Work that no formula of the solution spells out. Each number was worked with a calculator or a normal table."""

from math import exp, log, pi

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.stats import cauchy, norm

from symbayes.course.assignments import load_assignment
from symbayes.course.exercises import load_exercise
from symbayes.course.variants import textbook
from symbayes.course.vetting import vet
from symbayes.derivation.run import run
from symbayes.errors import InputError
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.subjects import read_model
from symbayes.subjects.solving import derive

RIGHT, WRONG, FOLLOWS = "correct", "incorrect", "follow-through"


def normals(*classes, head=""):
    normal = "[[model.class]]\nprior = {}\nnormal = {{ mean = {}, variance = {} }}\n"
    return f"[model]\n{head}\n" + "".join(normal.format(*each) for each in classes)


def steps(**formulas):
    kinds = {"M": "matrix", "V": "vector", "B": "boundary"}
    step = '[[step]]\nname = "{}"\nlabel = "z"\nformula = "{}"\nkind = "{}"\n'
    return "".join(step.format(name, text, kinds.get(name[0], "number")) for name, text in formulas.items())


def listed(numbers):
    return ", ".join(f"{number:.4g}" for number in numbers)


def test_a_large_inverse_may_be_rounded_on_the_way(marked, exercise):
    matrix = np.diag([7, 9, 6, 11, 13]) + 1
    use = exercise(steps(M_a=matrix.tolist(), V_w="inv(M_a)*[7, 8, 6, 9, 9]"), "V_w")
    noted = np.vectorize(lambda x: float(f"{x:.3g}"))(np.linalg.inv(matrix)) @ [7, 8, 6, 9, 9]
    assert marked(use, listed(noted)) == [RIGHT]
    assert marked(use, listed(noted * [1.02, 1, 1, 1, 1])) != [RIGHT]


def test_a_large_eigenvector_may_come_from_a_rounded_eigenvalue(marked, exercise):
    cov = np.diag([10, 9, 8, 6, 3]) + 1
    use = exercise(f'[model]\nrule = "pca"\ncov = {cov.tolist()}', "direction_1")
    shifted = cov - float(f"{np.linalg.eigvalsh(cov)[-1]:.3g}") * np.eye(5)
    by_hand = np.array([1, *np.linalg.solve(shifted[1:, 1:], -shifted[1:, 0])])
    assert marked(use, listed(by_hand)) == [RIGHT]
    assert marked(use, listed(by_hand * [1, 1.06, 1, 1, 1])) != [RIGHT]


@pytest.mark.parametrize(("weight", "status"), [("5.47", RIGHT), ("5.50", RIGHT), ("5.75", WRONG)])
def test_a_curved_boundary_may_be_rounded_on_the_way(marked, exercise, weight, status):
    """e^1.5·ln(10/3)·64/63 is 5.4815. From 4.48·1.20 = 5.38, it is 5.47."""
    use = exercise(steps(c_1="exp(1.5)*ln(10/3)*64/63", B_h="x2 = c_1*exp(-x1) + ln(x1)"), "B_h")
    assert marked(use, f"x2 = {weight}exp(-x1) + ln(x1)") == [status]


def test_a_root_is_found_again_from_the_students_own_numbers(marked, exercise):
    """x + e^x is 3.11 at 0.8247, and 3.77 at 1.0138."""
    use = exercise(steps(c_1="2.11 + 1", t_1="findroot(x + exp(x) = c_1, 1)"), "c_1", "t_1")
    assert marked(use, "3.11", "0.826") == [RIGHT, RIGHT]
    assert marked(use, "3.71", "0.998") == [WRONG, FOLLOWS]
    assert marked(use, "3.71", "0.9") == [WRONG, WRONG]


UNLIKE = "".join(
    f"[[model.class]]\nprior = {prior}\n{density}\n"
    for prior, density in ((0.7, "normal = { mean = 0, variance = 1 }"), (0.3, "cauchy = { location = 3, scale = 1 }"))
)


def test_a_mistake_carries_through_a_threshold_that_is_found_numerically(marked, exercise):
    def threshold(prior):
        return brentq(lambda x: prior * norm.pdf(x) - (1 - prior) * cauchy.pdf(x, 3), 0, 3)

    use = exercise(UNLIKE, "threshold_2")
    found = [marked(use, f"{threshold(prior):.4g}")[0] for prior in (0.7, 0.3, 0.5)]
    assert found == [RIGHT, "incorrect/priors-swapped", "incorrect/priors-ignored"]


def test_a_mistake_carries_through_a_minimax_threshold(marked, exercise):
    classes = "class = [{ normal = { mean = 0, variance = 4 } }, { cauchy = { location = 4, scale = 1 } }]"
    use = exercise(f'[model]\nrule = "minimax"\nsingle_threshold = true\n{classes}', "threshold_1")
    roots = [brentq(lambda x, sd=sd: norm.sf(x, 0, sd) - cauchy.cdf(x, 4), 0, 9) for sd in (2, 4)]
    assert [marked(use, f"{root:.4g}")[0] for root in roots] == [RIGHT, "incorrect/variance-for-sigma"]


def test_a_neyman_pearson_threshold_is_found_again_for_another_limit():
    held = [{"weight": 0.5, "normal": {"mean": mean, "variance": 1}} for mean in (0, 1)]
    classes = [{"mixture": held}, {"normal": {"mean": 4, "variance": 1}}]
    model = {"rule": "neyman-pearson", "single_threshold": True, "alpha": 0.1, "constrain": 1, "class": classes}
    found = run(derive(read_model(model)), {"error_limit": parse("0.2")})["threshold_1"]
    assert evaluate(found) == pytest.approx(brentq(lambda x: norm.sf(x) + norm.sf(x, 1) - 0.4, 0, 9))


def test_an_integral_may_start_from_a_rounded_limit(marked, exercise):
    """The integral of x^5 up to ln 3 is 0.29303. Up to 1.10 it is 0.29526."""
    use = exercise(steps(t_1="ln(3)", p_1="integral(x^5, x, 0, t_1)"), "p_1")
    assert [marked(use, typed)[0] for typed in ("0.293", "0.295", "0.305")] == [RIGHT, RIGHT, WRONG]


def test_a_sum_may_be_rounded(marked, exercise):
    """30 + √2 is 31.414, and its square is 986.85. From 31.4 it is 985.96."""
    use = exercise(steps(s_1="30 + sqrt(2)", p_1="s_1^2"), "p_1")
    assert [marked(use, typed)[0] for typed in ("985.96", "995")] == [RIGHT, WRONG]
    assert textbook(load_exercise(use)).parts[0].working_digits is None


@pytest.mark.parametrize(
    "formulas",
    [
        {"s_1": "100 + sqrt(2)", "p_1": "exp(s_1 - 100)"},  # From 101 it is 2.72, and not 4.11.
        {"s_1": "sqrt(101)", "p_1": "s_1 - 10"},  # From 10.0 it is 0.
    ],
)
def test_the_sheet_asks_for_more_digits_where_three_are_too_few(exercise, formulas):
    assert textbook(load_exercise(exercise(steps(**formulas), "p_1"))).parts[0].working_digits >= 5


def test_the_sheet_asks_for_the_digits_that_show_a_mistake(marked, exercise):
    """The key is 3.1416, and the mistake gives 3.1429."""
    mistake = '[[mistake]]\ncode = "rough"\nhint = "H"\nformulas = { p_1 = "22/7" }\n'
    use = exercise(steps(p_1="pi") + mistake, "p_1")
    assert textbook(load_exercise(use)).parts[0].working_digits == 5
    assert marked(use, "3.1429") == ["incorrect/rough"]


# The squared distances are 25/20 and 193/20.
LIKELIHOODS = normals((0.5, [3, 4], 20), (0.5, [7, 12], 20), head="at = [0, 0]")


@pytest.mark.parametrize(
    ("density", "second"),
    [
        (lambda d: exp(-d / 2) / (2 * 3.41 * 20), FOLLOWS),  # π is mistyped
        (lambda d: exp(-(d**0.5) / 2) / (2 * pi * 20), FOLLOWS),  # the distance is not squared
        (lambda d: exp(-d / 2) / (2 * (3.41 if d < 2 else 3.91) * 20), WRONG),
        (lambda d: 0.1, WRONG),
    ],
)
def test_an_unlisted_mistake_costs_once(marked, exercise, density, second):
    use = exercise(LIKELIHOODS, "likelihood_1", "likelihood_2")
    assert marked(use, *(f"{density(d):.3g}" for d in (1.25, 9.65))) == [WRONG, second]


@pytest.mark.parametrize(
    ("curve", "threshold", "status"),
    [
        ("1/(1 + exp(5.5 - 0.8x))", 5.5 / 0.8, FOLLOWS),
        ("exp(0.8x)/(exp(0.8x) + 1.5exp(4.6))", (4.6 + log(1.5)) / 0.8, FOLLOWS),
        ("0.4e^(-(x-9)^2/10)/(0.6e^(-(x-4)^2/10) + 0.4e^(-(x-9)^2/10))", 6.5 + log(1.5), FOLLOWS),
        ("1/(1 + exp(3 - x))", 3, WRONG),
        ("1/(1 + exp(-x))", 0, WRONG),
    ],
)
def test_a_slip_in_a_posterior_is_an_attempt_in_any_form(marked, exercise, curve, threshold, status):
    """The posterior is 1/(1 + exp(5.205 − 0.8x))."""
    use = exercise(normals((0.6, 4, 5), (0.4, 8, 5)), "posterior_function_2", "threshold_1")
    assert marked(use, curve, f"{threshold:.4g}") == [WRONG, status]


def test_a_figure_must_show_the_numbers_that_the_words_hide(exercise, tmp_path):
    head = 'figures = ["densities"]\n[draw]\nm = { from = 2, to = 9 }\nk = { from = 2, to = 9 }'
    use = tmp_path / exercise(normals((0.5, 0, 1), (0.5, '"m"', 1)) + steps(z_1="k*error"), "z_1", head=head)
    use.write_text(use.read_text().replace(" {{m}}", ""))
    vet(load_exercise(str(use)))
    use.write_text(use.read_text().replace(" {{k}}", ""))
    with pytest.raises(InputError, match="never shown"):
        vet(load_exercise(str(use)))


@pytest.mark.parametrize(
    ("total", "count", "points"),
    [(100, 11, [9] * 10 + [10]), (10, 3, [3.5, 3.5, 3]), (10, 8, [1.25] * 8), (1, 7, [0.14] * 5 + [0.15] * 2)],
)
def test_scaled_points_are_round(course, exercise, tmp_path, total, count, points):
    parts = {f"s_{n}": str(n) for n in range(count)}
    course.assign(exercise(steps(**parts), *parts), head=f"total = {total}")
    [entry] = load_assignment(tmp_path / "hw.toml").entries
    assert sorted(part.points for part in entry.exercise.keys.parts) == sorted(points)


SAMPLED = "class = [{ samples = [1, 2, 3, 6] }, { samples = [2, 5, 8, 13] }]"


def test_the_chernoff_bound_follows_from_the_students_own_s(marked, exercise):
    first, second = norm(3, 3.5**0.5), norm(7, 16.5**0.5)
    bound = quad(lambda x: first.pdf(x) ** 0.6 * second.pdf(x) ** 0.4, -40, 40)[0] / 2
    use = exercise(f"[model]\n{SAMPLED}", "chernoff_s", "chernoff_bound")
    assert marked(use, "0.6", f"{bound:.4g}") == [WRONG, FOLLOWS]
    assert marked(use, "0.6", f"{bound * 1.3:.4g}") == [WRONG, WRONG]


def test_a_minimax_threshold_in_closed_form_follows_from_the_students_own_mean(marked, exercise):
    """About 3.5, in place of 3, the first class has the variance 3.75."""
    use = exercise(f'[model]\nrule = "minimax"\nsingle_threshold = true\n{SAMPLED}', "mean_1", "threshold_1")
    root = brentq(lambda x: norm.sf(x, 3.5, 3.75**0.5) - norm.cdf(x, 7, 16.5**0.5), 0, 9)
    assert marked(use, "3.5", f"{root:.4g}") == [WRONG, FOLLOWS]


@pytest.mark.parametrize(
    ("rule", "step", "own"),
    [
        ("", "chernoff_s", "0.4217"),
        ('rule = "neyman-pearson"\nalpha = 0.1', "ratio_threshold", "0.6141"),
        ('rule = "minimax"', "worst_prior_1", "0.418"),
    ],
)
def test_what_a_search_may_have_made_of_a_slip_goes_to_review(course, exercise, rule, step, own):
    """``own`` is what SciPy finds for a variance of 8.5, in place of 3.5."""
    course.assign(exercise(f"[model]\n{rule}\n{SAMPLED}", "variance_1", step), textbook=True)
    course.issue("slipped", "wrong", "impossible")
    rows = [["slipped", "8.5", own], ["wrong", "3.5", own], ["impossible", "8.5", "-1"]]
    report = course.grade([["id", "own.variance_1", f"own.{step}"], *rows]).report
    assert [(n.student, n.part) for n in report.review if n.kind == "invalid"] == [("slipped", f"own.{step}")]


def test_an_error_that_is_found_numerically_goes_to_review_after_a_slip(marks, exercise):
    planes = "[[0, 0], [2, 1], [1, 3], [1, 0]]", "[[3, 3], [7, 4], [4, 8], [2, 1]]"
    use = exercise("[model]\nclass = [{{ samples = {} }}, {{ samples = {} }}]".format(*planes), "mean_1", "error")
    assert [marks(use, mean, "0.31")[1].review for mean in ("1, 1", "1, 2")] == [False, True]
