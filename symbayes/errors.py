"""The two ways in which work stops: the input is bad, or we are."""

from collections.abc import Iterator
from contextlib import contextmanager

from symbayes.wording import Language, Phrase, phrase, say


class Stopped(Exception):
    """An error that can be told in either language. ``place`` runs from the file down to the key."""

    def __init__(self, cause: Phrase, *place: object) -> None:
        super().__init__(cause, *place)
        self.cause = cause
        self.place = tuple(str(part) for part in place if part)

    @property
    def phrase(self) -> Phrase:
        """Return the place and the cause."""
        return phrase("common.placed", place=": ".join(self.place), cause=self.cause) if self.place else self.cause

    def text(self, lang: Language) -> str:
        return say(self.phrase, lang)

    def __str__(self) -> str:
        return self.text("en")


class InputError(Stopped, ValueError):
    """A model, an exercise or a file cannot be used. The message names the place and the cause."""


class CheckFailed(Stopped):
    """A derived step disagrees with its independent check. Such a derivation is never output."""


@contextmanager
def within(*place: object) -> Iterator[None]:
    """Put ``place`` in front of the place of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, *place, *error.place) from None
