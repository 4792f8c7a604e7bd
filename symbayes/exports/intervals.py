"""The intervals of decimals that a box accepts, with ends short enough to print."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from itertools import product

Interval = tuple[Decimal, Decimal]
_DOWN, _UP = Context(8, ROUND_FLOOR), Context(8, ROUND_CEILING)


def outwards(low: float, high: float) -> Interval:
    return _DOWN.create_decimal(f"{low:.10e}"), _UP.create_decimal(f"{high:.10e}")


def overlap(ours: Iterable[Interval], theirs: Iterable[Interval]) -> bool:
    return any(low <= most and least <= high for (low, high), (least, most) in product(ours, theirs))


def at_places(number: Decimal, places: int, mode: str = ROUND_HALF_UP) -> Decimal:
    return number.scaleb(places).to_integral_value(mode).scaleb(-places)


def blurred(interval: Interval, places: int) -> Interval:
    """Widen an interval to all that cannot be told from it at so many decimal places."""
    half = Decimal("0.5").scaleb(-places)
    return at_places(interval[0], places) - half, at_places(interval[1], places) + half


def merged(intervals: Iterable[Interval], gap: Decimal = Decimal(0)) -> list[Interval]:
    """Sort the intervals, and join those that are no more than ``gap`` apart."""
    found: list[Interval] = []
    for low, high in sorted(intervals):
        if found and low <= found[-1][1] + gap:
            found[-1] = found[-1][0], max(high, found[-1][1])
        else:
            found.append((low, high))
    return found


def without(intervals: list[Interval], holes: Iterable[Interval]) -> list[Interval]:
    for hole in holes:
        margin = max(map(abs, hole)) / 10**6
        below, above = _DOWN.plus(hole[0] - margin), _UP.plus(hole[1] + margin)
        pieces = (piece for low, high in intervals for piece in ((low, min(high, below)), (max(low, above), high)))
        intervals = [(low, high) for low, high in pieces if low <= high]
    return intervals


def written(number: Decimal) -> str:
    """Write the number with no exponent, unless that would be too long."""
    number = number.normalize() + 0
    return f"{number:f}" if abs(number.adjusted()) < 16 else f"{number.normalize():e}"
