"""Students' answers, from response sheets and answer files."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import time, tzinfo
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.files import read_text
from symbayes.tables import moodle
from symbayes.tables.answerfile import AnswerFile, read_answers
from symbayes.tables.cells import BLANK, COMMA_DECIMAL, agreed, answer_cell
from symbayes.tables.headings import roles
from symbayes.tables.matching import Directory, Match
from symbayes.tables.overrides import read_points
from symbayes.tables.questions import COMPANION, PartFinder
from symbayes.tables.quizzes import by_part
from symbayes.tables.records import Cell, Notice, Override, PartName, Student, Submission
from symbayes.tables.table import Row, Table, read_tables
from symbayes.tables.times import read_column
from symbayes.wording import Language, brief, phrase

_TABLES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
TEXTS = {".txt", ".text", ".md", ""}
_IDENTITY = {"id", "email", "login", "canvas_id"}

Found = Iterator[Submission | Notice | Override]


class Responses(NamedTuple):
    submissions: list[Submission]
    notices: list[Notice]
    points: list[Override]  # what staff entered in columns of points


def read_responses(
    paths: Sequence[Path],
    students: Sequence[Student],
    parts: Mapping[PartName, float],
    zone: tzinfo,
    lang: Language = "en",
) -> Responses:
    """Return every row and answer file that belongs to a student, in order. ``zone`` is for times that name none."""
    reader = _Reader(students, parts, zone, lang)
    found = [item for path in paths for item in (reader.folder(path) if path.is_dir() else reader.file(path))]
    notices = [item for item in found if isinstance(item, Notice)]
    for part in parts:
        if paths and part.id not in reader.seen:
            cause = phrase("tables.no-column", part=part.id, number=part.number)
            notices.append(Notice("no-column", "", part.id, cause, ""))
    submissions = [item for item in found if isinstance(item, Submission)]
    return Responses(submissions, notices, [item for item in found if isinstance(item, Override)])


def handed_in(folder: Path) -> Iterator[Path]:
    """Return the files in and below a folder, without those that systems and editors leave there."""
    for path in sorted(folder.rglob("*")):
        litter = any(name.startswith((".", "~$", "__MACOSX")) for name in path.relative_to(folder).parts)
        if path.is_file() and not litter and path.name.lower() not in ("thumbs.db", "desktop.ini"):
            yield path


class _Reader:
    def __init__(
        self, students: Sequence[Student], parts: Mapping[PartName, float], zone: tzinfo, lang: Language
    ) -> None:
        self.directory = Directory(students)
        self.parts, self.out_of = list(parts), {part.id: points for part, points in parts.items()}
        self.finder = PartFinder(self.parts)
        self.zone, self.lang = zone, lang
        self.seen: set[str] = set()  # the parts that some source has
        self.given: set[Path] = set()  # the folders that staff gave, which may be named for the homework

    def folder(self, folder: Path) -> Found:
        """One student's bad file is a notice, and does not stop the class."""
        self.given.add(folder)
        read = 0
        for path in handed_in(folder):
            try:
                if path.suffix.lower() not in _TABLES | TEXTS or path.is_symlink():
                    raise InputError(phrase("tables.other-file"))
                found = list(self.file(path))  # all of a file, or nothing
                if any(isinstance(item, Override) for item in found):  # students must not award themselves points
                    raise InputError(phrase("tables.points-in-folder"))
                yield from found
                read += 1
            except InputError as error:
                student = self._by_file_name(path.relative_to(folder))
                yield Notice("unread", student, "", error.cause, ": ".join(error.place) or str(path))
        if not read:
            raise InputError(phrase("tables.no-answer-files"), folder)

    def file(self, path: Path) -> Found:
        """A text file that has no line for any part may still be a table, as Excel's "Unicode text" is."""
        if path.suffix.lower() not in TEXTS:
            return self._tables(path, "tables.no-response-header")
        written = read_answers(read_text(path, self.lang), self.parts, str(path))
        return self._answer_file(path, written) if written.answers else self._tables(path, "tables.no-answers")

    def _tables(self, path: Path, refusal: str) -> Found:
        tables, others = read_tables(path, self._score, refusal, self.lang)
        tables = [by_part(table, self.finder) for table in tables]
        placed = [(table, *self._columns(table)) for table in tables]
        if not any(columns or points for _, columns, points in placed):
            headings = brief(", ".join(filter(None, tables[0].header)), 200)
            example = self.parts[0]
            raise InputError(
                phrase("tables.no-answer-column", found=headings, part=example.id, number=example.number), path
            )
        for table, columns, points in placed:
            if columns or points:
                yield from _unread_columns(table, columns.keys() | points.keys())
                yield from self._rows(table, columns, points)
            else:
                others.append(table.place)
        yield from (Notice("unread", "", "", phrase("tables.other-sheet"), place) for place in others)

    def _answer_file(self, path: Path, written: AnswerFile) -> Found:
        """A borrowed template still has its owner's id line, so that line is held against the file's name."""
        self.seen.update(written.answers)
        own = Path(path.name) if written.student and path.parent in self.given else path
        named = self.directory.of_file(path.stem) or self._by_file_name(own)
        match = self.directory.find(written.student or named or path.stem)
        if named and match.student != named:
            cause = phrase("tables.other-file-name", number=brief(written.student), other=named)
            match = Match("" if match.student else named, cause)
        yield from _remarks(match, str(path))
        yield from (replace(notice, student=match.student) for notice in written.notices)
        if match.student:
            yield Submission(match.student, None, written.answers, str(path))

    def _by_file_name(self, path: Path) -> str:
        """Return the one student whose number is in the name of the file or of its folder."""
        names = [path.stem, path.parent.name]
        words = names + re.findall(r"[A-Za-z0-9]{4,}", " ".join(names))
        students = set(map(self.directory.of_file, words)) - {""}
        return students.pop() if len(students) == 1 else ""

    def _score(self, header: Sequence[str]) -> int:
        found = roles(header)
        if not found.keys() & _IDENTITY:
            return 0
        return sum(map(len, found.values())) + sum(bool(self.finder.named(heading)) for heading in header)

    def _columns(self, table: Table) -> tuple[dict[int, list[str]], dict[int, str]]:
        """Return the parts of each answer column, several for a Cloze question, and the part of each points column."""
        columns, points = moodle.response_parts(table, self.parts, self.finder), {}
        known = _known_columns(table)
        for n, heading in enumerate(table.header):
            named = [] if n in known else self.finder.named(heading)
            if len(named) > 1:
                raise InputError(
                    phrase("tables.two-parts", heading=brief(heading), parts=", ".join(named)), table.place
                )
            if part := self.finder.scored(heading):
                points[n] = part
            elif named:
                columns[n] = named
        self.seen.update(points.values(), *columns.values())
        return columns, points

    def _rows(self, table: Table, columns: dict[int, list[str]], points: dict[int, str]) -> Found:
        stamps, stripped = [table.get(row, "time") for row in table.rows], moodle.strips_tags(table)
        east = read_column(stamps, self.zone, time.min) if any(stamps) else [[] for _ in stamps]
        west = read_column(stamps, self.zone, time.min, True) if any(s[-1:].isalpha() for s in stamps) else east
        for row, stamp, readings, latest in zip(table.rows, stamps, east, west, strict=True):
            given, match = _answers(row, columns, table.sheet.separator, stripped), self._identify(table, row)
            if "-" in row.cells and not (readings or points or any(cell.text for cell in given.values())):
                continue  # Moodle's row for a student who has not finished an attempt
            yield from _remarks(match, row.place)
            if not match.student:
                continue
            entered = {part: row.cells[n] for n, part in points.items() if row.cells[n].strip("-")}
            if row.shifted:
                cause = phrase("tables.shifted")
                yield Notice("shifted", match.student, "", cause, row.place)
                given, entered = {part: Cell(cell.text or "?", cause) for part, cell in given.items()}, {}
            for part, text in entered.items():
                yield Override(match.student, part, read_points(text, self.out_of[part], f"{row.place}: {part}"))
            when, swapped, *_ = *readings, None, None
            unsure, last = "" if when and readings == latest else str(stamp), next(iter(latest), None)
            if given or (entered and "version" in table.roles):
                version = str(table.get(row, "version"))
                yield Submission(match.student, when, given, row.place, swapped, unsure, last, version)

    def _identify(self, table: Table, row: Row) -> Match:
        number = next(filter(None, (row.cells[n] for n in table.roles.get("id", []))), "")
        email = next((row.cells[n] for n in table.roles.get("email", []) if "@" in row.cells[n]), "")
        account = (email, table.get(row, "login"), table.get(row, "canvas_id"))
        match = self.directory.find(number, *account)
        name = table.get(row, "name") or f"{table.get(row, 'last')} {table.get(row, 'first')}".strip()
        # One wrong digit makes a classmate's number, whose own row this one would replace.
        namesake = self.directory.of_name(name)
        if match.student and namesake not in ("", match.student) and not self.directory.find("", *account).student:
            return Match("", phrase("tables.two-students", number=number, account=brief(name), other=namesake))
        if match.remark and name:
            return Match(match.student, phrase("tables.with-name", cause=match.remark, name=brief(name)))
        return match


