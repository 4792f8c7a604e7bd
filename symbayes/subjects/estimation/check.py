"""Each formula is held against the density itself, on the given samples or on seeded ones.

No point in a cloud around an estimate may be more likely. The posterior is integrated numerically, and the bias and the
variance of an estimator are those of many simulated sets of samples.
"""

from functools import lru_cache
from math import inf, isfinite

import numpy as np
from msgspec.structs import replace

from symbayes.derivation.checking import Checks, Claims, Floats, as_given, close, confirmed, seeded_noise
from symbayes.formula.numeric import evaluate, sample
from symbayes.formula.samples import COUNT, written_out
from symbayes.formula.tree import Expr, Matrix, Name, number
from symbayes.subjects.common.samples import check_samples
from symbayes.subjects.estimation.family import Family
from symbayes.subjects.estimation.likelihood import Likelihood, Posterior, likelihoods
from symbayes.subjects.estimation.model import Estimation

BY_DENSITY, BY_SEARCH = "estimation.by-density", "estimation.by-search"
BY_QUADRATURE, BY_SIMULATION = "estimation.by-integration", "estimation.by-simulation"
RUNS, RUN_SIZE = 20_000, 12


def _trials(family: Family, samples: Matrix | None, claims: Claims) -> list[Likelihood]:
    """The symbols have their numbers by now, so the examples serve only for the parameters."""
    if known := {name: evaluate(claims[name]) for name in family.symbols}:
        examples = filter(family.density.is_normalised, (point | known for point in family.examples))
        family = replace(family, examples=tuple(examples))
    return likelihoods(family, samples)[: 1 if samples else 2]


def likelihood(model: Estimation, claims: Claims) -> Checks:
    if model.samples:
        yield from check_samples(claims, model.samples)
        yield "count", as_given(claims["count"], number(len(model.samples.rows)))
    # A sum of the samples is plain arithmetic, and is right if the formulas that hold it are.
    yield from ((name, confirmed(BY_DENSITY, True)) for name in claims if name.startswith("statistic_"))
    for trial in _trials(model.family, model.samples, claims):
        yield from _objective(trial, claims, "log_likelihood", "score")
        yield from _estimates(trial, claims, "ml", bool(model.symbols or not model.samples))


def general(model: Estimation, claims: Claims) -> Checks:
    for trial in _trials(model.family, None, claims):
        yield from _estimates(trial, claims, "estimator", True)


def bayes(model: Estimation, claims: Claims) -> Checks:
    assert model.with_prior
    for trial in _trials(model.with_prior, model.samples, claims):
        if trial.posterior.is_proper:
            yield from _posterior(trial.posterior, claims)
            yield from _objective(trial, claims, "log_posterior", "posterior_score")
            yield from _estimates(trial, claims, "map", bool(model.symbols or not model.samples))


def _objective(trial: Likelihood, claims: Claims, step: str, score: str) -> Checks:
    if step not in claims or not (point := _inner_point(trial)):
        return
    height = float(trial.log(point))
    yield step, close(BY_DENSITY, trial.value(claims[step], point), height, 1)
    for name in (name for name in point if f"{score}_{name}" in claims):
        gap = 1e-6 * (abs(point[name]) or 1)
        below, above = trial.log(point | {name: point[name] + np.array([-gap, gap])})
        claimed, scale = trial.value(claims[f"{score}_{name}"], point), (1 + abs(height)) * 1e-8 / gap
        yield f"{score}_{name}", close(BY_DENSITY, claimed, float(above - below) / (2 * gap), scale, 1e-4)


def _cloud(trial: Likelihood, centre: dict[str, float]) -> dict[str, Floats]:
    """Return seeded points at every distance from the centre."""
    noise = seeded_noise(1, len(trial.ends), 1500) * np.geomspace(1e-5, 10, 1500)
    size = float(trial.samples.std()) or 1.0
    return {name: x + row * (abs(x) or size) for (name, x), row in zip(centre.items(), noise, strict=False)}


