"""A part's answer as the solution and the key print it."""

from symbayes.course.records import Part, Problem
from symbayes.documents.blocks import Equation, Prose
from symbayes.documents.equations import Equations, in_line
from symbayes.documents.words import formula, in_brackets, text
from symbayes.wording import LANGUAGES


def answer(equations: Equations, part: Part, working: bool = False) -> Equation:
    """A part's step, ending in the form that the part asks for."""
    return equations.equation(equations.derivation[part.name], working, part)


def key_of(equations: Equations, part: Part) -> Prose:
    equation = answer(equations, part)
    note = in_brackets(equation.note, equations.lang)
    return formula(in_line(equation)) + (text(note) if note else ())


def printed_answers(problem: Problem, part: Part) -> list[str]:
    """The LaTeX of each form of the answer that a key prints and that the part allows, in either language."""
    forms = [answer(Equations(problem.derivation, lang), part).links for lang in LANGUAGES]
    only_last = part.form == "decimal" or part.digits is not None
    return list(dict.fromkeys(link.latex for links in forms for link in (links[-1:] if only_last else links)))
