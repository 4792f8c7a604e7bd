"""An exercise with no model: the author's own formulas, and multiple-choice questions."""

import re

from msgspec.structs import astuple, replace

from symbayes.course.draws import Numbers, model_with
from symbayes.course.exercises import ExerciseKeys, PartKeys, Prose
from symbayes.course.own_steps import additions
from symbayes.course.prose import authored, in_language
from symbayes.derivation.board import Board
from symbayes.derivation.checking import Checks, Claims, confirmed
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import LETTERS, OPTIONS, Derivation
from symbayes.errors import InputError
from symbayes.formula.tree import number
from symbayes.models.keys import ModelKeys
from symbayes.models.model import Model
from symbayes.models.symbols import with_symbols
from symbayes.models.values import Values, is_feature
from symbayes.subjects.solving import worked
from symbayes.wording import LANGUAGES, Phrase, phrase

_FEATURE = re.compile(r"(?<![A-Za-z_])x(?:_?\{?([1-9]\d?))?(?![A-Za-z_\d])")


class Standalone(Model, frozen=True, kw_only=True):
    options: int

    @property
    def choices(self) -> list[tuple[str, str, str]]:
        return list(map(astuple, OPTIONS[: self.options]))


def standalone(keys: ExerciseKeys, numbers: Numbers) -> Derivation:
    """Derive the author's own steps. The features are x, or x1, x2, … up to the last that a formula names."""
    for name in keys.symbols:
        if is_feature(name) or name in ("e", "pi", "inf", *numbers):
            raise InputError(phrase("course.name-taken", name=name), "symbols")
    indices = [index for step in keys.steps for index in _FEATURE.findall(step.formula)]
    values = Values()
    for name in keys.symbols:
        values.scalar(name, "symbols")
    model = Standalone(
        rule="",
        dimension=max((max(2, int(index)) if index else 1 for index in indices), default=0),
        options=max((len(part.options or ()) for part in keys.all_parts), default=0),
    )
    model = with_symbols(model, ModelKeys(positive=keys.symbols, assume=model_with(keys.assume, numbers)), values)
    found = worked(model, authored(keys.title, {}, "title"), [], (), _with_options(keys, numbers))
    return replace(found, steps=tuple(replace(step, section=Phrase()) for step in found.steps))


def _with_options(keys: ExerciseKeys, numbers: Numbers) -> Stage:
    """Return the author's steps, and then a step for each part that has options."""
    own = additions(keys, numbers)
    asked = {f"part[{n}]": part for n, part in enumerate(keys.all_parts, 1) if part.options}

    def derive(board: Board, model: Model) -> None:
        own.derive(board, model)
        for place, part in asked.items():
            if part.step in board or part.step in numbers:
                raise InputError(phrase("course.name-taken", name=part.step), f"{place}.name")
            said = authored(part.reason, board.results | numbers, f"{place}.reason") if part.reason else None
            right = number(LETTERS.index(part.answer) + 1)
            board.given(part.step, "", right, kind="class", reason=said or phrase("course.right-option"))

    def check(model: Model, claims: Claims) -> Checks:
        yield from own.check(model, claims) if own.check else ()
        yield from ((part.step, confirmed("course.by-author", True)) for part in asked.values())

    return Stage(derive, check)


def with_options(part: PartKeys) -> Prose:
    """Return the part's prompt, followed by any options under their letters."""
    if not part.options:
        return part.prompt
    lettered = [("", part.prompt), *((f"({x}) ", option) for x, option in zip(LETTERS, part.options, strict=False))]
    return {lang: " ".join(mark + in_language(text, lang) for mark, text in lettered) for lang in LANGUAGES}