def _inner_point(trial: Likelihood) -> dict[str, float]:
    """Return a point of no special kind at which the likelihood is positive and stays so all around, if any."""
    start = {name: trial.known[name] for name in trial.ends}
    cloud = _cloud(trial, start := start if isfinite(trial.log(start)) else trial.peak().point)
    nearby = [trial.log(cloud | {name: cloud[name] * factor}) for name in cloud for factor in (1 - 1e-5, 1 + 1e-5)]
    places = np.flatnonzero(np.isfinite(nearby).all(axis=0))
    return {name: float(values[places[len(places) // 2]]) for name, values in cloud.items()} if len(places) else start


def _estimates(trial: Likelihood, claims: Claims, step: str, general: bool) -> Checks:
    if not all(f"{step}_{name}" in claims for name in trial.ends):
        return
    point = {name: trial.value(claims[f"{step}_{name}"]) for name in trial.ends}
    if isfinite(height := float(trial.log(point))):
        check = close(BY_SEARCH, height, max(height, float(trial.log(_cloud(trial, point)).max())), 1, 1e-8)
    elif general and trial.peak().at_end:
        return  # These samples have no maximum inside the ranges, and a general formula is not for them.
    else:
        check = confirmed(BY_SEARCH, False)
    for name, value in point.items():
        yield f"{step}_{name}", check
        if (square := f"{step}_{name}_squared") in claims:
            yield square, close(BY_SEARCH, trial.value(claims[square]), value**2)


def _posterior(posterior: Posterior, claims: Claims) -> Checks:
    trial, name = posterior.likelihood, posterior.name
    point = {name: posterior.typical}
    if "posterior" in claims:  # It is written in the other steps here, so they are right if it is.
        height = float(posterior.density(np.array(posterior.typical)))
        check = close(BY_QUADRATURE, trial.value(claims["posterior"], point), height, 0, 1e-5)
        steps = ("posterior", "posterior_alpha", "posterior_beta", "normaliser", "posterior_kernel")
        yield from ((step, check) for step in steps if step in claims)
    if "posterior_kernel" in claims:
        first, second = (trial.dropped(claims["posterior_kernel"], at) for at in (point, _inner_point(trial) or point))
        yield "posterior_kernel", close(BY_DENSITY, first, second, 1e3)
    for step, way in (("posterior_low", -1), ("posterior_high", 1)):
        if step in claims:
            end = trial.value(claims[step])
            inside, outside = trial.log({name: end + way * 1e-7 * (abs(end) or 1) * np.array([-1, 1])})
            yield step, confirmed(BY_DENSITY, inside > outside == -inf)
    moments = {
        f"bayes_{name}": posterior.mean,
        "posterior_mean": posterior.mean,
        "posterior_variance": posterior.variance,
    }
    for step, found in moments.items():
        scale = np.nan_to_num(posterior.variance**0.5) * (step != "posterior_variance")
        if step in claims and isfinite(found):
            yield step, close(BY_QUADRATURE, trial.value(claims[step]), found, scale, 1e-5)
    for x in map(float, (trial.samples.min(), trial.samples.max())) if "predictive" in claims else ():
        claimed = trial.value(claims["predictive"], {"x": x})
        yield "predictive", close(BY_QUADRATURE, claimed, posterior.predictive(x), 0, 1e-5)


def bias(model: Estimation, claims: Claims) -> Checks:
    prefix, parameters = "estimator" if model.samples else "ml", model.family.parameters
    powers = {"": 1, "_squared": 2}
    sources = {name + end: (f"{prefix}_{name}{end}", name, powers[end]) for name in parameters for end in powers}
    if model.estimator:
        sources["estimator"] = "estimator", parameters[0], 1
        yield "estimator", confirmed(BY_DENSITY, claims["estimator"] == model.estimator)
    for suffix, (source, name, power) in sources.items():
        for trial in _trials(model.family, None, claims)[:1] if f"expected_{suffix}" in claims else ():
            for stem, (found, allowed) in _simulated(trial, claims[source], trial.known[name] ** power).items():
                if (step := f"{stem}_{suffix}") in claims:
                    claimed = evaluate(claims[step], trial.known | {COUNT: RUN_SIZE})
                    yield step, close(BY_SIMULATION, claimed, found, 20 * allowed, 1 / 20)


@lru_cache(maxsize=128)
def _simulated(trial: Likelihood, estimator: Expr, truth: float) -> dict[str, tuple[float, float]]:
    """Return each of the estimator's moments over many sets of samples, and the error that chance allows in it."""
    drawn = trial.family.density.draw(trial.known, np.random.default_rng(2).random((RUN_SIZE, RUNS)))
    columns = {f"~{k}": row for k, row in enumerate(drawn)}
    values = sample(written_out(estimator, {"x_k": list(map(Name, columns))}), trial.known | columns)
    errors = values - truth
    runs = {"expected": values, "bias": errors, "variance": (values - values.mean()) ** 2, "mse": errors**2}
    return {stem: (own.mean(), 6 * own.std() / RUNS**0.5 + 1e-3 * abs(own).mean()) for stem, own in runs.items()}
