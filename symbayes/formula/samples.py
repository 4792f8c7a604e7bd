"""Formulas over the samples x_1 … x_n, for any n.

``sum(f)``, ``prod(f)``, ``largest(f)`` and ``smallest(f)`` run over k = 1 … n. Inside them, a name that ends in ``_k``
is the k-th sample. So the sample variance is ``sum((x_k - sum(x_k)/n)^2)/n``.
"""

from collections.abc import Callable, Mapping, Sequence

from symbayes.formula.tree import Add, Call, Expr, Mul, Name, children, number, rebuild

COUNT = "n"
OVER_SAMPLES: dict[str, Callable[[tuple[Expr, ...]], Expr]] = {
    "sum": Add,
    "prod": Mul,
    "largest": lambda terms: Call("max", terms),
    "smallest": lambda terms: Call("min", terms),
}


def is_sample(name: str) -> bool:
    return name.endswith("_k")


def is_over_samples(tree: Expr) -> bool:
    return type(tree) is Call and tree.function in OVER_SAMPLES


def has_free_sample(tree: Expr) -> bool:
    """Return whether a sample's name stands outside every sum and product."""
    if type(tree) is Name:
        return is_sample(tree.id)
    return not is_over_samples(tree) and any(map(has_free_sample, children(tree)))


def written_out(tree: Expr, samples: Mapping[str, Sequence[Expr]]) -> Expr:
    """Write every sum and product term by term. ``samples`` gives the values of x_k, and of y_k if there is one."""
    count = min(map(len, samples.values()))

    def write(node: Expr, values: Mapping[str, Expr]) -> Expr:
        if type(node) is Name:
            return number(count) if node.id == COUNT else values.get(node.id, node)
        if type(node) is Call and node.function in OVER_SAMPLES:
            terms = tuple(write(node.args[0], {name: own[k] for name, own in samples.items()}) for k in range(count))
            return OVER_SAMPLES[node.function](terms) if count > 1 else terms[0]
        return rebuild(node, lambda child: write(child, values))

    return write(tree, {})
