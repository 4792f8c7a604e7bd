"""Which constraints of the dual hold with equality at its optimum. The derivation then solves for those exactly.

The dual is to make Σα − ½αᵀQα largest, with yᵀα = 0 and 0 ≤ α ≤ C. Textbook problems are often degenerate, with more
samples on the margin than it needs, and a solver in doubles cannot tell a multiplier of zero from a small one. So this
active-set method works in many digits. It keeps a set of samples on the margin whose equations are independent, and
moves one offending multiplier at a time while they stay there.
"""

from collections.abc import Sequence
from decimal import Decimal, localcontext
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linprog

from symbayes.formula.numeric import precise
from symbayes.formula.tree import Expr, Matrix, Num

DIGITS = 90
NOISE = Decimal("1e-50")


class Optimum(NamedTuple):
    """Samples count from 0 here."""

    multipliers: list[float]
    bias: float
    free: list[int]  # 0 < α < C
    bounded: list[int]  # α = C
    idle: list[int]  # α = 0, though the sample is on the margin
    tied: bool  # whether other multipliers are as good

    @property
    def support(self) -> list[int]:
        return sorted(self.free + self.bounded)


class Unbounded(Exception):
    """The dual grows without end, so these samples cannot be separated."""

    def __init__(self, samples: list[int]) -> None:
        self.samples = samples


def optimum(gram: Matrix, signs: Sequence[int], cost: Expr | None) -> Optimum:
    with localcontext(prec=DIGITS):
        y, kernel = np.array(list(map(Decimal, signs))), np.array([list(map(_decimal, row)) for row in gram.rows])
        scale = abs(kernel).max() or Decimal(1)
        search = _ActiveSet(np.outer(y, y) * kernel / scale, y, _decimal(cost) * scale if cost else Decimal("inf"))
        search.run()
        search.centre_bias()
        alphas, on_margin = search.alphas, np.flatnonzero(abs(search.excess()) <= NOISE).tolist()
        return Optimum(
            [float(alpha / scale) for alpha in alphas],
            float(search.bias) if abs(search.bias) > NOISE else 0.0,
            [k for k, alpha in enumerate(alphas) if 0 < alpha < search.cost],
            [k for k, alpha in enumerate(alphas) if alpha == search.cost],
            [k for k in on_margin if not alphas[k]],
            search.has_rivals(on_margin),
        )


def _decimal(tree: Expr) -> Decimal:
    if isinstance(tree, Num):
        return Decimal(tree.value.numerator) / tree.value.denominator
    value = precise(tree, digits=DIGITS)
    return Decimal(value.context.nstr(value, DIGITS))


class _ActiveSet:
    """``inverse`` is that of the equations of the ``active`` samples, with the bias first and yᵀα = 0 on top."""

    def __init__(self, q: Any, y: Any, cost: Decimal) -> None:
        self.q, self.y, self.cost, self.alphas = q, y, cost, 0 * y
        self._start_from(0)

    def _start_from(self, k: int) -> None:
        self.active, self.bias = [k], self.y[k] * (1 - self.q[k] @ self.alphas)
        self.inverse = np.array([[-self.q[k, k], self.y[k]], [self.y[k], Decimal(0)]])

    def excess(self) -> Any:
        """Return y·g(x) − 1 for each sample."""
        return self.q @ self.alphas + self.y * self.bias - 1

    def _response(self, k: int) -> tuple[Any, Any]:
        """Return how the bias and the active multipliers, and how every excess, change as α_k rises."""
        change = -self.inverse @ np.array([self.y[k], *self.q[k, self.active]])
        return change, self.q[k] + self.y * change[0] + change[1:] @ self.q[self.active]

    def run(self) -> None:
        while True:
            excess = self.excess()
            offending = ((excess < -NOISE) & (self.alphas < self.cost)) | ((excess > NOISE) & (self.alphas > 0))
            if not offending.any():
                return
            # Taking the first, as Bland's rule does, keeps degenerate steps from cycling.
            k = int(offending.argmax())
            while not self._move(k, 1 if excess[k] < 0 else -1):
                pass

    def _move(self, k: int, sense: int) -> bool:
        """Move α_k as far as it can go. Return False if it must go on once an active sample has been let go."""
        change, effect = self._response(k)
        rates = dict(zip([*self.active, k], [*(sense * change[1:]), Decimal(sense)], strict=True))
        rates = {i: rate for i, rate in rates.items() if abs(rate) > NOISE}
        room, blocker = min((((self.cost if rate > 0 else 0) - self.alphas[i]) / rate, i) for i, rate in rates.items())
        excess = self.q[k] @ self.alphas + self.y[k] * self.bias - 1
        needed = abs(excess) / effect[k] if effect[k] > NOISE else Decimal("inf")
        if (step := min(room, needed)).is_infinite():
            raise Unbounded(sorted(rates))
        self.bias += step * sense * change[0]
        for i, rate in rates.items():
            alpha = self.alphas[i] + step * rate
            near = NOISE * (1 + step)
            self.alphas[i] = Decimal(0) if alpha < near else self.cost if self.cost - alpha < near else alpha
        if needed <= room:
            border = np.array([*change, Decimal(1)])
            self.inverse = np.pad(self.inverse, (0, 1)) + np.outer(border, border) / effect[k]
            self.active.append(k)
        elif self.active == [blocker]:
            self._start_from(k)
        elif blocker != k:
            place = self.active.index(blocker) + 1
            reduced = self.inverse - np.outer(self.inverse[place], self.inverse[place]) / self.inverse[place, place]
            self.inverse = np.delete(np.delete(reduced, place, 0), place, 1)
            self.active.remove(blocker)
            return False
        return True

    def centre_bias(self) -> None:
        """Where no multiplier is free, the bias may have a range. Take its middle."""
        bounded = self.alphas == self.cost
        if (bounded | (self.alphas == 0)).all():
            edges, lower = self.bias - self.y * self.excess(), (self.y > 0) != bounded
            self.bias = (edges[lower].max() + edges[~lower].min()) / 2

    def has_rivals(self, on_margin: list[int]) -> bool:
        """Return whether some mixture of other samples on the margin can leave their bounds, and change no excess."""
        inward = {k: 1 if not alpha else -1 if alpha == self.cost else 0 for k, alpha in enumerate(self.alphas)}
        others = [k for k in on_margin if k not in self.active]
        if not others:
            return False
        changes, effects = zip(*map(self._response, others), strict=True)
        senses = np.array([inward[k] for k in others])
        blocked = [-inward[i] * senses * row for i, row in zip(self.active, np.array(changes).T[1:], strict=True)]
        level = [senses * row for row in np.array(effects).T[others]]
        equations = np.vstack([_scaled(level), np.ones(len(others))])
        found = linprog(
            np.zeros(len(others)), _scaled(blocked), np.zeros(len(blocked)), equations, np.eye(len(equations))[-1]
        )
        return bool(found.success)


def _scaled(rows: list[Any]) -> Any:
    """Return the rows in doubles, each divided by its largest entry unless that is only noise."""
    return np.array([row / size if (size := abs(row).max()) > NOISE else 0 * row for row in rows], dtype=float)
