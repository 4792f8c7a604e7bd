"""Whether an answer is worked out. This is decided from its form alone, so it tells a student nothing of the key."""

from symbayes.formula.survey import survey
from symbayes.formula.tree import EMPTY, INF, Call, Div, Expr, Integral, Logic, Name, Pow, Relation, is_call, names
from symbayes.marking.polynomials import terms
from symbayes.marking.records import Question, unfit

_LOGARITHMS = ("ln", "log2", "log10")


def require_no_integral(tree: Expr, question: Question) -> None:
    if Integral in survey(tree).sorts and Integral not in survey(question.key).sorts:
        raise unfit("integral-left")


def require_simplified_logarithms(tree: Expr, question: Question) -> None:
    """Refuse the logarithm of a density, or of a ratio of densities, unless the key keeps one too."""
    if _has_logarithm_of_density(tree, question) and not _has_logarithm_of_density(question.key, question):
        raise unfit("logarithm-left")


def require_no_densities(tree: Expr, question: Question) -> None:
    """Refuse a comparison of densities where the key compares polynomials."""
    divisors = [node for node in survey(tree).nodes if type(node) is Div and _varies(node.bottom, question)]
    if (len(divisors) > 1 or _has_exponential(tree, question)) and _is_polynomial(question.key, question):
        raise unfit("densities-left")


def is_solved(line: Expr, question: Question) -> bool:
    """Tell whether each relation has the variable alone on one side, and nowhere else."""
    if isinstance(line, Logic):
        return all(is_solved(part, question) for part in line.parts)
    if not isinstance(line, Relation):
        return line == EMPTY
    match [side for side in line.sides if _varies(side, question)]:
        case [Name()]:
            return True
        case [Call("abs", (Name(),))]:
            return "=" not in line.signs
        case []:
            return INF in line.sides  # The whole line is read as -∞ < ∞.
    return False


def _varies(tree: Expr, question: Question) -> bool:
    return not names(tree).isdisjoint(question.features)


def _has_exponential(tree: Expr, question: Question) -> bool:
    return any(
        (is_call(node, "exp") and _varies(node, question)) or (type(node) is Pow and _varies(node.exponent, question))
        for node in survey(tree).nodes
    )


def _has_logarithm_of_density(tree: Expr, question: Question) -> bool:
    return any(call.function in _LOGARITHMS and _has_exponential(call, question) for call in survey(tree).calls)


def _is_polynomial(statement: Expr, question: Question) -> bool:
    relations = (node for node in survey(statement).nodes if type(node) is Relation)
    return all(terms(side, question.features) for relation in relations for side in relation.sides)
