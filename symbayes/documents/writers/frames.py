"""How a handout's blocks are shared out among the frames of a talk, by their estimated heights."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import ceil, inf
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.documents.blocks import (
    Block,
    Display,
    Formulas,
    Handout,
    Heading,
    Marked,
    Paragraph,
    Picture,
    Prose,
    Question,
    Table,
)
from symbayes.documents.maths.widths import prose_width
from symbayes.documents.words import formula, joined, text
from symbayes.documents.writers import displays
from symbayes.documents.writers.latex_tables import row_lines

# In ems: the width of a frame's text, and of the column beside a figure.
ROOM, COLUMN = 42.0, 22.5
# In points: the height of a frame's text, of a line, and of the space round a display.
HEIGHT, LINE, SKIP = 220.0, 12.6, 9.0
FIGURE = 0.75 * HEIGHT  # the least that a figure and its caption need
SQUEEZE = 1.12  # A frame may be this much too full, and is then scaled down.


class Item(NamedTuple):
    """Blocks that stay on one frame."""

    blocks: list[Block]
    heights: tuple[float, float]  # across the frame, and in the column beside a figure
    title: Prose  # the heading that they stand under
    cost: float  # of starting a frame with them
    notes: list[Prose]  # what the speaker says of them


class Frame(NamedTuple):
    """Items across the frame and then, if it has one, a figure with a column of items beside it."""

    across: list[Item]
    beside: list[Item] = []
    figure: Item | None = None

    @property
    def height(self) -> float:
        column = max(sum(item.heights[1] for item in self.beside), FIGURE) if self.figure else 0
        return sum(item.heights[0] for item in self.across) + column


def paginated(handout: Handout) -> list[list[Item]]:
    """Choose the breaks that give few frames, evenly filled, and starting at headings where they can."""
    items = list(_items(handout))
    best: list[tuple[float, list[list[Item]]]] = [(0, [])]
    for end in range(1, len(items) + 1):
        choices: list[tuple[float, list[list[Item]]]] = []
        for start in reversed(range(max(end - 30, 0), end)):
            first = items[start]
            # A solution does not start on the frame that asks the questions.
            if choices and _asks(first) and not _asks(items[start + 1]):
                break
            # The heading that starts a frame becomes its title.
            title = _height(first.blocks[0], ROOM) if isinstance(first.blocks[0], Heading) else 0
            fill = (laid_out(items[start:end]).height - title) / HEIGHT
            if fill <= SQUEEZE or not choices:
                cost = 1 + first.cost + (0.4 * (1 - fill) ** 2 if fill < 1 else 6 * (fill - 1))
                choices.append((best[start][0] + cost, [*best[start][1], items[start:end]]))
        best.append(min(choices, key=lambda choice: choice[0]))
    return best[-1][1]


def laid_out(items: list[Item]) -> Frame:
    """Set a frame's only figure beside its other items if that takes less height. Opening prose stays across it."""
    figures = [item for item in items if _pictures(item.blocks)]
    if len(figures) != 1 or len(figures[0].blocks) > 1:
        return Frame(items)
    others = [item for item in items if item is not figures[0]]
    opening = list(takewhile(lambda item: isinstance(item.blocks[-1], Paragraph), others))
    tries = [Frame(items), Frame([], others, figures[0]), Frame(opening, others[len(opening) :], figures[0])]
    filled = (frame for frame in tries if not frame.figure or sum(item.heights[1] for item in frame.beside) > 3 * LINE)
    return min(filled, key=lambda frame: frame.height)


