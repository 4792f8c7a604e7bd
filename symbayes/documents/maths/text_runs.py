"""A short formula as runs of styled letters, for the labels of figures where there is no TeX."""

from collections.abc import Iterator
from typing import NamedTuple

from symbayes.documents.maths.boxes import Box, boxes, ems, gap, styled
from symbayes.documents.maths.unicode import spell


class Run(NamedTuple):
    """``rise`` is 1 for a superscript and -1 for a subscript. ``gap`` is the space before the run, in ems."""

    text: str
    rise: int = 0
    gap: float = 0.0


def runs(latex: str) -> list[Run]:
    found: list[Run] = []
    for run in _runs(boxes(latex), 0):
        if found and not run.gap and (found[-1].rise == run.rise or not found[-1].text):
            found[-1] = Run(found[-1].text + run.text, run.rise, found[-1].gap)
        else:
            found.append(run)
    return found


def _runs(box: Box, rise: int) -> Iterator[Run]:
    match box.tag:
        case "mspace":
            yield Run("", rise, max(ems(box.size), 0))
        case "mi" if len(box.text) == 1 and (box.text.isascii() or box.text.islower()):
            yield Run(styled(box.text, "italic"), rise)
        case "mi" | "mn" | "mo" | "mtext":
            yield Run(box.text, rise)
        case "msub" | "msup" | "msubsup":
            yield from _runs(box.parts[0], rise)
            yield from _runs(box.parts[1], 1 if box.tag == "msup" else -1)
            for raised in box.parts[2:]:
                # Back over the subscript, whose letters are about a third of an em wide.
                yield Run("", 1, -0.36 * min(len(spell(box.parts[1])), len(spell(raised))))
                yield from _runs(raised, 1)
        case "mrow":
            for before, part in zip((None, *box.parts), box.parts, strict=False):
                if before and not rise and gap(before, part):
                    yield Run("", rise, gap(before, part))
                yield from _runs(part, rise)
        case _:
            yield Run(spell(box), rise)
