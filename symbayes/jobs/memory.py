"""Garbage collection, in processes that are our own."""

import gc


def collect_seldom() -> None:
    """Trees make few cycles, and looking for them takes a tenth of the time."""
    gc.set_threshold(50_000, 5, 1000)
