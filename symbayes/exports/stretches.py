"""The stretches of decimals that a box accepts, with ends short enough to print."""

from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from itertools import product

from symbayes.marking import rounding_interval
from symbayes.marking.precision import CLOSE, DIGITS

Stretch = tuple[Decimal, Decimal]
_DOWN, _UP = Context(8, ROUND_FLOOR), Context(8, ROUND_CEILING)


def around(low: float, high: float, digits: int | None, tolerance: float | None) -> Stretch:
    """Where a number between ``low`` and ``high`` may land when it is rounded by a part's rules."""
    least, most = rounding_interval(low, digits, tolerance)[0], rounding_interval(high, digits, tolerance)[1]
    return _outwards(least, most)


def typed_as(low: float, high: float, digits: int | None, tolerance: float | None) -> list[Stretch]:
    """Only the decimals in that stretch that are right: for 164.66 these are 164 and 165, and not 164.2."""
    if digits is not None or tolerance or low <= 0 <= high:
        return [around(low, high, digits, tolerance)]
    ways = [Context(figures, mode) for figures in (DIGITS, DIGITS + 1) for mode in (ROUND_HALF_UP, ROUND_DOWN)]
    points = {way.create_decimal(f"{end:.12e}") for way in ways for end in (low, high)}
    return merged([_outwards(low - CLOSE * abs(low), high + CLOSE * abs(high)), *((x, x) for x in points)])


def _outwards(low: float, high: float) -> Stretch:
    return _DOWN.create_decimal(f"{low:.12e}"), _UP.create_decimal(f"{high:.12e}")


def overlap(ours: Iterable[Stretch], theirs: Iterable[Stretch]) -> bool:
    return any(low <= most and least <= high for (low, high), (least, most) in product(ours, theirs))


def hull(stretches: list[Stretch]) -> Stretch:
    return min(low for low, _ in stretches), max(high for _, high in stretches)


def at_places(number: Decimal, places: int, mode: str = ROUND_HALF_UP) -> Decimal:
    return number.scaleb(places).to_integral_value(mode).scaleb(-places)


def blurred(stretch: Stretch, places: int) -> Stretch:
    """All that cannot be told from the stretch at so many decimal places."""
    half = Decimal("0.5").scaleb(-places)
    return at_places(stretch[0], places) - half, at_places(stretch[1], places) + half


def merged(stretches: Iterable[Stretch], gap: Decimal = Decimal(0)) -> list[Stretch]:
    """In order, with those joined that are no more than ``gap`` apart."""
    found: list[Stretch] = []
    for low, high in sorted(stretches):
        if found and low <= found[-1][1] + gap:
            found[-1] = found[-1][0], max(high, found[-1][1])
        else:
            found.append((low, high))
    return found


def without(stretches: list[Stretch], holes: Iterable[Stretch]) -> list[Stretch]:
    for hole in holes:
        margin = max(map(abs, hole)) / 10**6
        below, above = _DOWN.plus(hole[0] - margin), _UP.plus(hole[1] + margin)
        pieces = (piece for low, high in stretches for piece in ((low, min(high, below)), (max(low, above), high)))
        stretches = [(low, high) for low, high in pieces if low <= high]
    return stretches


def written(number: Decimal) -> str:
    """With no exponent, unless that would take a line."""
    number = number.normalize() + 0
    return f"{number:f}" if abs(number.adjusted()) < 16 else f"{number.normalize():e}"
