"""Seeded random answers whose verdicts follow from how they were made."""

import math
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from itertools import combinations, product
from random import Random

import pytest

from symbayes import check

ROUNDS = 25


def rounded(value, digits, mode=ROUND_HALF_UP):
    text = str(Context(digits, mode).plus(Decimal(repr(value)))).lower()
    return text if "." in text or "e" in text else text + "."


def irrational(rng, low=-3, high=3):
    """A formula and its value."""
    n, power, sign = rng.choice((2, 3, 5, 6, 7, 11, 13, 17)), rng.randint(low, high), rng.choice((-1, 1))
    name, function = rng.choice((("sqrt", math.sqrt), ("ln", math.log)))
    return f"({sign}*{name}({n})*10^({power}))", sign * function(n) * 10.0**power


def polynomial(weights, monomials):
    return " + ".join(f"({weight})*{monomial}" for weight, monomial in zip(weights, monomials, strict=True))


def whole(rng, size=9):
    return rng.choice((-1, 1)) * rng.randint(1, size)


def a_decimal(rng):
    key, true = irrational(rng, -40, 6)
    typed = rounded(true, rng.randint(3, 9), rng.choice((ROUND_DOWN, ROUND_HALF_UP)))
    return key, typed, rounded(true * rng.choice((0.98, 1.02)), 4), {}


def an_exact_boundary(rng):
    monomials = rng.choice((("x1", "x2", "1"), ("x1^2", "x1*x2", "x2^2", "x1", "x2", "1"), ("x1", "x2", "x3", "1")))
    weights, factor, cut = [whole(rng, 30) for _ in monomials], whole(rng), rng.randrange(1, len(monomials))

    def arranged(weights):
        left = polynomial([f"{w * factor}/7" for w in weights[:cut]], monomials[:cut])
        return f"{left} = " + polynomial([f"{-w * factor}/7" for w in weights[cut:]], monomials[cut:])

    changed = list(weights)
    changed[rng.randrange(len(weights))] += 1
    return polynomial(weights, monomials) + " = 0", arranged(weights), arranged(changed), {}


def a_rounded_boundary(rng):
    monomials = ("x1^2", "x1", "x2", "1")
    texts, values = zip(*(irrational(rng) for _ in monomials), strict=True)
    scale = rng.choice((1, -2, 0.04, 1 / 3, -25, 1 / values[2]))
    changed = list(values)
    changed[rng.randrange(4)] *= 1.04
    right, wrong = ([rounded(v * scale, 3 + (n == 3)) for n, v in enumerate(side)] for side in (values, changed))
    return *(polynomial(side, monomials) + " = 0" for side in (texts, right, wrong)), {}


def a_rounded_circle(rng):
    a, b, r = rng.uniform(20, 200), rng.uniform(20, 200), rng.uniform(2, 30)
    key = f"x1^2 + x2^2 - {2 * a}*x1 - {2 * b}*x2 + {a * a + b * b - r} = 0"
    form = rng.choice(("(x1 - {})^2 + (x2 - {})^2 = {}", "{2} - (x2 - {1})^2 = ({0} - x1)^2")).format
    exact = f"(x1 - {round(a * 1e6)}/10^6)^2 + (x2 - {round(b * 1e6)}/10^6)^2 = {round(r * 1e6)}/10^6"
    return rng.choice((key, exact)), *(form(rounded(a, 4), rounded(b, 4), rounded(r * k, 3)) for k in (1, 1.05)), {}


