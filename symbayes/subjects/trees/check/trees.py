"""Trees, against the model's own nodes: their shape by counting, their boxes by sending points down them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from symbayes.derivation.checking import Checks, Claims, Floats, agrees, at, confirmed, floats
from symbayes.formula.choices import holds
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Call, Expr, Group, Num, children, number, vector
from symbayes.subjects.bayes.check.densities import priors
from symbayes.subjects.trees.records import Model, Split


def levels(tree: Expr) -> Iterator[list[Expr]]:
    """Yield the nodes at each depth, from the root down."""
    level = [tree]
    while level:
        yield level
        level = [child for node in level for child in children(node)]


def check_depths(model: Model, claims: Claims) -> Checks:
    """Check that each class has one leaf, and that a sample takes one test at each level that it gets past."""
    shares, tests = priors(model), 0.0
    going = np.ones(len(shares), bool)
    for depth, level in enumerate(levels(claims["tree"])):
        for i in (int(node.value) for node in level if isinstance(node, Num)):
            yield f"depth_{i}", confirmed("trees.by-counting", claims[f"depth_{i}"] == number(depth))
            yield "tree", confirmed("trees.by-counting", bool(going[i - 1]))
            going[i - 1] = False
        tests += shares[going].sum()
    yield "tree", confirmed("trees.by-counting", not going.any())
    yield "expected_tests", agrees("trees.by-counting", claims["expected_tests"], tests)


def check_shape(model: Model, claims: Claims) -> Checks:
    places, height, labels = [0], -1, Counter[int]()
    for level in levels(claims["tree"]):
        nodes = [model.nodes[place] for place in places]
        shape = [len(node.children) or number(node.labels[0]) for node in nodes]
        yield "tree", confirmed("trees.by-counting", shape == [len(children(node)) or node for node in level])
        labels.update(node.labels[0] for node in nodes if not node.children)
        places, height = [child for node in nodes for child in node.children], height + 1
    overlap = Group("{}", tuple(number(i) for i in model.numbers if labels[i] > 1))
    for name, found in (("leaf_count", number(labels.total())), ("height", number(height)), ("overlap", overlap)):
        yield name, confirmed("trees.by-counting", claims[name] == found)
    if "depth_1" in claims:
        yield from check_depths(model, claims)


def paths(model: Model) -> dict[int, list[Split]]:
    """Return for each leaf's place, from left to right, what must hold on the way to it."""
    found: dict[int, list[Split]] = {0: []}
    for place, node in enumerate(model.nodes):
        if node.test:
            above = found.pop(place)
            found |= {node.children[0]: [*above, node.test], node.children[1]: [*above, node.test.opposite]}
    return dict(sorted(found.items()))


def _probes(model: Model, path: list[Split]) -> Floats:
    """Return a point that meets the path's tests if any does, and others moved onto and just past each threshold."""
    inside, moves = np.zeros(model.dimension), []
    for k, name in enumerate(model.features):
        if splits := [split for split in path if split.feature == name]:
            marks = np.array([evaluate(split.threshold) for split in splits])
            trials = np.concatenate([marks, np.nextafter(marks, -np.inf), np.nextafter(marks, np.inf)])
            met = np.all([at(split.relation, model, np.outer(trials, np.ones(len(inside)))) for split in splits], 0)
            inside[k] = trials[met.argmax()]
            moves += [(k, trial) for trial in (*trials, -1e300, 1e300)]
    return np.array([np.where(np.arange(len(inside)) == k, trial, inside) for k, trial in moves])


def _arrivals(model: Model, points: Floats) -> Floats:
    """Return the place of the leaf that each point reaches."""
    places = np.zeros(len(points), int)
    for place, node in enumerate(model.nodes):
        if node.test and (here := places == place).any():
            places[here] = np.where(at(node.test.relation, model, points[here]), *node.children)
    return places.astype(float)


def check_boxes(model: Model, claims: Claims) -> Checks:
    probes = {place: _probes(model, path) for place, path in paths(model).items()}
    points = np.vstack(list(probes.values()))
    reached, start = _arrivals(model, points), 0
    for n, (place, own) in enumerate(probes.items(), 1):
        found, start = reached[start : start + len(own)] == place, start + len(own)
        yield f"box_{n}", confirmed("trees.by-walking", bool((at(claims[f"box_{n}"], model, own) == found).all()))
    classes = np.array([node.labels[0] for node in model.nodes])[reached.astype(int)]
    for i in model.numbers:
        inside = at(claims[f"region_{i}"], model, points)
        yield f"region_{i}", confirmed("trees.by-walking", bool((inside == (classes == i)).all()))


def check_path(model: Model, claims: Claims) -> Checks:
    """Check the path, by finding the one leaf whose tests the observation meets."""
    assert isinstance(model.at, Expr)
    yield "observation", agrees("observation.by-reading", claims["observation"], floats(model.at))
    [(n, place, path)] = [
        (n, place, path)
        for n, (place, path) in enumerate(paths(model).items(), 1)
        if all(holds(reduce(Call("at", (split.relation, model.at)))) for split in path)
    ]
    parents = {child: parent for parent, node in enumerate(model.nodes) for child in node.children}
    above = [place]
    while above[0]:
        above.insert(0, parents[above[0]])
    tests = vector(number(sum(bool(node.test) for node in model.nodes[: here + 1])) for here in above[:-1])
    found = {"path": tests, "path_length": number(len(path)), "leaf": number(n)}
    for name, value in (found | {"decision": number(model.nodes[place].labels[0])}).items():
        if name in claims:
            yield name, confirmed("trees.by-boxes", claims[name] == value)
