"""Timing two programs in turns, so that a machine whose speed drifts favours neither."""

from collections.abc import Callable, Sequence
from typing import Any

from benchmarks.harness import timed

TURN = 5


def in_turns(
    works: Sequence[Callable[[Any], Any]], inputs: Sequence[Any], forget: Callable[[], object] = lambda: None
) -> list[tuple[float, list[Any]]]:
    """For each work, its mean time over the inputs and its results."""
    turns = [[timed(work, inputs[k : k + TURN], forget) for work in works] for k in range(0, len(inputs), TURN)]
    return [
        (sum(time * len(found) for time, found in own) / len(inputs), [item for _, found in own for item in found])
        for own in zip(*turns, strict=True)
    ]
