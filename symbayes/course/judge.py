"""Marking one student's problem: the key, honest rounding, follow-through, and the mistake that explains the rest."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from math import isclose, isfinite
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.assignments import Credit
from symbayes.course.following import Trail, Way, possible
from symbayes.course.questions import question
from symbayes.course.records import Part, Problem, Slip
from symbayes.course.results import Mark, Status
from symbayes.course.rounding import MAX_EFFECT, bands, from_tables, landings
from symbayes.course.signatures import signature
from symbayes.derivation.rework import Reworking, lone_number, written
from symbayes.formula.tree import Expr, Group, Num, walk
from symbayes.marking import TOO_INVOLVED, Answer, Invalid, Question, compare, read, value
from symbayes.marking.precision import TYPED, rounded
from symbayes.tables.records import Cell
from symbayes.wording import Phrase, phrase

# To save comparisons: a number that is this far from another, relatively, is not that one rounded at all,
REACH = 0.5
# and one that is this far is not that one rounded to three digits.
ROUNDED_REACH = 0.03
# Of the answers that known mistakes give, only those nearest to the student's are tried.
NEAREST = 3


class _Finding(NamedTuple):
    status: Status
    comment: Phrase | None = None
    mistakes: tuple[int, ...] = ()


def mark_problem(problem: Problem, answers: Mapping[str, Cell], credit: Credit) -> list[Mark]:
    """``answers`` is keyed by part id. A part with no cell is blank."""
    trail = Trail(problem.derivation)
    return [_mark(problem, part, answers.get(problem.part_id(part)), trail, credit) for part in problem.parts]


def _mark(problem: Problem, part: Part, cell: Cell | None, trail: Trail, credit: Credit) -> Mark:
    name = problem.part_id(part)
    if cell is None or not (cell.text.strip() or cell.damage):
        return Mark(name, "", "blank", 0, part.points)
    asked = question(problem, part)
    answer = Invalid(cell.damage) if cell.damage else read(cell.text, asked)
    if isinstance(answer, Invalid):
        return Mark(name, cell.text, "invalid", 0, part.points, comment=answer.cause)
    judge = _Judge(problem, part, asked, answer, trail)
    found = judge.find()
    if cell.numeric and found.status == "imprecise":
        restored = (_Judge(problem, part, asked, longer, trail).find() for longer in _with_zeros(cell.text, asked))
        found = next((other for other in restored if other.status in ("correct", "follow-through")), found)
    if found.status != "invalid":
        trail.record(part.name, judge.given, found.status, found.mistakes)
    share = {"correct": 1, "follow-through": credit.follow_through, "imprecise": credit.imprecise}.get(found.status, 0)
    return Mark(
        name,
        cell.text,
        found.status,
        round(part.points * share, 6),
        part.points,
        answer.latex,
        mistake=problem.derivation.mistakes[found.mistakes[0]].code if found.mistakes else None,
        comment=found.comment,
        signature=judge.signature if found.status in ("incorrect", "follow-through") and part.kind != "class" else None,
    )


def _with_zeros(text: str, asked: Question) -> Iterator[Answer]:
    """A spreadsheet shows 0.820 as 0.82, which is no fault of the student's."""
    digits, e, exponent = text.lower().partition("e")
    for zeros in ("0", "00"):
        answer = read(f"{digits}{'' if '.' in digits else '.'}{zeros}{e}{exponent}", asked)
        if not isinstance(answer, Invalid):
            yield answer


