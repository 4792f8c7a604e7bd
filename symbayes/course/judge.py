"""Marking one student's problem: the key, honest rounding, follow-through, and the mistake that explains the rest."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from symbayes.course.assignments import Credit
from symbayes.course.diagnosis import Mistakes, known_mistakes, rounded_mistakes, second_mistakes, showing_in
from symbayes.course.following import Trail, Way, possible
from symbayes.course.questions import question_for
from symbayes.course.records import Part, Problem
from symbayes.course.response import Response, last_digit
from symbayes.course.results import Mark, Status
from symbayes.course.rounding import is_from_longer_answers, is_from_table, is_honest
from symbayes.derivation.rework import Reworking
from symbayes.marking import TOO_INVOLVED, Invalid, compare, read
from symbayes.tables.records import Cell
from symbayes.wording import Phrase, phrase

# Rounding on the way is looked for along only so many of the routes from a student's own answers.
ROUNDED_ROUTES = 3


class _Finding(NamedTuple):
    """``sound`` is for a follow-through from answers that were all correct. It costs nothing, whatever the credit."""

    status: Status
    comment: Phrase | None = None
    mistakes: Mistakes = ()
    sound: bool = False


def mark_problem(problem: Problem, answers: Mapping[str, Cell], credit: Credit) -> list[Mark]:
    """``answers`` is keyed by part id. A part with no cell is blank."""
    trail = Trail(problem.derivation)
    return [_mark(problem, part, answers.get(problem.part_id(part)), trail, credit) for part in problem.parts]


def _mark(problem: Problem, part: Part, cell: Cell | None, trail: Trail, credit: Credit) -> Mark:
    name = problem.part_id(part)
    if cell is None or not (cell.text.strip() or cell.damage):
        return Mark(name, "", "blank", 0, part.points)
    asked = question_for(cell.text, problem, part)
    answer = Invalid(cell.damage) if cell.damage else read(cell.text, asked)
    if isinstance(answer, Invalid):
        return Mark(name, cell.text, "invalid", 0, part.points, comment=answer.cause)
    response = Response(part, asked, answer)
    found = _Judge(problem, response, trail).find()
    if cell.numeric and found.status in ("imprecise", "incorrect"):
        restored = (_Judge(problem, longer, trail).find() for longer in _with_zeros(cell.text, response))
        found = next((other for other in restored if other.status in ("correct", "follow-through")), found)
    status = "correct" if found.sound else found.status
    if status != "invalid":
        trail.record(response, status, found.mistakes)
    share = {"correct": 1, "follow-through": credit.follow_through, "imprecise": credit.imprecise}.get(status, 0)
    differs = found.status in ("incorrect", "follow-through") and part.kind != "class"
    return Mark(
        name,
        cell.text,
        found.status,
        round(part.points * share, 6),
        part.points,
        answer.latex,
        mistake=problem.derivation.mistakes[found.mistakes[0]].code if found.mistakes else None,
        comment=found.comment,
        signature=response.signature if differs else None,
    )


def _with_zeros(text: str, response: Response) -> Iterator[Response]:
    """A spreadsheet shows 0.820 as 0.82, and 1.00 as 1, which is no fault of the student's."""
    shown = last_digit(response.tree)
    if response.part.kind == "class" or (shown and shown.digits >= 3 and response.part.digits is None):
        return
    digits, e, exponent = text.lower().partition("e")
    for zeros in ("0", "00"):
        answer = read(f"{digits}{'' if '.' in digits else '.'}{zeros}{e}{exponent}", response.question)
        if not isinstance(answer, Invalid):
            yield Response(response.part, response.question, answer)


