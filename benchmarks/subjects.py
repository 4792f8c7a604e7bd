"""Every subject at the size of an exercise and at ten times that, by Python and by command; and the whole library."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sympy.core.cache import clear_cache

import symbayes
from benchmarks.commands import cold
from benchmarks.harness import Row, timed
from symbayes.course.exercises import library_files, load_exercise
from symbayes.course.variants import Variants

Model = dict[str, Any]
COLD_GOAL, DRAW_GOAL = 2, 0.3  # seconds; a draw is most of a practice page
DRAWS = 5
_rng = np.random.default_rng()


def _whole(*shape: int, around: int = 0) -> Any:
    return (_rng.integers(-9, 10, shape) + around).tolist()


def _shares(count: int) -> list[str]:
    weights = _rng.integers(1, 9, count)
    return [f"{weight}/{weights.sum()}" for weight in weights]


def _two_groups(count: int, apart: int = 20) -> list[Model]:
    return [{"samples": _whole(count // 2, 2, around=centre)} for centre in (0, apart)]


def _normals(count: int) -> Model:
    classes = [{"normal": {"mean": 10 * k + _whole() / 2, "variance": 20 + _whole()}} for k in range(count)]
    return {"class": classes}


def _gaussians(size: int) -> Model:
    roots = np.array(_whole(2, size, size)) // 3
    covs = (roots @ roots.mT + np.eye(size, dtype=int)).tolist()
    return {"class": [{"normal": {"mean": _whole(size), "cov": cov}} for cov in covs], "at": _whole(size)}


def _tables(count: int) -> Model:
    return {"class": [{"table": {f"v{k}": p for k, p in enumerate(_shares(count))}} for _ in range(2)]}


def _machine(count: int) -> Model:
    return {"class": [{"prototypes": [[100 * k + a, 9 * b]]} for k, (a, b) in enumerate(_whole(count, 2))]}


def _hmm(length: int) -> Model:
    tables = {key: [_shares(2), _shares(2)] for key in ("transition", "emission")}
    return {"rule": "hmm", "initial": _shares(2), **tables, "observed": _rng.integers(1, 3, length).tolist()}


def _bayes_net(size: int) -> Model:
    """A chain with about ``size`` joint states."""
    chances = (0.5 + np.array(_whole(round(np.log2(size)), 2)) / 20).round(2).tolist()
    nodes = [{"name": f"N{k}", "parents": [f"N{k - 1}"], "p": p} for k, p in enumerate(chances)]
    nodes[0] = {"name": "N0", "p": chances[0][0]}
    return {"rule": "bayes-net", "query": "N0", "evidence": {nodes[-1]["name"]: True}, "node": nodes}


def _em(count: int) -> Model:
    components = [{"weight": 0.5, "mean": mean, "variance": 16} for mean in (-3, 13)]
    samples = (_rng.normal(size=count) + np.linspace(-6, 16, count)).round(1).tolist()
    return {"rule": "em", "samples": samples, "components": components, "iterations": 2}


def _estimate(count: int) -> Model:
    law = {"density": "theta*exp(-theta*x)", "support": [0, "inf"], "parameters": ["theta"]}
    return {"rule": "estimate", **law, "samples": _whole(count, around=10), "prior": {"density": "exp(-theta)"}}


def _network(units: int) -> Model:
    layers = [{"weights": (np.array(_whole(*shape)) / 10).tolist()} for shape in ((units, 2), (1, units))]
    return {"rule": "network", "at": _whole(2), "target": 1, "rate": 0.5, "layers": layers}


def _k_means(count: int) -> Model:
    return {"rule": "k-means", "samples": _whole(count, 2), "centres": [[-4, -1], [4, 2]]}


# What is counted, its usual number, and how to draw a model with so many.
SUBJECTS: dict[str, tuple[str, int, Callable[[int], Model]]] = {
    "Normals on a line": ("classes", 2, _normals),
    "Full covariances": ("features", 2, _gaussians),
    "Tables": ("outcomes", 4, _tables),
    "Linear machine": ("classes", 3, _machine),
    "Huffman tree": ("classes", 6, lambda n: {"rule": "huffman", "class": [{"prior": p} for p in _shares(n)]}),
    "Estimation": ("samples", 5, _estimate),
    "Parzen": ("samples", 5, lambda n: {"rule": "parzen", "samples": _whole(n), "width": 3, "at": 1}),
    "Nearest neighbours": ("samples", 6, lambda n: {"rule": "knn", "k": 3, "at": [4, 4], "class": _two_groups(n, 8)}),
    "Fisher": ("samples", 6, lambda n: {"rule": "fisher", "class": _two_groups(n)}),
    "Perceptron": ("samples", 4, lambda n: {"rule": "perceptron", "class": _two_groups(n, 30)}),
    "Least squares": ("samples", 4, lambda n: {"rule": "least-squares", "class": _two_groups(n)}),
    "Support vectors": ("samples", 4, lambda n: {"rule": "svm", "class": _two_groups(n)}),
    "Growing a tree": ("samples", 8, lambda n: {"rule": "grow-tree", "class": _two_groups(n, 8)}),
    "Network": ("hidden units", 2, _network),
    "Principal components": ("samples", 4, lambda n: {"rule": "pca", "samples": _whole(n, 2)}),
    "k-means": ("samples", 6, _k_means),
    "EM": ("samples", 4, _em),
    "Hidden Markov model": ("symbols", 3, _hmm),
    "Bayesian network": ("joint states", 8, _bayes_net),
}


def _printed(model: Model) -> object:
    return symbayes.solve(model).render("html")


def _median_time(models: list[Model]) -> float:
    """One full collection of garbage takes longer than a small model, and would spoil a mean."""
    return median(timed(_printed, [model], clear_cache)[0] for model in models)


def as_toml(model: Model) -> str:
    return "\n".join(f"{key} = {json.dumps(value, separators=(',', '='))}" for key, value in model.items())


def _command_time(model: Model) -> float:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "model.toml")
        path.write_text(as_toml(model), encoding="utf-8")
        return cold("-m", "symbayes", "solve", str(path), "--format", "html", repeats=1)


def _draw_time(name: str) -> float:
    """Return the mean time of a fair variant after the first, with the draws that are thrown away."""
    variants, (first, *seeds) = Variants(load_exercise(name)), map(str, _rng.integers(10**9, size=DRAWS + 1))
    variants.draw(first)
    return timed(variants.draw, seeds)[0]


def _library_row(work: str, time_of: Callable[[str], float], goal: float) -> Row:
    times = {name: time_of(name) for name in library_files()}
    slowest = ", ".join(f"{name} {times[name]:.2f} s" for name in sorted(times, key=times.__getitem__)[:-4:-1])
    over = sum(seconds > goal for seconds in times.values())
    return Row(
        work, median(times.values()), note=f"the median of {len(times)}; {over} over {goal} s; slowest: {slowest}"
    )


def measure() -> Iterator[Row]:
    for name, (unit, usual, draw) in SUBJECTS.items():
        _printed(draw(usual))
        small, large = (_median_time([draw(n) for _ in range(3)]) for n in (usual, 10 * usual))
        commands = [f"the command takes {_command_time(draw(n)):.1f} s" for n in (usual, 10 * usual)]
        yield Row(f"{name}, {usual} {unit}", small, note=commands[0])
        yield Row(f"{name}, {10 * usual} {unit}", large, note=f"{large / small:.1f} times as long; {commands[1]}")
    yield _library_row("A variant of a library exercise, after the first", _draw_time, DRAW_GOAL)
    yield _library_row(
        "`symbayes solve` of a library exercise, from cold",
        lambda name: cold("-m", "symbayes", "solve", name, repeats=1),
        COLD_GOAL,
    )
