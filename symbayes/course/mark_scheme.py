"""What is worked out when a variant is issued: its intervals, what each mistake gives, and the flaws that unfit it."""

from collections import Counter
from math import ceil, log10
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.answers import in_decimals
from symbayes.course.intervals import WIDEST, allowed_errors, intervals, margins_in, needed, rounded, within
from symbayes.course.numbers import flat, is_ordered, lone_number, paired
from symbayes.course.questions import question
from symbayes.course.records import Interval, MistakenAnswer, Part, Problem
from symbayes.course.targets import NUMERIC, Key, Target
from symbayes.derivation.rounding import DIGITS, half_unit
from symbayes.derivation.run import Run, is_real, rests_on
from symbayes.derivation.steps import Derivation, Mistake
from symbayes.formula.plain import plain
from symbayes.formula.stored import Formula
from symbayes.formula.tree import EMPTY, TIE
from symbayes.marking import Invalid, compare, read

SHAPES = ("tie", "close-call", "empty-region")
# A mistake whose number is within this share of the key's gives the key.
SAME = 2e-4
# The most significant digits that a sheet asks anyone to keep. A close decision gets these.
MOST_DIGITS = 6


class Flaw(NamedTuple):
    """A reason to draw again. ``code`` is one of SHAPES, or a mistake's; ``way`` tells apart flaws with one code."""

    code: str
    way: int = 0


# Rounding could turn a decision; honest work needs more than WIDEST; honest work reaches a known mistake's value.
TURNS, TOO_WIDE, COLLIDES = (Flaw("close-call", way) for way in range(3))


def shape_flaws(problem: Problem, whole: Derivation) -> set[Flaw]:
    flaws = set()
    if any(step.kind == "region" and step.result.tree == EMPTY for step in whole.steps):
        flaws.add(Flaw("empty-region"))
    asked = [problem.derivation[part.name] for part in problem.parts]
    if any(step.tied or step.result.tree == TIE for step in asked):
        flaws.add(Flaw("tie"))
    return flaws


def with_mark_scheme(problem: Problem) -> tuple[Problem, set[Flaw]]:
    """Note in each part its intervals and what the mistakes give there, and keep only the mistakes that show.

    A mistake that shows in no part it touches is a flaw. One that touches only decisions is not: were each to flip the
    decision, the decision could be guessed.
    """
    derivation, run = problem.derivation, Run(problem.derivation)
    drafts = [_Draft(problem, part, run) for part in problem.parts]
    kept: list[Mistake] = []
    flaws, ways = set(), Counter[str]()
    for mistake in derivation.mistakes:
        mistaken, touched, noted, shown = run.but(swapped=mistake.formulas), False, False, False
        for draft in drafts:
            if draft.sources.isdisjoint(mistake.formulas) or (target := Target(draft.part, mistaken)).value is None:
                continue
            if run.exact and not is_real(target.tree):
                continue
            touched |= draft.part.kind != "class"
            target = target.facing(draft.key.rows) if derivation.free_signs else target
            numbers = draft.numbers_of(target)
            if draft.keeps_apart(target, numbers, shown):
                draft.note(len(kept), target)
                noted, shown = True, shown or draft.shows(numbers)
        if noted:
            kept.append(mistake)
        if touched and not shown:
            for draft in drafts:
                draft.ask_to_show(Target(draft.part, mistaken))
            flaws.add(Flaw(mistake.code, ways[mistake.code]))
        ways[mistake.code] += 1
    flaws = flaws.union(*(draft.flaws for draft in drafts), [TURNS] * run.traced.close_call)
    parts: tuple[Part, ...] = ()
    for draft in drafts:
        parts += (draft.finished(max([DIGITS, *(part.working_digits or 0 for part in parts)])),)
    return replace(problem, parts=parts, derivation=replace(derivation, mistakes=tuple(kept))), flaws


