"""Random formulas with one token changed. NumPy, at many points, says whether the change made a difference."""

import re
from random import Random

import numpy as np
import pytest

from symbayes import check

POINTS = np.random.default_rng(0).normal(0, [0.3, 2, 8, 60, 150] * 1000, (2, 5000))
NUMPY = {"sqrt": np.sqrt, "ln": np.log, "exp": np.exp, "atan": np.arctan, "max": np.maximum, "min": np.minimum}
CHANGES = {"-": "+", "+": "-", "max": "min", "min": "max", "abs": "1*", "x": "abs(x)", "y": "abs(y)"}
SHAPES = "(#+#) (#-#) (#*#) (#/#) (#)^2 exp(-(#)^2) abs(#) sqrt(#) ln(#) atan(#) max(#,#) min(#,#)"


def formula(rng, variables, depth):
    if depth:
        return re.sub("#", lambda _: formula(rng, variables, rng.randrange(depth)), rng.choice(SHAPES.split()))
    name, small, far = rng.choice(variables), rng.randint(2, 9), f"({rng.randrange(43, 199, 2)}/2)"
    return rng.choice((name, f"({name}-{small})", f"({name}-{far})", f"({small}*{name}+{rng.randint(1, 9)})"))


def changed(rng, text):
    found = rng.choice(list(re.finditer(r"\d+|[-+]|max|min|abs|\b[xy]\b", text)))
    return text[: found.start()] + (CHANGES.get(found[0]) or str(int(found[0]) + 1)) + text[found.end() :]


def values(text):
    with np.errstate(all="ignore"):
        return eval(text.replace("^", "**"), {**NUMPY, "x": POINTS[0], "y": POINTS[1]})


@pytest.mark.parametrize(
    ("kind", "variables", "frame", "rearranged"),
    [
        ("expression", "xy", "{}", "3*({})/3"),
        ("boundary", "x", "y = {}", "2*({}) - y = y"),
        ("region", "xy", "{} > 3/2", "3 - 2*({}) < 0"),
    ],
)
def test_a_change_that_shows_is_never_accepted(kind, variables, frame, rearranged):
    rng, wrong = Random(kind), 0
    for _ in range(80):
        true = formula(rng, variables, rng.randint(1, 2))
        typed = changed(rng, true)
        a, b = values(true), values(typed)
        real = np.isfinite(a) & np.isfinite(b)
        a, b = a[real], b[real]
        apart = (a > 1.5) != (b > 1.5) if kind == "region" else ~np.isclose(a, b, rtol=1e-6, atol=1e-9)
        if apart.sum() >= 3 and len(a) > 500:
            wrong += 1
            key = frame.format(true)
            assert check(rearranged.format(true), key, kind, "x, y").status == "correct", true
            assert check(frame.format(typed), key, kind, "x, y").status == "incorrect", (typed, true)
    assert wrong > 30
