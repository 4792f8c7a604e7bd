"""Bar charts of discrete features."""

from collections.abc import Sequence

from symbayes.derivation.board import Board
from symbayes.derivation.figures import AnyMark, Bars, Figure, Line, Rule
from symbayes.subjects.common.notation import SHOWN_CLASSES, omega
from symbayes.wording import Phrase

# With more bars than this in all, each class is drawn as a line.
MAX_BARS = 120
WEIGHTED = r"P(x \mid \omega_i)P(\omega_i)"


def draw_bars(
    board: Board,
    caption: Phrase,
    after: str,
    places: Sequence[int],
    heights: Sequence[Sequence[float]],
    axes: tuple[str, str],
    labels: Sequence[str] = (),
    cuts: Sequence[float] = (),
) -> None:
    """``heights`` has a row for each class."""
    if len(heights) > SHOWN_CLASSES:
        return
    few = len(places) * len(heights) <= MAX_BARS
    marks: list[AnyMark] = [
        (Bars if few else Line)(tuple(zip(map(float, places), map(float, row), strict=True)), label=omega(i), tone=i)
        for i, row in enumerate(heights, 1)
    ]
    marks += [Rule(cut) for cut in cuts if places[0] <= cut <= places[-1]]
    named = tuple(zip(map(float, places), labels or map(str, places), strict=True)) if len(places) <= 20 else ()
    span = places[0] - 0.6, places[-1] + 0.6
    board.figures.append(Figure("masses", caption, after, tuple(marks), span, axes=axes, ticks=named))
