"""Giving a problem that an earlier release issued what this one stores. Its keys and its stored text never change."""

from msgspec.structs import replace

from symbayes.course.mark_scheme import with_mark_scheme
from symbayes.course.records import Problem
from symbayes.derivation.steps import Domain

# Format 1 told these things only by the names of its steps.
_DOMAINS: dict[str, Domain] = {"support": "support", "least_count": "counts", "p_1_1": "binary", "adjacent": "pairs"}


def _is_old(problem: Problem) -> bool:
    return bool(problem.parts) and problem.parts[0].intervals is None


def with_domains(problem: Problem) -> Problem:
    """Return the problem with its steps' domains. This is quick, and is done whenever a stored problem is opened."""
    if not _is_old(problem):
        return problem
    steps = tuple(replace(step, domain=step.domain or _DOMAINS.get(step.name)) for step in problem.derivation.steps)
    return replace(problem, derivation=replace(problem.derivation, steps=steps))


def with_intervals(problem: Problem) -> Problem:
    """Return the problem with its intervals. They take time to find, so only those who need them ask."""
    return with_mark_scheme(problem)[0] if _is_old(problem) else problem
