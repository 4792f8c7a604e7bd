"""A sheet must show every drawn number that its answers depend on."""

from contextlib import suppress
from random import Random

from symbayes.course import draws
from symbayes.course.exercises import Draw, Exercise
from symbayes.course.prose import in_language, placeholders
from symbayes.course.records import Problem
from symbayes.course.variants import example_numbers, with_numbers
from symbayes.errors import InputError, within
from symbayes.wording import LANGUAGES, Language, phrase, spans

TRIES = 12


def require_told(exercise: Exercise) -> None:
    """Refuse an exercise in which drawing one number again changes a key and leaves the words as they were."""
    keys = exercise.keys
    prose = [keys.statement, *(part.prompt for part in keys.parts)]
    printed = [{name for text in prose for name in placeholders(in_language(text, lang))} for lang in LANGUAGES]
    doubtful = [n for n, draw in keys.draws.items() if isinstance(draw, Draw) and not all(n in p for p in printed)]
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