def _remarks(match: Match, place: str) -> Found:
    if match.remark:
        yield Notice("matched" if match.student else "unmatched", match.student, "", match.remark, place)


def _answers(row: Row, columns: dict[int, list[str]], separator: str, stripped: bool) -> dict[str, Cell]:
    """Where 0.818 is written 0,818, a spreadsheet saves with semicolons or tabs, and may have dropped a last zero."""
    answers: dict[str, Cell] = {}
    for n, parts in columns.items():
        text = row.cells[n]
        cells = [answer_cell(text)] if len(parts) == 1 and ":" not in text else _cloze_cells(text, len(parts), stripped)
        for part, cell in zip(parts, cells, strict=True):
            cell = agreed([answers[part], cell]) if part in answers else cell
            numeric = cell.numeric or (separator in (";", "\t") and bool(COMMA_DECIMAL.fullmatch(cell.text)))
            answers[part] = Cell(cell.text, cell.damage, numeric, stripped)
    return answers


def _cloze_cells(text: str, count: int, stripped: bool) -> list[Cell]:
    pieces = moodle.gaps(text)
    if len(pieces) == count and (count > 1 or re.match(r"part |第|部分", text, re.IGNORECASE)):
        return [answer_cell(piece) for piece in pieces]
    whole = answer_cell(text)
    if count == 1 or whole == BLANK:
        return [whole] * count
    if stripped and len(pieces) < count:  # the gaps before the cut are whole
        return [*map(answer_cell, pieces[:-1]), *[Cell(pieces[-1] or "?", moodle.STRIPPED)] * (count - len(pieces) + 1)]
    return [Cell(whole.text, phrase("tables.other-gaps", found=len(pieces), wanted=count))] * count


def _known_columns(table: Table) -> set[int]:
    """Return the columns that are about the student or the attempt, and hold no answer."""
    known = {n for columns in table.roles.values() for n in columns}
    known |= {n for n, heading in enumerate(table.header) if COMPANION.fullmatch(heading)}
    if "canvas_id" in table.roles:  # after each question comes its score, headed by its points
        known |= {n for n, heading in enumerate(table.header) if heading.isdecimal()}
    return known


def _unread_columns(table: Table, columns: set[int]) -> Found:
    skipped = _known_columns(table) | columns
    width = max(n for n, heading in enumerate(table.header, 1) if heading)
    for n, heading in enumerate(table.header[:width]):
        if n not in skipped and any(row.cells[n] for row in table.rows):
            cause = phrase("tables.unknown-column", column=n + 1, heading=brief(heading))
            yield Notice("unread", "", "", cause, table.place)