def _items(handout: Handout) -> Iterator[Item]:
    """Keep a heading, and a sentence that leads to a formula or a table, with what follows them.

    In an excerpt, most such sentences of the working are notes for the speaker.
    """
    title, lead, notes, before = handout.title, list[Block](), list[Prose](), None
    for block, after in zip(handout.blocks, (*handout.blocks[1:], None), strict=False):
        title = block.text if isinstance(block, Heading) else title
        leads = isinstance(block, Paragraph) and isinstance(after, Display | Formulas | Table)
        paired = isinstance(block, Picture) and isinstance(after, Picture) and not _pictures(lead)
        if isinstance(block, Paragraph) and leads and handout.excerpt and title is not handout.title and _spoken(block):
            notes.append(block.text)
        elif after and (leads or paired or isinstance(block, Heading)):
            lead.append(block)
        else:
            for n, part in enumerate(_divided(block)):
                blocks = _run_in([*lead, part])
                cost = 0.0 if isinstance(blocks[0], Heading | Picture) else 0.6 if n else 0.3
                # A closing remark stays with what it is about, and a result with the table or data that give it.
                cost += not lead and (isinstance(part, Paragraph) or (isinstance(before, Table | Formulas) and not n))
                across, beside = (sum(_height(one, room) for one in blocks) for room in (ROOM, COLUMN))
                yield Item(blocks, (0.8 * HEIGHT if _pictures(blocks) > 1 else across, beside), title, cost, notes)
                lead, notes = [], []
            before = block


def _spoken(paragraph: Paragraph) -> bool:
    """Return whether a frame can do without an explanation. It keeps a single line that states an equation."""
    return prose_width(paragraph.text) > ROOM or not any(span.math and "=" in span.text for span in paragraph.text)


def _run_in(blocks: list[Block]) -> list[Block]:
    """Put a few givens on the line of the unfinished sentence that leads to them."""
    match blocks:
        case [*earlier, Paragraph(words), Formulas(items)] if not words[-1].text.endswith((".", "。")):
            line = words + text(" ") + joined((formula(rf"\displaystyle {item}") for item in items), ",  ")
            if prose_width(line) < 0.9 * ROOM:
                return [*earlier, Paragraph(line)]
    return blocks


def _divided(block: Block) -> Sequence[Block]:
    """Return the parts between which a frame may end: the equations of a display, or stretches of a long table."""
    if isinstance(block, Display):
        return [Display((equation,)) for equation in block.equations]
    if isinstance(block, Table) and (parts := ceil(_height(block, ROOM) / (0.85 * HEIGHT))) > 1 and block.rows:
        size = ceil(len(block.rows) / parts)
        return [replace(block, rows=block.rows[n : n + size]) for n in range(0, len(block.rows), size)]
    return [block]


def _asks(item: Item) -> bool:
    return isinstance(item.blocks[-1], Question)


def _pictures(blocks: list[Block]) -> int:
    return sum(isinstance(block, Picture) for block in blocks)


def _height(block: Block, room: float) -> float:
    """Return about how many points a block takes. One that is too wide for a figure's column takes infinitely many."""
    match block:
        case Heading():
            return LINE + 5
        case Paragraph(words) | Question(prompt=words):
            return LINE * ceil(0.95 * prose_width(words) / room) + _extra_height(words) + 2
        case Formulas(items):
            return SKIP + _rows_height(displays.centred(items, room, displays.TEX), room)
        case Display(equations):
            labels = displays.indent(equations)
            rows = [row for one in equations for row in displays.aligned(one, room, labels, one.note, displays.TEX)]
            return SKIP / 2 + _rows_height(rows, room)
        case Table(head, cells, _, caption):
            lines = row_lines(block, room)
            if room < ROOM and (lines != row_lines(block, ROOM) or len(head) > 5):
                return inf
            tall = sum(max(map(_extra_height, row)) for row in cells)
            return 1.05 * LINE * (sum(lines) + 2.3 + bool(caption)) + tall
        case Picture():
            return 0.9 * HEIGHT
        case Marked():
            return LINE * (3 + len(block.facts))


def _extra_height(words: Prose) -> float:
    """Return how much the tallest matrix or displayed fraction adds to a line of text."""
    return max(
        (displays.row_height(span.text) - 15 for span in words if re.search(r"\\begin|\\display", span.text)), default=0
    )


def _rows_height(rows: list[str], room: float) -> float:
    cramped = room < ROOM and any(r"\resizebox" in row or r"\Bigl[" in row for row in rows)
    return inf if cramped else sum(map(displays.row_height, rows))
