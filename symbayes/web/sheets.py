"""A problem as HTML, and the form fields that answer it."""

import re
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup, escape

from symbayes.course.records import ManualPart, Part, Problem
from symbayes.derivation.steps import LETTERS
from symbayes.documents import pieces
from symbayes.formula.tree import Matrix
from symbayes.marking.kinds import KINDS
from symbayes.wording import Language, phrase, say

PREFIX = "answer:"


class Field(NamedTuple):
    """One part's field of the form, which calls it ``name``. ``choices`` has a value and a label for each button."""

    part: Part | ManualPart
    id: str
    name: str
    number: str
    prompt: Markup
    example: str = ""
    choices: tuple[tuple[str, Markup], ...] = ()
    grid: str = ""  # the rows and columns of a matrix, as "2x3"

    @property
    def anchor(self) -> str:
        return self.number.strip("()")


class Sheet:
    """A problem's pieces of HTML. ``place`` is the problem's in the assignment, from 0; practice has none."""

    def __init__(self, problem: Problem, lang: Language, place: int | None = None) -> None:
        self.problem, self.lang, self.place = problem, lang, place
        self.fields = [self._field(part) for part in problem.all_parts]

    def _field(self, part: Part | ManualPart) -> Field:
        number, name = self.problem.number(self.place or 0, part), self.problem.part_id(part)
        number = f"({number[-1]})" if self.place is None else number
        field = Field(part, name, PREFIX + name, number, pieces.prompt_html(part, self.lang))
        if isinstance(part, ManualPart):
            return field
        key = self.problem.derivation[part.name].result
        if part.kind == "class" and self.problem.derivation.has_options:
            letters = LETTERS[: len(self.problem.derivation.choices)]
            return field._replace(example=LETTERS[0], choices=tuple((letter, escape(letter)) for letter in letters))
        grid = "{}x{}".format(*key.tree.shape) if part.kind == "matrix" and isinstance(key.tree, Matrix) else ""
        choices = self._choices(part) if part.kind == "class" else ()
        return field._replace(example=self._example(part), choices=choices, grid=grid)

    def _example(self, part: Part) -> str:
        """Return an example of an answer.

        A set has one with one member and one with two, so as not to hint at its size.
        """
        examples = KINDS[part.kind].examples
        if part.kind == "set":
            return say(phrase("web.either", one=examples[0], other=examples[1]), self.lang)
        return examples[0]

    def _choices(self, part: Part) -> tuple[tuple[str, Markup], ...]:
        """Return the classes or actions, and "indeterminate" or "tie" where the problem or its rule has that word."""
        choices = [
            (str(n), Markup("{} {}").format(pieces.formula_html(choice.label), getattr(choice, self.lang)))
            for n, choice in enumerate(self.problem.derivation.choices, 1)
        ]
        spoken = {lang: say(self.problem.statement, lang) + say(part.prompt, lang) for lang in ("en", "zh")}
        step = self.problem.derivation[part.name]
        english = re.findall("[a-z]+", f"{spoken['en']} {step.formula.text} {step.result.text}".lower())
        for word in ("indeterminate", "tie"):
            said = phrase(f"web.choice-{word}")
            if word in english or say(said, "zh") in spoken["zh"]:
                choices.append((word, pieces.phrase_html(said, self.lang)))
        return tuple(choices)

    @cached_property
    def statement(self) -> Markup:
        return pieces.statement_html(self.problem, self.lang)

    @cached_property
    def typing(self) -> Markup:
        return pieces.typing_html(self.problem, self.lang) if self.problem.parts else Markup()

    @cached_property
    def keys(self) -> dict[str, Markup]:
        """Return the right answers, by part id."""
        problem = self.problem
        return {problem.part_id(part): pieces.key_html(problem, part, self.lang) for part in problem.parts}

    @cached_property
    def solution(self) -> Markup:
        return pieces.solution_html(self.problem, self.lang, place=self.place)
