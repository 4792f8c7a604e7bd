"""One variant of an exercise with every step, for `solve` and for authors."""

from msgspec.structs import replace

from symbayes.course import draws
from symbayes.course.draws import Numbers
from symbayes.course.exercises import Exercise
from symbayes.course.problems import derivation_for, posed
from symbayes.course.records import Problem
from symbayes.derivation.steps import Derivation
from symbayes.errors import within


def example_numbers(exercise: Exercise) -> Numbers:
    """Return the textbook's numbers, or where there are none, those of one fair variant."""
    if exercise.keys.has_textbook:
        with within(exercise.place):
            return draws.from_textbook(exercise.keys)
    from symbayes.course.variants import Variants  # loads the marker, which `solve` otherwise does without

    return {name: value.tree for name, value in Variants(exercise).draw("example").numbers.items()}


def in_full(exercise: Exercise) -> tuple[Derivation, Problem]:
    """Return every step, with the exercise's own words around them, and the problem that asks for its parts."""
    numbers = example_numbers(exercise)
    with within(exercise.place):
        whole = derivation_for(exercise, numbers, whole=True)
        problem = posed(exercise, numbers, whole, note=True)
    return replace(whole, preface=problem.statement, note=problem.note), problem


def example(exercise: Exercise) -> Derivation:
    """Return every step, for an author to choose parts from. The parts need not be right yet."""
    numbers = example_numbers(replace(exercise, keys=replace(exercise.keys, all_parts=[], figures=[])))
    with within(exercise.place):
        return derivation_for(exercise, numbers, whole=True)
