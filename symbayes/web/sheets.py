"""A problem as HTML, rendered once."""

from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup

from symbayes.course.records import Part, Problem, part_number
from symbayes.documents import pieces
from symbayes.wording import Language


class Field(NamedTuple):
    """``name`` is that of the form's field."""

    part: Part
    id: str
    name: str
    number: str
    prompt: Markup


PREFIX = "answer:"


class Sheet:
    """``place`` is the problem's in the assignment, from 0. A practice problem has none."""

    def __init__(self, problem: Problem, lang: Language, place: int | None = None) -> None:
        self.problem, self.lang, self.place = problem, lang, place
        self.statement = pieces.statement_html(problem, lang)
        self.typing = pieces.typing_html(problem, lang)
        self.fields = [self._field(n, part) for n, part in enumerate(problem.parts)]

    def _field(self, n: int, part: Part) -> Field:
        number, name = part_number(self.place or 0, n), self.problem.part_id(part)
        number = f"({number[-1]})" if self.place is None else number
        return Field(part, name, PREFIX + name, number, pieces.prompt_html(part, self.lang))

    @cached_property
    def keys(self) -> list[Markup]:
        return [pieces.key_html(self.problem, part, self.lang) for part in self.problem.parts]

    @cached_property
    def solution(self) -> Markup:
        return pieces.solution_html(self.problem, self.lang, place=self.place)
