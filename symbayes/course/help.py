"""What can be seen in a wrong answer without knowing how it was reached: an impossible value, or a slip."""

from collections.abc import Sequence

import numpy as np

from symbayes.course.attempts import is_scaled
from symbayes.course.comparison import Response
from symbayes.course.numbers import flat, rows_of
from symbayes.course.targets import Target
from symbayes.derivation.steps import Derivation, Step
from symbayes.derivation.values import Value
from symbayes.formula.tree import Name
from symbayes.wording import Phrase, phrase

MOST_NAMED = 8


def possible(step: Step, value: Value) -> bool:
    """Return whether the value could be this step's at all. A probability of 1.3 cannot."""
    if step.range == "any":
        return True
    if step.range == "covariance" and type(value) is np.ndarray:
        if any(type(entry) is not float for entry in value.flat):
            return True
        entries = value.astype(float)
        symmetric = len(entries) == entries.shape[1] and np.isfinite(entries).all() and np.allclose(entries, entries.T)
        return bool(symmetric and np.linalg.eigvalsh(entries)[0] > 1e-12 * abs(entries).max())
    numbers = flat(rows_of(value)) if type(value) is float or not step.result.names else []
    if step.range == "probability":
        return all(0 <= number <= 1 + 1e-12 for number in numbers)
    return all(number >= 0 if step.range == "nonnegative" else number > 0 for number in numbers)


def plain_help(response: Response, targets: Sequence[Target]) -> Phrase | None:
    """Return what is impossible about the answer, or else that it has a slip in sign or scale.

    Which slip it is stays unsaid, because the key could be read off from that.
    """
    step = response.derivation[response.part.name]
    if not possible(step, response.value):
        return phrase(f"course.impossible-{step.range}")
    return phrase("course.sign-or-scale") if any(is_scaled(response, target) for target in targets) else None


def what_to_check(derivation: Derivation, name: str) -> Phrase:
    """Return the help of last resort, which names what the step is worked from."""
    step = derivation[name]
    while len(inputs := step.formula.names & derivation.named.keys()) == 1 and (
        step.kind == "set" or type(step.formula.tree) is Name
    ):
        step = derivation[min(inputs)]
    labels = [derivation[other].label for other in sorted(inputs, key=derivation.places.__getitem__)]
    if not labels or len(labels) > MOST_NAMED:
        return phrase("course.work-again")
    return phrase("course.work-again-from", labels=r",\ ".join(dict.fromkeys(labels)))
