"""What the names in a problem stand for, found by the labels of its solution's steps."""

import re
from functools import lru_cache

from symbayes.formula.notation import SUBSCRIPTS, normalise
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import Expr, Matrix, Num, children, names
from symbayes.marking.matrices import listed
from symbayes.marking.records import Question

_NUMBERED = re.compile(r"[xXGC]_?(?:([\d₀-₉]{1,6})|\{(\d{1,6})\})")
_POINT = re.compile(r"[(\[](-?\d+(?:\.\d+)?(?: *, *-?\d+(?:\.\d+)?)+)[)\]](?:\^?T|ᵀ|')?")
_AND = re.compile(r"\band\b|[和与]")


@lru_cache(maxsize=1024)
def _plain(label: str) -> str:
    """Return a label without its LaTeX, so that ``p(x \\mid \\omega_{1})`` becomes ``p(x|omega1)``."""
    return re.sub(r"[\s\\{}_,]", "", normalise(label).replace("\\mid", "|"))


def quantity(label: str, question: Question) -> Expr | None:
    """Return the result of the first step that has this plain label."""
    return next((step.result.tree for step in question.steps if _plain(step.label) == label), None)


def samples(question: Question) -> dict[int, Expr]:
    """Return the given points x1, x2, … by their numbers."""
    labelled = ((re.fullmatch(r"x(\d+)", _plain(step.label)), step) for step in question.steps)
    given = {int(found[1]): step.result.tree for found, step in labelled if found and not step.formula.names}
    return {n: point for n, point in given.items() if isinstance(point, Matrix)}


def sample_named(text: str, question: Question) -> Expr | None:
    """Return the given point that the text names, as ``x1`` does."""
    found = _NUMBERED.fullmatch(text.strip())
    return samples(question).get(int((found[1] or found[2]).translate(SUBSCRIPTS))) if found else None


def with_samples_named(text: str, question: Question) -> str:
    """Put x1, x2, … for two or more points, if each one is a given sample."""
    typed = [tuple(map(float, found.split(","))) for found in _POINT.findall(text)]
    given = {
        tuple(map(evaluate, children(p))): n for n, p in samples(question).items() if len(typed) > 1 and not names(p)
    }
    if not given or not given.keys() >= set(typed):
        return text
    numbers = map(given.get, typed)
    return _POINT.sub(lambda _: f"x{next(numbers)}", text)


def with_sample_numbers(text: str, question: Question) -> str:
    """Read ``x2 and x3`` as 2, 3, in an exercise whose key could be the numbers of samples or features."""
    if not question.finished or not _is_numbering(question.key):
        return text
    listing = _AND.sub(",", with_samples_named(text, question))
    if re.sub(r"[\s,;{}()]", "", _NUMBERED.sub("", listing)):
        return text
    return _NUMBERED.sub(r"\1\2", listing).translate(SUBSCRIPTS)


def _is_numbering(key: Expr) -> bool:
    return all(type(item) is Num and item.value.denominator == 1 and item.value > 0 for item in listed(key))
