"""Marking one student's problem: the key, follow-through, and help for what is wrong."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from symbayes.course.assignments import Credit
from symbayes.course.comparison import IMPRECISE, PlainDecimal, Response, response_to
from symbayes.course.diagnosis import Mistakes, already_paid, known_mistakes, second_mistakes, showing_in
from symbayes.course.follow_through import EarlierAnswer, Trail, Way
from symbayes.course.help import plain_help, possible, what_to_check
from symbayes.course.intervals import within
from symbayes.course.records import Part, Problem
from symbayes.course.repeated_mistakes import first_made_in
from symbayes.course.results import Mark, Status
from symbayes.course.targets import Key, Target
from symbayes.course.upgrades import with_intervals
from symbayes.marking import TOO_INVOLVED, Invalid, explain
from symbayes.tables.records import Cell
from symbayes.wording import Phrase, phrase


class _Finding(NamedTuple):
    """A verdict. It is ``sound`` if it follows from answers that were all correct, and then earns all its points."""

    status: Status
    comment: Phrase | None = None
    mistakes: Mistakes = ()
    sound: bool = False


def mark_problem(problem: Problem, answers: Mapping[str, Cell], credit: Credit) -> list[Mark]:
    """Return a mark for each automatic part. ``answers`` is keyed by part id, and a part with no cell is blank."""
    problem = with_intervals(problem)
    trail = Trail(problem.derivation)
    return [_mark(problem, part, answers.get(problem.part_id(part)), trail, credit) for part in problem.parts]


def _mark(problem: Problem, part: Part, cell: Cell | None, trail: Trail, credit: Credit) -> Mark:
    name = problem.part_id(part)
    if cell is None or not (cell.text.strip() or cell.damage):
        return Mark(name, "", "blank", 0, part.points)
    response = Invalid(cell.damage) if cell.damage else response_to(problem, part, cell.text)
    if isinstance(response, Invalid):
        return Mark(name, cell.text, "invalid", 0, part.points, comment=response.cause)
    judge = _Judge(problem, response, trail)
    found = judge.find()
    status = "correct" if found.sound else found.status
    review = status in ("incorrect", "imprecise") and bool(trail.wrong) and judge.needs_review()
    if status != "invalid":
        trail.record(EarlierAnswer(response, status, found.mistakes, judge.key, judge.ways))
    share = {"correct": 1, "follow-through": credit.follow_through, "imprecise": credit.imprecise}.get(status, 0)
    differs = found.status in ("incorrect", "follow-through") and part.kind != "class"
    return Mark(
        name,
        cell.text,
        found.status,
        round(part.points * share, 6),
        part.points,
        response.answer.latex,
        mistake=problem.derivation.mistakes[found.mistakes[0]].code if found.mistakes else None,
        comment=phrase("course.may-follow") if review and not found.mistakes else found.comment,
        signature=response.signature if differs else None,
        review=review,
    )


class _Judge:
    """The judge of one answer, in the light of the student's earlier ones."""

    def __init__(self, problem: Problem, response: Response, trail: Trail) -> None:
        self.derivation, self.parts, self.part = problem.derivation, problem.parts, response.part
        self.response, self.trail = response, trail
        self.key = Key(self.part, trail.key)
        self.ways: list[Way] = []  # those that have been tried

    def find(self) -> _Finding:
        response = self.response
        if type(response) is PlainDecimal and within([response.number], self.part.intervals or ()):
            return _Finding("correct")
        direct = response.against(self.key)
        if direct.status == "correct" and not self._is_nearer_a_mistake(self.key):
            return _Finding("correct", direct.note)
        if direct.note == TOO_INVOLVED:
            return _Finding("invalid", direct.note)
        followed = self._followed()
        if followed and followed.status == "follow-through":
            return followed
        exact, loose = self._known
        if carried := self._carried_on(exact):
            return carried
        if direct.status == "imprecise" and not (exact and direct == IMPRECISE):
            return _Finding("imprecise", direct.note)
        if followed and followed.status == "imprecise" and not exact:
            return followed
        second = () if exact else second_mistakes(response, self.trail)
        mistakes = exact or second or loose
        if self._may_be_a_guess() or not (exact or second):
            mistakes = self._not_shown_earlier(mistakes)
        repeated = None if exact or second else self._repeated()
        return self._carried_on(second) or repeated or self._helped(mistakes, direct.note, followed)

    def needs_review(self) -> bool:
        """Return whether the answer may follow from a wrong one in a way that only staff can work out."""
        return self.trail.cannot_follow(self.part) and possible(self.derivation[self.part.name], self.response.value)

    @cached_property
    def _known(self) -> tuple[Mistakes, Mistakes]:
        return known_mistakes(self.response, self.trail)

    def _may_be_a_guess(self) -> bool:
        """Return whether the answer is a class or a single digit, which can be a mistake's by chance."""
        return self.part.kind == "class" or (self.part.kind == "number" and self.response.signature in range(10))

    def _not_shown_earlier(self, mistakes: Mistakes) -> Mistakes:
        """Leave out the mistakes that an earlier part would have shown."""
        earlier = self.parts[: self.parts.index(self.part)]
        shown = showing_in(part for part in earlier if part.name in self.trail.entries or self.part.kind == "class")
        return tuple(mistake for mistake in mistakes if mistake not in shown)

    def _is_nearer_a_mistake(self, target: Target) -> bool:
        """Return whether an answer outside the key's intervals is nearer to a known mistake's than to the target."""
        response = self.response
        if not self.part.mistaken or not response.is_outside(self.key):
            return False
        exact = self._known[0][:1]
        runs = (self.trail.key.but(swapped=self.derivation.mistakes[mistake].formulas) for mistake in exact)
        return any(response.distance(Target(self.part, run)) < response.distance(target) for run in runs)

    def _followed(self) -> _Finding | None:
        """Return the best that the student's own earlier answers make of this one."""
        best = None
        for way in self.trail.ways(self.part):
            self.ways.append(way)
            # A working that fails against the key has a fault of its own, unless it starts from a wrong answer.
            if self.part.kind == "working" and not way.wrong:
                continue
            status = self.response.against(way.target).status
            # From correct answers only rounding can lead away from the key, and it stops short of a known mistake.
            if status == "incorrect" or (not way.wrong and self._is_nearer_a_mistake(way.target)):
                continue
            if not self.trail.shows_work(way):
                best = best or _Finding("incorrect", phrase("course.follows-without-work", labels=self._labels(way)))
            elif status == "correct":
                comment = phrase("course.follows", labels=self._labels(way))
                return _Finding("follow-through", comment, sound=not way.wrong)
            else:
                best = _Finding("imprecise", phrase("course.follows-imprecisely"))
        return best

    def _labels(self, way: Way) -> str:
        return r",\ ".join(self.derivation[name].label for name in way.used)

    def _carried_on(self, mistakes: Mistakes) -> _Finding | None:
        """Return a follow-through if the student has already lost marks for one of these mistakes."""
        carried = already_paid(mistakes, self.part, self.trail)
        if carried and possible(self.derivation[self.part.name], self.response.value):
            return _Finding("follow-through", phrase("course.carried-on"), carried)
        return None

    def _repeated(self) -> _Finding | None:
        """Return a follow-through if the answer repeats a mistake of an earlier part, though no list names it."""
        if not possible(self.derivation[self.part.name], self.response.value):
            return None
        if not (earlier := first_made_in(self.response, self.key, self.trail)):
            return None
        self.trail.repeated.add(earlier)
        return _Finding("follow-through", phrase("course.carried-on"))

    def _helped(self, mistakes: Mistakes, note: Phrase | None, unearned: _Finding | None) -> _Finding:
        """Return the verdict on a wrong answer, with the best help: a mistake's hint, the marker's note, or a check."""
        response = self.response
        if mistakes:
            hint = self.derivation.mistakes[mistakes[0]].hint
            both = self.part.kind == "working" and note
            return _Finding("incorrect", phrase("course.both", first=note, second=hint) if both else hint, mistakes)
        comment = (
            (note if self.part.kind == "working" else None)
            or (unearned and unearned.comment)
            or plain_help(response, [self.key, *(way.target for way in self.ways)])
            or note
            or explain(response.answer, response.question)
            or what_to_check(self.derivation, self.part.name)
        )
        return _Finding("incorrect", comment)