class _Draft:
    """One part while its intervals are being cut back from the mistakes.

    For each number, ``own`` holds the key and its rounding, and ``honest`` all that honest work needs.
    """

    def __init__(self, problem: Problem, part: Part, run: Run) -> None:
        self.problem, self.part = problem, replace(part, number=None)
        self.key, self.sources = Key(self.part, run), rests_on(problem.derivation, part.name)
        self.values: list[float] = flat(self.key.rows)
        self.margins = margins_in(run, part.name, self.key.rows)
        self.own = [needed(value, 0, part) for value in self.values]
        self.honest = [needed(x, margin.usual, part) for x, margin in zip(self.values, self.margins, strict=True)]
        self.intervals = intervals(self.key.rows, allowed_errors(self.key.rows, self.margins), part)
        self.mistaken: list[MistakenAnswer] = []
        self.flaws: set[Flaw] = set()
        reaches = zip(self.values, self.honest, strict=True)
        if part.is_usual and any(x and max(x - low, high - x) > WIDEST * abs(x) for x, (low, high) in reaches):
            self.flaws.add(TOO_WIDE)
        self.digits = DIGITS

    def numbers_of(self, target: Target) -> list[float] | None:
        """Return the target's numbers in the order of the key's, or None if it has another shape."""
        return paired(self.key.rows, target.rows) if len(self.key.rows) == len(target.rows) else None

    def keeps_apart(self, target: Target, numbers: list[float] | None, shown_earlier: bool) -> bool:
        """Return whether a mistake's answer is a wrong one here. If need be, an interval is cut back to make it so.

        A mistake that is ``shown_earlier`` has cost its marks by now, so honest work is not cut back for it.
        """
        if numbers is None:
            return not self._earns(target)
        if not within(numbers, self.intervals):
            shortened = [rounded(x, self.part) for x in numbers]
            if within(shortened, self.intervals):
                self._cut_back(shortened, self.honest)
            return self.part.kind in (*NUMERIC, "boundary") or not self._earns(target)
        if all(map(_is_same, numbers, self.values)):
            return not (is_ordered(self.key.rows) and self.part.kind in NUMERIC) and not self._earns(target)
        if not within(numbers, self.honest):
            return self._cut_back(numbers, self.honest)
        if shown_earlier:
            return False
        self.flaws.add(COLLIDES)
        return not within(numbers, self.own) and self._cut_back(numbers, self.own)

    def _cut_back(self, numbers: list[float], spared: list[Interval]) -> bool:
        """End one interval halfway between what is to be spared and the mistake's number."""
        for n, (x, (least, most)) in enumerate(zip(numbers, spared, strict=True)):
            low, high = self.intervals[n]
            if not least <= x <= most:
                self.intervals[n] = (max(low, (x + least) / 2), high) if x < least else (low, min(high, (x + most) / 2))
                break
        return True

    def shows(self, numbers: list[float] | None) -> bool:
        """Return whether the mistake's answer is still wrong when it is rounded."""
        if numbers is None or within(numbers, self.intervals):
            return True
        return not within([rounded(x, self.part) for x in numbers], self.honest)

    def _earns(self, target: Target) -> bool:
        """Return whether the marker takes the answer for the key, as it may one of another form."""
        if target.tree == self.key.tree or self.part.kind == "class":
            return target.tree == self.key.tree
        asked = replace(question(self.problem, self.part), form=None, start=None, finished=False)
        tree = in_decimals(target.tree, 6, self.problem.derivation.features) if target.rows else target.tree
        answer = read(plain(tree), asked)
        return not isinstance(answer, Invalid) and compare(answer, asked).status == "correct"

    def note(self, mistake: int, target: Target) -> None:
        kind = self.part.kind
        if kind in ("number", "set") and (number := lone_number(target.value)) is not None:
            answer = Formula(f"{number:.13g}" if kind == "number" else f"{{{number:.13g}}}")
        else:
            answer, number = Formula(target.tree), None if kind == "class" else target.signature
        self.mistaken.append(MistakenAnswer(mistake, answer, number))

    def ask_to_show(self, target: Target) -> None:
        """Ask for as many digits as will tell a mistake from the key, though at three digits they are alike."""
        for x, true in zip(self.numbers_of(target) or (), self.values, strict=False):
            if true and not _is_same(x, true):
                self._ask_for(4 * half_unit(true), abs(x - true))

    def _ask_for(self, error: float, room: float) -> None:
        """Ask for so many digits that an error which three digits cause will fit into the room."""
        if error > room > 0:
            self.digits = max(self.digits, min(MOST_DIGITS, DIGITS + ceil(log10(error / room))))

    def finished(self, digits_asked: int) -> Part:
        """Return the part. It asks for digits only if it needs more than the earlier parts have asked for."""
        for value, margin, (low, high) in zip(self.values, self.margins, self.intervals, strict=True):
            self._ask_for(margin.with_sums, min(value - low, high - value) * (1 + 1e-6))
        if self.part.kind == "class" and self.key.run.traced.close_call:
            self.digits = MOST_DIGITS
        number = lone_number(self.key.value) if self.part.kind in ("number", "set") else None
        return replace(
            self.part,
            mistaken=tuple(self.mistaken),
            number=number or None,
            intervals=tuple(self.intervals),
            working_digits=self.digits if self.digits > digits_asked and self.part.form != "exact" else None,
        )


def _is_same(number: float, true: float) -> bool:
    return abs(number - true) <= SAME * abs(true) + 1e-9
