"""One student's marks. The command line, the site and the autograder all come here, so that they agree."""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from symbayes.course.assignments import Credit, Rules
from symbayes.course.folder import ClassFolder
from symbayes.course.judge import mark_problem
from symbayes.course.late import after_penalty
from symbayes.course.records import Paper, Part, Problem
from symbayes.course.results import Mark, Result
from symbayes.course.submissions import Counted
from symbayes.formula.tree import Group
from symbayes.tables.cells import COMMA_DECIMAL
from symbayes.tables.moodle import STRIPPED
from symbayes.tables.overrides import read_overrides
from symbayes.tables.records import Cell, Notice, Override, Student, Submission
from symbayes.wording import brief, phrase

Overrides = Mapping[str, Override]  # one student's, by part id


def overrides_in(folder: ClassFolder, students: Iterable[Student] | None = None) -> dict[str, dict[str, Override]]:
    """Return the overrides by student, then by part id. An exam in versions has no students, so they are given."""
    listed = list(folder.students.values() if students is None else students)
    found: dict[str, dict[str, Override]] = {}
    for override in read_overrides(folder.overrides, listed, folder.parts, folder.rules.language):
        found.setdefault(override.student, {})[override.part] = override
    return found


def mark_all_parts(problem: Problem, answers: Mapping[str, Cell], credit: Credit) -> list[Mark]:
    """Return a mark for each of ``problem.all_parts``. A manual part has no points until staff give them."""
    marks = mark_problem(problem, answers, credit)
    for part in problem.manual:
        name = problem.part_id(part)
        marks.insert(part.position, Mark(name, answers[name].text if name in answers else "", "manual", 0, part.points))
    return marks


def mark_submission(paper: Paper, counted: Counted, rules: Rules, overrides: Overrides) -> Result:
    """Mark what was handed in as a file. Late answers pay their penalty, and an override is final."""
    marks = _marks(paper, counted.on_time, rules.credit)
    if counted.late and counted.late.time and counted.deadline:
        for n, (early, late) in enumerate(zip(marks, _marks(paper, counted.merged, rules.credit), strict=True)):
            earned = [(counted.deadline, early.points), (counted.late.time, late.points)]
            points = after_penalty(earned, counted.deadline, rules.late)
            if late.points >= early.points:
                marks[n] = replace(late, points=points, penalty=round(late.points - points, 6))
    return Result(paper.student, _overridden(marks, overrides), counted.merged is not None)


def _overridden(marks: list[Mark], overrides: Overrides) -> tuple[Mark, ...]:
    return tuple(
        replace(mark, points=own.points, override=own.reason, penalty=0) if (own := overrides.get(mark.part)) else mark
        for mark in marks
    )


def _marks(paper: Paper, submission: Submission | None, credit: Credit) -> list[Mark]:
    cells, marks = submission.answers if submission else {}, []
    for problem in paper.problems:
        parts = {problem.part_id(part): part for part in problem.parts}
        meant = {name: as_meant(cells[name], problem, part) for name, part in parts.items() if name in cells}
        for mark in mark_all_parts(problem, cells | meant, credit):
            cell, part = cells.get(mark.part), parts.get(mark.part)
            wrong = mark.status in ("incorrect", "imprecise", "invalid")
            if wrong and cell and cell.stripped and part and _may_hold_less_than(problem, part):
                mark = Mark(mark.part, cell.text, "invalid", 0, mark.out_of, comment=STRIPPED)
            marks.append(replace(mark, answer=cell.text) if cell and cell.text.strip() else mark)
    return marks


def as_meant(cell: Cell, problem: Problem, part: Part) -> Cell:
    """Where the key is one number, read 165,9 as 165.9. Since 1,659 may be a thousand, that goes to review."""
    if cell.damage or not COMMA_DECIMAL.fullmatch(cell.text):
        return cell
    key = problem.derivation[part.name].result.tree
    if not (part.kind == "number" or (part.kind == "set" and isinstance(key, Group) and len(key.items) == 1)):
        return cell
    if not cell.numeric and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell.text):
        return replace(cell, damage=phrase("tables.decimal-comma", text=cell.text))
    return replace(cell, text=cell.text.replace(",", "."))


def _may_hold_less_than(problem: Problem, part: Part) -> bool:
    return part.kind in ("region", "working") or "<" in problem.derivation[part.name].result.text


def for_review(result: Result, submission: Submission | None) -> Iterator[Notice]:
    """Yield a notice for whatever scored nothing without being judged wrong, unless staff have settled it."""
    student = result.student.id
    if submission is None:
        if any(mark.override is None for mark in result.marks):
            yield Notice("missing", student, "", phrase("course.missing"), "")
        return
    for mark in result.marks:
        if mark.status == "invalid" and mark.override is None:
            cause = phrase("course.unmarked", answer=brief(mark.answer, 200), cause=mark.comment)
            damaged = submission.answers[mark.part].damage or mark.comment == STRIPPED
            yield Notice("damaged" if damaged else "invalid", student, mark.part, cause, submission.place)
        elif mark.review and mark.override is None:
            cause = phrase("course.check-follow-through", answer=brief(mark.answer, 200))
            yield Notice("invalid", student, mark.part, cause, submission.place)
        elif mark.status == "manual" and mark.override is None:
            yield Notice("manual", student, mark.part, phrase("course.to-be-marked"), submission.place)
