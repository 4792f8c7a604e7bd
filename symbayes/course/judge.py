"""Marking one student's problem: the key, honest rounding, follow-through, and the mistake that explains the rest."""

from collections.abc import Iterator, Mapping
from math import isfinite
from typing import NamedTuple

from symbayes.course.assignments import Credit
from symbayes.course.following import Trail, Way, possible
from symbayes.course.questions import question
from symbayes.course.records import Part, Problem
from symbayes.course.results import Mark, Status
from symbayes.course.rounding import bands, landings, lone_number
from symbayes.course.signatures import signature
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Group, Num, decimal, walk
from symbayes.marking import Answer, Invalid, compare, read, value
from symbayes.tables.records import Cell
from symbayes.wording import Phrase, phrase

# A number that is this far from a candidate, relatively, cannot be that candidate rounded. It saves the comparison.
REACH = 0.5


class _Finding(NamedTuple):
    status: Status
    comment: Phrase | None = None
    mistakes: tuple[int, ...] = ()


def mark_problem(problem: Problem, answers: Mapping[str, Cell], credit: Credit) -> list[Mark]:
    """``answers`` is keyed by part id. A part with no cell is blank."""
    trail = Trail(problem.derivation)
    shares = {"correct": 1, "follow-through": credit.follow_through, "imprecise": credit.imprecise}
    marks = []
    for part in problem.parts:
        name = problem.part_id(part)
        cell = answers.get(name, Cell(""))
        if not cell.text.strip() and not cell.damage:
            marks.append(Mark(name, "", "blank", 0, part.points))
            continue
        asked = question(problem, part)
        answer = Invalid(cell.damage) if cell.damage else read(cell.text, asked)
        if isinstance(answer, Invalid):
            marks.append(Mark(name, cell.text, "invalid", 0, part.points, comment=answer.cause))
            continue
        judge = _Judge(problem, part, answer, trail)
        finding = judge.find()
        if cell.numeric and finding.status == "imprecise":
            finding = _with_lost_zeros(problem, part, cell.text, trail) or finding
        trail.record(part.name, judge.given, finding.status == "correct", finding.mistakes)
        code = problem.derivation.mistakes[finding.mistakes[0]].code if finding.mistakes else None
        points = round(part.points * shares.get(finding.status, 0), 6)
        stray = finding.status in ("incorrect", "follow-through") and part.kind != "class"
        sign = signature(judge.given) if stray else None
        marks.append(
            Mark(name, cell.text, finding.status, points, part.points, answer.latex, code, finding.comment, None, sign)
        )
    return marks


def _with_lost_zeros(problem: Problem, part: Part, text: str, trail: Trail) -> _Finding | None:
    """A spreadsheet shows 0.820 as 0.82, which is no fault of the student's."""
    digits, e, exponent = text.lower().partition("e")
    for zeros in ("0", "00"):
        answer = read(f"{digits}{'' if '.' in digits else '.'}{zeros}{e}{exponent}", question(problem, part))
        if not isinstance(answer, Invalid):
            finding = _Judge(problem, part, answer, trail).find()
            if finding.status in ("correct", "follow-through"):
                return finding
    return None


class _Judge:
    def __init__(self, problem: Problem, part: Part, answer: Answer, trail: Trail) -> None:
        self.derivation, self.part, self.answer, self.trail = problem.derivation, part, answer, trail
        self.step = problem.derivation[part.name]
        self.question = question(problem, part)
        self.given = value(answer, self.question)
        self.number = lone_number(self.given, part.kind)
        self.followed: list[tuple[Way, str]] = []

    def find(self) -> _Finding:
        direct = compare(self.answer, self.question)
        if direct.status == "correct":
            return _Finding("correct", direct.note)
        slips = [slip for slip in self.part.slips if self.near(slip.number)]
        matched = [(slip.mistake, self.against(slip.answer.tree)) for slip in slips]
        exact = tuple(mistake for mistake, status in matched if status == "correct")
        if not exact and direct.status == "incorrect" and self.rounded_from(self.question.key, {}, {}):
            return _Finding("correct", phrase("course.rounded-on-the-way"))
        if followed := self.follow(exact):
            return followed
        if direct.status == "imprecise":
            return _Finding("imprecise", direct.note)
        fitting = exact or tuple(mistake for mistake, status in matched if status == "imprecise")
        if loosely := self.follow_loosely():
            return loosely
        if found := fitting or tuple(self.second_mistakes()):
            return _Finding("incorrect", self.derivation.mistakes[found[0]].hint, found)
        return _Finding("incorrect", direct.note)

    def near(self, number: float | None) -> bool:
        if number is None or self.number is None or self.part.digits is not None or self.part.tolerance:
            return True
        return abs(self.number - number) <= REACH * abs(number) or not isfinite(number)

    def against(self, key: Expr) -> str:
        return compare(self.answer, self.question, key).status

    def rounded_from(self, centre: Expr, pinned: Mapping[str, Expr], swapped: Mapping[str, Formula]) -> bool:
        """Whether honest rounding on the way to ``centre`` explains the answer."""
        rounded = any(isinstance(node, Num) and "." in node.text for node in walk(self.given))
        if self.part.form == "exact" or self.part.tolerance or self.part.kind in ("class", "tree", "working"):
            return False
        if self.number is None:
            candidates = set(landings(self.derivation, self.part.name, pinned, swapped))
            return any(self.against(candidate) == "correct" for candidate in candidates)
        if not self.near(lone_number(centre, self.part.kind)):
            return False
        for low, high in bands(self.derivation, self.part.name, pinned, swapped):
            nearest: Expr = decimal(min(max(self.number, low), high) if rounded else low)
            if self.against(Group("{}", (nearest,)) if self.part.kind == "set" else nearest) == "correct":
                return True
        return False

    def follow(self, mistakes: tuple[int, ...]) -> _Finding | None:
        """Right by the student's own earlier answers, or by a mistake for which they have already lost the marks."""
        for way in self.trail.ways(self.part.name):
            if self.near(lone_number(way.value, self.part.kind)):
                status = self.against(way.value)
                self.followed.append((way, status))
                if status == "correct":
                    return _Finding("follow-through", self.from_own(way.used))
        carried = tuple(mistake for mistake in mistakes if mistake in self.trail.mistakes)
        if carried and possible(self.step, self.given):
            return _Finding("follow-through", phrase("course.carried-on"), carried)
        return None

    def follow_loosely(self) -> _Finding | None:
        for way, _ in self.followed[:2]:
            if way.wrong and self.rounded_from(way.value, way.pinned, way.swapped):
                return _Finding("follow-through", self.from_own(way.used))
        if any(status == "imprecise" for _, status in self.followed):
            return _Finding("imprecise", phrase("course.follows-imprecisely"))
        return None

    def second_mistakes(self) -> Iterator[int]:
        """Known mistakes that give this answer when made on top of the student's earlier wrong answers."""
        for mistake, result in self.trail.slips(self.part):
            if self.near(lone_number(result, self.part.kind)) and self.against(result) == "correct":
                yield mistake

    def from_own(self, used: tuple[str, ...]) -> Phrase:
        return phrase("course.follows", labels=r",\ ".join(self.derivation[name].label for name in used))
