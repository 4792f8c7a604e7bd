"""Student numbers as spreadsheets leave them, and whose they are."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from unicodedata import normalize

from symbayes.tables.cells import damage
from symbayes.tables.headings import squeeze
from symbayes.tables.records import Student
from symbayes.tables.writing import file_name
from symbayes.wording import Phrase, brief, phrase

_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e\+\d+|\d[.,]\d+e\d+", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3})+|\d{1,3}(?:\.\d{3}){2,}|\d+(?: \d+)+")


def clean_number(text: str) -> str:
    """Return a student number without the wrapping that keeps it text, or the dressing that a number format gave it."""
    text = re.sub(r'^="(.*)"$|^[\'`]|^#(?!N/?[AVD]$)(?=[\w.@-]+$)', r"\1", normalize("NFKC", text)).strip()
    text = re.sub(r"^([\d,]+)[.,]00?$", r"\1", text)
    return re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text


def number_damage(number: str) -> Phrase | None:
    if _EXPONENT.fullmatch(number):
        return phrase("tables.exponent-number", number=number)
    return phrase("tables.damaged-number", number=brief(number)) if damage(number) else None


def clean_email(text: str) -> str:
    return normalize("NFKC", text).strip().removeprefix("mailto:")


class Match(NamedTuple):
    """The student's id, or "" for nobody. ``remark`` says why not, or what staff should know about the match."""

    student: str
    remark: Phrase | None = None


class Directory:
    """A class, by everything that a row may know a student by."""

    def __init__(self, students: Iterable[Student]) -> None:
        everyone = list(students)

        def by(key: Callable[[Student], str]) -> dict[str, list[str]]:
            index: dict[str, list[str]] = {}
            for student in everyone:
                if key(student):
                    index.setdefault(key(student).casefold(), []).append(student.id)
            return index

        self._numbers = by(lambda student: student.id.removeprefix("#"))
        self._file_names = by(lambda student: file_name(student.id))
        self._without_zeros = by(lambda student: student.id.lstrip("0"))
        self._names = by(lambda student: squeeze(student.name))
        self._emails = by(lambda student: student.email)
        self._logins = by(lambda student: student.login)
        self._canvas_ids = by(lambda student: student.canvas_id)

    def of_file(self, name: str) -> str:
        """Return the student whose file has this name, or ""."""
        return _only(self._numbers.get(name.casefold()) or self._file_names.get(name.casefold(), []))

    def of_name(self, name: str) -> str:
        """Return the only student who has this name, or ""."""
        return _only(self._names.get(squeeze(name), []))

    def find(self, number: str, email: str = "", login: str = "", canvas_id: str = "") -> Match:
        """Find a student by number, or else by account. A number and an account of two students match neither."""
        number, email = clean_number(number), clean_email(email)
        key = number.casefold()
        owners = self._numbers.get(key) or self._without_zeros.get(key.lstrip("0"), [])
        account = self._by_account(email, login, canvas_id) or self._by_account(number, "", "")
        shown = brief(email or login or canvas_id)
        if account and owners and account not in owners:
            return Match("", phrase("tables.two-students", number=number, account=shown, other=account))
        if len(owners) == 1:
            return Match(owners[0])
        if account and (owners or not number or "@" in number + account):
            return Match(account)
        if owners:
            cause = phrase("tables.ambiguous-number", number=number, students=", ".join(owners))
        elif number:
            cause = number_damage(number) or phrase("tables.unknown-number", number=brief(number))
        else:
            cause = phrase("tables.unknown-account", account=shown) if shown else phrase("tables.no-number")
        if account:
            return Match(account, phrase("tables.matched-by-account", cause=cause, account=shown, student=account))
        return Match("", cause)

    def _by_account(self, email: str, login: str, canvas_id: str) -> str:
        login = clean_number(login).casefold()
        places = [(self._emails, email.casefold()), (self._canvas_ids, clean_number(canvas_id))]
        places += [(index, login) for index in (self._logins, self._emails, self._numbers)]
        return next((student for index, key in places if (student := _only(index.get(key, [])))), "")


def _only(students: list[str]) -> str:
    return students[0] if len(students) == 1 else ""
