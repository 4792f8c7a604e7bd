"""How much work a variant is by hand, so that the versions of an exam can be given the same."""

import re
from collections.abc import Sequence
from math import isclose
from statistics import median

from symbayes.course.records import Problem
from symbayes.derivation.steps import Step

# Nobody carries more digits than this: a longer number is rounded.
CARRIED = 4
# A tail that a table of four decimals gives to fewer than two digits counts as this many digits of work.
OFF_THE_TABLE = 100
_Answers = list[float | str]
_NORMAL = re.compile(r"\b(Phi|Q|erfc?)\(")


def workload(problem: Problem) -> int:
    """Count the digits that someone writes down who works through every step, and the functions that they look up."""
    return 1 + sum(map(_step_workload, problem.derivation.steps))


def _step_workload(step: Step) -> int:
    numbers = re.findall(r"(?<![\w.])\d[\d.]*", step.result.text)
    digits = sum(min(len(number.replace(".", "").strip("0")), CARRIED) for number in numbers)
    tail = _NORMAL.search(step.formula.text) and isinstance(step.value, float) and 0 < step.value < 0.001
    return 1 + digits + CARRIED * len(re.findall(r"\w\(", step.result.text)) + (OFF_THE_TABLE if tail else 0)


def needs_normal_table(problem: Problem) -> bool:
    """Return whether some step evaluates the normal distribution function at a number."""
    return any(_NORMAL.search(step.formula.text) and not step.result.names for step in problem.derivation.steps)


def of_equal_workload(candidates: Sequence[Problem], count: int, issued: Sequence[Problem] = ()) -> list[Problem]:
    """Choose ``count`` variants whose workload differs least, among themselves and from that of the ``issued`` ones.

    As far as the candidates allow, no answer can be copied from one version to another, and none is far heavier than
    the median. Of equally even choices, the lightest is taken.
    """
    ranked = sorted(candidates, key=workload)
    work, answers = list(map(workload, ranked)), list(map(_answers, ranked))
    issued_work, issued_answers = list(map(workload, issued)), list(map(_answers, issued))

    def unevenness(group: list[int]) -> tuple[bool, float]:
        works = [work[n] for n in group] + issued_work
        return work[group[-1]] > median(work) + OFF_THE_TABLE / 2, max(works) / min(works)

    def group_from(start: int, most_shared: int) -> list[int]:
        group: list[int] = []
        for n in range(start, len(ranked)):
            others = [*issued_answers, *(answers[k] for k in group)]
            if len(group) < count and all(_shared_answers(answers[n], other) <= most_shared for other in others):
                group.append(n)
        return group

    for most_shared in range(len(answers[0]) + 1):
        if groups := [group for n in range(len(ranked)) if len(group := group_from(n, most_shared)) == count]:
            break
    return [ranked[n] for n in min(groups, key=unevenness)]


def _answers(problem: Problem) -> _Answers:
    """Return each key as a number or as text. A decision has too few values to differ between versions."""
    steps = [problem.derivation[part.name] for part in problem.parts if part.kind != "class"]
    return [value if isinstance(value := step.value, float) else step.result.text for step in steps]


def _shared_answers(one: _Answers, other: _Answers) -> int:
    """Count the parts whose keys are the same, or numbers within one per cent."""
    return sum(
        isclose(a, b, rel_tol=0.01) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in zip(one, other, strict=True)
    )
