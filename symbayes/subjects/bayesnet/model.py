"""The keys and the record of a Bayes net with one query."""

from graphlib import CycleError, TopologicalSorter
from math import prod
from typing import Annotated

from msgspec import Meta, Struct, field

from symbayes.errors import InputError
from symbayes.formula.arithmetic import sub
from symbayes.formula.tree import ONE, Add, Matrix, Neg, Num
from symbayes.models.keys import Keys, ModelKeys, Points, Value, Vector
from symbayes.models.model import Model
from symbayes.models.values import Values
from symbayes.wording import brief, phrase

MAX_NODES, MAX_STATES, MAX_NAME = 12, 8, 24
MAX_JOINT = 4096  # the number of ways in which all the nodes together can be


class NodeKeys(Keys):
    name: str
    parents: list[str] = []
    p: Value | Vector | None = None
    states: Annotated[list[str | int], Meta(min_length=2, max_length=MAX_STATES)] | None = None
    table: Points | None = None


class NetKeys(ModelKeys, kw_only=True):
    nodes: Annotated[list[NodeKeys], Meta(min_length=1, max_length=MAX_NODES)] = field(name="node")
    query: str | None = None
    evidence: dict[str, bool | int | str] = {}


KEYS = {"bayes-net": NetKeys}


class Node(Struct, frozen=True):
    """A node with no named ``states`` is true in its first state, and false in its second."""

    name: str
    parents: tuple[int, ...]
    states: tuple[str, ...]
    table: Matrix  # a row for each way that the parents can be, with the last parent changing fastest

    @property
    def size(self) -> int:
        return self.table.shape[1]

    @property
    def symbol(self) -> str:
        return _latex(self.name)

    def being(self, state: int) -> str:
        """Return the LaTeX of the event that the node is in this state."""
        if self.states:
            return f"{self.symbol} = {_latex(self.states[state])}"
        return rf"\neg {self.symbol}" if state else self.symbol


class Net(Model, frozen=True, kw_only=True):
    """Nodes and their states count from 0 here, and from 1 in the names of steps."""

    nodes: tuple[Node, ...]
    order: tuple[int, ...]  # parents before their children
    query: int | None
    evidence: dict[int, int]

    @property
    def choices(self) -> list[tuple[str, str, str]]:
        if self.query is None:
            return []
        node = self.nodes[self.query]
        names = [(state, state) for state in node.states] or [("true", "真"), ("false", "假")]
        return [(f"s_{s + 1}" if node.states else node.being(s), *names[s]) for s in range(node.size)]


def _latex(name: str) -> str:
    if name.isascii() and (name.isdigit() or (name[0].isalpha() and (len(name) == 1 or name[1:].isdigit()))):
        return name if name.isdigit() or len(name) == 1 else f"{name[0]}_{{{name[1:]}}}"
    return rf"\text{{{name}}}"


def _require_name(name: str, earlier: list[str], place: str) -> None:
    """Names are printed inside formulas, so they hold nothing that LaTeX would act on."""
    if len(name) > MAX_NAME or not name.replace(" ", "").replace("-", "").isalnum() or name in earlier:
        raise InputError(phrase("bayesnet.name", name=brief(name), limit=MAX_NAME), place)


def _one_of(name: str, names: list[str], place: str) -> int:
    if name not in names:
        raise InputError(phrase("files.one-of", name=brief(name), choices=", ".join(names)), place)
    return names.index(name)


def read(rule: str, keys: NetKeys, values: Values) -> Net:
    names = [raw.name for raw in keys.nodes]
    sizes = [len(raw.states) if raw.states else 2 for raw in keys.nodes]
    if prod(sizes) > MAX_JOINT:
        raise InputError(phrase("bayesnet.too-large", found=prod(sizes), limit=MAX_JOINT), "node")
    nodes = []
    for k, raw in enumerate(keys.nodes):
        place, states = f"node[{k + 1}]", [str(state) for state in raw.states or ()]
        _require_name(raw.name, names[:k], f"{place}.name")
        for s, state in enumerate(states):
            _require_name(state, states[:s], f"{place}.states")
        parents = tuple(_one_of(parent, names, f"{place}.parents") for parent in raw.parents)
        if len(set(parents)) < len(parents):
            raise InputError(phrase("bayesnet.parent-twice"), f"{place}.parents")
        table = _table(raw, prod(sizes[parent] for parent in parents), values, place)
        nodes.append(Node(raw.name, parents, tuple(states), table))
    try:
        order = tuple(TopologicalSorter({k: node.parents for k, node in enumerate(nodes)}).static_order())
    except CycleError as error:
        raise InputError(phrase("bayesnet.cycle", names=" → ".join(names[k] for k in error.args[1])), "node") from None
    evidence = {}
    for name, value in keys.evidence.items():
        k = _one_of(name, names, "evidence")
        evidence[k] = _state(nodes[k], value, f"evidence.{name}")
    query = None if keys.query is None else _one_of(keys.query, names, "query")
    if query in evidence or (query is None and not evidence):
        raise InputError(phrase("bayesnet.query"), "query")
    return Net(rule=rule, nodes=tuple(nodes), order=order, query=query, evidence=evidence)


def _table(raw: NodeKeys, rows: int, values: Values, place: str) -> Matrix:
    if raw.p is not None and raw.states is None and raw.table is None:
        place, chances = f"{place}.p", values.vector(raw.p, f"{place}.p").entries
        for chance in chances:
            values.probability(chance, place)
        table = Matrix(tuple((p, sub(ONE, p) if isinstance(p, Num) else Add((ONE, Neg(p)))) for p in chances))
    elif raw.p is None and raw.states and raw.table:
        place, table = f"{place}.table", values.rows(raw.table, f"{place}.table")
        table = Matrix((table.entries,)) if table.shape[1] == 1 else table  # A plain list is one row.
        if table.shape[1] != len(raw.states):
            raise InputError(phrase("bayesnet.columns", count=len(raw.states)), place)
        values.row_distributions(table, place)
    else:
        raise InputError(phrase("bayesnet.p-or-table"), place)
    if len(table.rows) != rows:
        raise InputError(phrase("bayesnet.rows", found=len(table.rows), count=rows), place)
    return table


def _state(node: Node, value: bool | int | str, place: str) -> int:
    if node.states:
        return _one_of(str(value).lower() if isinstance(value, bool) else str(value), list(node.states), place)
    return _one_of(str(value).lower(), ["true", "false", "1", "0"], place) % 2
