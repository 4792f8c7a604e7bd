"""How a table's columns share a line."""

from collections.abc import Sequence


def shares(wanted: Sequence[float], room: float) -> list[float]:
    """Return the columns' widths. Narrow ones get what they want, and the wide ones share the rest equally."""
    limit = room
    for n, size in enumerate(sorted(wanted)):
        limit = room / (len(wanted) - n)
        if size > limit:
            break
        room -= size
    return [min(size, limit) for size in wanted]
