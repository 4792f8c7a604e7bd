"""Which known mistakes explain an answer. A mistake is named by its place in the derivation's list."""

from collections.abc import Iterable
from math import isclose

from symbayes.course.comparison import Response
from symbayes.course.follow_through import Trail
from symbayes.course.intervals import WIDEST_IMPRECISE, accepted
from symbayes.course.records import Part, Slip
from symbayes.course.targets import Target
from symbayes.derivation.run import rests_on
from symbayes.derivation.steps import Derivation

Mistakes = tuple[int, ...]
# Of the answers that known mistakes give, only so many that are nearest to the student's are tried.
NEAREST = 3


def known_mistakes(response: Response, trail: Trail) -> tuple[Mistakes, Mistakes]:
    """Return the nearest mistakes that give this answer; or else, second, those that it agrees with to two digits."""
    part, typed, last = response.part, response.signature, response.last_line()
    ruled_out = _ruled_out(trail)
    if response.derivation.free_signs:  # A signature says nothing of an answer that may have either sign.
        typed = None
    alike: dict[object, list[Slip]] = {}
    for slip in sorted(
        (slip for slip in part.slips if slip.mistake not in ruled_out),
        key=lambda slip: abs((slip.signature or 0) - (typed or 0)),
    ):
        if (
            part.number
            and part.is_usual
            and typed
            and not isclose(typed, slip.signature or 0, rel_tol=WIDEST_IMPRECISE)
        ):
            continue
        alike.setdefault(slip.answer if slip.signature is None else f"{slip.signature:.9g}", []).append(slip)
    loose: list[int] = []
    for group in list(alike.values())[: None if typed is None else NEAREST]:
        if type(response.value) is float and response.single and (number := group[0].signature):
            low, high = accepted(number, 0, part)
            if low <= response.value <= high:  # There is no need to work the mistake again.
                return tuple(slip.mistake for slip in group), ()
        # Answers that differ may share a signature, as a region and its opposite do.
        for slips in [group] if part.number else _by_answer(group):
            run = trail.key.but(swapped=response.derivation.mistakes[slips[0].mistake].formulas)
            target = Target(part, run)
            status = "incorrect" if target.value is None else last.against(target).status
            if status == "correct":
                return tuple(slip.mistake for slip in slips), ()
            loose += [slip.mistake for slip in slips if status == "imprecise"]
    return (), tuple(loose)


def _ruled_out(trail: Trail) -> set[int]:
    """Return the mistakes that would have given another answer than the student's to a part that they got wrong."""
    unexplained = (entry for entry in trail.entries.values() if entry.status == "incorrect" and not entry.mistakes)
    return showing_in(entry.response.part for entry in unexplained) - trail.mistakes.keys()


def _by_answer(slips: list[Slip]) -> list[list[Slip]]:
    answers = dict.fromkeys(slip.answer for slip in slips)
    return [[slip for slip in slips if slip.answer == answer] for answer in answers]


def second_mistakes(response: Response, trail: Trail) -> Mistakes:
    """Return the mistakes that give this answer when they are made on top of the student's own earlier answers."""
    part, kept = response.part, set(trail.pins)
    plainly = trail.run(kept, {})
    if not kept or part.name not in plainly.changed:
        return ()
    live, last = plainly.rests_on(part.name) - plainly.pins.keys(), response.last_line()
    followed, found = Target(part, plainly), []
    for slip in part.slips:
        swapped = response.derivation.mistakes[slip.mistake].formulas
        if not live.isdisjoint(swapped):
            target = Target(part, plainly.but(plainly.pins, swapped, plainly.shortened))
            if target.value is None or last.against(target).status != "correct":
                continue
            if (followed.value is None or target.tree != followed.tree) and trail.shows_work(trail.way(target, kept)):
                found.append(slip.mistake)
    return tuple(found)


def already_paid(mistakes: Mistakes, part: Part, trail: Trail) -> Mistakes:
    """Return those that the student has made in an earlier part, perhaps under another name.

    Two mistakes are one if they share a code, or if they leave out the same givens.
    """
    known = trail.derivation.mistakes

    def same(mistake: int, earlier: int, where: str) -> bool:
        if known[mistake].code == known[earlier].code:
            return True
        left_out = _left_out(trail.derivation, mistake, part.name)
        return bool(left_out) and left_out == _left_out(trail.derivation, earlier, where)

    return tuple(m for m in mistakes if any(same(m, earlier, where) for earlier, where in trail.mistakes.items()))


def _left_out(derivation: Derivation, mistake: int, step: str) -> set[str]:
    """Return the givens that a step rests on, and that it does not rest on under the mistake."""
    swapped = derivation.mistakes[mistake].formulas
    dropped = rests_on(derivation, step) - rests_on(derivation, step, swapped=swapped)
    return {name for name in dropped if derivation.named.keys().isdisjoint(derivation[name].formula.names)}


def showing_in(parts: Iterable[Part]) -> set[int]:
    """Return the mistakes that change the answer to any of these parts."""
    return {slip.mistake for part in parts for slip in part.slips}
