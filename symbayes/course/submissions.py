"""Which of a student's submissions count, under the assignment's rules for deadlines, late work and repeats."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.assignments import Rules
from symbayes.course.late import days_late, kept_share
from symbayes.errors import InputError
from symbayes.tables.deadlines import day_or_month, deadline_of
from symbayes.tables.records import Notice, Submission
from symbayes.wording import brief, phrase

# Exchanging day and month moves a date by four weeks or more, so it cannot stay this near.
NEAR = timedelta(days=7)
ENOUGH_STUDENTS = 3


class Counted(NamedTuple):
    """One student's answers from before their ``deadline``, and the late ones that count at a cost."""

    on_time: Submission | None = None
    late: Submission | None = None
    deadline: datetime | None = None

    @property
    def merged(self) -> Submission | None:
        """Return the answers as they stand in the end. A part that is left blank late keeps its earlier answer."""
        if not (self.on_time and self.late):
            return self.on_time or self.late
        changed = {part: cell for part, cell in self.late.answers.items() if cell.text}
        return replace(self.late, answers=self.on_time.answers | changed)


def choose(
    submissions: Iterable[Submission], rules: Rules, extensions: Mapping[str, datetime]
) -> tuple[dict[str, Counted], list[Notice]]:
    """Return what counts for each student, and a notice for every row that is late, left out or has no time.

    Each part comes from the best row that has a column for it, so files that hold different parts combine.
    """
    ordered, notices = _in_evident_order(list(submissions), rules.deadline)
    by_student: dict[str, list[Submission]] = {}
    for submission in ordered:
        by_student.setdefault(submission.student, []).append(submission)
    any_dated = any(row.time or row.unsure_time for rows in by_student.values() for row in rows)
    chosen = {}
    if rules.due and by_student and not any_dated:
        notices.append(Notice("undated", "", "", phrase("tables.all-undated"), ""))
    for student, rows in by_student.items():
        deadline = deadline_of(student, rules.deadline, extensions)
        counted, repeats = _counted(rows, deadline, rules)
        _check_day_and_month(rows, counted, rules)
        notices += [*_timing(rows, deadline if any_dated else None, rules), *repeats]
        if counted.merged:
            chosen[student] = counted
    return chosen, notices


def _in_evident_order(rows: list[Submission], due: datetime | None) -> tuple[list[Submission], list[Notice]]:
    """Settle whether 3/5 is in March or May, where one order puts most rows near the deadline and the other none."""
    readings = [(row.time, row.swapped_time) for row in rows if row.time and row.swapped_time]
    if not due or len({row.student for row in rows if row.swapped_time}) < ENOUGH_STUDENTS:
        return rows, []
    near = [sum(abs(pair[order] - due) <= NEAR for pair in readings) for order in (0, 1)]
    if min(near) or 2 * max(near) <= len(readings):
        return rows, []
    swap = bool(near[1])
    cause = phrase("tables.order-taken", taken=readings[0][swap].date(), other=readings[0][not swap].date())
    settled = [replace(row, time=(row.swapped_time if swap else None) or row.time, swapped_time=None) for row in rows]
    return settled, [Notice("undated", "", "", cause, "")]


def _is_held(row: Submission, deadline: datetime | None, rules: Rules) -> bool:
    """Return whether the row's time is too uncertain to say what its answers keep."""
    if not (deadline and row.unsure_time):
        return False
    return len({kept_share(end, deadline, rules.late) for end in (row.time, row.latest) if end}) != 1


def _counted(rows: list[Submission], deadline: datetime | None, rules: Rules) -> tuple[Counted, list[Notice]]:
    on_time, late = list[Submission](), list[Submission]()
    for row in _ranked([row for row in rows if not _is_held(row, deadline, rules)], rules):
        if not (row.time and days_late(row.time, deadline)):
            on_time.append(row)
        elif kept_share(row.time, deadline, rules.late) and not _empty(row):
            late.append(row)
    if rules.repeats == "first" and on_time and not _empty(on_time[0]):
        late = [row for row in late if row.answers.keys().isdisjoint(on_time[0].answers)]
    (first, notices), (second, more) = (_combine(group) if group else (None, []) for group in (on_time, late))
    return Counted(first, second, deadline), notices + more


def _empty(row: Submission) -> bool:
    return not any(cell.text for cell in row.answers.values())


def _ranked(rows: list[Submission], rules: Rules) -> list[Submission]:
    """Sort the best first: filled before empty, dated before undated, then by the rule for repeats."""
    in_order = sorted(rows, key=lambda row: row.time.timestamp() if row.time else 0)
    by_rule = in_order if rules.repeats == "first" else in_order[::-1]
    return sorted(by_rule, key=lambda row: (_empty(row), not row.time))


def _check_day_and_month(rows: list[Submission], counted: Counted, rules: Rules) -> None:
    """Refuse to go on if reading the day as the month would change which answers count, or what they cost."""

    def outcome(found: Counted) -> object:
        share = found.late and found.late.time and kept_share(found.late.time, found.deadline, rules.late)
        return [row and row.answers for row in (found.on_time, found.late)], share

    if doubtful := [(row.time, row.swapped_time, row.place) for row in rows if row.time and row.swapped_time]:
        swapped = [replace(row, time=row.swapped_time or row.time) for row in rows]
        if outcome(_counted(swapped, counted.deadline, rules)[0]) != outcome(counted):
            one, other, place = doubtful[0]
            raise InputError(phrase("tables.order-matters", cause=day_or_month(one, other)), place)


def _timing(rows: list[Submission], deadline: datetime | None, rules: Rules) -> Iterator[Notice]:
    for row in rows if deadline else ():
        if _is_held(row, deadline, rules):
            yield Notice("held", row.student, "", phrase("tables.held", text=brief(row.unsure_time)), row.place)
        elif not row.time:
            yield Notice("undated", row.student, "", phrase("tables.undated"), row.place)
        elif deadline and days_late(row.time, deadline):
            share = kept_share(row.time, deadline, rules.late)
            sent = row.unsure_time or f"{row.time.astimezone(deadline.tzinfo):%Y-%m-%d %H:%M:%S}"
            times = {"time": sent, "due": f"{deadline:%Y-%m-%d %H:%M:%S}", "percent": f"{100 * share:.4g}"}
            yield Notice(
                "late", row.student, "", phrase("tables.late-kept" if share else "tables.late", **times), row.place
            )


def _combine(ranked: list[Submission]) -> tuple[Submission, list[Notice]]:
    best, *rest = ranked
    if not rest:
        return best, []
    answers, source = dict(best.answers), dict.fromkeys(best.answers, best.place)
    notices = []
    for row in rest:
        shared = [part for part in row.answers if part in answers]
        if shared:
            lost = [part for part in shared if row.answers[part].text and not answers[part].text]
            same = all(row.answers[part].text == answers[part].text for part in shared)
            if same:
                code = "same"
            elif _empty(row):
                code = "empty"
            else:
                code = "fuller" if lost else "other"
            cause = phrase(f"tables.repeat-{code}", counted=source[shared[0]], parts=", ".join(lost))
            notices.append(Notice("repeated", row.student, "", cause, row.place))
        answers = row.answers | answers
        source = dict.fromkeys(row.answers, row.place) | source
    return replace(best, answers=answers, place=", ".join(dict.fromkeys(source.values())) or best.place), notices
