"""The stretches of decimals that a box accepts, with ends short enough to print."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from symbayes.marking import rounding_interval

Stretch = tuple[Decimal, Decimal]
_DOWN, _UP = Context(8, ROUND_FLOOR), Context(8, ROUND_CEILING)


def around(low: float, high: float, digits: int | None, tolerance: float | None) -> Stretch:
    """Where a number between ``low`` and ``high`` may land when it is rounded by a part's rules."""
    least, most = rounding_interval(low, digits, tolerance)[0], rounding_interval(high, digits, tolerance)[1]
    return _DOWN.create_decimal(f"{least:.12e}"), _UP.create_decimal(f"{most:.12e}")


def overlap(stretches: Iterable[Stretch], other: Stretch) -> bool:
    return any(low <= other[1] and other[0] <= high for low, high in stretches)


def merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    found: list[Stretch] = []
    for low, high in sorted(stretches):
        if found and low <= found[-1][1]:
            found[-1] = found[-1][0], max(high, found[-1][1])
        else:
            found.append((low, high))
    return found


def without(stretches: Iterable[Stretch], hole: Stretch) -> list[Stretch]:
    margin = max(map(abs, hole)) / 10**6
    below, above = _DOWN.plus(hole[0] - margin), _UP.plus(hole[1] + margin)
    pieces = (piece for low, high in stretches for piece in ((low, min(high, below)), (max(low, above), high)))
    return [(low, high) for low, high in pieces if low <= high]


def written(number: Decimal) -> str:
    """With no exponent, unless that would take a line."""
    number = number.normalize() + 0
    return f"{number:f}" if abs(number.adjusted()) < 16 else f"{number.normalize():e}"
