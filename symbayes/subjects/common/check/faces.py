"""Distances, faces and edges, against the discriminants, which an earlier check has held to the model."""

from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np

from symbayes.derivation.checking import Checks, Claims, Floats, agrees, close, confirmed, floats
from symbayes.formula.affine import rational
from symbayes.formula.choices import holds
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import Expr, Group, Name, Num, Relation, children, number, pair, substitute
from symbayes.models.model import ClassModel
from symbayes.subjects.common.check.halfspaces import Functions, Lead

_STRIDES = (Fraction(1, 10**12), Fraction(10**30))


def exact_point(tree: Expr) -> list[Fraction]:
    return [rational(entry) for entry in as_matrix(tree).entries]


def check_distances(model: ClassModel, claims: Claims) -> Checks:
    pairs = [(i, j) for i, j in combinations(model.numbers, 2) if f"normal_{i}_{j}" in claims]
    if not pairs:
        return
    g = Functions([claims[f"g_{i}"] for i in model.numbers], model.features)
    point = np.array([*exact_point(claims["observation"]), 1], object) if "observation" in claims else None
    values = [] if point is None else [Fraction(value, g.unit) for value in g.whole @ point]
    noise = 0.0 if point is None else float(g.reach @ abs(point) / g.unit) * 1e-4
    for i, value in enumerate(values, 1):
        yield f"value_{i}", agrees("machines.by-evaluating", claims[f"value_{i}"], float(value), noise)
    for i, j in pairs:
        slope = ((g.whole[i - 1] - g.whole[j - 1])[:-1] / g.unit).astype(float)
        claimed = floats(claims[f"normal_{i}_{j}"]).ravel()
        yield f"normal_{i}_{j}", close("machines.by-slopes", claimed, slope, abs(slope).max())
        if values:
            gap = float(values[i - 1] - values[j - 1])
            yield from reaches_plane(f"distance_{i}_{j}", claims, slope, gap, noise * 1e-20)


def reaches_plane(name: str, claims: Claims, slope: Floats, height: float, noise: float) -> Checks:
    """Check a distance: a function that is ``height`` at the observation falls to zero along the shortest step."""
    size = abs(slope).max()
    step = np.linalg.lstsq((slope / size)[None], [height / size])[0]
    found = np.sign(height) * np.hypot.reduce(np.append(step, 0))
    yield name, agrees("machines.by-projecting", claims[name], found, noise / size)


def check_nearest(model: ClassModel, claims: Claims) -> Checks:
    """Check the distances to piecewise boundaries.

    The class that is behind at the observation catches up in a union of polyhedra, one for each of its pieces.
    """
    g = Functions([claims[f"g_{suffix}"] for suffix in model.suffixes], model.features)
    owners, point = np.array(list(model.suffixes.values())), np.array([*exact_point(claims["observation"]), 1], object)
    rows = np.column_stack([g.whole[:, :-1], g.whole @ point])
    for i, j in combinations(model.numbers, 2):
        if (name := f"distance_{i}_{j}") in claims:
            side = np.sign(rows[owners == i, -1].max() - rows[owners == j, -1].max())
            ahead, behind = (rows[owners == k] for k in ((i, j) if side > 0 else (j, i)))
            claimed = abs(floats(claims[name]).item()) or 1.0
            found = min(_least_step((ahead - rival).astype(float), claimed) for rival in behind) if side else 0.0
            yield name, agrees("machines.by-projecting", claims[name], float(side) * found, tolerance=1e-8)


def _least_step(walls: Floats, unit: float) -> float:
    """Return the distance from the origin to where no wall is above zero, by Lawson and Hanson's dual problem."""
    from scipy.optimize import nnls

    walls[:, -1] /= unit
    columns = (walls / abs(walls).max(axis=1, keepdims=True, initial=1e-300)).T
    _, rest = nnls(columns, np.eye(len(columns))[-1])
    return float(unit * np.sqrt(max(0, 1 / rest**2 - 1))) if rest > 1e-6 else np.inf


