"""What a tree holds. It is found in one pass and kept, since reading and comparing ask it again and again."""

from functools import lru_cache

from symbayes.formula.tree import CHILDREN, TWO, Call, Const, Expr, Integral, Name, Num, Pow, names

_MODEST = 36


class Survey:
    """What one tree holds.

    ``nodes`` go level by level, ``sorts`` are the types with children, ``names`` the free names.

    A tree is ``modest`` if it is short, and holds no number like 1e4000 and no power but a square or two and those of
    e. Exact arithmetic on it is surely cheap.
    """

    __slots__ = ("calls", "decimals", "functions", "modest", "names", "nodes", "sorts")

    def __init__(self, tree: Expr) -> None:
        self.nodes = nodes = [tree]
        self.sorts: set[type] = set()
        self.names: set[str] = set()
        self.calls: list[Call] = []
        self.functions: set[str] = set()
        self.decimals = False
        growth = 0
        for node in nodes:
            if type(node) is Num:
                if node.text:
                    self.decimals = True
                    growth += _MODEST * ("e" in node.text.lower())
            elif type(node) is Name:
                self.names.add(node.id)
            elif type(node) is not Const:
                self.sorts.add(type(node))
                nodes += CHILDREN[type(node)](node)
                if type(node) is Call:
                    self.calls.append(node)
                    self.functions.add(node.function)
                elif type(node) is Pow and type(node.base) is not Const:
                    growth += _MODEST // 3 if node.exponent == TWO else _MODEST
        self.modest = growth + len(nodes) < _MODEST
        if Integral in self.sorts:
            self.names = names(tree)


survey = lru_cache(maxsize=4096)(Survey)
