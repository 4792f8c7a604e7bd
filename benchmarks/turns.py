"""Timing two programs in turns, so that a machine whose speed drifts favours neither."""

import gc
from collections.abc import Callable, Sequence
from typing import Any

from benchmarks.harness import timed

TURN = 5


def in_turns(
    works: Sequence[Callable[[Any], Any]], inputs: Sequence[Any], forget: Callable[[], object] = lambda: None
) -> list[tuple[float, list[Any]]]:
    """For each work, its mean time over the inputs and its results."""

    def turn(work: Callable[[Any], Any], start: int) -> tuple[float, list[Any]]:
        gc.collect()  # Neither pays for the other's garbage.
        return timed(work, inputs[start : start + TURN], forget)

    turns = [[turn(work, start) for work in works] for start in range(0, len(inputs), TURN)]
    return [
        (sum(time * len(found) for time, found in own) / len(inputs), [item for _, found in own for item in found])
        for own in zip(*turns, strict=True)
    ]
