"""A hidden Markov model by products of matrices, in logarithms so that long sequences do not underflow."""

from itertools import accumulate
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from symbayes.derivation.checking import Checks, Claims, Floats, close, confirmed, floats, picks_largest, rows_of
from symbayes.subjects.hmm.model import HMM

METHOD = "hmm.by-matrices"
SMALLEST = 1e-290


def check(model: HMM, claims: Claims) -> Checks:
    initial, moves, emission = floats(model.initial), rows_of(model.transition), rows_of(model.emission)
    start, symbols = initial if model.initial_time else initial @ moves, np.array(model.observed) - 1
    with np.errstate(all="ignore"):
        # Entry (i, j) of a link is the logarithm of moving from i to j and emitting that time's symbol there.
        opening, links = np.log(start * emission[:, symbols[0]]), [np.log(moves * emission[:, k]) for k in symbols[1:]]
        found = _sums(model, opening, links)
        best = np.array(list(accumulate(links, lambda row, link: (row[:, None] + link).max(axis=0), initial=opening)))
        arrivals = best[:-1, :, None] + np.log(moves)

    def log_joint(path: Floats) -> float:
        states = path.ravel().astype(int) - 1
        return float(
            opening[states[0]] + sum(link[i, j] for link, i, j in zip(links, states, states[1:], strict=False))
        )

    evidence, path = found.pop("log_likelihood"), floats(claims["path"]).ravel()
    found |= {"initial": initial, "first": start, "transition": moves, "emission": emission, "observed": symbols + 1}
    found |= {"viterbi": np.exp(best), "path_probability": np.exp(best[-1].max()), "state": path}
    found |= {"path_posterior": np.exp(best[-1].max() - evidence), "next_state": found["filtered"][-1] @ moves}
    found |= {"next_symbol": found["next_state"] @ emission}
    if model.hidden:
        states, joint = np.array(model.hidden) - 1, log_joint(np.array(model.hidden))
        found |= {"hidden": states + 1, "hidden_joint": np.exp(joint), "hidden_posterior": np.exp(joint - evidence)}
        found |= {"hidden_prior": start[states[0]] * moves[states[:-1], states[1:]].prod()}
        found |= {"hidden_likelihood": emission[states, symbols].prod()}
    yield "path", confirmed(METHOD, np.isclose(log_joint(path), best[-1].max(), 1e-12, 1e-9))
    for name, claim in claims.items():
        stem = name.rstrip("_0123456789")
        place = tuple(int(index) - 1 for index in name[len(stem) :].split("_")[1:])
        if stem == "pointer":
            yield name, picks_largest(METHOD, claim, arrivals[place[0] - 1, :, place[1]].clip(-1e9), 1)
        elif stem in found:
            value = np.asarray(found[stem])[place]
            yield name, close(METHOD, floats(claim).ravel(), np.ravel(value), SMALLEST)


def _sums(model: HMM, opening: Floats, links: list[Floats]) -> dict[str, Any]:
    """Return the sums over paths. A step with numbers after its name is an entry or a row of that name's array."""
    ahead = accumulate(links, lambda row, link: logsumexp(row[:, None] + link, axis=0), initial=opening)
    behind = accumulate(
        links[::-1], lambda column, link: logsumexp(link + column, axis=1), initial=np.zeros(len(opening))
    )
    forward, backward = np.array(list(ahead)), np.array(list(behind))[::-1]
    evidence = logsumexp(opening + backward[0])
    posterior = softmax(forward + backward, axis=1)
    found = {"forward": np.exp(forward), "backward": np.exp(backward), "filtered": softmax(forward, axis=1)}
    found |= {"likelihood": np.exp(evidence), "likelihood_backward": np.exp(logsumexp(forward[-1]))}
    found |= {"log_likelihood": evidence, "posterior": posterior, "posteriors": posterior}
    if model.reestimate:
        pairs = softmax(forward[:-1, :, None] + np.array(links) + backward[1:, None, :], axis=(1, 2))
        emitted = posterior.T @ np.eye(model.emission.shape[1])[np.array(model.observed) - 1]
        for name, counts in (("new_transition", pairs.sum(axis=0)), ("new_emission", emitted)):
            found[name] = counts / counts.sum(axis=1, keepdims=True)
        found |= {"pairs": pairs, "new_initial": posterior[0]}
    return found
