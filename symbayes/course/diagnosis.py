"""Which known mistakes explain an answer. A mistake is named by its place in the derivation's list."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from math import isclose

from symbayes.course.comparison import Response
from symbayes.course.follow_through import Trail
from symbayes.course.intervals import WIDEST_IMPRECISE, accepted
from symbayes.course.records import MistakenAnswer, Part
from symbayes.course.targets import Target
from symbayes.derivation.run import rests_on
from symbayes.derivation.steps import Derivation

Mistakes = tuple[int, ...]
# Of the answers that known mistakes give, only so many that are nearest to the student's are tried.
NEAREST = 3


def known_mistakes(response: Response, trail: Trail) -> tuple[Mistakes, Mistakes]:
    """Return the nearest mistakes that give this answer; or else, second, those that it agrees with to two digits."""
    part, last = response.part, response.last_line()
    loose: list[int] = []
    for group in _candidates(response, _ruled_out(trail)):
        if type(response.value) is float and response.single and (number := group[0].signature):
            low, high = accepted(number, 0, part)
            if low <= response.value <= high:  # There is no need to work the mistake again.
                return tuple(wrong.mistake for wrong in group), ()
        # Answers that differ may share a signature, as a region and its opposite do.
        for same in [group] if part.number else _grouped(group, lambda wrong: wrong.answer):
            target = Target(part, trail.key.but(swapped=response.derivation.mistakes[same[0].mistake].formulas))
            status = "incorrect" if target.value is None else last.against(target).status
            if status == "correct":
                return tuple(wrong.mistake for wrong in same), ()
            loose += [wrong.mistake for wrong in same if status == "imprecise"]
    return (), tuple(loose)


def _candidates(response: Response, ruled_out: set[int]) -> list[list[MistakenAnswer]]:
    """Return the mistaken answers that are worth trying, nearest first, and grouped by signature."""
    part = response.part
    # A signature says nothing of an answer that may have either sign.
    typed = None if response.derivation.free_signs else response.signature
    possible = [wrong for wrong in part.mistaken if wrong.mistake not in ruled_out]
    if part.number and part.is_usual and typed:
        possible = [wrong for wrong in possible if isclose(typed, wrong.signature or 0, rel_tol=WIDEST_IMPRECISE)]
    possible.sort(key=lambda wrong: abs((wrong.signature or 0) - (typed or 0)))
    groups = _grouped(possible, lambda wrong: wrong.answer if wrong.signature is None else f"{wrong.signature:.9g}")
    return groups if typed is None else groups[:NEAREST]


def _grouped(answers: list[MistakenAnswer], by: Callable[[MistakenAnswer], Hashable]) -> list[list[MistakenAnswer]]:
    groups = defaultdict(list)
    for wrong in answers:
        groups[by(wrong)].append(wrong)
    return list(groups.values())


def _ruled_out(trail: Trail) -> set[int]:
    """Return the mistakes that would have given another answer than the student's to a part that they got wrong."""
    unexplained = (entry for entry in trail.entries.values() if entry.status == "incorrect" and not entry.mistakes)
    return showing_in(entry.response.part for entry in unexplained) - trail.mistakes.keys()


def second_mistakes(response: Response, trail: Trail) -> Mistakes:
    """Return the mistakes that give this answer when they are made on top of the student's own earlier answers."""
    part, kept = response.part, set(trail.pins)
    plainly = trail.run(kept, {})
    if not kept or part.name not in plainly.changed:
        return ()
    live, last = plainly.rests_on(part.name) - plainly.pins.keys(), response.last_line()
    followed, found = Target(part, plainly), []
    for wrong in part.mistaken:
        swapped = response.derivation.mistakes[wrong.mistake].formulas
        if not live.isdisjoint(swapped):
            target = Target(part, plainly.but(plainly.pins, swapped, plainly.shortened))
            if target.value is None or last.against(target).status != "correct":
                continue
            if (followed.value is None or target.tree != followed.tree) and trail.shows_work(trail.way(target, kept)):
                found.append(wrong.mistake)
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
    return {wrong.mistake for part in parts for wrong in part.mistaken}
