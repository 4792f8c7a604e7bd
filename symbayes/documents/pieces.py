"""Fragments of HTML for other pages, such as the homework site's.

They look best inside an element of the class ``symbayes`` with ``stylesheet()``, and can be read without.
"""

from markupsafe import Markup

from symbayes.course.records import ManualPart, Part, Problem
from symbayes.documents import papers, worked
from symbayes.documents.answers import key_of
from symbayes.documents.words import prose
from symbayes.documents.writers import html
from symbayes.wording import Language, Phrase


def stylesheet() -> Markup:
    return Markup(html.styles("pieces"))


def phrase_html(said: Phrase, lang: Language) -> Markup:
    return Markup(html.prose_html(prose(said, lang)))


def formula_html(latex: str, display: bool = False) -> Markup:
    return Markup(html.maths_html(latex, display))


def statement_html(problem: Problem, lang: Language) -> Markup:
    """Return the statement, with the figures that belong to it."""
    return Markup(html.blocks_html(papers.statement(problem, lang), lang))


def prompt_html(part: Part | ManualPart, lang: Language) -> Markup:
    """Return the question, with the digits, tolerance or form that it asks for."""
    return Markup(html.prose_html(papers.prompt(part, lang)))


def typing_html(problem: Problem, lang: Language) -> Markup:
    """Return how the problem's kinds of answer are typed."""
    return Markup(html.blocks_html(papers.typing_help([problem], lang), lang))


def key_html(problem: Problem, part: Part, lang: Language) -> Markup:
    return Markup(html.prose_html(key_of(problem, part, lang)))


def solution_html(problem: Problem, lang: Language, place: int | None = None) -> Markup:
    """Return the worked solution. Given the problem's ``place`` on the sheet, from 0, answers carry their numbers."""
    return Markup(html.blocks_html(worked.solution(problem, lang, place), lang, len(problem.shown)))
