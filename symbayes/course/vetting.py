"""An author's slips that would not stop an exercise from being issued. They are looked for before it is."""

import re
from contextlib import suppress
from math import isclose
from random import Random

from symbayes.course import draws
from symbayes.course.answers import typed
from symbayes.course.examples import example, example_numbers
from symbayes.course.exercises import Exercise, ExerciseKeys
from symbayes.course.help import possible
from symbayes.course.mark_scheme import SHAPES, Flaw
from symbayes.course.problems import derivation_for
from symbayes.course.prose import in_language, placeholders
from symbayes.course.questions import question
from symbayes.course.records import Problem
from symbayes.course.signatures import signature
from symbayes.course.variants import Variants, with_numbers
from symbayes.derivation.run import Run, numeric
from symbayes.errors import InputError, within
from symbayes.files import unknown
from symbayes.marking import Invalid, read
from symbayes.wording import LANGUAGES, PLACEHOLDER, Language, phrase, spans, split

TRIES = 12


def vet(exercise: Exercise, textbook: bool = False) -> None:
    """Raise InputError for an author's slip. ``textbook`` says that only the textbook's numbers will be issued."""
    numbers = example_numbers(exercise)
    with within(exercise.place):
        _require_ranges(exercise.keys)
        problem = with_numbers(exercise, numbers)
        _require_sound_steps(exercise.keys, problem)
        if not textbook:
            _require_told(exercise, numbers, problem)
        _require_placeholders(exercise.keys)
    _require_one_answer(exercise, problem, textbook)
    _require_known_flaws(exercise)


def _require_one_answer(exercise: Exercise, problem: Problem, textbook: bool) -> None:
    """Refuse a key that rests on a convention, where no other numbers can be drawn to avoid it."""
    keys = exercise.keys
    tied = [part.name for part in problem.parts if problem.derivation[part.name].tied]
    if tied and "tie" not in keys.allow and (textbook or not keys.varies or Flaw("tie") in Variants(exercise).shape()):
        n = [part.step for part in keys.all_parts].index(tied[0]) + 1
        raise InputError(phrase("course.one-of-several", step=tied[0]), exercise.place, f"part[{n}]")


def _require_placeholders(keys: ExerciseKeys) -> None:
    """Refuse {n}, {{ n }} and {{2*n}}, which would reach the sheet as they stand."""
    texts = {"statement": keys.statement}
    texts |= {f"part[{n}].prompt": part.prompt for n, part in enumerate(keys.all_parts, 1)}
    names = "|".join(keys.draws) or "(?!)"
    spaced = rf"\{{\{{ +(?:{names}) *\}}\}}"
    for place, prose in texts.items():
        for text, math in (span for lang in LANGUAGES for span in split(in_language(prose, lang))):
            pattern = spaced if math else rf"\{{\{{[^{{}}\n]{{0,40}}\}}*|\{{(?:{names})\}}+"
            if found := re.search(pattern, PLACEHOLDER.sub("", text)):
                raise InputError(phrase("course.not-a-placeholder", text=found[0], form="{{name}}"), place)


def _require_ranges(keys: ExerciseKeys) -> None:
    """Refuse a range such as 0.3 to 0.7 whose step was forgotten."""
    for name, draw in keys.drawn.items():
        low, high = draw.low, draw.high
        if isinstance(low, int | float) and isinstance(high, int | float) and 0 < high - low < 1 and draw.step == 1:
            raise InputError(phrase("course.needs-step", value=low), f"draw.{name}")


def _require_sound_steps(keys: ExerciseKeys, problem: Problem) -> None:
    """Refuse an author's step that is not of its kind or within its range, or has a route to another value."""
    derivation = problem.derivation
    asked = {part.name: part for part in problem.parts}
    for n, own in enumerate(keys.steps, 1):
        if own.name not in derivation:
            continue
        step, part = derivation[own.name], asked.get(own.name)
        key = step.result.tree
        if part and isinstance(read(typed(problem, part), question(problem, part)), Invalid):
            raise InputError(phrase("course.not-of-kind", value=step.result.text[:80], kind=own.kind), f"step[{n}]")
        if not possible(step, numeric(key, derivation)):
            raise InputError(phrase("course.out-of-range", value=step.result.text[:80]), f"step[{n}].range")
        for route in step.routes:
            value = Run(derivation).but(swapped={step.name: route}).tree(step.name)
            if not value or not isclose(signature(value) or 0, signature(key) or 0, rel_tol=1e-6, abs_tol=1e-300):
                raise InputError(phrase("course.route-differs", route=route.text[:80]), f"step[{n}].routes")


def _require_known_flaws(exercise: Exercise) -> None:
    """Refuse a name under ``allow`` that is no flaw. Which mistakes a model has can depend on its numbers."""
    keys, rng, known = exercise.keys, Random(0), set(SHAPES)
    if not known.issuperset(keys.allow):
        known |= {mistake.code for mistake in example(exercise).mistakes}
    for _ in range(TRIES):
        if known.issuperset(keys.allow):
            return
        with suppress(InputError):  # not every draw makes a model
            known |= {mistake.code for mistake in derivation_for(exercise, draws.drawn(keys, rng), whole=True).mistakes}
    for n, code in enumerate(keys.allow, 1):
        if code not in known:
            raise unknown("course.no-flaw", code, sorted(known), exercise.place, f"allow[{n}]")


def _require_told(exercise: Exercise, numbers: draws.Numbers, first: Problem) -> None:
    """Refuse an exercise in which drawing one number again changes a key and leaves the sheet as it was."""
    keys = exercise.keys
    prose = [keys.statement, *(part.prompt for part in keys.parts)]
    printed = [{name for text in prose for name in placeholders(in_language(text, lang))} for lang in LANGUAGES]
    doubtful = [name for name in keys.drawn if not all(name in shown for shown in printed)]
    if not doubtful:
        return
    rng = Random(0)
    others = [draws.drawn(keys, rng) for _ in range(TRIES)]
    for name in doubtful:
        second = _changed(exercise, numbers, name, others)
        if second and _keys(first) != _keys(second):
            silent = [lang for lang in LANGUAGES if _shown(first, lang) == _shown(second, lang)]
            if silent:
                place = "statement" if len(silent) > 1 else f"statement.{silent[0]}"
                raise InputError(phrase("course.untold", name=name, slot=f"{{{{{name}}}}}"), place)


def _changed(exercise: Exercise, numbers: draws.Numbers, name: str, others: list[draws.Numbers]) -> Problem | None:
    for other in others:
        if other[name] != numbers[name]:
            with suppress(InputError):  # the new value need not make a model with the old ones
                return with_numbers(exercise, draws.as_issued(exercise.keys, numbers | {name: other[name]}))
    return None


def _keys(problem: Problem) -> list[str]:
    return [problem.derivation[part.name].result.text for part in problem.parts]


def _shown(problem: Problem, lang: Language) -> object:
    """Return all that a student is shown: the words, and the figures of the statement."""
    figures = [figure for figure in problem.derivation.figures if figure.name in problem.shown]
    return [spans(said, lang) for said in (problem.statement, *(part.prompt for part in problem.parts))], figures
