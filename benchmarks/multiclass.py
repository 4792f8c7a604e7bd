"""Linear machines and trees, derived and checked; and exact adjacency beside one linear program a pair."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import linprog
from sympy.core.cache import clear_cache

import symbayes
from benchmarks.harness import Row, timed
from symbayes.formula.tree import number
from symbayes.numerics.polyhedra import arrange

Model = dict[str, Any]
_rng = np.random.default_rng()


def _forget() -> None:
    arrange.cache_clear()
    clear_cache()


def _rows(count: int, size: int) -> list[list[int]]:
    """The weights of a minimum-distance classifier, doubled so that they are whole."""
    centres = _rng.integers(-999, 1000, (count, size))
    return [[*(2 * centre).tolist(), -int(centre @ centre)] for centre in centres]


def _machine(count: int, size: int) -> Model:
    terms = ([f"({w})*x{k}" for k, w in enumerate(row[:-1], 1)] + [f"({row[-1]})"] for row in _rows(count, size))
    return {"class": [{"discriminant": " + ".join(row)} for row in terms], "at": _rng.integers(-9, 9, size)}


def _huffman(count: int) -> Model:
    """Frequencies that follow Zipf's law, as those of characters do."""
    return {"rule": "huffman", "class": [{"count": n} for n in 1 + _rng.poisson(1e6 / np.arange(1, count + 1))]}


def _clusters(count: int) -> Model:
    return {"rule": "cluster-tree", "class": [{"prototypes": [p]} for p in _rng.integers(-99, 99, (count, 4))]}


def _exactly(rows: list[list[int]]) -> list[tuple[int, int]]:
    return sorted(arrange(tuple(tuple(map(number, row)) for row in rows)).pairs)


def _by_programs(rows: list[list[int]]) -> list[tuple[int, int]]:
    table, found = np.array(rows, float), []
    size = table.shape[1] - 1
    for i, j in combinations(range(len(rows)), 2):
        leads, plane = table[i] - np.delete(table, [i, j], axis=0), table[i] - table[j]
        above, bounds = np.column_stack([-leads[:, :-1], np.ones(len(leads))]), [(None, None)] * size + [(None, 1)]
        best = linprog([0] * size + [-1], above, leads[:, -1], [[*plane[:-1], 0]], [-plane[-1]], bounds)
        found += [(i, j)] if best.success and -best.fun > 1e-7 else []
    return found


def measure() -> Iterator[Row]:
    symbayes.solve(_machine(4, 2))
    solves: list[tuple[str, Callable[[], Model], int]] = [
        ("a linear machine, 3 classes in the plane", lambda: _machine(3, 2), 30),
        ("a linear machine, 50 classes in the plane", lambda: _machine(50, 2), 3),
        ("a linear machine, 50 classes in 50 dimensions", lambda: _machine(50, 50), 2),
        ("a Huffman tree, 6 classes", lambda: _huffman(6), 30),
        ("a Huffman tree, 4,000 classes", lambda: _huffman(4000), 3),
        ("a tree by clustering, 50 classes", lambda: _clusters(50), 3),
    ]
    for work, draw, repeats in solves:
        yield Row(f"Derive and check {work}", timed(symbayes.solve, [draw() for _ in range(repeats)], _forget)[0])
    for count, size, repeats in ((5, 2, 20), (50, 2, 2), (50, 10, 1)):
        machines = [_rows(count, size) for _ in range(repeats)]
        (seconds, ours), (peer_seconds, theirs) = timed(_exactly, machines, _forget), timed(_by_programs, machines)
        if ours != theirs:
            raise AssertionError("the two methods find different adjacent pairs")
        work = f"Find the adjacent regions of {count} classes in {size} dimensions"
        yield Row(work, seconds, "scipy.optimize.linprog, once a pair", peer_seconds, note="ours is exact")
