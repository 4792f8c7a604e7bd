"""The chance of each action under each class of independent binary features, where there are too many cells to list.

``p`` has a row for each class. Features that are alike form a group, and a cell is a count of ones for each group.
"""

from math import comb, prod

import numpy as np

from symbayes.numerics import Floats
from symbayes.numerics.sampling import TIED, Bridge, Sample, choose, sample_classes

MAX_ENUMERATED = 2**22  # cells × classes
MAX_HALF = 2**19
# The logarithm of a zero, so that 0 · ln 0 is 0.
NEVER = -1e4


def _logs(p: Floats) -> tuple[Floats, Floats]:
    with np.errstate(divide="ignore"):
        return np.log(p).clip(NEVER), np.log1p(-p).clip(NEVER)


def _log_masses(p: Floats, sizes: list[int]) -> Floats:
    """Return the logarithms of the masses, with a row for each class and a column for each cell."""
    logs = np.zeros((len(p), 1))
    for one, zero, size in zip(*(part.T for part in _logs(p)), sizes, strict=True):
        m = np.arange(size + 1)
        group = np.outer(one, m) + np.outer(zero, size - m) + np.log([float(comb(size, n)) for n in m])
        logs = (logs[:, :, None] + group[:, None]).reshape(len(p), -1)
    return logs


def _cells(sizes: list[int]) -> int:
    return prod(size + 1 for size in sizes)


def enumerated(p: Floats, sizes: list[int], regrets: Floats) -> Floats | None:
    """Return the chances, with a row for each action and a column for each class; or None if the cells are too many."""
    if _cells(sizes) * len(regrets) > MAX_ENUMERATED:
        return None
    logs = _log_masses(p, sizes)
    actions = choose(regrets, logs)
    return np.array([np.bincount(actions, np.exp(row), len(regrets)) for row in logs], float).T


def by_halves(p: Floats, sizes: list[int], regrets: Floats) -> Floats | None:
    """Return the chances for two classes by meeting in the middle: ln l is a sum over two halves of the groups."""
    cut = min(range(len(sizes)), key=lambda k: max(_cells(sizes[:k]), _cells(sizes[k:])))
    if max(_cells(sizes[:cut]), _cells(sizes[cut:])) > MAX_HALF:
        return None
    near, far = _log_masses(p[:, :cut], sizes[:cut]), _log_masses(p[:, cut:], sizes[cut:])
    far = far[:, (far[0] - far[1]).argsort()]
    level = np.log(regrets[0, 1] / regrets[1, 0]) - TIED
    places = np.searchsorted(far[0] - far[1], level - (near[0] - near[1]))
    below, above = (np.pad(np.exp(part).cumsum(axis=1), ((0, 0), (1, 0))) for part in (far, far[:, ::-1]))
    return np.array([(np.exp(near) * tail[:, places]).sum(axis=1) for tail in (above[:, ::-1], below)])


def sample_binary(p: Floats, regrets: Floats) -> list[Sample]:
    ones, zeros = _logs(p)

    def bridge(i: int, j: int) -> Bridge:
        def mixed(s: Floats) -> tuple[Floats, Floats]:
            one, zero = (np.outer(1 - s, logs[i]) + np.outer(s, logs[j]) for logs in (ones, zeros))
            return one, np.logaddexp(one, zero)

        def draw(s: float, rng: np.random.Generator, count: int) -> Floats:
            one, both = mixed(np.array([s]))
            return (rng.random((count, p.shape[1])) < np.exp(one - both)).astype(float)

        return Bridge(lambda s: mixed(s)[1].sum(axis=1), draw)

    return sample_classes(regrets, lambda x: ones @ x.T + zeros @ (1 - x.T), bridge, p.shape[1])
