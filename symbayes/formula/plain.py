"""A tree as plain text, with every ``*`` written. ``parse`` reads it back to the same value."""

from decimal import Decimal

from symbayes.formula import shape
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
)


def plain(tree: Expr, *, fractions: bool = False) -> str:
    """``fractions`` writes 1.4 as 7/5, for readers that would take a decimal as inexact."""

    def digits(node: Num) -> str:
        text = None if fractions and node.value.denominator > 1 else node.text or shape.as_decimal(node.value)
        if node.value.denominator == 1 and (fractions or not text):
            return str(Decimal(node.value.numerator))
        return text or f"{Decimal(node.value.numerator)}/{Decimal(node.value.denominator)}"

    def inside(node: Expr, level: int) -> str:
        text = show(node)
        binding = shape.binding(node)
        if isinstance(node, Num) and ("/" in text or "e" in text):
            binding = min(binding, shape.PRODUCT)
        return f"({text})" if binding < level else text

    def listed(items: tuple[Expr, ...]) -> str:
        return ", ".join(inside(item, shape.OR) for item in items)

    def signed(term: Expr) -> str:
        minus, rest = shape.unsigned(term)
        return f" - {inside(rest, shape.PRODUCT)}" if minus else f" + {inside(rest, shape.SUM)}"

    def show(node: Expr) -> str:
        match node:
            case Num():
                return digits(node)
            case Name(name) | Const(name):
                return name
            case Add((first, *others)):
                return inside(first, shape.SUM) + "".join(map(signed, others))
            case Neg() | Mul():
                minus, rest = shape.unsigned(node)
                if minus:
                    return "-" + inside(rest, shape.PRODUCT)
                return "*".join(inside(f, shape.PRODUCT) for f in rest.factors) if isinstance(rest, Mul) else show(rest)
            case Div(top, bottom):
                return f"{inside(top, shape.PRODUCT)}/{inside(bottom, shape.POWER)}"
            case Pow(base, exponent):
                return f"{inside(base, shape.ATOM)}^{inside(exponent, shape.ATOM)}"
            case Call(function, args):
                return f"{function}({listed(args)})"
            case Integral(body, variable, low, high):
                return f"integral({listed((body, Name(variable), low, high))})"
            case Matrix(rows):
                column = node.shape[1] == 1
                return f"[{listed(node.entries) if column else ', '.join(f'[{listed(row)}]' for row in rows)}]"
            case Group(brackets, items):
                return brackets[:1] + listed(items) + brackets[1:]
            case Relation((first, *others), signs):
                links = (f" {sign} {inside(side, shape.SUM)}" for sign, side in zip(signs, others, strict=True))
                return inside(first, shape.SUM) + "".join(links)
            case Logic(op, parts):
                return f" {op} ".join(inside(part, shape.RELATION) for part in parts)
        raise TypeError(node)

    return show(tree)
