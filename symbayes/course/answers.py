"""Answers as a student would type them: the key, or what a known mistake gives."""

from symbayes.course.records import Part, Problem
from symbayes.derivation.habits import in_decimals
from symbayes.formula.plain import plain
from symbayes.formula.tree import Expr

# A closed form longer than this is given as a decimal, where the part allows one.
LONGEST = 200


def typed(problem: Problem, part: Part, value: Expr | None = None, digits: int | None = None) -> str:
    """The key, or ``value``, in the form that the part asks for; else exactly, or to ``digits`` significant digits."""
    step = problem.derivation[part.name]
    tree = step.result.tree if value is None else value
    text = step.result.text if value is None else plain(value)
    rounded = part.form == "decimal" or part.digits is not None or step.numerical or len(text) > LONGEST
    if (rounded or digits) and part.form != "exact" and part.kind not in ("class", "tree"):
        enough = 15 if part.digits is not None or part.tolerance else digits or 8
        text = plain(in_decimals(tree, enough, problem.derivation.features))
    return f"{part.start.text}\n{text}" if part.start else text


def right_answers(problem: Problem) -> dict[str, str]:
    return {problem.part_id(part): typed(problem, part) for part in problem.parts}


def mistaken_answers(problem: Problem, mistake: int, digits: int | None = None) -> dict[str, str]:
    """The answers of someone who makes this one mistake, and carries it through."""
    answers = {}
    for part in problem.parts:
        slip = next((slip.answer.tree for slip in part.slips if slip.mistake == mistake), None)
        answers[problem.part_id(part)] = typed(problem, part, slip, digits)
    return answers
