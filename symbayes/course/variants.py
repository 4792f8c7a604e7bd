"""The problems that are issued: for given numbers, or drawn again and again until they are fair."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from symbayes.course import draws
from symbayes.course.draws import Numbers
from symbayes.course.exercises import Exercise
from symbayes.course.mark_scheme import SHAPES, Flaw, shape_flaws, with_mark_scheme
from symbayes.course.own_steps import over_steps
from symbayes.course.problems import derivation_for, posed, step_words
from symbayes.course.records import Problem
from symbayes.derivation.steps import Derivation
from symbayes.errors import InputError, within
from symbayes.files import unknown
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.choices import holds
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Expr, Logic, Relation, names, substitute
from symbayes.wording import Phrase, phrase

MAX_DRAWS = 5000
MAX_DERIVATIONS = 200
# A flaw that so many draws in a row all have is the exercise's shape: priors that are always equal, say.
PROBES = 16
# So many draws are remembered, in case their numbers are drawn again.
REMEMBERED = 512


def textbook(exercise: Exercise) -> Problem:
    with within(exercise.place):
        return with_numbers(exercise, draws.from_textbook(exercise.keys), note=True)


def with_numbers(exercise: Exercise, numbers: Numbers, note: bool = False) -> Problem:
    """Return the problem for these very numbers, flaws and all. The ``note`` speaks of the textbook's numbers."""
    return with_mark_scheme(posed(exercise, numbers, derivation_for(exercise, numbers), note))[0]


class Variants:
    """The fair variants of one exercise. ``rejected`` counts the draws thrown away, by the repr of each cause."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.rejected = Counter[str]()
        self._causes: dict[str, Phrase] = {}
        self._tried: dict[tuple[Expr, ...], tuple[Problem, set[Flaw]] | Phrase] = {}
        self._shape: set[Flaw] | None = None
        self._faults: dict[str, InputError] = {}  # the causes that are errors in the model

    def draw(self, seed: str, taken: Callable[[Problem], bool] = lambda _: False) -> Problem:
        """Return a fair variant. The same seed gives the same problem, unless that one is ``taken``."""
        with within(self.exercise.place):
            shape, before = self.shape(), self.rejected.copy()
            for problem, flaws in self._candidates(Random(seed)):
                unfit = sorted(flaw for flaw in flaws - shape if flaw.code not in self.exercise.keys.allow)
                if unfit:
                    code = unfit[0].code
                    self._reject(phrase(f"course.{code}") if code in SHAPES else phrase("course.hides", code=code))
                elif taken(problem):
                    self._reject(phrase("course.taken"))
                else:
                    return problem
            raise self._exhausted(self.rejected - before)

    def shape(self) -> set[Flaw]:
        """Return the flaws that every draw has, and that are let pass."""
        if self._shape is None:
            before = self.rejected.copy()
            for _, flaws in islice(self._candidates(Random("probe")), PROBES):
                self._shape = flaws if self._shape is None else self._shape & flaws
                if not self._shape:
                    break
            if self._shape is None:
                raise self._exhausted(self.rejected)
            self.rejected = before
        return self._shape

    def cause(self, reason: str) -> Phrase:
        return self._causes[reason]

    def _exhausted(self, reasons: Counter[str]) -> InputError:
        reason, count = reasons.most_common(1)[0]
        if reasons.keys() <= self._faults.keys():
            return self._faults[reason]
        return InputError(phrase("course.no-variant", draws=reasons.total(), count=count, cause=self.cause(reason)))

    def _reject(self, cause: Phrase) -> None:
        self._causes[repr(cause)] = cause
        self.rejected[repr(cause)] += 1

    def _candidates(self, rng: Random) -> Iterator[tuple[Problem, set[Flaw]]]:
        keys, derivations = self.exercise.keys, 0
        for _ in range(MAX_DRAWS):
            numbers = draws.drawn(keys, rng)
            if unmet := self._unmet(numbers, None):
                self._reject(unmet)
                continue
            if derivations == MAX_DERIVATIONS:
                return
            derivations += 1
            key = tuple(numbers.values())
            found = self._tried.get(key) or self._build(numbers)
            if len(self._tried) < REMEMBERED:
                self._tried[key] = found
            if isinstance(found, Phrase):
                self._reject(found)
            else:
                yield found

    def _build(self, numbers: Numbers) -> tuple[Problem, set[Flaw]] | Phrase:
        """Return the problem and its flaws, or else the reason why these numbers make none."""
        try:
            whole = derivation_for(self.exercise, numbers)
        except InputError as error:
            # Some draws make no model, such as a covariance that is not positive definite. If none does, this is told.
            cause = (error if error.place else InputError(error.cause, "model")).phrase
            self._faults[repr(cause)] = error
            return cause
        if unmet := self._unmet(numbers, whole):
            return unmet
        problem, flaws = with_mark_scheme(posed(self.exercise, numbers, whole, note=False))
        return problem, flaws | shape_flaws(problem, whole)

    def _unmet(self, numbers: Numbers, whole: Derivation | None) -> Phrase | None:
        """Return the first of the author's conditions that fails. Those that name steps wait for the derivation."""
        for n, text in enumerate(self.exercise.keys.require, 1):
            place = f"require[{n}]"
            if whole:
                steps = {step.name: step.result.tree for step in whole.steps}
                condition = substitute(over_steps(text, whole.named, (), numbers, place), steps)
            else:
                condition = substitute(draws.formula(text, [*step_words(text), *numbers], place), numbers)
            if not isinstance(condition, Relation | Logic):
                raise InputError(phrase("course.not-a-condition"), place)
            if unsettled := sorted(names(condition)):
                if whole:
                    raise unknown("course.undrawn-in-condition", unsettled[0], list(numbers), place)
                continue
            try:
                met = holds(reduce(condition))
            except Undefined:
                met = False
            if not met:
                return phrase("course.unmet", condition=text)
        return None
