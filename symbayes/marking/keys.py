"""A teacher's key, as typed, to a question."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar, get_args

from msgspec.structs import replace

from symbayes.derivation.steps import Kind
from symbayes.errors import InputError
from symbayes.formula.notation import normalise
from symbayes.formula.parse import check_length, parse_authored
from symbayes.formula.tree import EMPTY, ZERO, Expr, Name, names, natural
from symbayes.marking.budget import TOO_INVOLVED, TooCostly, budgeted, require_light
from symbayes.marking.class_names import Choices
from symbayes.marking.kinds import KINDS
from symbayes.marking.kinds.base import AnswerKind, StatementKind
from symbayes.marking.records import Form, Question
from symbayes.marking.scalars import scalar
from symbayes.marking.statements import is_statement, line_of_working
from symbayes.wording import phrase

T = TypeVar("T")

FORMS: tuple[Form, ...] = get_args(Form)
MAX_PLACES = 30

_BY_TEXT = [kind for kind in KINDS.values() if type(kind).claims_text is not AnswerKind.claims_text]
_ANY_KEY = StatementKind()  # It parses a key whose kind is not yet known, and leaves an equation whole.


@lru_cache(maxsize=1024)
def question_of(
    key: str,
    kind: Kind | None,
    variables: tuple[str, ...] | None,
    positive: tuple[str, ...],
    choices: Choices,
    priors: tuple[str, ...],
    digits: int | None,
    tolerance: float | None,
    form: Form | None,
    start: str | None,
    assume: tuple[str, ...] = (),
) -> Question:
    """Return the question that a key and its settings make. Raises InputError, naming the argument at fault."""
    _require_settings(kind, digits, tolerance, form)
    known = _each("variables", _name, variables) if variables else ()
    positive = positive and _each("positive", _name, positive)
    weights = _each("priors", _prior, priors) if priors else ()
    first = None if start is None else _placed("start", parse_authored, start, known)
    known += tuple(name for name in positive if name not in known) if known else ()
    asked = Question(kind or "expression", EMPTY, known, positive, choices, weights, digits, tolerance, form, first)
    asked = _placed("key", _with_key, key, asked, kind is None, variables is None)
    if assume:
        return replace(asked, assumptions=_each("assume", lambda text: _assumption(text, asked), assume))
    return asked


def _assumption(text: str, question: Question) -> Expr:
    tree = parse_authored(text, question.variables)
    if not is_statement(tree):
        raise InputError(phrase("marking.not-condition", text=text))
    if strangers := sorted(names(tree).difference(question.variables)):
        raise InputError(phrase("marking.not-a-variable", name=strangers[0]))
    return line_of_working(tree, question)


def _each(place: str, work: Callable[[str], T], texts: tuple[str, ...]) -> tuple[T, ...]:
    return _placed(place, lambda: tuple(map(work, texts)))


def _placed(place: str, work: Callable[..., T], *args: object) -> T:
    try:
        return budgeted(work, *args)
    except TooCostly:
        raise InputError(TOO_INVOLVED, place) from None
    except InputError as error:
        raise InputError(error.cause, place, *error.place) from None


def _require_settings(kind: str | None, digits: int | None, tolerance: float | None, form: str | None) -> None:
    if kind is not None and kind not in KINDS:
        raise InputError(phrase("marking.one-of", value=kind, choices=", ".join(KINDS)), "kind")
    if form is not None and form not in FORMS:
        raise InputError(phrase("marking.one-of", value=form, choices=", ".join(FORMS)), "form")
    if digits is not None and digits not in range(MAX_PLACES + 1):
        raise InputError(phrase("marking.bad-digits", limit=MAX_PLACES), "digits")
    if tolerance is not None and not (isinstance(tolerance, int | float) and 0 <= tolerance < 0.999):
        raise InputError(phrase("marking.bad-tolerance"), "tolerance")


def _name(text: str) -> str:
    tree = parse_authored(text, (text,) if text.isidentifier() and text.isascii() else ())
    if not isinstance(tree, Name):
        raise InputError(phrase("marking.not-a-name", text=text))
    return tree.id


def _prior(text: str) -> Expr:
    tree = scalar(parse_authored(text), Question("number", ZERO))
    if names(tree):
        raise InputError(phrase("marking.not-number"))
    return tree


def _with_key(key: str, asked: Question, infer_kind: bool, infer_names: bool) -> Question:
    check_length(key)
    key = normalise(key)
    kind = _claimant(key, asked) if infer_kind else KINDS[asked.kind]
    tree = kind.parse_key(key, replace(asked, kind=kind.name)) if kind else _ANY_KEY.parse_key(key, asked)
    require_light(tree)
    kind = kind or next(kind for kind in KINDS.values() if kind.claims(tree))
    asked = replace(asked, kind=kind.name, key=tree, positive=asked.positive and _as_spelt(asked.positive, names(tree)))
    used = kind.names_in_key(asked) | names(asked.start) if asked.start else kind.names_in_key(asked)
    if not infer_names and (strangers := sorted(used - set(asked.variables))):
        raise InputError(phrase("marking.not-a-variable", name=strangers[0]))
    if infer_names and (used or asked.positive):
        asked = replace(asked, variables=tuple(sorted({*used, *asked.positive}, key=natural)))
    asked = kind.with_key(asked)
    return replace(asked, start=line_of_working(asked.start, asked)) if asked.start else asked


def _claimant(key: str, asked: Question) -> AnswerKind | None:
    for kind in _BY_TEXT:
        if kind.claims_text(key, asked):
            return kind
    return None


def _as_spelt(given: tuple[str, ...], used: set[str]) -> tuple[str, ...]:
    """Spell each name as the key does, since s_1 and s1 are one name."""
    spellings = {name.replace("_", ""): name for name in used}
    return tuple(spellings.get(name.replace("_", ""), name) for name in given)
