"""Faults of an exercise that no single variant shows. They are looked for before it is first issued."""

from contextlib import suppress
from random import Random

from symbayes.course import draws
from symbayes.course.examples import example, example_numbers
from symbayes.course.exercises import Exercise
from symbayes.course.flaws import SHAPES
from symbayes.course.problems import derivation_for
from symbayes.course.prose import in_language, placeholders
from symbayes.course.records import Problem
from symbayes.course.variants import with_numbers
from symbayes.errors import InputError, within
from symbayes.files import unknown
from symbayes.wording import LANGUAGES, Language, phrase, spans

TRIES = 12


def vet(exercise: Exercise) -> None:
    _require_known_flaws(exercise)
    _require_told(exercise)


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


def _require_told(exercise: Exercise) -> None:
    """Refuse an exercise in which drawing one number again changes a key and leaves the words as they were."""
    keys = exercise.keys
    prose = [keys.statement, *(part.prompt for part in keys.parts)]
    printed = [{name for text in prose for name in placeholders(in_language(text, lang))} for lang in LANGUAGES]
    doubtful = [name for name in keys.drawn if not all(name in shown for shown in printed)]
    if not doubtful or keys.figures:
        return
    numbers, rng = example_numbers(exercise), Random(0)
    with within(exercise.place):
        first = with_numbers(exercise, numbers)
        others = [draws.drawn(keys, rng) for _ in range(TRIES)]
        for name in doubtful:
            second = _changed(exercise, numbers, name, others)
            if second and _keys(first) != _keys(second):
                silent = [lang for lang in LANGUAGES if _words(first, lang) == _words(second, lang)]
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


def _words(problem: Problem, lang: Language) -> object:
    return [spans(said, lang) for said in (problem.statement, *(part.prompt for part in problem.parts))]
