"""The library's exercises, as the site lists them."""

from functools import cache
from itertools import groupby

from symbayes.course.exercises import Exercise, in_course_order


@cache
def library_exercises() -> dict[str, Exercise]:
    return {exercise.name: exercise for exercise in in_course_order()}


def chapters() -> list[list[Exercise]]:
    return [list(group) for _, group in groupby(library_exercises().values(), lambda exercise: exercise.keys.topic)]