class _Judge:
    """One answer, in the light of the student's earlier ones."""

    def __init__(self, problem: Problem, response: Response, trail: Trail) -> None:
        self.derivation, self.parts, self.part = problem.derivation, problem.parts, response.part
        self.response, self.trail = response, trail
        self.tried: list[tuple[Way, str]] = []  # the routes from earlier answers, and the status along each

    def find(self) -> _Finding:
        response = self.response
        if response.is_plainly(self.part.number):
            return _Finding("correct")
        direct = compare(response.answer, response.question)
        if direct.status == "correct":
            return _Finding("correct", direct.note)
        if direct.note == TOO_INVOLVED:
            return _Finding("invalid", direct.note)
        exact, loose = known_mistakes(response)
        mistaken = bool(exact) and not self._ruled_out().issuperset(exact)
        followed = self._followed() or self._carried_on(exact)
        # What a known mistake gives, or a wrong earlier answer, is no rounding of the key, however near it falls.
        explained = mistaken or direct.status == "imprecise" or (followed and not followed.sound)
        if not explained and is_honest(response, Reworking(self.derivation), response.question.key):
            return _Finding("correct", phrase("course.rounded-on-the-way"))
        if followed:
            return followed
        if direct.status == "imprecise":
            tabled = is_from_table(response, Reworking(self.derivation))
            return _Finding("correct", phrase("course.from-table")) if tabled else _Finding("imprecise", direct.note)
        return self._followed_with_rounding(mistaken) or self._diagnosed(exact or loose, direct.note)

    def _ruled_out(self) -> set[int]:
        """The mistakes that would have shown in a part whose answer is explained without them."""
        return showing_in(part for part in self.parts if part.name in self.trail.explained) - self.trail.mistakes

    def _followed(self) -> _Finding | None:
        """Right by the student's own earlier answers."""
        for way in self.trail.ways(self.part.name):
            # A working that fails against the key has a fault of its own, unless it starts from a wrong answer.
            status = self.response.against(way.value) if way.wrong or self.part.kind != "working" else "incorrect"
            if status == "correct":
                return self._from_own(way)
            self.tried.append((way, status))
        return None

    def _followed_with_rounding(self, mistaken: bool) -> _Finding | None:
        response = self.response
        for way, status in self.tried[:ROUNDED_ROUTES]:
            if mistaken and not way.wrong:
                continue
            if status == "imprecise":
                if is_from_table(response, way.work):
                    return self._from_own(way)
            elif is_from_longer_answers(response, way) or is_honest(response, way.work, way.value):
                return self._from_own(way)
        if any(status == "imprecise" for _, status in self.tried):
            return _Finding("imprecise", phrase("course.follows-imprecisely"))
        return None

    def _from_own(self, way: Way) -> _Finding:
        labels = r",\ ".join(self.derivation[name].label for name in way.used)
        return _Finding("follow-through", phrase("course.follows", labels=labels), sound=not way.wrong)

    def _carried_on(self, mistakes: Mistakes) -> _Finding | None:
        """Right by a mistake for which the student has already lost the marks."""
        carried = tuple(mistake for mistake in mistakes if mistake in self.trail.mistakes)
        if carried and possible(self.derivation[self.part.name], self.response.tree):
            return _Finding("follow-through", phrase("course.carried-on"), carried)
        return None

    def _diagnosed(self, known: Mistakes, note: Phrase | None) -> _Finding:
        """``known`` are the mistakes that give this answer on their own, and ``note`` is the marker's."""
        response, derivation = self.response, self.derivation
        if not known and (carried := self._carried_on(rounded_mistakes(response, derivation, self.trail.mistakes))):
            return carried
        found = known or second_mistakes(response, self.trail) or rounded_mistakes(response, derivation)
        if self.part.kind == "class":
            # A wrong class may be a guess, so it is not put down to a mistake that an earlier part would have shown.
            shown = showing_in(self.parts[: self.parts.index(self.part)])
            found = tuple(mistake for mistake in found if mistake not in shown)
        if not found:
            return _Finding("incorrect", note)
        hint = derivation.mistakes[found[0]].hint
        both = self.part.kind == "working" and note
        return _Finding("incorrect", phrase("course.both", first=note, second=hint) if both else hint, found)
