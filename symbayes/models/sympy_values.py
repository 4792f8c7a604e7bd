"""A model that holds SymPy's expressions, numbers, matrices and random variables, as plain data."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy

from symbayes.errors import InputError, within
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.exact import from_sympy
from symbayes.formula.parse import Unreadable, parse_authored
from symbayes.formula.plain import plain
from symbayes.formula.tree import Name, names, substitute
from symbayes.wording import phrase

# Written after a symbol's name, the condition that each of SymPy's assumptions stands for.
_SIGNS = {"is_negative": "< 0", "is_nonnegative": ">= 0", "is_nonpositive": "<= 0"}
_X = sympy.Symbol("x")


def without_sympy(model: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the model with text for each SymPy value, and the caller's symbols by the names that they have in it.

    A symbol's sign, where SymPy knows it, joins ``positive`` or ``assume``.
    """
    reader = _Reader()
    try:
        data = reader.data(model, "")
    except RecursionError:
        raise InputError(phrase("models.too-nested")) from None
    if reader.variable is not None:
        reader.symbols["x"] = reader.variable
    for name, symbol in reader.symbols.items():
        if not re.fullmatch(r"x([1-9]\d*)?", name):
            stated = [f"{name} {sign}" for fact, sign in _SIGNS.items() if getattr(symbol, fact)]
            key, added = ("positive", [name]) if symbol.is_positive else ("assume", stated[:1])
            if added and isinstance(listed := data.get(key) or [], list):
                data[key] = [*listed, *added]
    return data, reader.symbols


class _Reader:
    def __init__(self) -> None:
        self.symbols: dict[str, Any] = {}
        self.names: dict[str, str] = {}  # from SymPy's name to ours
        self.variable: Any = None  # the symbol in which the caller wrote a density

    def data(self, value: Any, place: str) -> Any:
        if isinstance(value, Mapping):
            given = {**value, **self.density(value, f"{place}.density".lstrip("."))} if "density" in value else value
            return {key: self.data(item, f"{place}.{key}".lstrip(".")) for key, item in given.items()}
        if isinstance(value, sympy.MatrixBase):
            flat = 1 in value.shape if place.endswith(("mean", "at")) else value.cols == 1 and not place.endswith("cov")
            value = list(value) if flat else value.tolist()
        elif isinstance(value, sympy.Interval):
            value = [value.start, value.end]
        elif isinstance(value, np.ndarray) and value.dtype == object:
            value = value.tolist()
        if isinstance(value, list | tuple | sympy.Tuple):
            return [self.data(item, f"{place}[{n}]") for n, item in enumerate(value, 1)]
        if not isinstance(value, sympy.Basic):
            return value
        with within(place):
            return int(value) if value.is_Integer else self.text(value)

    def density(self, table: Mapping[str, Any], place: str) -> dict[str, Any]:
        """Return the table's density as a formula in x, with the support of a distribution from sympy.stats."""
        density = table["density"]
        if not isinstance(density, sympy.Basic):
            if callable(density) or hasattr(density, "pdf"):
                raise InputError(phrase("models.python-density"), place)
            return {}
        distribution = getattr(getattr(density, "pspace", None), "distribution", density)
        if hasattr(distribution, "pdf") and isinstance(getattr(distribution, "set", None), sympy.Interval):
            return {"density": distribution.pdf(_X), "support": table.get("support", distribution.set)}
        if any(hasattr(part, "pspace") or hasattr(part, "pdf") for part in sympy.preorder_traversal(density)):
            raise InputError(phrase("models.sympy-variable"), place)
        if (variable := _variable_of(density, table, place)) is not None:
            self.variable = variable
            density = (density.expr if isinstance(density, sympy.Lambda) else density).xreplace({variable: _X})
        # Where no piece applies, a density is zero.
        return {"density": density.replace(sympy.Piecewise, lambda *pieces: sympy.Piecewise(*pieces, (0, True)))}

    def text(self, value: Any) -> str:
        try:
            tree = from_sympy(value)
        except Undefined:
            raise InputError(phrase("models.sympy-value", value=str(value)[:200])) from None
        ours = {symbol.name: self.name(symbol) for symbol in sympy.ordered(value.free_symbols)}
        text = plain(substitute(tree, {theirs: Name(name) for theirs, name in ours.items()}))
        try:
            read_back = names(parse_authored(text))
        except Unreadable as error:
            raise InputError(error.cause) from None
        if read_back != set(ours.values()):
            raise InputError(phrase("models.sympy-value", value=str(value)[:200]))
        return text

    def name(self, symbol: Any) -> str:
        r"""Return the name that our notation reads in the symbol's own, such as mu1 in \mu_1; or else a new one."""
        if symbol.name not in self.names:
            spellings = (symbol.name, *(f"c{n}" for n in range(len(self.symbols) + 1, 2 * len(self.symbols) + 3)))
            name = next(name for name in map(_as_name, spellings) if name and name not in self.symbols)
            self.names[symbol.name], self.symbols[name] = name, symbol
        return self.names[symbol.name]


def _as_name(spelling: str) -> str | None:
    try:
        tree = parse_authored(spelling)
        return tree.id if isinstance(tree, Name) and parse_authored(tree.id) == tree else None
    except Unreadable:
        return None


def _variable_of(density: Any, table: Mapping[str, Any], place: str) -> Any:
    """Return the symbol that is the feature: a Lambda's own, or x, or the only one that can be no parameter."""
    if isinstance(density, sympy.Lambda):
        return density.variables[0] if len(density.variables) == 1 else None
    rest = set(re.findall(r"\w+", f"{table.get('support')} {table.get('normalise')}"))
    named_x = [symbol for symbol in density.free_symbols if symbol.name == "x"]
    free = named_x[:1] or [symbol for symbol in density.free_symbols if symbol.name not in rest]
    if len(free) > 1:
        raise InputError(phrase("models.which-variable", names=", ".join(sorted(map(str, free)))), place)
    return free[0] if free else None
