"""``symbayes.check``: one answer against one key, both as text."""

from collections.abc import Iterable, Sequence
from typing import Final, Literal

from msgspec import Struct

from symbayes.derivation.steps import Kind
from symbayes.errors import InputError
from symbayes.marking.answers import compare, explain, read
from symbayes.marking.budget import TOO_INVOLVED
from symbayes.marking.keys import question_of
from symbayes.marking.records import Answer, Form, Invalid, Question
from symbayes.wording import LANGUAGES, Language, Phrase, phrase, say


class Verdict(Struct, frozen=True):
    """What `check` returns. Help costs more than the verdict, so it is sought only when the message is read."""

    status: Literal["correct", "imprecise", "incorrect", "invalid"]
    _note: Phrase | None
    _lang: Language
    _question: Question
    _read: Answer = Answer(())

    @property
    def message(self) -> str:
        note = self._note or (explain(self._read, self._question) if self.status == "incorrect" else None)
        return say(note or phrase(f"marking.{self.status}"), self._lang)

    @property
    def latex(self) -> str:
        """Return the answer as it was read, or "" if it could not be."""
        return self._read.latex

    def __repr__(self) -> str:
        return f"Verdict(status={self.status!r}, message={self.message!r}, latex={self.latex!r})"


def check(
    answer: str,
    key: str,
    kind: Kind | None = None,
    variables: Iterable[str] | None = None,
    positive: Iterable[str] = (),
    lang: Language = "en",
    *,
    classes: Iterable[str | Sequence[str]] = (),
    digits: int | None = None,
    tolerance: float | None = None,
    form: Form | None = None,
    priors: Iterable[str | float] = (),
    start: str | None = None,
    assume: Iterable[str] = (),
) -> Verdict:
    """Mark an answer. A bad key or setting raises InputError; a bad answer never raises.

    ``kind`` and ``variables`` default to what the key shows. ``positive`` lists the variables that are above zero.
    ``classes`` gives each class a name, or several. ``digits`` asks for so many decimal places, and ``tolerance`` for
    a relative error. With ``priors``, any tree with as few expected tests is right. ``start`` is what the first line
    of a working must follow from. Answers are compared only where the conditions in ``assume`` hold.
    """
    if lang not in LANGUAGES:
        raise InputError(phrase("marking.one-of", value=lang, choices=", ".join(LANGUAGES)), "lang")
    question = question_of(
        str(key),
        kind,
        None if variables is None else _listed(variables),
        _listed(positive),
        tuple(map(_names_of_class, classes)),
        tuple(map(str, priors)),
        digits,
        tolerance,
        form,
        start,
        (assume,) if isinstance(assume, str) else tuple(assume),
    )
    found = read("" if answer is None else str(answer), question)
    if isinstance(found, Invalid):
        return Verdict("invalid", found.cause, lang, question)
    outcome = compare(found, question)
    status: Final = "invalid" if outcome.note == TOO_INVOLVED else outcome.status
    return Verdict(status, outcome.note, lang, question, found)


def _names_of_class(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _listed(names: Iterable[str]) -> tuple[str, ...]:
    """One string is one name, or several between commas, and never its letters."""
    return tuple(names.replace(",", " ").split() if isinstance(names, str) else map(str, names))
