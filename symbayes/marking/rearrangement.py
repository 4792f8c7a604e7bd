"""Two edges that only arrange and scale the same parts differently, as ``2 ln x = 6 - 2y`` and ``ln x + y = 3``.

Each part that is no polynomial is taken as one more variable, so they are compared by coefficients and need no points.
"""

from symbayes.formula.tree import ONE, Add, Div, Expr, Mul, Name, Neg, rebuild
from symbayes.marking.intervals import gauge
from symbayes.marking.polynomials import Match, proportional, terms
from symbayes.marking.records import RIGHT, WRONG, Question


def rearranged(answer: Expr, key: Expr, question: Question) -> Match:
    """Compare two edges by their coefficients. WRONG says only that this way cannot tell."""
    parts: dict[Expr, Name] = {}

    def hidden(node: Expr) -> Expr:
        if type(node) in (Add, Neg, Mul):
            return rebuild(node, hidden)
        if gauge(node).variables.isdisjoint(question.features) or terms(node, question.features):
            return node
        if type(node) is Div and gauge(node.bottom).variables.isdisjoint(question.features):
            return Div(hidden(node.top), node.bottom)
        if type(node) is Div and node.top != ONE:
            return Mul((hidden(node.top), hidden(Div(ONE, node.bottom))))
        return parts.setdefault(node, Name(f"@{len(parts)}"))

    true, known = hidden(key), len(parts)
    typed = hidden(answer)
    if len(parts) > known:
        return Match(WRONG)
    variables = (*question.features, *(name.id for name in parts.values()))
    first, second = terms(typed, variables), terms(true, variables)
    match = proportional(first, second, question) if first and second else Match(WRONG)
    return match if match.grade is RIGHT else Match(WRONG)