class _Judge:
    def __init__(self, problem: Problem, part: Part, asked: Question, answer: Answer, trail: Trail) -> None:
        self.derivation, self.parts, self.part = problem.derivation, problem.parts, part
        self.question, self.answer, self.trail = asked, answer, trail
        self.given = value(answer, asked)
        self.followed: list[tuple[Way, str]] = []

    @cached_property
    def number(self) -> float | None:
        """The answer's value, if it is one number and has one reading."""
        plain = self.part.kind in ("number", "set") and len(self.answer.lines[-1]) == 1
        return lone_number(self.given) if plain else None

    @cached_property
    def reach(self) -> float:
        """How far off, relatively, a number may be that this answer agrees with."""
        typed = self.given.text if type(self.given) is Num and len(self.answer.lines) == 1 else ""
        return min(REACH, 3 * 0.1 ** (min(rounded(TYPED + typed.lstrip("-")).digits, 4) - 1)) if typed else REACH

    @cached_property
    def signature(self) -> float | None:
        return signature(self.given)

    def find(self) -> _Finding:
        direct = compare(self.answer, self.question)
        if direct.status == "correct":
            return _Finding("correct", direct.note)
        if direct.note == TOO_INVOLVED:
            return _Finding("invalid", direct.note)
        exact, loose = self.known_mistakes()
        followed = self.follow(exact)
        # An answer that follows from a wrong one is no rounding of the key, however near it falls.
        mistaken = not self.refuted().issuperset(exact)
        astray = mistaken or direct.status == "imprecise" or (followed and self.followed[-1][0].wrong)
        if not astray and self.rounded_from(Reworking(self.derivation), self.question.key):
            return _Finding("correct", phrase("course.rounded-on-the-way"))
        if followed:
            return followed
        if direct.status == "imprecise":
            tabled = self.from_table(Reworking(self.derivation))
            return _Finding("correct", phrase("course.from-table")) if tabled else _Finding("imprecise", direct.note)
        if loosely := self.follow_loosely(mistaken):
            return loosely
        if not (exact or loose) and (carried := self.carried(self.rounded_mistakes(self.trail.mistakes))):
            return carried
        if found := self.credible(exact or loose or tuple(self.second_mistakes()) or self.rounded_mistakes()):
            hint = self.derivation.mistakes[found[0]].hint
            both = self.part.kind == "working" and direct.note
            return _Finding("incorrect", phrase("course.both", first=direct.note, second=hint) if both else hint, found)
        return _Finding("incorrect", direct.note)

    def near(self, number: float | None, reach: float = REACH) -> bool:
        if number is None or self.number is None or self.part.digits is not None or self.part.tolerance:
            return True
        return abs(self.number - number) <= reach * abs(number) or not number or not isfinite(number)

    def against(self, key: Expr, ending: bool = False) -> str:
        """Of a working, the ``ending`` is its last line alone; and it may start from the student's own results."""
        if self.part.kind == "working":
            lines = replace(self.answer, lines=self.answer.lines[-1:]) if ending else self.answer
            lines = replace(lines, numbers=lines.numbers[-len(lines.lines) :])
            return compare(lines, replace(self.question, start=None), key).status
        far = self.number is not None and not self.near(lone_number(key), self.reach)
        return "incorrect" if far else compare(self.answer, self.question, key).status

    def from_table(self, work: Reworking) -> bool:
        """A table gives 0.0094, and no third digit."""
        if not self.number or self.part.digits is not None or self.part.tolerance or self.part.form == "exact":
            return False
        return any(found and isclose(found, self.number) for found in from_tables(work, self.part.name))

    def known_mistakes(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The nearest that give this answer; or else those that it agrees with to too few digits."""
        alike: dict[str, list[Slip]] = {}
        slips = [slip for slip in self.part.slips if self.near(slip.signature, self.reach)]
        if len(slips) > 1:
            slips.sort(key=lambda slip: abs((slip.signature or 0) - (self.signature or 0)))
        for slip in slips:
            alike.setdefault(slip.answer.text if slip.signature is None else f"{slip.signature:.9g}", []).append(slip)
        loose: list[int] = []
        for group in list(alike.values())[: None if self.signature is None else NEAREST]:
            statuses = [(slip.mistake, self.against(slip.answer.tree, ending=True)) for slip in group]
            if exact := tuple(mistake for mistake, status in statuses if status == "correct"):
                return exact, ()
            if self.near(group[0].signature, ROUNDED_REACH):  # 0.1 agrees with too much to point to anything
                loose += [mistake for mistake, status in statuses if status == "imprecise"]
        return (), tuple(loose)

    def rounded_from(self, work: Reworking, centre: Expr) -> bool:
        """Whether honest rounding on the way to ``centre`` explains the answer."""
        if self.part.form == "exact" or self.part.tolerance or self.part.kind in ("class", "tree", "working"):
            return False
        if self.number is None:
            ours, theirs = self.signature, signature(centre)
            if ours and theirs and abs(ours - theirs) > REACH * abs(theirs):
                return False
            return any(self.against(landing) == "correct" for landing in landings(work, self.part.name))
        if not self.near(lone_number(centre), 2 * MAX_EFFECT):
            return False
        inexact = any(isinstance(node, Num) and node.text for node in walk(self.given))
        for low, high in bands(work, self.part.name):
            nearest = min(max(self.number, low), high) if inexact else low
            if isfinite(nearest) and self.near(nearest, ROUNDED_REACH):
                key = written(nearest)
                if self.against(Group("{}", (key,)) if self.part.kind == "set" else key) == "correct":
                    return True
        return False

    def follow(self, mistakes: tuple[int, ...]) -> _Finding | None:
        """Right by the student's own earlier answers, or by a mistake for which they have already lost the marks."""
        for way in self.trail.ways(self.part.name):
            # A working that fails against the key has a fault of its own, unless it starts from a wrong answer.
            status = self.against(way.value) if way.wrong or self.part.kind != "working" else "incorrect"
            self.followed.append((way, status))
            if status == "correct":
                return _Finding("follow-through", self.from_own(way.used))
        return self.carried(mistakes)

    def carried(self, mistakes: tuple[int, ...]) -> _Finding | None:
        carried = tuple(mistake for mistake in mistakes if mistake in self.trail.mistakes)
        if carried and possible(self.derivation[self.part.name], self.given):
            return _Finding("follow-through", phrase("course.carried-on"), carried)
        return None

    def follow_loosely(self, mistaken: bool) -> _Finding | None:
        for way, status in self.followed[:2]:
            if mistaken and not way.wrong:
                continue
            if self.from_table(way.work) if status == "imprecise" else self.rounded_from(way.work, way.value):
                return _Finding("follow-through", self.from_own(way.used))
        if any(status == "imprecise" for _, status in self.followed):
            return _Finding("imprecise", phrase("course.follows-imprecisely"))
        return None

    def second_mistakes(self) -> Iterator[int]:
        """Known mistakes that give this answer when made on top of the student's earlier wrong answers."""
        return (mistake for mistake, result in self.trail.slips(self.part) if self.against(result) == "correct")

    def rounded_mistakes(self, among: Collection[int] | None = None) -> tuple[int, ...]:
        """Known mistakes that give this number when earlier steps are rounded."""
        mistakes, slips = self.derivation.mistakes, self.part.slips
        return tuple(
            slip.mistake
            for slip in (slips if among is None else [slip for slip in slips if slip.mistake in among])
            if self.number and slip.signature and self.near(slip.signature, ROUNDED_REACH)
            if self.rounded_from(Reworking(self.derivation, swapped=mistakes[slip.mistake].formulas), slip.answer.tree)
        )

    def refuted(self) -> set[int]:
        """The mistakes that would have shown in a part whose answer is explained without them."""
        shown = {slip.mistake for part in self.parts if part.name in self.trail.explained for slip in part.slips}
        return shown - self.trail.mistakes

    def credible(self, mistakes: tuple[int, ...]) -> tuple[int, ...]:
        """A wrong class may be a guess, so it is not put down to a mistake that an earlier part would have shown."""
        if self.part.kind != "class":
            return mistakes
        shown = {slip.mistake for part in self.parts[: self.parts.index(self.part)] for slip in part.slips}
        return tuple(mistake for mistake in mistakes if mistake not in shown)

    def from_own(self, used: tuple[str, ...]) -> Phrase:
        return phrase("course.follows", labels=r",\ ".join(self.derivation[name].label for name in used))
