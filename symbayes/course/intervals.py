"""The one interval of values that is right for each number in an answer."""

from math import copysign, floor, log10

from symbayes.course.numbers import Row, flat, paired, rows_of
from symbayes.course.records import Interval, Part
from symbayes.derivation.rounding import DIGITS, Margin, Noted, margin
from symbayes.derivation.run import Run
from symbayes.marking.precision import CLOSE, ZERO_TOLERANCE

# No interval reaches further from the true value than this share of it, unless its part sets digits or a tolerance.
# Round a true value of zero, it is a share of 1.
WIDEST = 0.03
# Rounded sums are allowed for as far as this share of the value, or else this many times the usual error. Past that,
# an interval would hide real slips, so the sheet asks for more digits instead.
SUMS_ROOM, SUMS_GROWTH = 0.01, 1.25
# Two digits that agree earn half as far out as this share.
WIDEST_IMPRECISE = 0.05


def rounded(value: float, part: Part | None = None, digits: int = DIGITS, up: float = 0.5) -> float:
    """Round to the decimal places that the part asks for, or else to significant digits. With ``up`` 0, cut."""
    if abs(value) < 1e-290:
        return value
    places = digits - 1 - floor(log10(abs(value))) if part is None or part.digits is None else part.digits
    return copysign(floor(abs(value) * 10.0**places + up + 1e-9) / 10.0**places, value)


def needed(value: float, error: float, part: Part) -> Interval:
    """Return what honest work needs: the value, give or take the ``error`` made on the way, and then rounded."""
    if not value and part.digits is None:
        return -max(error, ZERO_TOLERANCE), max(error, ZERO_TOLERANCE)
    ends = [value]
    if part.tolerance:
        ends += value * (1 - part.tolerance), value * (1 + part.tolerance)
    if part.digits is not None or not part.tolerance:
        error = max(0 if part.tolerance else error, 1e-8 * abs(value))
        near = CLOSE * abs(value) if part.digits is None else 10.0**-part.digits / 2
        low, high = value - error, value + error
        ends += low, high, rounded(low, part), rounded(high, part), value - near, value + near
        if part.digits is None:  # Some note four digits first, and round those.
            longer = rounded(value, digits=DIGITS + 1)
            ends += longer, rounded(longer)
    return min(ends) - 1e-12 * abs(value), max(ends) + 1e-12 * abs(value)


def accepted(value: float, error: float, part: Part, cut: bool = True) -> Interval:
    """Return what is ``needed``, as far as WIDEST allows, with the value ``cut`` short instead of rounded."""
    low, high = needed(value, min(error, WIDEST * (abs(value) or 1)), part)
    if cut and (part.digits is not None or not part.tolerance):
        short, noise = rounded(value, part, up=0), 1e-12 * abs(value)
        low, high = min(low, short - noise), max(high, short + noise)
    if not value or part.digits is not None or part.tolerance:
        return low, high
    return max(low, value - WIDEST * abs(value)), min(high, value + WIDEST * abs(value))


def allowed_errors(rows: list[Row], margins: list[Margin]) -> list[float]:
    """Return the error that each number is allowed. Sums may be rounded too, where that adds little."""
    return [
        with_sums if with_sums <= max(SUMS_ROOM * (abs(value) or 1), SUMS_GROWTH * usual) else usual
        for value, (usual, with_sums) in zip(flat(rows), margins, strict=True)
    ]


def intervals(rows: list[Row], errors: list[float], part: Part) -> list[Interval]:
    """Return what is ``accepted`` for each number of these rows. Nobody cuts the ratio of two coefficients."""
    cuts = [len(row.numbers) == 1 for row in rows for _ in row.numbers]
    return [accepted(value, error, part, cut) for value, error, cut in zip(flat(rows), errors, cuts, strict=True)]


def margins_in(run: Run, step: str, rows: list[Row]) -> list[Margin]:
    """Return how far rounding on the way can move each number of these rows, which are the step's in this run."""
    values = flat(rows)
    traced = paired(rows, rows_of(run.traced.value(step))) or values
    if run.derivation[step].kind == "direction" and any(values):
        # An answer is scaled to agree with the key's largest entry, which moves that entry's error into the others.
        lead = traced[values.index(max(values, key=abs))]
        traced = [Noted(1.0) if x is lead else x / lead for x in traced]
    # The key may be a multiple of what its formula gives, as a direction in whole numbers is.
    scales = [abs(value / float(x)) if float(x) else 1 for value, x in zip(values, traced, strict=True)]
    return [Margin(*(error * scale for error in margin(x))) for x, scale in zip(traced, scales, strict=True)]


def within(numbers: list[float], ranges: list[Interval] | tuple[Interval, ...]) -> bool:
    return all(low <= number <= high for number, (low, high) in zip(numbers, ranges, strict=True))


def agrees_to_two_digits(typed: float, true: float) -> bool:
    """Return whether the typed value lies between the true one and its first two digits, rounded or cut.

    From 100 up that would be 170 for 165.85, which claims three digits.
    """
    ends = true, rounded(true, digits=DIGITS - 1), rounded(true, digits=DIGITS - 1, up=0)
    noise = 1e-12 * abs(true)
    near = abs(typed - true) <= WIDEST_IMPRECISE * abs(true)
    return near and abs(true) < 100 and min(ends) - noise <= typed <= max(ends) + noise
