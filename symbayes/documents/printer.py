"""LaTeX for the formulas of one derivation, with each step's name printed as its label."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from symbayes.derivation.steps import Derivation
from symbayes.documents.display_forms import SIGNS, abridged, may_need_dots
from symbayes.documents.words import word
from symbayes.formula.latex import latex
from symbayes.formula.tree import Expr
from symbayes.wording import Language

_ARGUMENT = re.compile(r"\((x|\\mathbf\{x\})\)$")


def printer_for(derivation: Derivation, lang: Language) -> Callable[[Expr], str]:
    labels = {step.name: step.label for step in derivation.steps} | _words(lang)
    labels |= {f"#{n}": choice.label for n, choice in enumerate(derivation.choices, 1)}
    return _printer(tuple(labels.items()))


@cache
def _words(lang: Language) -> dict[str, str]:
    said = ("and", "or", "tie", "indeterminate", "otherwise")
    return SIGNS | {key: rf"\text{{{word(key, lang)}}}" for key in said}


class _Labels(dict[str, str]):
    """The LaTeX of names. That of "g@p", a function at a point, is g's with p's for its argument."""

    def get(self, name: str, default: Any = None, /) -> Any:
        function, _, point = name.partition("@")
        if function in self and point in self:
            return f"{_ARGUMENT.sub('', self[function])}({self[point]})"
        return super().get(name, default)


@lru_cache(maxsize=32)
def _printer(labels: tuple[tuple[str, str], ...]) -> Callable[[Expr], str]:
    """Return a printer for these labels. The variants of an exercise share it, and many of their formulas."""
    named = _Labels(labels)

    @lru_cache(maxsize=1024)
    def printed(tree: Expr) -> str:
        text = latex(tree, named)
        return latex(abridged(tree), named) if may_need_dots(text) else text

    return printed
