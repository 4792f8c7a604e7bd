"""Determinants, inverses and eigenvectors of any size, by NumPy, with the roundings that they get by hand."""

from collections.abc import Callable
from math import isclose
from typing import Any

import numpy as np

from symbayes.derivation.rounding import Noted, linearised, noted
from symbayes.derivation.values import NOISE, NotNumeric, Value, array_of, as_number, entries_in, plus, times, total


def _by_numpy(function: Callable[[Any], Any], matrix: Value, rounded: bool = True) -> list[Value]:
    """Return the entries of a function of a square matrix, traced to first order if the matrix is traced."""
    entries = list(map(as_number, matrix.flat))
    with np.errstate(all="raise", under="ignore"):
        found = linearised(lambda point: np.ravel(function(np.reshape(point, (len(matrix),) * 2))), entries)
    if Noted not in map(type, entries):
        return [_without_noise(value) for value, _ in found]
    return [(noted if rounded else Noted)(_without_noise(value), slopes) for value, slopes in found]


def _without_noise(value: float) -> float:
    """Return 24 for 23.999999999999996, so that what is exact by hand stays exact."""
    short = float(f"{value:.8g}")
    return short if isclose(short, value, rel_tol=NOISE) else value


def _adjugate(matrix: Value) -> Value:
    """Return the transposed matrix of cofactors. Those of a 2 × 2 matrix are its entries, and are not rounded again."""

    def of_floats(floats: Any) -> Any:
        inverted = np.linalg.inv(floats)
        inverted[abs(inverted) < NOISE * (abs(inverted) @ abs(floats) @ abs(inverted))] = 0
        return np.linalg.det(floats) * inverted

    return array_of(_by_numpy(of_floats, matrix, rounded=len(matrix) > 2), matrix.shape)


def determinant(matrix: Value) -> Value:
    return total(matrix[0] * _adjugate(matrix)[:, 0])


def inverse(matrix: Value) -> Value:
    adjugate = _adjugate(matrix)
    return adjugate / total(matrix[0] * adjugate[:, 0])


def eigenvalue(matrix: Value, rank: Value) -> Value:
    """Return the largest eigenvalue of a symmetric matrix for rank 1, the next for rank 2, and so on."""

    def of_floats(floats: Any) -> Any:
        if float(rank) not in range(1, len(floats) + 1) or not np.allclose(floats, floats.T, rtol=1e-5, atol=0):
            raise NotNumeric
        values = np.linalg.eigvalsh(floats)
        values[abs(values) < NOISE * abs(values).max()] = 0
        return values[-int(float(rank))]

    return _by_numpy(of_floats, matrix)[0]


def eigenvector(matrix: Value, value: Value, found: Value) -> Value:
    """Trace an eigenvector that has been ``found``, as it is worked by hand from its rounded eigenvalue.

    Its largest entry is fixed, and the other rows of (A − λI)v = 0 are solved by Cramer's rule.
    """
    lead = max(range(len(matrix)), key=lambda n: abs(float(found.flat[n])))
    others = np.delete(matrix, lead, 0)
    shifted = np.delete(others, lead, 1)
    for n in range(len(shifted)):
        shifted[n, n] = plus(shifted[n, n], -value)
    try:
        entries = entries_in([times(_adjugate(shifted), -others[:, [lead]])])
        entries.insert(lead, determinant(shifted))
        scale = float(found.flat[lead]) / float(entries[lead])
    except (ArithmeticError, ValueError):  # The eigenvalue is repeated.
        return found
    scaled = (Noted(float(x) * scale, ((x, scale),)) if type(x) is Noted else x * scale for x in entries)
    return array_of(scaled, found.shape)
