"""A formula as it is worked by hand: one operation at a time, with each result noted down."""

from functools import lru_cache, reduce
from random import Random

from symbayes.formula.doubles import NOTED, TIMES, Compiled, compile_tree
from symbayes.formula.parse import parse
from symbayes.formula.tree import PI, Add, Call, Div, Expr, Mul, Neg, Pow, rebuild

AS_WRITTEN = 0


@lru_cache(maxsize=4096)
def compiled_by_hand(text: str, order: int) -> Compiled:
    """``order`` is AS_WRITTEN, or the seed of another order of terms and factors. The last result is not noted."""
    shuffler = None if order == AS_WRITTEN else Random(f"{order}/{text}")
    return compile_tree(_in_turn(parse(text), shuffler))


def _in_turn(tree: Expr, shuffler: Random | None) -> Expr:
    """The tree with two operands to each sum and product, and a note of every operand that takes working out."""

    def operand(node: Expr) -> Expr:
        return _noted(_in_turn(node, shuffler))

    if isinstance(tree, Add):
        terms = [operand(term) for term in tree.terms]
        return reduce(_plus, shuffler.sample(terms, len(terms)) if shuffler else terms)
    if isinstance(tree, Mul | Div) and shuffler:
        factors, divisors = _factors(tree)
        return _shuffled_product([*map(operand, factors)], [*map(operand, divisors)], shuffler)
    if isinstance(tree, Mul):
        return reduce(_times, map(operand, tree.factors))
    return Neg(_in_turn(tree.arg, shuffler)) if isinstance(tree, Neg) else rebuild(tree, operand)


def _plus(left: Expr, right: Expr) -> Expr:
    return Add((_noted(left), _noted(right)))


def _times(left: Expr, right: Expr) -> Expr:
    return Call(TIMES, (_noted(left), _noted(right)))


def _factors(tree: Expr) -> tuple[list[Expr], list[Expr]]:
    """What a chain of products and quotients multiplies by, and what it divides by."""
    if isinstance(tree, Div):
        factors, divisors = _factors(tree.top)
        return factors, [*divisors, tree.bottom]
    if not isinstance(tree, Mul):
        return [tree], []
    parts = [_factors(factor) for factor in tree.factors]
    return [x for factors, _ in parts for x in factors], [x for _, divisors in parts for x in divisors]


def _shuffled_product(factors: list[Expr], divisors: list[Expr], shuffler: Random) -> Expr:
    """Factors may be matrices, so only neighbours are multiplied. A division may come at any point."""
    while len(factors) > 1 or divisors:
        place = shuffler.randrange(len(factors))
        if divisors and (len(factors) == 1 or shuffler.random() < 0.5):
            factors[place] = Div(_noted(factors[place]), divisors.pop())
        elif place:
            factors[place - 1 : place + 1] = [_times(factors[place - 1], factors[place])]
    return factors[0]


def _noted(tree: Expr) -> Expr:
    if isinstance(tree, Neg):
        return Neg(_noted(tree.arg))
    is_call = isinstance(tree, Call) and tree.function not in (NOTED, "transpose")
    return Call(NOTED, (tree,)) if is_call or isinstance(tree, Add | Div | Pow) or tree == PI else tree
