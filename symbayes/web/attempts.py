"""The rule of attempts. Where a student stands follows from what they typed, so a regrade only plays it again."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from symbayes.course.assignments import Rules
from symbayes.course.grading import Overrides, mark_paper
from symbayes.course.records import Paper, Part, Problem
from symbayes.course.results import Mark
from symbayes.web.store import Scores, Turn
from symbayes.web.typed import cell
from symbayes.wording import Phrase

# Submissions that cost nothing are stored too, so one problem takes only so many beyond its attempts.
MOST_FREE = 200

# Only an "attempt" is counted. An answer is "needless" if a repaired key shows that the part was right already.
Cost = Literal["attempt", "repeat", "unread", "refunded", "needless"]


class Sent(Struct, frozen=True):
    """One answer to one part. ``status`` is its verdict beside the other answers of that moment."""

    turn: int
    time: datetime
    text: str
    cost: Cost
    latex: str = ""
    cause: Phrase | None = None  # why it could not be read
    status: str = ""


class PartState(Struct, frozen=True, eq=False):
    """One part. ``text`` is the answer that counts, as typed; once ``settled``, the student knows it is right."""

    mark: Mark
    allowed: int
    sent: tuple[Sent, ...] = ()
    text: str = ""
    settled: bool = False

    @property
    def left(self) -> int:
        return max(0, self.allowed - sum(sent.cost == "attempt" for sent in self.sent))

    @property
    def answered(self) -> bool:
        return self.mark.status not in ("blank", "invalid")

    @property
    def outdated(self) -> bool:
        """The answer followed from an earlier part's, which has been changed since."""
        refunded = any(sent.cost == "refunded" and sent.latex == self.mark.latex for sent in self.sent)
        return refunded and self.mark.status == "incorrect"

    @property
    def shown(self) -> str:
        """What the part's field holds."""
        return self.text if self.settled or not self.sent else self.sent[-1].text

    @property
    def unread(self) -> Sent | None:
        return self.sent[-1] if self.sent and self.sent[-1].cost == "unread" and not self.settled else None

    @property
    def others(self) -> list[str]:
        """The earlier answers, to which the student may go back."""
        texts = {sent.latex: sent.text for sent in self.sent}
        return [text for latex, text in texts.items() if latex not in ("", self.mark.latex)]

    def shown_after(self, turns: int) -> str:
        return next((sent.text for sent in reversed(self.sent) if sent.turn < turns), "")


class Standing(Struct, frozen=True):
    """One problem. Once its solution was ``seen`` it takes no more answers."""

    parts: tuple[PartState, ...]
    turns: int = 0
    seen: datetime | None = None

    @property
    def points(self) -> float:
        return round(sum(part.mark.points for part in self.parts), 6)

    @property
    def out_of(self) -> float:
        return round(sum(part.mark.out_of for part in self.parts), 6)

    @property
    def statuses(self) -> tuple[str, ...]:
        return tuple(part.mark.status for part in self.parts)

    @property
    def answered(self) -> int:
        return sum(part.answered for part in self.parts)

    @property
    def last(self) -> datetime | None:
        return max((part.sent[-1].time for part in self.parts if part.sent), default=None)

    @property
    def full(self) -> bool:
        return self.turns >= MOST_FREE + sum(part.allowed for part in self.parts)

    @property
    def scores(self) -> Scores:
        return {part.mark.part: (part.mark.status, part.mark.points) for part in self.parts}

    def changes(self, typed: Mapping[str, str], turns: int) -> dict[str, str]:
        """The fields that were edited on a page made after so many ``turns``. An old tab cannot undo a newer answer."""
        return {
            part.mark.part: text
            for part in self.parts
            if (text := typed.get(part.mark.part)) and text not in (part.shown, part.shown_after(turns))
        }


