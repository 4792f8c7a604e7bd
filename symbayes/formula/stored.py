"""A formula as it is kept: text on disk, a tree in use, and each made from the other only when asked for."""

from collections.abc import Mapping
from functools import lru_cache

from symbayes.formula.parse import parse
from symbayes.formula.plain import plain
from symbayes.formula.tree import Expr, names

_names = lru_cache(maxsize=8192)(names)


class Formula:
    """A formula in both forms.

    ``symbols`` are the SymPy symbols that a caller used for its names, and are never stored.
    """

    __slots__ = ("_names", "_text", "_tree", "symbols")

    def __init__(self, source: str | Expr, symbols: Mapping[str, object] | None = None) -> None:
        self.symbols = symbols
        self._text = source if isinstance(source, str) else ""
        self._tree = None if isinstance(source, str) else source
        self._names: set[str] | None = None

    @property
    def tree(self) -> Expr:
        if self._tree is None:
            self._tree = parse(self._text)
        return self._tree

    @property
    def text(self) -> str:
        if not self._text and self._tree is not None:
            self._text = plain(self._tree)
        return self._text

    @property
    def names(self) -> set[str]:
        """Return the free names. The set is shared, and must not be changed."""
        if self._names is None:
            self._names = _names(self.tree)
        return self._names

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"
