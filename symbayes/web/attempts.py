"""The rule of attempts. Where a student stands follows from what they typed, so a regrade only plays it again."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from symbayes.course.assignments import Rules
from symbayes.course.grading import mark_all_parts
from symbayes.course.records import ManualPart, Part, Problem
from symbayes.course.results import Mark
from symbayes.tables.records import Cell
from symbayes.web.events import Answered, Entered
from symbayes.web.typed import cell
from symbayes.wording import Phrase

# Submissions that cost nothing are stored too, so one problem takes only so many beyond its attempts.
MOST_FREE = 200

# Only an "attempt" is counted. An answer is "needless" if a repaired key shows that the part was right already, and
# "repaired" if it was sent against a key that has been changed since.
Cost = Literal["attempt", "repeat", "unread", "refunded", "needless", "repaired", "manual", "entered"]


class Sent(Struct, frozen=True):
    """One answer to one part. ``status`` is its verdict beside the other answers of that moment.

    ``turn`` is the number of its event.
    """

    turn: int
    time: datetime
    text: str
    cost: Cost
    latex: str = ""
    cause: Phrase | None = None  # why it could not be read
    status: str = ""
    files: tuple[str, ...] = ()


class PartState(Struct, frozen=True):
    """One part, before lateness and overrides. Once it is ``settled``, the student knows that it is right."""

    mark: Mark
    allowed: int
    sent: tuple[Sent, ...] = ()
    text: str = ""  # the answer that counts, as typed
    counted: Cell = Cell("")  # and as it is marked
    files: tuple[str, ...] = ()
    changed: int = -1  # the turn in which that answer came
    settled: bool = False
    first: Mark | None = None  # of the first readable answer
    earned: tuple[tuple[datetime, float], ...] = ()  # its points each time that they changed
    penalty: float = 0  # what lateness cost in a file that was graded

    @property
    def manual(self) -> bool:
        return self.mark.status == "manual"

    @property
    def left(self) -> int:
        return max(0, self.allowed - sum(sent.cost == "attempt" for sent in self.sent))

    @property
    def answered(self) -> bool:
        return bool(self.text or self.files) if self.manual else self.mark.status not in ("blank", "invalid")

    @property
    def outdated(self) -> bool:
        """Return whether the answer followed from an earlier part's, which has been changed since."""
        refunded = any(sent.cost == "refunded" and sent.latex == self.mark.latex for sent in self.sent)
        return refunded and self.mark.status == "incorrect"

    @property
    def repaired(self) -> bool:
        return any(sent.cost == "repaired" for sent in self.sent)

    @property
    def shown(self) -> str:
        """Return the text that the part's field holds."""
        return self.text if self.settled or not self.sent else self.sent[-1].text

    @property
    def unread(self) -> Sent | None:
        return self.sent[-1] if self.sent and self.sent[-1].cost == "unread" and not self.settled else None

    @property
    def others(self) -> list[str]:
        """Return the earlier answers, to which the student may go back."""
        texts = {sent.latex: sent.text for sent in self.sent}
        return [text for latex, text in texts.items() if latex not in ("", self.mark.latex)]

    def shown_after(self, turns: int) -> str:
        return next((sent.text for sent in reversed(self.sent) if sent.turn < turns), "")


class Standing(Struct, frozen=True):
    """One problem. Once its solution was ``seen`` it takes no more answers. ``late`` has the uncounted submissions."""

    parts: tuple[PartState, ...]
    turns: int = 0
    seen: datetime | None = None
    late: tuple[tuple[datetime, Answered], ...] = ()

    @property
    def last(self) -> datetime | None:
        return max((part.sent[-1].time for part in self.parts if part.sent), default=None)

    @property
    def full(self) -> bool:
        return self.turns + len(self.late) >= MOST_FREE + sum(part.allowed for part in self.parts)

    def late_for(self, part: str) -> list[tuple[datetime, str, list[str]]]:
        """Return the time, the text and the files of each of this part's answers that came too late."""
        return [(time, a.answers[part], a.files.get(part, [])) for time, a in self.late if part in a.answers]

    def changes(self, typed: Mapping[str, str], turns: int) -> dict[str, str]:
        """Return the fields that were edited on a page made after ``turns`` events.

        An old tab cannot undo a newer answer.
        """
        return {
            part.mark.part: text
            for part in self.parts
            if (text := typed.get(part.mark.part)) and text not in (part.shown, part.shown_after(turns))
        }


