"""Simulated students, for the demonstration and the benchmarks."""

from random import Random

from symbayes.course.answers import mistaken_answers, typed
from symbayes.course.records import Paper, Problem
from symbayes.derivation.run import run
from symbayes.formula.arithmetic import mul
from symbayes.formula.tree import Expr, Group, decimal, rebuild


def simulated_answers(paper: Paper, rng: Random) -> dict[str, str]:
    """Return a simulated student's answers by part id. Each has a skill, which decides how often they slip."""
    skill = rng.uniform(0.25, 1)
    return {part: text for problem in paper.problems for part, text in _answers(problem, skill, rng).items()}


def _answers(problem: Problem, skill: float, rng: Random) -> dict[str, str]:
    digits = rng.choice((None, 3, 4, 4))
    mistakes = sorted({wrong.mistake for part in problem.parts for wrong in part.mistaken})
    if rng.random() < skill:
        answers = {problem.part_id(part): typed(problem, part, digits=digits) for part in problem.parts}
    elif mistakes and rng.random() < 0.65:
        answers = mistaken_answers(problem, rng.choice(mistakes), 4)
    else:
        answers = _miscalculated(problem, rng)
    for part in problem.parts:
        name, luck = problem.part_id(part), rng.random() / (1.1 - skill)
        if luck < 0.04:
            answers[name] = ""
        elif luck < 0.07:
            answers[name] = f"({answers[name]}"
        elif luck < 0.12:
            answers[name] = typed(problem, part, digits=2)
        elif luck > 2 and not part.start and answers[name] == problem.derivation[part.name].result.text:
            answers[name] = problem.derivation[part.name].latex
    return answers


def _miscalculated(problem: Problem, rng: Random) -> dict[str, str]:
    """Return answers with a slip of arithmetic in the first part, which the later parts then follow."""
    first = problem.parts[0]
    key, factor = problem.derivation[first.name].result.tree, decimal(rng.randint(88, 98) / 100)

    def slipped(value: Expr) -> Expr:
        return rebuild(value, slipped) if isinstance(value, Group) else mul((factor, value))

    plain_numbers = first.number is not None
    values = run(problem.derivation, {first.name: slipped(key)}) if plain_numbers else {}
    return {problem.part_id(part): typed(problem, part, values.get(part.name), 4) for part in problem.parts}
