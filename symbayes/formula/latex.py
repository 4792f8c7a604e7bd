"""A tree as LaTeX, in the order in which it is written and with no needless bracket."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.matrix_symbols import SHAPES
from symbayes.formula.precedence import OR, PRODUCT, RELATION, SUM, as_decimal, binding, unsigned
from symbayes.formula.samples import is_over_samples
from symbayes.formula.tree import (
    Add,
    Call,
    Const,
    Div,
    Expr,
    Group,
    Integral,
    Logic,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    walk,
)

_GREEK = re.compile(
    "alpha|[bz]?eta|[gG]amma|[dD]elta|epsilon|[tT]heta|iota|kappa|[lL]ambda|mu|nu|[xX]i|[pP]i|rho|[sS]igma|tau|"
    "[pP]hi|chi|[pP]si|[oO]mega"
)
_WORDS = ("and", "or", "tie", "indeterminate", "otherwise")
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_CONSTANTS = {"pi": r"\pi", "e": "e", "inf": r"\infty"}
_FENCES = {
    "abs": (r"\lvert ", r"\rvert "),
    "det": (r"\lvert ", r"\rvert "),
    "norm": (r"\lVert ", r"\rVert "),
    "ceil": (r"\lceil ", r"\rceil "),
    "floor": (r"\lfloor ", r"\rfloor "),
}
_OVER_SAMPLES = {"sum": r"\sum_{k=1}^{n}", "prod": r"\prod_{k=1}^{n}", "largest": r"\max_{k}", "smallest": r"\min_{k}"}
_TALL = re.compile(r"\\sum|\\prod|\\frac|\\begin|\\int|\\left")
_NUMERIC = re.compile(r"[\d.]|\\frac\{[\d.-]")
_RATIO = re.compile(r"(-?)\\frac\{(\d+)\}\{(\d+)\}")
_LOGARITHMS = ("ln", "log2", "log10")
_NESTED = re.compile(r"\([^()]*\)|\{[^{}]*\}|\[[^][]*\]")


def latex(tree: Expr, labels: Mapping[str, str] | None = None) -> str:
    """Print a tree. ``labels`` gives the LaTeX of names, and of words such as "and", "tie" and "otherwise"."""
    used = [(name, labels[name]) for name in _words(tree) if name in labels] if labels else []
    return _printer(tuple(used)).show(tree)


@lru_cache(maxsize=8192)
def _words(tree: Expr) -> tuple[str, ...]:
    """Return all that may have a label in a tree."""
    return (*sorted({node.id for node in walk(tree) if type(node) is Name}), *_WORDS)


@lru_cache(maxsize=1024)
def _printer(labels: tuple[tuple[str, str], ...]) -> "_Printer":
    return _Printer(dict(labels))


@lru_cache(maxsize=256)
def name_latex(name: str) -> str:
    stem, index = re.fullmatch(r"([^\W\d_]*)_?(.*)", name).groups()  # type: ignore[union-attr]
    head = "\\" + stem if _GREEK.fullmatch(stem) else stem if len(stem) == 1 else rf"\mathit{{{stem}}}"
    index = index.replace("_", ",")
    return head + (f"_{index}" if len(index) == 1 else f"_{{{index}}}" if index else "")


def number_latex(text: str) -> str:
    digits, _, exponent = text.lower().partition("e")
    if not exponent:
        return digits
    return ("" if digits == "1" else digits + r" \times ") + f"10^{{{int(exponent)}}}"


def _number(node: Num) -> str:
    if digits := node.text or as_decimal(node.value):
        return digits if digits.isdigit() else number_latex(digits)
    top, bottom = node.value.as_integer_ratio()
    return "-" * (top < 0) + rf"\frac{{{Decimal(abs(top))}}}{{{Decimal(bottom)}}}"


def fenced(text: str, left: str = "(", right: str = ")") -> str:
    return rf"\left{left}{text}\right{right}" if _TALL.search(text) else left + text + right


@lru_cache(maxsize=4096)
def _outline(label: str) -> str:
    """Return a label without what it holds in brackets."""
    while (shorter := _NESTED.sub("\0", label)) != label:
        label = shorter
    return label


class _Printer:
    def __init__(self, labels: Mapping[str, str]) -> None:
        self.labels = labels

    def word(self, word: str) -> str:
        return self.labels.get(word) or rf"\text{{{word}}}"

    def inside(self, node: Expr, level: int) -> str:
        text = self.show(node)
        compound = type(node) is Name and node.id in self.labels and re.search("[-+]", _outline(text))
        return fenced(text) if (SUM if compound else binding(node)) < level else text

    def listed(self, items: tuple[Expr, ...]) -> str:
        return r",\ ".join(self.inside(item, OR) for item in items)

    @lru_cache(maxsize=8192)  # noqa: B019 - printers are kept anyway, and documents repeat most of their formulas
    def show(self, node: Expr) -> str:
        if type(node) is Num:
            return _number(node)
        if type(node) is Name:
            return self.labels.get(node.id) or name_latex(node.id)
        if type(node) is Mul:
            return self.product(node)
        if type(node) is Add:
            return self.inside(node.terms[0], SUM) + "".join(map(self.signed, node.terms[1:]))
        if type(node) is Div:
            return rf"\frac{{{self.show(node.top)}}}{{{self.show(node.bottom)}}}"
        if type(node) is Neg:
            return "-" + self.inside(node.arg, PRODUCT)
        if type(node) is Pow:
            return self.raised(node.base, self.exponent(node.exponent))
        return self.call(node) if type(node) is Call else self.other(node)

    def other(self, node: Expr) -> str:
        match node:
            case Const(name):
                return _CONSTANTS.get(name) or self.word(name)
            case Integral(body, variable, low, high):
                limits = f"_{{{self.show(low)}}}^{{{self.show(high)}}}"
                return rf"\int{limits} {self.inside(body, PRODUCT)}\,d{name_latex(variable)}"
            case Matrix(rows):
                cells = r" \\ ".join(" & ".join(map(self.show, row)) for row in rows)
                return rf"\begin{{pmatrix}} {cells} \end{{pmatrix}}"
            case Group("{}", items):
                return fenced(self.listed(items), r"\lbrace ", r"\rbrace ") if items else r"\emptyset"
            case Group(brackets, items):
                return fenced(self.listed(items), *brackets) if brackets else self.listed(items)
            case Relation((first, *others), signs):
                links = zip(signs, others, strict=True)
                return self.inside(first, SUM) + "".join(
                    f" {_SIGNS.get(sign, sign)} {self.inside(side, SUM)}" for sign, side in links
                )
            case Logic(op, parts):
                return rf"\ {self.word(op)}\ ".join(self.inside(part, RELATION) for part in parts)
        raise TypeError(node)

    def signed(self, term: Expr) -> str:
        if type(term) is Neg:
            return " - " + self.inside(term.arg, PRODUCT)
        if type(term) is Add and unsigned(term.terms[0])[0]:
            return "".join(map(self.signed, term.terms))
        minus, rest = unsigned(term)
        return " - " + self.inside(rest, PRODUCT) if minus else " + " + self.inside(rest, SUM)

    def product(self, node: Mul) -> str:
        minus, rest = unsigned(node)
        if minus or not isinstance(rest, Mul):
            return "-" * minus + self.inside(rest, PRODUCT)
        result, last, before = "", "", rest.factors[0]
        for n, factor in enumerate(rest.factors, 1):
            text = self.inside(factor, PRODUCT)
            text = fenced(text) if is_over_samples(factor) and n < len(rest.factors) else text
            # A number after anything, a fraction after a number and anything after "ln 4" or 0 need the sign written.
            numeric = _NUMERIC.match(text) or (text.startswith(r"\frac") and result[-1:].isdigit())
            if not result or (result == "1" and not numeric):
                result = text
            else:
                dotted = self.open_ended(before) or (text.startswith(r"\frac") and last.startswith(r"\frac"))
                result += (r" \times " if numeric or result == "0" else r" \cdot " if dotted else " ") + text
            last, before = text, factor
        return result

    def open_ended(self, node: Expr) -> bool:
        """Return whether a factor would seem to take in the next one."""
        if type(node) is Mul:
            return self.open_ended(node.factors[-1])
        if type(node) is Call:
            return node.function in _LOGARITHMS and len(node.args) == 1 and self.unbracketed(node.args[0])
        return type(node) is Integral

    def unbracketed(self, arg: Expr) -> bool:
        """Return whether a logarithm's argument needs no brackets."""
        match arg:
            case Num() | Name() | Const() | Div() | Call("det" | "abs" | "norm" | "sqrt"):
                return not re.search(r"[-+]|\\times|\^", _outline(self.show(arg)))
        return False

    def exponent(self, node: Expr) -> str:
        """Print an exponent. A fraction of whole numbers gets a slash, which is easier to read in small type."""
        return f"{found[1]}{found[2]}/{found[3]}" if (found := _RATIO.fullmatch(text := self.show(node))) else text

    def raised(self, base: Expr, exponent: str) -> str:
        text = self.show(base)
        return (text if self.whole(base, text) else fenced(text)) + f"^{{{exponent}}}"

    def whole(self, node: Expr, text: str) -> bool:
        """Return whether a power or a factorial can follow with no brackets."""
        match node:
            case Num():
                return bool(re.fullmatch(r"[\d.]+", text))
            case Name():
                return not re.search(r"[-+^/]|\\frac|\\ln|\0[^\0_]", _outline(text))
        return type(node) in (Const, Matrix, Group) or (type(node) is Call and node.function in (*_FENCES, *SHAPES))

    def call(self, node: Call) -> str:
        match node.function, node.args:
            case "sqrt", (arg,):
                return rf"\sqrt{{{self.show(arg)}}}"
            case "det", (Matrix() as matrix,):
                return self.show(matrix).replace("pmatrix", "vmatrix")
            case function, (arg,) if function in _FENCES:
                return fenced(self.show(arg), *_FENCES[function])
            case "sum", (Call("cases", (condition, Num(value=1), Num(value=0))),):
                return rf"\operatorname{{count}}{fenced(self.show(condition))}"
            case function, (arg,) if function in _OVER_SAMPLES:
                return f"{_OVER_SAMPLES[function]} {self.inside(arg, PRODUCT)}"
            case "vec" | "mat", (Name(name),):
                letter, below, index = name_latex(name).partition("_")
                return rf"\{'mathbf' if len(letter) == 1 else 'boldsymbol'}{{{letter}}}{below}{index}"
            case "transpose", (arg,):
                return self.raised(arg, "T")
            case "inv", (arg,):
                return self.raised(arg, "-1")
            case "factorial", (arg,):
                text = self.show(arg)
                return (text if self.whole(arg, text) else fenced(text)) + "!"
            case "entry", (whole, *place):
                return self.indexed(whole, ",".join(map(self.show, place)))
            case "row" | "column" as function, (whole, place):
                return self.indexed(
                    whole, rf"{self.show(place)},\cdot" if function == "row" else rf"\cdot,{self.show(place)}"
                )
            case "stack" | "rows" | "columns" as function, args:
                cells = [self.raised(arg, "T") if function == "rows" else self.show(arg) for arg in args]
                return (
                    r"\begin{pmatrix} " + (" & " if function == "columns" else r" \\ ").join(cells) + r" \end{pmatrix}"
                )
            case "hadamard", (left, right):
                return fenced(rf"{self.inside(left, PRODUCT)} \circ {self.inside(right, PRODUCT)}")
            case "exp", (arg,):
                text = self.exponent(arg)
                return rf"\exp{fenced(text)}" if _TALL.search(text) or len(text) > 30 else f"e^{{{text}}}"
            case "at", (formula, point):
                feature = r"\mathbf{x}" if isinstance(point, Matrix) else "x"
                return rf"\left.{self.inside(formula, PRODUCT)}\right|_{{{feature} = {self.point(point)}}}"
            case "cases", (*args, last):
                rows = [f"{self.show(args[n + 1])}, & {self.show(args[n])}" for n in range(0, len(args) - 1, 2)]
                rows.append(f"{self.show(last)}, & {self.word('otherwise')}")
                return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
            case "argmax" | "argmin", args:
                return rf"\arg\{node.function[3:]}" + fenced(self.listed(args), r"\lbrace ", r"\rbrace ")
            case function, (arg,) if function in _LOGARITHMS and self.unbracketed(arg):
                return f"{FUNCTIONS[function].latex} {self.show(arg)}"
        command = FUNCTIONS[node.function].latex if node.function in FUNCTIONS else rf"\operatorname{{{node.function}}}"
        bare = len(node.args) == 1 and type(node.args[0]) is Matrix  # A matrix has its own brackets.
        return command + (self.show(node.args[0]) if bare else fenced(self.listed(node.args)))

    def indexed(self, whole: Expr, place: str) -> str:
        text = self.show(whole)
        bare = isinstance(whole, Matrix) or (isinstance(whole, Name) and not re.search(r"[-+_^]", _outline(text)))
        return (text if bare else fenced(text, "[", "]")) + f"_{{{place}}}"

    def point(self, point: Expr) -> str:
        return fenced(self.listed(point.entries)) if isinstance(point, Matrix) else self.show(point)
