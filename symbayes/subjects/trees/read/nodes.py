"""The nodes of a tree, held to the definition of a classification tree."""

from collections import Counter
from collections.abc import Collection, Sequence

from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.formula.affine import row_of
from symbayes.formula.arithmetic import div, neg, sub
from symbayes.formula.choices import order
from symbayes.formula.tree import ZERO, Relation, names
from symbayes.models.linear import require_linear
from symbayes.models.model import Pattern
from symbayes.models.values import Values, is_feature
from symbayes.subjects.trees.records import Node, NodeKeys, Split, TreeKeys
from symbayes.wording import phrase

MAX_NODES = 500  # that are not leaves
MAX_DEPTH = 64
MAX_CHANCES = 1000  # leaves times classes, where each needs an integral

Labels = tuple[int, ...]


def read_tree(keys: TreeKeys, classes: Sequence[Pattern], values: Values) -> tuple[Node, ...]:
    raws = {f"node[{n}]": raw for n, raw in enumerate(keys.node or (), 1)} | ({"tree": keys.tree} if keys.tree else {})
    if not raws:
        raise InputError(phrase("models.key-needed", rule="tree"), "node")
    _require_few(len(raws))
    if not any(raw.labels or raw.split for raw in raws.values()):
        nodes = _Tests(raws, classes, values).nodes
    elif keys.at is not None or classes[0].family:
        raise InputError(phrase("models.labels-have-no-tests"), "class" if keys.at is None else "at")
    else:
        nodes = _of_labels(raws, classes)
    leaves = Counter(node.labels[0] for node in nodes if not node.children)
    for i in range(1, len(classes) + 1):
        if not leaves[i]:
            raise InputError(phrase("models.tree-class-lost", label=i), "node")
        if leaves[i] > 1 and keys.overlap is False:
            raise InputError(phrase("models.tree-overlap", label=i, found=leaves[i]), "overlap")
    if classes[0].family and leaves.total() * len(classes) > MAX_CHANCES:
        raise InputError(phrase("models.many-chances", limit=MAX_CHANCES), "node")
    return tuple(nodes)


def _require_few(count: int) -> None:
    if count > MAX_NODES:
        raise InputError(phrase("models.many-nodes", limit=MAX_NODES), "node")


def _require_keys(raw: NodeKeys, needed: Collection[str], place: str) -> None:
    for key in ("test", "yes", "no", "labels", "split"):
        if (getattr(raw, key) is None) == (key in needed):
            raise InputError(
                phrase("files.missing-key", key=key) if key in needed else phrase("models.mixed-nodes"), place
            )


def _class(label: int | str, classes: Sequence[Pattern], place: str, others: Collection[str] = ()) -> int:
    """Return a class's number, from its name or its number."""
    text = str(label)
    for i, pattern in enumerate(classes, 1):
        if label and label in (pattern.name, pattern.name_zh):
            return i
    if text in map(str, range(1, len(classes) + 1)):
        return int(text)
    raise unknown("models.unknown-branch", text, [*others, *(pattern.name for pattern in classes)], place)


class _Tests:
    """A binary tree of tests on single features."""

    def __init__(self, raws: dict[str, NodeKeys], classes: Sequence[Pattern], values: Values) -> None:
        self.raws, self.classes, self.values = raws, classes, values
        self.named: dict[str, str] = {}
        for place, raw in raws.items():
            taken = any(raw.name in (pattern.name, pattern.name_zh) for pattern in classes)
            if raw.name and (taken or self.named.setdefault(raw.name, place) != place):
                raise InputError(phrase("models.node-name", name=raw.name), f"{place}.name")
        self.nodes: list[Node] = []
        self.seen: set[str] = set()
        children = {self.named.get(name) for raw in raws.values() for name in _branch_names(raw)}
        root = next((place for place in raws if place not in children), None)
        if root is None:
            raise InputError(phrase("models.tree-no-root"), "node")
        self._grow(raws[root], root, 1)
        for place in raws:
            if place not in self.seen:
                raise InputError(phrase("models.tree-two-roots", other=root), place)

    def _grow(self, raw: NodeKeys, place: str, depth: int) -> int:
        _require_keys(raw, ("test", "yes", "no"), place)
        if depth > MAX_DEPTH:
            raise InputError(phrase("models.deep-tree", limit=MAX_DEPTH), place.partition(".")[0])
        if place in self.seen:
            raise InputError(phrase("models.tree-two-parents"), place)
        self.seen.add(place)
        _require_few(len(self.seen))
        here, test = len(self.nodes), _split(raw.test or "", self.values, f"{place}.test")
        self.nodes.append(Node(()))
        children = tuple(self._branch(getattr(raw, key), f"{place}.{key}", depth + 1) for key in ("yes", "no"))
        labels = {label for child in children for label in self.nodes[child].labels}
        self.nodes[here] = Node(tuple(sorted(labels)), children, test)
        return here

    def _branch(self, branch: int | str | NodeKeys, place: str, depth: int) -> int:
        if isinstance(branch, NodeKeys):
            return self._grow(branch, place, depth)
        if isinstance(branch, str) and branch in self.named:
            return self._grow(self.raws[self.named[branch]], self.named[branch], depth)
        self.nodes.append(Node((_class(branch, self.classes, place, self.named),)))
        return len(self.nodes) - 1


