"""Which known mistakes explain an answer. A mistake is named by its place in the derivation's list."""

from collections.abc import Collection, Iterable

from symbayes.course.following import Trail
from symbayes.course.records import Part, Slip
from symbayes.course.response import Response
from symbayes.course.rounding import is_honest
from symbayes.derivation.rework import Reworking
from symbayes.derivation.steps import Derivation

Mistakes = tuple[int, ...]
# Of the answers that known mistakes give, only so many that are nearest to the student's are tried.
NEAREST = 3
# A number that is further than this from a mistake's, relatively, is not put down to that mistake and rounding.
ROUNDED_REACH = 0.03


def known_mistakes(response: Response) -> tuple[Mistakes, Mistakes]:
    """The nearest that give this answer; or else, second, those that it agrees with to too few digits."""
    slips = [slip for slip in response.part.slips if response.near(slip.signature, response.reach)]
    if len(slips) > 1:
        slips.sort(key=lambda slip: abs((slip.signature or 0) - (response.signature or 0)))
    alike: dict[str, list[Slip]] = {}
    for slip in slips:
        alike.setdefault(slip.answer.text if slip.signature is None else f"{slip.signature:.9g}", []).append(slip)
    loose: list[int] = []
    for group in list(alike.values())[: None if response.signature is None else NEAREST]:
        if response.part.kind == "number" and response.is_plainly(group[0].signature):
            return tuple(slip.mistake for slip in group), ()
        status = {key: response.against(key.tree, last_line=True) for key in {slip.answer for slip in group}}
        if exact := tuple(slip.mistake for slip in group if status[slip.answer] == "correct"):
            return exact, ()
        if response.near(group[0].signature, ROUNDED_REACH):  # 0.1 agrees with too much to point to anything
            loose += [slip.mistake for slip in group if status[slip.answer] == "imprecise"]
    return (), tuple(loose)


def second_mistakes(response: Response, trail: Trail) -> Mistakes:
    """Those that give this answer when made on top of the student's earlier wrong answers."""
    return tuple(mistake for mistake, result in trail.slips(response.part) if response.against(result) == "correct")


def rounded_mistakes(response: Response, derivation: Derivation, among: Collection[int] | None = None) -> Mistakes:
    """Those that give this number when earlier steps are rounded.

    Marks depend on the ones ``among`` the student's own. For the others only a hint does, so the search is shorter.
    """
    found = []
    for slip in response.part.slips if response.number else ():
        if slip.signature and (among is None or slip.mistake in among) and response.near(slip.signature, ROUNDED_REACH):
            work = Reworking(derivation, swapped=derivation.mistakes[slip.mistake].formulas)
            if is_honest(response, work, slip.answer.tree, briefly=among is None):
                found.append(slip.mistake)
    return tuple(found)


def showing_in(parts: Iterable[Part]) -> set[int]:
    """The mistakes that change the answer to any of these parts."""
    return {slip.mistake for part in parts for slip in part.slips}
