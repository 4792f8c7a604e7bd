"""The parameters that maximise a likelihood.

One of SymPy's candidates is taken only if no point that a numerical search finds is higher, on the given samples or on
seeded ones.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import inf, isfinite

from symbayes.calculus.budget import attempt
from symbayes.calculus.equations import solutions
from symbayes.calculus.pieces import switches
from symbayes.errors import InputError
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import Call, Expr, Matrix, Name, decimal, names, substitute, walk
from symbayes.subjects.estimation.family import Family
from symbayes.subjects.estimation.general.candidates import Estimate, bounds, extreme, joint_roots, roots, roots_for
from symbayes.subjects.estimation.general.sums import log_likelihood
from symbayes.subjects.estimation.likelihood import Likelihood, Peak, likelihoods
from symbayes.wording import phrase


class NoMaximum(InputError):
    pass


def has_kinks(family: Family, name: str) -> bool:
    return any({name, "x"} <= names(call) for call in _calls(family.density.formula, "abs", "cases", "max", "min"))


def _calls(formula: Expr, *functions: str) -> list[Call]:
    return [node for node in walk(formula) if isinstance(node, Call) and node.function in functions]


@lru_cache(maxsize=128)
def maximise(family: Family, samples: Matrix | None) -> list[Estimate]:
    """Return the estimates in the order in which they are found, or none if symbols remain and no formula is known."""
    trials, numeric = likelihoods(family, samples), bool(samples and not family.symbols)
    for name, ends in trials[0].ends.items() if not family.prior else ():
        waves = _calls(family.density.formula, "sin", "cos", "tan", "cot", "sec", "csc")
        if not isfinite(ends[1] - ends[0]) and any(name in names(wave) for wave in waves):
            raise NoMaximum(phrase("estimation.periodic", name=name), "assume")
    candidates = joint_roots(log_likelihood(family)) + [
        c for name in family.parameters for c in _candidates(family, samples, name)
    ]
    peaks = [(trial, trial.peak(_hints(trial, candidates))) for trial in trials]
    if numeric and peaks[0][1].height == -inf:
        raise InputError(phrase("estimation.impossible"), "samples")
    if not numeric:  # A general formula is for samples that have a maximum, and that leave the natural range alone.
        closed = any(end.kind == "closed" for name in family.parameters for end in family.ranges[name])
        if not (peaks := [(t, peak) for t, peak in peaks if isfinite(peak.height) and (closed or not peak.at_end)]):
            raise NoMaximum(phrase("estimation.no-maximum"), "density")
    found, left = [], list(family.parameters)
    while left:
        ready = [c for c in candidates if c.parameter in left and names(c.formula).isdisjoint(left)]
        best = [c for c in ready if all(_attains(c, trial, peak) for trial, peak in peaks)]
        if not (best or numeric):
            return []
        found.append(chosen := _first(best, *peaks[0]) if best else _numerical(left, candidates, *peaks[0]))
        left.remove(chosen.parameter)
        for trial, peak in peaks:
            peak.point[chosen.parameter] = trial.value(chosen.formula, peak.point)
    return found


def _candidates(family: Family, samples: Matrix | None, name: str) -> Iterator[Estimate]:
    """In general a root is held within the bounds. For given numbers, each bound is a candidate by itself."""
    function, general = log_likelihood(family), not samples or family.symbols
    lower, upper, found = bounds(function, name, -1), bounds(function, name, 1), roots(function, name)
    if not found and samples and len(family.parameters) == 1:
        found = attempt(roots_for, function, name, samples) or []
    for root in found:
        held = general and "edge" not in (*lower.values(), *upper.values())
        yield Estimate(name, extreme("min", [extreme("max", [root, *lower]), *upper]) if held else root, "root")
    for pick, own in (("max", lower), ("min", upper)):
        if "edge" in own.values():
            yield Estimate(name, extreme(pick, own), "edge")
    if samples and not general:
        ends = (end for end in family.ranges[name] if end.kind != "open")
        yield from (Estimate(name, end.value, "numerical" if end.kind == "rounded" else "end") for end in ends)
        corners = switches(substitute(family.prior.formula, {name: Name("x")})) if family.prior else ()
        kinks = [x for corner in corners for x in solutions(corner, frozenset())]
        kinks += dict.fromkeys(samples.entries) if has_kinks(family, name) else ()
        yield from (Estimate(name, kink, "kink") for kink in kinks)


def _hints(trial: Likelihood, candidates: list[Estimate]) -> list[float]:
    """Return the candidates' values, so that the search does not miss a narrow hill."""
    point: dict[str, float] = {}
    hints = []
    for candidate in sorted(candidates, key=lambda c: len(names(c.formula) & trial.ends.keys())):
        usable = names(candidate.formula) & trial.ends.keys() <= point.keys() and candidate.place != "kink"
        if usable and isfinite(value := trial.value(candidate.formula, point)):
            point.setdefault(candidate.parameter, value)
            hints.append(value)
    return hints


def _is_whole(family: Family, name: str) -> bool:
    return family.density.discrete and name in family.in_support


def _attains(candidate: Estimate, trial: Likelihood, peak: Peak) -> bool:
    name, value = candidate.parameter, trial.value(candidate.formula, peak.point)
    excluded = [evaluate(end.value, trial.known) for end in trial.family.ranges[name] if end.kind == "open"]
    if not isfinite(value) or value in excluded or (_is_whole(trial.family, name) and value % 1):
        return False
    return trial.reaches(peak.point | {name: value}, peak.height)


def _first(best: list[Estimate], trial: Likelihood, peak: Peak) -> Estimate:
    """Return the first of the best candidates, and note in it whether another value is as good."""
    first, *others = (trial.value(c.formula, peak.point) for c in best if c.parameter == best[0].parameter)
    return best[0]._replace(tied=peak.tied or any(abs(x - first) > 1e-4 * (abs(first) + abs(x)) for x in others))


def _numerical(left: list[str], candidates: list[Estimate], trial: Likelihood, peak: Peak) -> Estimate:
    """A parameter with no formula comes first, since the others' formulas may name it."""
    if peak.at_end:
        raise NoMaximum(phrase("estimation.no-maximum"), "samples")
    name = min(left, key=lambda name: any(c.parameter == name and c.place == "root" for c in candidates))
    if _is_whole(trial.family, name):
        raise InputError(phrase("estimation.whole-parameter", name=name), "parameters")
    return Estimate(name, decimal(float(f"{peak.point[name]:.7g}")), "numerical", peak.tied)
