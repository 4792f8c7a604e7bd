"""The kinds of answer, which are found among this package's modules by their ``name``.

A new kind is a module here, its name in `derivation.steps.Kind`, and its wording.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import get_args

from symbayes.derivation.steps import Kind
from symbayes.marking.kinds.base import AnswerKind
from symbayes.marking.records import Question

_CLASSES = {
    value.name: value
    for module in iter_modules(__path__)
    for value in vars(import_module(f"{__name__}.{module.name}")).values()
    if isinstance(value, type) and issubclass(value, AnswerKind) and "name" in vars(value)
}
KINDS: dict[Kind, AnswerKind] = {name: _CLASSES[name]() for name in get_args(Kind)}


def kind_of(question: Question) -> AnswerKind:
    return KINDS[question.kind].variant(question)
