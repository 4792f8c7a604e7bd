"""What is asked, what was read, and what it earns."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from symbayes.derivation.steps import Kind, Step
from symbayes.formula.latex import latex
from symbayes.formula.tokens import Unreadable
from symbayes.formula.tree import Expr
from symbayes.wording import LANGUAGES, Phrase, phrase, say

Form = Literal["decimal", "exact"]
# The trees that one stretch of text can mean: `1/2x` has two.
Readings = tuple[Expr, ...]

_FEATURE = re.compile(r"x\d*|[yz]")


class Grade(IntEnum):
    WRONG = 0
    LOOSE = 1  # Agrees, but to too few digits.
    RIGHT = 2


WRONG, LOOSE, RIGHT = Grade


class Question(Struct, frozen=True):
    kind: Kind
    key: Expr
    variables: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    choices: tuple[tuple[str, ...], ...] = ()  # the names of each class or action
    priors: tuple[Expr, ...] = ()  # given these, any binary tree with as few expected tests is right
    digits: int | None = None  # decimal places
    tolerance: float | None = None  # relative
    form: Form | None = None
    start: Expr | None = None  # what the first line of a working must follow from
    assumptions: tuple[Expr, ...] = ()  # where answers are compared: mu1 < mu2, or the support x > 0
    counts: bool = False  # the one feature is 0, 1, 2, …, so x < 5 and x <= 4 are one region
    prose: tuple[Phrase, ...] = ()  # the problem's words: a unit that they use may follow a number
    matrices: tuple[tuple[str, str], ...] = ()  # the variables that are columns ("vec") or matrices ("mat")
    pairs: bool = False  # the set is one of pairs of classes, even if it is empty
    constants: tuple[str, ...] = ()  # variables that are known to be no features, though called x0, y or z

    finished: bool = False  # the answer must be worked out, and a working must show its steps
    outcomes: tuple[int, ...] = ()  # the only values that each feature can take, if they are few
    formula: Expr | None = None  # how the key follows from earlier steps; help may name them
    decided: int = 0  # the class whose region the key is, if that is known
    steps: tuple[Step, ...] = ()  # the solution, whose labels say what p(x|ω1) or a sample's name stands for
    either_sign: bool = False  # the key's negative is as good, so an answer may begin with ±
    unknown: str = ""  # the symbol that is taken as the feature while a condition on symbols is compared
    lettered: bool = False  # the choices are the options A, B, … of a multiple-choice question

    @property
    def features(self) -> tuple[str, ...]:
        """Return the coordinates of a boundary or a region.

        The other variables are constants whose values are not given.
        """
        return _parted(self.variables, self.constants, self.unknown)[0]

    @property
    def has_features(self) -> bool:
        """Return whether some variable is named as a feature. If none is, all are taken as features."""
        return any(_FEATURE.fullmatch(name) and name not in self.constants for name in self.variables)

    @property
    def labels(self) -> dict[str, str]:
        """Return the LaTeX of each step."""
        return {step.name: step.label for step in self.steps}

    @property
    def words(self) -> str:
        """Return the problem's text in every language."""
        return " ".join(say(said, lang) for said in self.prose for lang in LANGUAGES)

    @property
    def symbols(self) -> tuple[str, ...]:
        return _parted(self.variables, self.constants, self.unknown)[1]


@lru_cache(maxsize=256)
def _parted(
    variables: tuple[str, ...], constants: tuple[str, ...], unknown: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    features = tuple(name for name in variables if _FEATURE.fullmatch(name) and name not in constants) or variables
    features = (unknown,) if unknown else features
    return features, tuple(name for name in variables if name not in features)


class Answer(Struct, frozen=True):
    """An answer as it was read. ``lines`` holds one entry, the lines of a working, or the sides of a chain."""

    lines: tuple[Readings, ...]
    joint: str = " = "  # LaTeX between the lines
    shown: str = ""  # LaTeX, where the trees alone would not show what was understood
    numbers: tuple[int, ...] = ()  # of a working: the line on which each entry was typed
    restated: tuple[str, ...] = ()  # of a working: its opening lines in general notation, which are not among ``lines``

    @property
    def latex(self) -> str:
        return self.shown or self.joint.join(r"\quad\big|\quad ".join(map(latex, line)) for line in self.lines)


class Invalid(Struct, frozen=True):
    cause: Phrase


class Outcome(Struct, frozen=True):
    status: Literal["correct", "imprecise", "incorrect"]
    note: Phrase | None = None


def unfit(code: str, **args: object) -> Unreadable:
    """Return the error for text that may be a formula, but is not an answer of the kind that is asked for."""
    return Unreadable(phrase(f"marking.{code}", **args))


def wrong_kind(question: Question) -> Unreadable:
    """Return the error that says what kind of answer is asked for."""
    return unfit(f"not-{question.kind}")


def require_each_once(found: Sequence[int], count: int, what: Literal["class", "sample"]) -> None:
    """Refuse a list in which one of the numbers 1 … count is missing or repeated, or which holds another."""
    for n in (*found, *range(1, count + 1)):
        if not 1 <= n <= count:
            raise unfit(f"no-such-{what}", number=n, count=count)
        if found.count(n) != 1:
            raise unfit(f"{what}-twice" if n in found else f"{what}-missing", number=n)
