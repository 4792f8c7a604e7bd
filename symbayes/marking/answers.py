"""Reading, comparing, explaining and pinning an answer of any kind, each within a budget of work."""

from contextlib import suppress

from msgspec.structs import replace

from symbayes.formula.arithmetic import Undefined
from symbayes.formula.notation import normalise
from symbayes.formula.parse import check_length
from symbayes.formula.tokens import Unreadable, unreadable
from symbayes.formula.tree import ZERO, Expr, Name, Relation, names, substitute
from symbayes.marking.budget import TOO_INVOLVED, TooCostly, budgeted
from symbayes.marking.kinds import kind_of
from symbayes.marking.labels import labelled_results, trimmed
from symbayes.marking.records import Answer, Invalid, Outcome, Question
from symbayes.marking.sentences import without_words
from symbayes.wording import Phrase


def read(text: str, question: Question) -> Answer | Invalid:
    """Read what a student typed. Text that cannot be read gives an Invalid, and never raises."""
    try:
        return budgeted(_read, text, question)
    except Unreadable as error:
        return Invalid(error.cause)
    except TooCostly:
        return Invalid(TOO_INVOLVED)


def _read(text: str, question: Question) -> Answer:
    check_length(text)
    kind = kind_of(question)
    text = trimmed(kind.unstacked(normalise(text)))
    if not text.strip():
        raise unreadable("empty")
    try:
        return kind.read(text, question)
    except Unreadable:
        for shorter in without_words(text, question):
            with suppress(Unreadable):
                return kind.read(shorter, question)
        fitting = []
        for result in labelled_results(text) if kind.among_results else ():
            with suppress(Unreadable):
                fitting.append(kind.read(result, question))
        if len(fitting) != 1:
            raise
        return fitting[0]


def compare(answer: Answer, question: Question, key: Expr | None = None) -> Outcome:
    """Judge an answer against the question's key, or against ``key``. A key with no value matches nothing."""
    answer, question, key = _without_defined(answer, question, question.key if key is None else key)
    try:
        return budgeted(kind_of(question).compare, answer, question, key)
    except TooCostly:
        return Outcome("incorrect", TOO_INVOLVED)


def explain(answer: Answer, question: Question) -> Phrase | None:
    """Return help for an incorrect answer: a test that it fails. Return None if there is nothing to say."""
    answer, question, key = _without_defined(answer, question, question.key)
    try:
        return budgeted(kind_of(question).explain, answer.lines[-1][0], key, question)
    except (TooCostly, Undefined):
        return None


def value(answer: Answer, question: Question) -> Expr:
    """Return the answer in the shape of its key: the last entry of a chain or a working, in its better reading."""
    answer, question, _ = _without_defined(answer, question, question.key)
    try:
        return budgeted(kind_of(question).pin, answer.lines[-1], question)
    except (TooCostly, Undefined):
        return answer.lines[-1][0]


def _without_defined(answer: Answer, question: Question, key: Expr) -> tuple[Answer, Question, Expr]:
    """Put in each symbol that an assumption defines, as P2 = 1 - P1 does. No trial point would meet that by chance."""
    for condition in question.assumptions:
        match condition:
            case Relation((Name(name), formula), ("=",)) if name in question.constants and name not in names(formula):
                known = {name: formula}
                lines = tuple(tuple(substitute(reading, known) for reading in line) for line in answer.lines)
                rest = [substitute(other, known) for other in question.assumptions if other != condition]
                rest += [Relation((formula, ZERO), (">",))] if name in question.positive else []
                question = replace(question, key=substitute(question.key, known), assumptions=tuple(rest))
                return _without_defined(replace(answer, lines=lines), question, substitute(key, known))
    return answer, question, key
