"""From an exercise and some numbers to a frozen problem; and drawing until the problem is a fair one."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from msgspec.structs import replace

from symbayes.course import draws
from symbayes.course.additions import additions, over_steps
from symbayes.course.draws import Numbers
from symbayes.course.exercises import Exercise, ExerciseKeys, PartKeys
from symbayes.course.flaws import SHAPES, Flaw, shape_flaws, with_slips
from symbayes.course.prose import authored, placeholders
from symbayes.course.records import Part, Problem
from symbayes.derivation.excerpt import excerpt
from symbayes.derivation.steps import Derivation
from symbayes.errors import InputError, within
from symbayes.files import unknown
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.choices import holds
from symbayes.formula.reduce import reduce
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Logic, Relation, names, substitute
from symbayes.models.read import read_model
from symbayes.topics.derive import derive
from symbayes.wording import Phrase, phrase

MAX_DRAWS = 5000
MAX_DERIVATIONS = 200
# A flaw that so many draws in a row all have is the exercise's shape: priors that are always equal, say.
PROBES = 16
REMEMBERED = 512


def derivation_for(exercise: Exercise, numbers: Numbers, wanted: set[str] | None = None) -> Derivation:
    keys = exercise.keys
    with within("model"):
        model = read_model(draws.model_with(keys.model, numbers, ""))
    return derive(model, wanted or (), additions(keys, numbers))


def in_full(exercise: Exercise) -> Derivation:
    """Every step for an example's numbers, with the exercise's own words around them."""
    numbers = example_numbers(exercise)
    with within(exercise.place):
        whole = derivation_for(exercise, numbers)
        problem = _problem(exercise, numbers, whole, note=True)
    return replace(whole, preface=problem.statement, note=problem.note)


def example_numbers(exercise: Exercise) -> Numbers:
    """The textbook's; or where there are none, those of one fair variant."""
    if draws.has_textbook(exercise.keys):
        with within(exercise.place):
            return draws.from_textbook(exercise.keys)
    return {name: value.tree for name, value in Variants(exercise).draw("example").numbers.items()}


def example(exercise: Exercise) -> Derivation:
    """Every step of one variant, for an author to choose parts from. The parts need not be right yet."""
    numbers = example_numbers(replace(exercise, keys=replace(exercise.keys, parts=[], figures=[])))
    with within(exercise.place):
        return derivation_for(exercise, numbers)


def textbook(exercise: Exercise) -> Problem:
    with within(exercise.place):
        return with_numbers(exercise, draws.from_textbook(exercise.keys), note=True)


def with_numbers(exercise: Exercise, numbers: Numbers, note: bool = False) -> Problem:
    """The problem for these very numbers, flaws and all. The ``note`` speaks of the textbook's numbers."""
    whole = derivation_for(exercise, numbers, _wanted(exercise.keys, numbers))
    return with_slips(_problem(exercise, numbers, whole, note))[0]


def _wanted(keys: ExerciseKeys, numbers: Numbers) -> set[str]:
    """The topics' steps that the exercise names. A word of an author's formula that is no step only costs time."""
    formulas = [*keys.require, *(part.start or "" for part in keys.parts)]
    formulas += [text for step in keys.steps for text in (step.formula, *step.routes)]
    formulas += [text for mistake in keys.mistakes for pair in mistake.formulas.items() for text in pair]
    words = {word for text in formulas for word in _words(text)}
    words |= {part.step for part in keys.parts} | placeholders(keys.statement)
    words |= {name for part in keys.parts for name in placeholders(part.prompt)}
    return words - numbers.keys() - {step.name for step in keys.steps} if not keys.figures else set()


def _problem(exercise: Exercise, numbers: Numbers, whole: Derivation, note: bool) -> Problem:
    keys = exercise.keys
    values = {step.name: step.result.tree for step in whole.steps} | numbers
    parts = tuple(_part(part, whole, numbers, values, f"part[{n}]") for n, part in enumerate(keys.parts, 1))
    figures = {figure.name: figure for figure in whole.figures}
    for name in keys.figures:
        if name not in figures:
            raise unknown("course.no-figure", name, list(figures), "figures")
    return Problem(
        name=exercise.name,
        title=authored(keys.title, {}, "title"),
        statement=authored(keys.statement, values, "statement"),
        parts=parts,
        derivation=excerpt(whole, [part.name for part in parts], keys.figures),
        numbers={name: Formula(value) for name, value in numbers.items()},
        note=authored(keys.note, values, "note") if note and keys.note else None,
        shown=tuple(keys.figures),
    )