class Referee(NamedTuple):
    """Applies the rules to one student's problem. ``paper`` holds only that problem."""

    paper: Paper
    rules: Rules
    overrides: Overrides

    @property
    def problem(self) -> Problem:
        return self.paper.problems[0]

    @property
    def telling(self) -> bool:
        """Where verdicts are held back, nothing here may depend on one: the count of attempts would give it away."""
        return self.rules.verdicts == "at-once"

    def start(self) -> Standing:
        marks = self._marks([""] * len(self.problem.parts))
        return Standing(tuple(map(PartState, marks, map(self._allowed, self.problem.parts))))

    def finished(self, standing: Standing) -> bool:
        return all(part.settled or not part.left or self._follows(part) for part in standing.parts)

    def play(self, standing: Standing, turn: Turn, limited: bool = False) -> tuple[Standing, list[str]]:
        """The standing after the turn, and the parts that refused their new answers.

        Only a ``limited`` turn is held to the attempts. A stored turn is played without the limit, so that a later
        change of the rules loses no answer.
        """
        if not turn.answers:
            return Standing(standing.parts, standing.turns + 1, standing.seen or turn.time), []
        offered = [
            part.text if part.settled else turn.answers.get(part.mark.part, part.text) for part in standing.parts
        ]
        marks = self._marks(offered)
        parts, refused, corrected = [], [], False
        for state, mark in zip(standing.parts, marks, strict=True):
            if corrected and self._follows(state):
                state = _refunded(state)
            if text := turn.answers.get(mark.part):
                sent = _priced(Sent(standing.turns, turn.time, text, "attempt"), state, mark)
                if limited and (state.settled or (not state.left and sent.cost != "repeat")):
                    refused.append(mark.part)
                else:
                    state = _taken(state, sent)
                    corrected |= sent.cost == "attempt"
            parts.append(state)
        if (counted := [state.text for state in parts]) != offered:
            marks = self._marks(counted)
        judged = tuple(self._judged(*pair, standing.turns) for pair in zip(parts, marks, strict=True))
        return Standing(judged, standing.turns + 1, standing.seen), refused

    def _allowed(self, part: Part) -> int:
        """With verdicts at once, a choice among n classes could be had for nothing in n attempts."""
        attempts = 1 if self.rules.repeats == "first" else self.rules.attempts
        choices = len(self.problem.derivation.choices)
        return min(attempts, max(1, choices - 1)) if self.telling and part.kind == "class" else attempts

    def _follows(self, state: PartState) -> bool:
        return self.telling and state.mark.status == "follow-through"

    def _marks(self, texts: list[str]) -> tuple[Mark, ...]:
        answers = {self.problem.part_id(part): cell(text) for part, text in zip(self.problem.parts, texts, strict=True)}
        return mark_paper(self.paper, answers, self.rules.credit, self.overrides).marks

    def _judged(self, state: PartState, mark: Mark, turn: int) -> PartState:
        sent = state.sent
        if sent and sent[-1].turn == turn and sent[-1].latex:
            sent = (*sent[:-1], replace(sent[-1], status=mark.status))
        elif mark == state.mark:
            return state  # the very same, so that its HTML is not made again
        return replace(state, mark=mark, sent=sent, settled=self.telling and mark.status == "correct")


def _priced(sent: Sent, state: PartState, mark: Mark) -> Sent:
    """A new answer with what it costs, given the ``mark`` that it would get."""
    if state.settled:
        return replace(sent, cost="needless")
    if mark.status == "invalid":
        return replace(sent, cost="unread", cause=mark.comment, status="invalid")
    again = any(earlier.latex == mark.latex for earlier in state.sent)
    return replace(sent, latex=mark.latex, cost="repeat" if again else "attempt")


def _taken(state: PartState, sent: Sent) -> PartState:
    """An answer that cannot be read never displaces one that can."""
    counts = sent.latex or not state.answered
    return replace(state, sent=(*state.sent, sent), text=sent.text if counts else state.text)


def _refunded(state: PartState) -> PartState:
    """The answer that followed from an earlier one costs nothing once that earlier one is changed."""
    sent = (
        replace(sent, cost="refunded") if sent.cost == "attempt" and sent.latex == state.mark.latex else sent
        for sent in state.sent
    )
    return replace(state, sent=tuple(sent))
