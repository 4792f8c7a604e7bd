"""Determinants, inverses and eigenvectors of any size, by NumPy, with the roundings that they get by hand."""

from math import isclose
from typing import Any

import numpy as np

from symbayes.derivation.rounding import Noted, linearised, noted
from symbayes.derivation.values import NOISE, Value, array_of, as_number, entries_in, plus, times, total


def _without_noise(value: float) -> float:
    """Return 24 for 23.999999999999996, so that what is exact by hand stays exact."""
    short = float(f"{value:.8g}")
    return short if isclose(short, value, rel_tol=NOISE) else value


def _adjugate(matrix: Value) -> Value:
    """Return the transposed matrix of cofactors. Those of a 2 × 2 matrix are its entries, and are not rounded again."""

    def of_floats(entries: list[float]) -> Any:
        floats = np.reshape(entries, (len(matrix), len(matrix)))
        inverted = np.linalg.inv(floats)
        inverted[abs(inverted) < NOISE * (abs(inverted) @ abs(floats) @ abs(inverted))] = 0
        return np.linalg.det(floats) * inverted.ravel()

    with np.errstate(all="raise", under="ignore"):
        found = [(_without_noise(x), slopes) for x, slopes in linearised(of_floats, [*map(as_number, matrix.flat)])]
    traced = noted if len(matrix) > 2 else Noted
    is_traced = Noted in map(type, matrix.flat)
    return array_of((traced(x, slopes) if is_traced else x for x, slopes in found), matrix.shape)


def determinant(matrix: Value) -> Value:
    return total(matrix[0] * _adjugate(matrix)[:, 0])


def inverse(matrix: Value) -> Value:
    adjugate = _adjugate(matrix)
    return adjugate / total(matrix[0] * adjugate[:, 0])


def eigenvector(matrix: Value, eigenvalue: float, found: Value) -> Value:
    """Trace an eigenvector that has been ``found``, as it is worked by hand from its rounded eigenvalue.

    Its largest entry is fixed, and the other rows of (A − λI)v = 0 are solved by Cramer's rule.
    """
    lead = max(range(len(matrix)), key=lambda n: abs(float(found.flat[n])))
    others = np.delete(matrix, lead, 0)
    shifted = np.delete(others, lead, 1)
    for n in range(len(shifted)):
        shifted[n, n] = plus(shifted[n, n], -noted(eigenvalue))
    try:
        entries = entries_in([times(_adjugate(shifted), -others[:, [lead]])])
        entries.insert(lead, determinant(shifted))
        scale = float(found.flat[lead]) / float(entries[lead])
    except (ArithmeticError, ValueError):  # The eigenvalue is repeated.
        return found
    scaled = (Noted(float(x) * scale, ((x, scale),)) if type(x) is Noted else x * scale for x in entries)
    return array_of(scaled, found.shape)