def _branch_names(raw: NodeKeys) -> list[str]:
    found, stack = [], [raw.yes, raw.no]
    while stack:
        branch = stack.pop()
        if isinstance(branch, NodeKeys):
            stack += branch.yes, branch.no
        elif isinstance(branch, str):
            found.append(branch)
    return found


def _split(text: str, values: Values, place: str) -> Split:
    """Read a test, and solve it for its feature."""
    test = values.formula(text, place)
    used = list(filter(is_feature, names(test)))
    if isinstance(test, Relation) and len(used) == 1 and test.signs in (("<",), ("<=",), (">",), (">=",)):
        gap = sub(*test.sides)
        require_linear(gap, values, place, boundary=True)
        weight, constant = row_of(gap, used)
        if not names(weight):
            if order(weight, ZERO) > 0:
                return Split(used[0], test.signs[0], div(neg(constant), weight))
            return Split(used[0], test.signs[0].translate(str.maketrans("<>", "><")), div(constant, neg(weight)))
    raise InputError(phrase("models.not-a-test", text=text), place)


def _of_labels(raws: dict[str, NodeKeys], classes: Sequence[Pattern]) -> list[Node]:
    """Read a general tree. A node is known by its labels, and a subset with one label is a leaf."""

    def read(labels: Sequence[int | str], place: str) -> Labels:
        return tuple(sorted({_class(label, classes, place) for label in labels}))

    splits: dict[Labels, list[Labels]] = {}
    places: dict[Labels, str] = {}
    for place, raw in raws.items():
        leaf = raw.labels is not None and len(raw.labels) == 1 and not raw.split
        _require_keys(raw, ("labels",) if leaf and raw.split is None else ("labels", "split"), place)
        labels = read(raw.labels or (), f"{place}.labels")
        if places.setdefault(labels, place) != place and not leaf:
            raise InputError(phrase("models.tree-same-labels", labels=_shown(labels)), f"{place}.labels")
        splits[labels] = [read(subset, f"{place}.split") for subset in raw.split or ()]
        if not leaf:
            _require_split(labels, splits[labels], f"{place}.split")
    nodes: list[Node] = []

    def grow(labels: Labels, parent: str) -> int:
        if len(labels) > 1 and labels not in splits:
            raise InputError(phrase("models.tree-unsplit", labels=_shown(labels)), f"{parent}.split")
        here = len(nodes)
        nodes.append(Node(labels))
        nodes[here] = Node(labels, tuple(grow(subset, places[labels]) for subset in splits.get(labels, ())))
        return here

    grow(_root(splits, places), "")
    return nodes


def _require_split(labels: Labels, subsets: list[Labels], place: str) -> None:
    if len(subsets) < 2:
        raise InputError(phrase("models.tree-one-subset"), place)
    for subset in subsets:
        if not set(subset) <= set(labels):
            raise InputError(phrase("models.tree-not-subset", labels=_shown(subset), parent=_shown(labels)), place)
        if subset == labels or subsets.count(subset) > 1:
            raise InputError(phrase("models.tree-same-labels", labels=_shown(subset)), place)
    for label in sorted(set(labels).difference(*subsets)):
        raise InputError(phrase("models.tree-class-dropped", label=label), place)


def _root(splits: dict[Labels, list[Labels]], places: dict[Labels, str]) -> Labels:
    """Return the one node that is no node's subset. There is one, since subsets are smaller than their parents."""
    children: set[Labels] = set()
    for labels, subsets in splits.items():
        for subset in subsets:
            if len(subset) > 1 and subset in children:
                raise InputError(phrase("models.tree-same-labels", labels=_shown(subset)), f"{places[labels]}.split")
            children.add(subset)
    root, *orphans = sorted((labels for labels in splits if labels not in children), key=len, reverse=True)
    for labels in orphans:
        if holders := [other for other in splits if set(labels) < set(other)]:
            cause = phrase("models.tree-not-a-child", labels=_shown(labels), parent=_shown(min(holders, key=len)))
            raise InputError(cause, f"{places[labels]}.labels")
        raise InputError(phrase("models.tree-two-roots", other=places[root]), places[labels])
    return root


def _shown(labels: Labels) -> str:
    return "{" + ", ".join(map(str, labels)) + "}"
