"""The boxes and the choice by which a quiz asks for a part. Each kind of answer gives its own."""

from msgspec.structs import replace

from symbayes.course.questions import question
from symbayes.course.records import Part, Problem
from symbayes.derivation.run import rests_on
from symbayes.marking.kinds import kind_of
from symbayes.marking.quiz import Quiz, Shape
from symbayes.wording import Language, phrase

MAX_NUMBERS = 16


def shape_of(problem: Problem, part: Part, lang: Language) -> Shape | None:
    """Return the shape in which a quiz asks for a part, or None where it cannot be asked."""
    derivation, step = problem.derivation, problem.derivation[part.name]
    if not step.result.names <= set(derivation.features):
        return None
    asked = replace(question(problem, part), kind=step.kind)  # A working is asked by its result alone.
    mistaken = [slip.answer.tree for slip in part.mistaken]
    quiz = Quiz(asked, derivation, step.label, step.formula.tree, mistaken, _free_letter(problem), lang)
    shape = kind_of(asked).quiz(quiz)
    if shape and not rests_on(derivation, part.name).isdisjoint(derivation.free_signs):
        signs = phrase("exports.signs")  # A quiz has one key, so it must say which sign is meant.
        shape = shape._replace(lead=phrase("exports.signs-and", lead=shape.lead) if shape.lead else signs)
    filled = shape and shape.fill(asked.key)
    return shape if filled and any(filled) and len(filled.numbers) <= MAX_NUMBERS else None


def _free_letter(problem: Problem) -> str:
    """Return a letter for the boxes, which the problem does not already use with a subscript."""
    words = repr((problem.statement, [part.prompt for part in problem.parts]))
    return next((letter for letter in "ckuq" if f"{letter}_" not in words), "c")