class Referee(NamedTuple):
    """Applies the rules to one student's problem. ``keys`` has a fingerprint of each part's key."""

    problem: Problem
    rules: Rules
    keys: Mapping[str, str]

    @property
    def telling(self) -> bool:
        """Return whether verdicts come at once. If not, nothing may depend on one: the attempts would give it away."""
        return self.rules.verdicts == "at-once"

    def start(self) -> Standing:
        marks = mark_all_parts(self.problem, {}, self.rules.credit)
        return Standing(tuple(map(PartState, marks, map(self._allowed, self.problem.all_parts))))

    def finished(self, standing: Standing) -> bool:
        return all(
            part.answered if part.manual else part.settled or not part.left or self._follows(part)
            for part in standing.parts
        )

    def play(
        self, standing: Standing, turn: int, time: datetime, action: Answered, limited: bool
    ) -> tuple[Standing, list[str]]:
        """Return the standing after a submission, and the parts that refused their new answers.

        Only a ``limited`` one is held to the attempts. One that was accepted is played again without the limit, so
        that a later change of the rules loses no answer.
        """
        answers = action.answers
        offered = [
            cell(answers[part.mark.part]) if part.mark.part in answers and not part.settled else part.counted
            for part in standing.parts
        ]
        marks = self._marks(offered)
        parts, refused, corrected = [], [], False
        for state, mark in zip(standing.parts, marks, strict=True):
            if corrected and self._follows(state):
                state = _refunded(state)
            if mark.part in answers:
                files = tuple(action.files.get(mark.part, state.files))
                sent = _priced(Sent(turn, time, answers[mark.part], "attempt", files=files), state, mark)
                if sent.cost == "attempt" and action.keys.get(mark.part) not in (None, self.keys.get(mark.part)):
                    sent = replace(sent, cost="repaired")
                if limited and (state.settled or (not state.left and sent.cost not in ("repeat", "manual"))):
                    refused.append(mark.part)
                else:
                    state = _taken(state, sent)
                    corrected |= sent.cost in ("attempt", "repaired")
            parts.append(state)
        if (counted := [state.counted for state in parts]) != offered:
            marks = self._marks(counted)
        return self._judged(standing, parts, marks, turn, time), refused

    def enter(self, standing: Standing, turn: int, time: datetime, action: Entered) -> Standing:
        """Return the standing with staff's entries in place of the answers. They cost no attempts."""
        parts = []
        for state in standing.parts:
            if (given := action.answers.get(state.mark.part)) is not None:
                if given != state.counted:
                    sent = (*state.sent, Sent(turn, time, given.text, "entered"))
                    state = replace(state, sent=sent, text=given.text, counted=given, changed=turn, first=None)
                state = replace(state, earned=(), penalty=action.penalties.get(state.mark.part, 0))
            parts.append(state)
        return self._judged(standing, parts, self._marks([state.counted for state in parts]), turn, time)

    def _allowed(self, part: Part | ManualPart) -> int:
        """Return a part's attempts. With verdicts at once, n attempts at a choice among n classes would always win."""
        attempts = 1 if self.rules.repeats == "first" else self.rules.attempts
        choices = len(self.problem.derivation.choices)
        return min(attempts, max(1, choices - 1)) if self.telling and part.kind == "class" else attempts

    def _follows(self, state: PartState) -> bool:
        return self.telling and state.mark.status == "follow-through"

    def _marks(self, cells: Sequence[Cell]) -> list[Mark]:
        answers = dict(zip(map(self.problem.part_id, self.problem.all_parts), cells, strict=True))
        return mark_all_parts(self.problem, answers, self.rules.credit)

    def _judged(
        self, standing: Standing, parts: list[PartState], marks: list[Mark], turn: int, time: datetime
    ) -> Standing:
        judged = []
        for state, mark in zip(parts, marks, strict=True):
            sent, earned = state.sent, state.earned
            if sent and sent[-1].turn == turn and (sent[-1].latex or sent[-1].cost == "entered"):
                sent = (*sent[:-1], replace(sent[-1], status=mark.status))
            if mark.points != (earned[-1][1] if earned else 0):
                earned = (*earned, (time, mark.points))
            first = state.first or (mark if mark.latex else None)
            settled = self.telling and mark.status == "correct"
            judged.append(replace(state, mark=mark, sent=sent, settled=settled, first=first, earned=earned))
        return replace(standing, parts=tuple(judged), turns=standing.turns + 1)


def _priced(sent: Sent, state: PartState, mark: Mark) -> Sent:
    """Return a new answer with its cost, given the ``mark`` that it would get."""
    if state.manual:
        return replace(sent, cost="manual")
    if state.settled:
        return replace(sent, cost="needless")
    if mark.status == "invalid":
        return replace(sent, cost="unread", cause=mark.comment, status="invalid")
    again = any(earlier.latex == mark.latex for earlier in state.sent)
    return replace(sent, latex=mark.latex, cost="repeat" if again else "attempt")


def _taken(state: PartState, sent: Sent) -> PartState:
    """Return the part with one more answer. An answer that cannot be read never displaces one that can."""
    state = replace(state, sent=(*state.sent, sent))
    if not (sent.latex or state.manual or not state.answered):
        return state
    return replace(state, text=sent.text, counted=cell(sent.text), files=sent.files, changed=sent.turn)


def _refunded(state: PartState) -> PartState:
    """Give back the attempt of an answer that followed from an earlier one, which has now been changed."""
    sent = (
        replace(sent, cost="refunded") if sent.cost == "attempt" and sent.latex == state.mark.latex else sent
        for sent in state.sent
    )
    return replace(state, sent=tuple(sent))
