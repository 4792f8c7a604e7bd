"""Whether some true values, which the rounded numbers could stand for, make two functions the same."""

from collections.abc import Callable, Mapping, Sequence

from symbayes.marking.intervals import Point, moved_to
from symbayes.marking.precision import Reach

ROUNDS = 8
# A mix of numbers that moves the gaps this much less than the strongest is left alone: at first, and later. Where only
# the ratio of two numbers matters, following the noise in their slopes would drive both to a wall.
WEAK = (1e-3, 1e-5)
SETTLED = 1e-5  # What may be left of a gap, as a share of all that rounding could do to it.


def fitted(
    gaps: Callable[[Point], Sequence[float]], noise: Sequence[float], reaches: Mapping[str, Reach]
) -> Point | None:
    """Return such values, found by Gauss–Newton steps inside the box of roundings, or None if there are none.

    ``gaps`` is nan at a point where the two functions differ in sign.
    """
    import numpy as np

    names = list(reaches)
    low, high = -np.array([reaches[name][0] for name in names]), np.array([reaches[name][1] for name in names])
    width = (high - low) / 2

    def numbers(shares: Sequence[float]) -> Point:
        return {name: moved_to(name, float(share)) for name, share in zip(names, shares, strict=True)}

    def at(shares: Sequence[float]) -> "np.typing.NDArray[np.float64]":
        found = np.array(gaps(numbers(shares)))
        return np.where(abs(found) < 1e100, found, np.nan)

    shares = np.zeros(len(names))
    gap = at(shares.tolist())
    for turn in range(ROUNDS):
        if turn % 3 == 0:
            slopes = np.array([(at((shares + step).tolist()) - gap) * 100 for step in np.diag(width / 100)]).T
            slopes[np.isnan(slopes)] = 0  # The step has moved the end of a root past the point.
        usable = np.isfinite(gap)
        room = abs(slopes[usable]).sum(axis=1)
        room = np.maximum(room, np.median(room) / 10 if len(room) else 0)  # At the top of a bump the slopes are nil.
        slack = np.array(noise)[usable] + SETTLED * room
        if 2 * usable.sum() <= len(gap) or (abs(gap[usable]) > 4 * room + slack).any():
            return None
        if (abs(gap[usable]) <= slack).all():
            return numbers(shares.tolist()) if usable.all() else None
        matrix, wanted = slopes[usable] / slack[:, None], -gap[usable] / slack
        strength = np.maximum(np.linalg.norm(matrix, axis=0), 1)  # A number that moves the gaps little still counts.
        step, loose = np.zeros(len(names)), np.ones(len(names), dtype=bool)
        while loose.any():  # A number that would leave its box stays at the wall, and the others make up for it.
            rest = wanted - matrix[:, ~loose] @ step[~loose]
            step[loose] = (
                np.linalg.lstsq((matrix / strength)[:, loose], rest, rcond=WEAK[turn > 1])[0] / strength[loose]
            )
            inside = np.clip(step, (low - shares) / width, (high - shares) / width)
            beyond, step = abs(step - inside), inside
            if not beyond.any():
                break
            loose[beyond.argmax()] = False
        if abs(step).max() < 1e-9 and turn > 1:
            return None
        shares = shares + step * width
        gap = at(shares.tolist())
    return None