def a_rounded_density(rng):
    mean, variance = rng.randint(-2000, 2000), rng.randint(2, 90)
    key = f"exp(-(x - ({mean})/7)^2/(2*{variance}))/sqrt(2*pi*{variance})"
    values = [1 / math.sqrt(2 * math.pi * variance), 1 / (2 * variance), mean / 7]
    changed = list(values)
    changed[rng.randrange(2)] *= 1.03
    form = "{}*exp(-{}*(x - ({}))^2)".format
    return key, *(form(*(rounded(v, 3 + n // 2) for n, v in enumerate(side))) for side in (values, changed)), {}


def a_rounded_posterior(rng):
    (slope, a), (shift, b) = irrational(rng, -1, 0), irrational(rng, -1, 1)
    form = "1/(1 + exp({}*x + {}))".format
    return form(slope, shift), form(rounded(a, 3), rounded(b, 4)), form(rounded(a, 3), rounded(b * 1.01, 4)), {}


def an_inequality(rng):
    roots = sorted(rng.sample(range(-60, 60), 3))
    a, b, c = (f"({root})/{3}" for root in roots)
    key = f"(x - {a})*(x - {b}){rng.choice('*/')}(x - {c}) > 0"
    return key, f"{a} < x < {b} or x > {c}", f"{a} < x < {b} or x > {c} + 1/1000", {}


def rounded_ends(rng):
    middle, (half, size) = rng.randint(-300, 300), irrational(rng, 0, 1)
    ends = middle - abs(size), middle + abs(size)
    form = "x < {} or x > {}".format
    right = form(*(rounded(end, 4) for end in ends))
    wrong = form(rounded(ends[0] - 0.004 * abs(ends[0]), 4), rounded(ends[1], 4))
    return f"(x - ({middle}))^2 > {half}^2", right, wrong, {}


def a_polygon(rng):
    """Tangents to a circle all bound the region; a line that stays further out than every corner does not."""
    centre, size = (rng.randint(-200, 200), rng.randint(-200, 200)), rng.choice((1, 5, 40))
    normals = [(5, 0), (0, 5), (-5, 0), (0, -5), *rng.sample([(3, 4), (-4, 3), (-3, -4), (4, -3)], 2)]

    def side(normal, room):
        return f"({normal[0]})*x1 + ({normal[1]})*x2 < {normal[0] * centre[0] + normal[1] * centre[1] + room * size}"

    sides = [side(normal, 5) for normal in normals]
    key = " and ".join(sides)
    rng.shuffle(sides)
    spare = side((1, 2), 4)
    return key, ", ".join([spare, *sides]), ", ".join([spare, *sides[1:]]), {}


def some_discriminants(rng):
    monomials = ("x1^2", "x1", "x2", "1")
    rows = [[rng.randint(-9, 9) + 20 * (n == k) for k in range(4)] for n in range(3)]
    common, factor = [rng.randint(-9, 9) for _ in monomials], rng.randint(1, 5)
    moved = [[factor * w + c for w, c in zip(row, common, strict=True)] for row in rows]
    changed = [list(row) for row in moved]
    changed[rng.randrange(3)][rng.randrange(4)] += 1
    texts = (", ".join(polynomial(row, monomials) for row in side) for side in (rows, moved, changed))
    return *texts, {"kind": "discriminants"}


def a_likelihood_equation(rng):
    """Two normal densities cross where a quadratic is zero."""
    m, n, p, v = rng.randint(-20, 170), rng.randint(1, 9), rng.randint(2, 9), rng.randint(2, 9)
    key = f"ln({p}) - (x - ({m}))^2/2 = -(x - ({m + n}))^2/{2 * v}"
    form = f"{{}}*exp(-(x - ({m}))^2/2) {{}} exp(-(x - ({m + n}))^2/{2 * v})".format
    sign = rng.choice("=<>")
    return key.replace("=", sign), form(p, sign), form(f"({p} + 1/100)", sign), {}


def a_curve_solved_the_other_way(rng):
    a, b, c = rng.randint(1, 9), whole(rng, 20), rng.randint(2, 9)
    key, solved = rng.choice(
        [
            ("x2 = exp({a}*x1 + {b})/{c}", "x1 = (ln({c}*x2) - ({b}))/{a}"),
            ("x2 = {c}/(1 + exp({b} - {a}*x1))", "x1 = ({b} - ln({c}/x2 - 1))/{a}"),
            ("x2 = {a}*x1^3/{c} + {b}", "x1 = ({c}*(x2 - ({b}))/{a})^(1/3)"),
            ("(x1 - ({b}))^2 + {a}*x2^2 = {c}", "sqrt((x1 - ({b}))^2 + {a}*x2^2) = sqrt({c})"),
            ("{a}*x1 - x2^2 + {b} = ln({c})", "exp({a}*x1 + {b}) = {c}*exp(x2^2)"),
        ]
    )
    sign = rng.choice("=<") if "exp" not in key else "="
    right, wrong = (solved.format(a=a, b=b, c=f"({c}{slip})") for slip in ("", " + 1/50"))
    turned = sign.replace("<", ">") if "^3" in key else sign
    return key.format(a=a, b=b, c=c).replace("=", sign), right.replace("=", turned), wrong.replace("=", turned), {}


@pytest.mark.parametrize(
    "make",
    [
        a_decimal,
        an_exact_boundary,
        a_rounded_boundary,
        a_rounded_circle,
        a_rounded_density,
        a_rounded_posterior,
        an_inequality,
        rounded_ends,
        a_polygon,
        some_discriminants,
        a_likelihood_equation,
        a_curve_solved_the_other_way,
    ],
)
def test_the_right_answer_is_correct_and_its_neighbour_is_not(make):
    for seed in range(ROUNDS):
        key, right, wrong, settings = make(Random(seed))
        verdicts = [check(answer, key, **settings).status for answer in (right, wrong)]
        assert verdicts == ["correct", "incorrect"], (key, right, wrong)


def trees(leaves):
    """Every binary tree on the leaves, with each leaf's depth."""
    if len(leaves) == 1:
        yield str(leaves[0]), {leaves[0]: 0}
    for count in range(1, len(leaves)):
        for right in combinations(leaves[1:], count):
            left = tuple(leaf for leaf in leaves if leaf not in right)
            for (a, above), (b, below) in product(trees(left), trees(right)):
                yield f"({a}, {b})", {leaf: depth + 1 for leaf, depth in (above | below).items()}


def test_just_the_trees_with_the_fewest_expected_tests_are_correct():
    counts = (4, 2, 2, 1, 1)
    costs = {text: sum(counts[leaf - 1] * n for leaf, n in depths.items()) for text, depths in trees((1, 2, 3, 4, 5))}
    key = min(costs, key=costs.get)
    for text, cost in costs.items():
        status = check(text, key, priors=[f"{count}/10" for count in counts]).status
        assert status == ("correct" if cost == costs[key] else "incorrect"), text