def check_adjacency(model: ClassModel, claims: Claims) -> Checks:
    if "adjacent" not in claims:
        return
    suffixes, owners = list(model.suffixes), list(model.suffixes.values())
    g = Functions([claims[f"g_{suffix}"] for suffix in suffixes], model.features)
    twins: dict[int, set[int]] = {}
    for k, owner in enumerate(owners):
        twins.setdefault(next((m for m in twins if g.equal(k, m).all()), k), set()).add(owner)
    listed = set(children(claims["adjacent"]))

    def said(a: int, b: int) -> bool:
        return f"H_{suffixes[a]}_{suffixes[b]}" in claims if model.piecewise else pair(owners[a], owners[b]) in listed

    shared = {k for k in twins if len(twins[k]) > 1}
    bordered = set(twins) if shared else {k for a, b in combinations(twins, 2) if said(a, b) for k in (a, b)}
    live = [k for k in twins if g.meet([(k, m) for m in twins if m != k], k in bordered or None)]
    rivals = [(a, b) for a, b in combinations(live, 2) if owners[a] != owners[b] and not shared & {a, b}]
    real = [(a, b) for a, b in rivals if g.meet([(a, m) for m in live if m not in (a, b)], said(a, b), (a, b))]
    yield from lists_pairs(claims, {pair(owners[a], owners[b]) for a, b in real})
    if "piece_count" in claims:
        yield "piece_count", confirmed("machines.by-witnesses", claims["piece_count"] == number(len(real)))
    if model.dimension == 1 and "thresholds" in claims:
        # From left to right, the functions lead in the order of their slopes.
        turns = pairwise(sorted(live, key=lambda k: g.whole[k, 0]))
        roots = [-float(Fraction(*(g.whole[a] - g.whole[b])[::-1])) for a, b in turns if twins[a] != twins[b]]
        yield (
            "thresholds",
            agrees("machines.by-witnesses", claims["thresholds"], roots, max(map(abs, roots), default=0)),
        )
    if model.dimension == 2:
        yield from _in_plane(claims, suffixes, g, real)


def lists_pairs(claims: Claims, pairs: set[Group]) -> Checks:
    yield "adjacent", confirmed("machines.by-witnesses", set(children(claims["adjacent"])) == pairs)
    if "adjacent_count" in claims:
        yield "adjacent_count", confirmed("machines.by-witnesses", claims["adjacent_count"] == number(len(pairs)))


def _in_plane(claims: Claims, suffixes: list[str], g: Functions, faces: list[Lead]) -> Checks:
    for name, claim in claims.items():
        if name.startswith("vertex_"):
            leaders = {suffixes[k] for k in g.leaders(exact_point(claim))}
            named = set(name.split("_")[1:]) if name.count("_") > 1 else set()
            yield name, confirmed("machines.by-largest", len(leaders) > 2 and named <= leaders)
    for a, b in faces:
        if (name := f"edge_{suffixes[a]}_{suffixes[b]}") in claims:
            yield name, confirmed("machines.by-walking", _is_edge(claims[name], g, a, b))


def _is_edge(claim: Expr, g: Functions, a: int, b: int) -> bool:
    """Walk along the line: the two functions must lead at the claimed ends and far inside, and not just outside."""
    assert isinstance(claim, Relation)
    axis = int(Name("x2") in claim.sides)
    line = g.whole[a] - g.whole[b]
    ends = [rational(side) for side in claim.sides if not isinstance(side, Name) and np.isfinite(floats(side))]
    size = max(map(abs, ends), default=Fraction(0)) or Fraction(1)
    trials = [(end, True) for end in ends]
    for place in (end + move * size for end in ends or [size] for move in (*_STRIDES, *(-move for move in _STRIDES))):
        trials.append((place, holds(substitute(claim, {f"x{axis + 1}": Num(place)}))))
    for place, inside in trials:
        point = [place, -(line[axis] * place + line[2]) / Fraction(line[1 - axis])]
        if ({a, b} <= g.leaders(point[:: 1 - 2 * axis])) != inside:
            return False
    return True
