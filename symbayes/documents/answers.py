"""A part's answer as the solution and the key print it."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from symbayes.course.intervals import rounded
from symbayes.course.numbers import flat
from symbayes.course.records import Part, Problem
from symbayes.course.targets import Key
from symbayes.derivation.run import Run
from symbayes.documents.blocks import Equation, Prose
from symbayes.documents.equations import Equations, in_line
from symbayes.documents.words import formula, in_brackets, joined, prose, text, word
from symbayes.formula.latex import latex
from symbayes.formula.tokens import numeral
from symbayes.marking.precision import CLOSE
from symbayes.wording import LANGUAGES, Language, phrase


def answer(equations: Equations, part: Part, working: bool = False) -> Equation:
    """Return a part's step, ending in the form that the part asks for."""
    return equations.equation(equations.derivation[part.name], working, part)


def key_of(problem: Problem, part: Part, lang: Language) -> Prose:
    equation = answer(Equations(problem.derivation, lang), part)
    note = in_brackets(equation.note, lang)
    return formula(in_line(equation)) + (text(note) if note else ())


def printed_answers(problem: Problem, part: Part) -> list[str]:
    """Return the LaTeX of each form of the answer that a key prints and that the part allows, in either language."""
    forms = [answer(Equations(problem.derivation, lang), part).links for lang in LANGUAGES]
    only_last = part.form == "decimal" or part.digits is not None
    return list(dict.fromkeys(link.latex for links in forms for link in (links[-1:] if only_last else links)))


def accepted_of(problem: Problem, part: Part, lang: Language) -> list[Prose]:
    """Return the line that gives the interval of each rounded number in the key; no line if all are exact."""
    key = Key(part, Run(problem.derivation))
    ranges = [
        rf"[{_end(low, ROUND_CEILING)},\ {_end(high, ROUND_FLOOR)}]"
        for number, (low, high) in zip(flat(key.rows), key.intervals, strict=True)
        if number and (high - low > 3 * CLOSE * abs(number) or number != rounded(number))
    ]
    if not ranges or part.form == "exact":
        return []
    divided = any(len(row.numbers) > 1 for row in key.rows)
    listed = joined(map(formula, dict.fromkeys(ranges)), word("comma", lang))
    return [prose(phrase("fairness.accepted-ratios" if divided else "fairness.accepted"), lang) + listed]


def _end(value: float, inwards: str) -> str:
    end = float(Context(6, inwards).create_decimal(f"{value:.10e}"))
    return "-" * (end < 0) + latex(numeral(f"{abs(end):.6g}".replace("e+", "e")))