def _part(keys: PartKeys, whole: Derivation, numbers: Numbers, values: Numbers, place: str) -> Part:
    if keys.step not in whole:
        raise unknown("course.no-step", keys.step, list(whole.named), f"{place}.step")
    step = whole[keys.step]
    if step.kind == "class" and (symbols := sorted(step.result.names)):
        raise unknown("course.undrawn", symbols[0], list(numbers), f"{place}.step")
    natural = "expression" if step.kind == "number" and step.result.names else step.kind
    kind = keys.kind or natural
    if kind != natural and (kind != "working" or natural not in ("number", "expression", "boundary", "region")):
        raise InputError(phrase("course.wrong-kind", step=keys.step, kind=natural), f"{place}.kind")
    if keys.start and kind != "working":
        raise InputError(phrase("course.start-needs-working"), f"{place}.start")
    if keys.form == "exact" and (step.numerical or keys.digits is not None or keys.tolerance):
        raise InputError(phrase("course.not-exact"), f"{place}.form")
    start = None
    if keys.start:
        tree = over_steps(keys.start, whole.named, (*whole.features, *whole.symbols), numbers, f"{place}.start")
        start = Formula(reduce(substitute(tree, values)))
    weighted = kind == "tree" and "expected_tests" in whole and whole.title.code == "common.huffman"
    priors = tuple(whole[f"prior_{i}"].result for i in range(1, len(whole.choices) + 1)) if weighted else ()
    prompt = authored(keys.prompt, values, f"{place}.prompt")
    return Part(keys.step, prompt, kind, keys.points, keys.digits, keys.tolerance, keys.form, start, priors)


class Variants:
    """The fair variants of one exercise. ``rejected`` counts why draws were thrown away."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.rejected = Counter[str]()
        self._causes: dict[str, Phrase] = {}
        self._tried: dict[tuple[Expr, ...], tuple[Problem, set[Flaw]] | None] = {}
        self._shape: set[Flaw] | None = None
        self._faults: dict[str, InputError] = {}

    def draw(self, seed: str, taken: Callable[[Problem], bool] = lambda _: False) -> Problem:
        """The same seed gives the same problem, unless that one is ``taken``."""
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
            if not self._required(numbers, None):
                continue
            if derivations == MAX_DERIVATIONS:
                return
            derivations += 1
            key = tuple(numbers.values())
            found = self._tried.get(key) or self._build(numbers)
            if found:
                if len(self._tried) < REMEMBERED:
                    self._tried[key] = found
                yield found

    def _build(self, numbers: Numbers) -> tuple[Problem, set[Flaw]] | None:
        try:
            whole = derivation_for(self.exercise, numbers, _wanted(self.exercise.keys, numbers))
        except InputError as error:
            # Some draws make no model, such as a covariance that is not positive definite. If none does, this is told.
            cause = phrase("common.placed", place=": ".join(error.place) or "model", cause=error.cause)
            self._faults[repr(cause)] = error
            self._reject(cause)
            return None
        if not self._required(numbers, whole):
            return None
        problem, flaws = with_slips(_problem(self.exercise, numbers, whole, note=False))
        return problem, flaws | shape_flaws(problem, whole)

    def _required(self, numbers: Numbers, whole: Derivation | None) -> bool:
        """Whether the author's conditions hold. Those that name steps wait for the derivation."""
        for n, text in enumerate(self.exercise.keys.require, 1):
            place = f"require[{n}]"
            if whole:
                steps = {step.name: step.result.tree for step in whole.steps}
                condition = substitute(over_steps(text, steps, (), numbers, place), steps)
            else:
                condition = substitute(draws.formula(text, {*numbers, *_words(text)}, place), numbers)
            if not isinstance(condition, Relation | Logic):
                raise InputError(phrase("course.not-a-condition"), place)
            if not whole and names(condition):
                continue
            try:
                met = holds(reduce(condition))
            except Undefined:
                met = False
            if not met:
                self._reject(phrase("course.unmet", condition=text))
                return False
        return True


def _words(text: str) -> list[str]:
    """What may be the names of steps in an author's formula."""
    return re.findall(r"\b(?:[A-Za-z]\w*_\w+|[a-z]{4,})\b(?!\()", text)
