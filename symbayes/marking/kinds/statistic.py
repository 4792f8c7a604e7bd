"""A formula over the samples x_1 … x_n, such as an estimator: right if it is the key's function for every n."""

import re
from collections.abc import Iterator
from contextlib import suppress
from math import isclose, isfinite

from msgspec.structs import replace

from symbayes.formula.notation import blank
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import authored
from symbayes.formula.samples import COUNT, OVER_SAMPLES, has_free_sample, is_over_samples, is_sample, written_out
from symbayes.formula.survey import survey
from symbayes.formula.tokens import Unreadable
from symbayes.formula.tree import Call, Expr, Mul, Name, Num, Pow, children, names, number, rebuild, substitute, walk
from symbayes.marking.budget import spend
from symbayes.marking.expressions import same_item
from symbayes.marking.kinds.base import AnswerKind
from symbayes.marking.records import RIGHT, Answer, Grade, Question, Readings, unfit
from symbayes.marking.scalars import scalar
from symbayes.wording import Phrase, phrase

SIZES = (2, 3, 5)  # The numbers of samples for which both formulas are written out in full.
MANY = 12  # This many samples are tried too, as copies of two.
MAX_SIZE, MAX_SINGLED_OUT = 10**6, 4
MAX_OPERATORS = 8
_TRIAL = (1, 2, 6)

_INDEX = r"(?:_ *\{ *[ijk] *\}|_ *[ijk](?![a-z])|[ᵢⱼₖ]|\^ *\{? *\( *[ijk] *\) *\}?|\[[ijk]\]|\([ijk]\)|[ijk](?![a-w]))"
_LOWER = (
    r"(?: *_ *[{(] *[ijk] *(?:= *1 *)?[})]| *_ *[ijk](?:=1)?|[ᵢⱼₖ](?:₌₁)?| *\( *[ijk] *= *1 *(?:\.\.|to|,) *n *\))?"
)
_UPPER = r"(?: *\^ *(?:[{(] *n *[})]|n)|ⁿ)?"
_PROGRAM_RANGE = re.compile(r", *(?:\( *[ijk] *, *1 *, *n *\)|[ijk] *, *1 *, *n|[ijk] *= *1 *\.\. *n)(?= *\))")
_SIGNS = (
    (re.compile(rf"(?:Σ|\\sum|(?<![A-Za-z])[sS]um(?! *\()){_LOWER}{_UPPER}"), "⅀"),
    (re.compile(rf"(?:[Π∏]|\\prod|(?<![A-Za-z])[pP]rod(?:uct)?(?!uct| *\()){_LOWER}{_UPPER}"), "∏"),
    (re.compile(r"(?<![A-Za-z])Sum(?= *\()"), "sum"),
    (re.compile(r"(?<![A-Za-z])(?:Prod|[pP]roduct)(?= *\()"), "prod"),
)
_OTHER_LIMITS = re.compile(r"[⅀∏] *[_^]")
_OVER_SAMPLES = re.compile(r"(?:[Σ∑Π∏]|sum|prod)(?!_\{\w=\d+\}\^\{?\d).*x_\{?[ik]|x[\u0304\u0305]|\\bar\{?x")
_DOTS = r"(?:\.{3}|…{1,2}|⋯|\\[cl]?dots)"
_EXTREME = re.compile(r"\\?(max|min)(?: *_ *(?:\{[^{}]*\}|[ijk]))?")
_EXTREMES = {"max": "largest", "min": "smallest"}


class StatisticKind(AnswerKind):
    name = "statistic"
    examples = ("sum(x_k^3)/(7*n)", "19 - sum(ln(x_k))", "7*prod(x_k)", "max(x_k) + 19")

    def read(self, text: str, question: Question) -> Answer:
        question = _with_samples(question)
        return super().read(_in_grammar(text, question), question)

    def read_line(self, text: str, question: Question) -> Readings:
        """``sum(x_k - m)^2`` may be the square of the sum, or the sum of the squares."""
        found = super().read_line(text, question)
        if "sum(" in text and re.search(r"\) *(?:\^|\*\*|[²³])", text):
            with suppress(Unreadable):
                found += super().read_line(_bracketed_term_first(text), question)
        return tuple(dict.fromkeys(found))

    def shape(self, tree: Expr, question: Question) -> Expr:
        operators = [node for node in walk(tree) if is_over_samples(node)]
        if len(operators) > MAX_OPERATORS:
            raise unfit("many-sums", limit=MAX_OPERATORS)
        if has_free_sample(tree) or any(len(children(node)) > 1 for node in operators):
            raise unfit("not-statistic")
        scalar(_for_samples(tree, _with_samples(question), (1, 1)), question)
        return tree

    def claims_text(self, key: str, question: Question) -> bool:
        return "x" in key and bool(_OVER_SAMPLES.search(key))

    def parse_key(self, text: str, question: Question) -> Expr:
        question = _with_samples(replace(question, variables=question.variables or ("y_k",)))
        return authored(self.split(_in_grammar(text, question), question)[-1], question.variables)

    def best(self, line: Readings, question: Question, key: Expr) -> tuple[Grade, Expr]:
        return super().best(line, _with_samples(question), key)

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        question, worst = _with_samples(question), RIGHT
        for copies in _trials(reading, key):
            typed, true = (_for_samples(tree, question, copies) for tree in (reading, key))
            worst = min(worst, same_item(typed, true, _question_for_samples(question, copies)))
            if not worst:
                break
        return worst

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        if names(reading) | names(key) <= {"x_k", COUNT}:
            typed, true = (evaluate(written_out(tree, {"x_k": list(map(number, _TRIAL))})) for tree in (reading, key))
            if isfinite(typed + true) and not isclose(typed, true, rel_tol=0.01):
                return phrase("marking.fails-on-samples", samples=", ".join(map(str, _TRIAL)), value=f"{typed:.4g}")
        return phrase("marking.try-samples")


def _with_samples(question: Question) -> Question:
    return replace(
        question, variables=tuple(dict.fromkeys((*question.variables, *sorted(names(question.key)), "x_k", COUNT)))
    )


def _each(name: str, size: int) -> list[str]:
    return [f"{name}{k}" for k in range(1, size + 1)] if is_sample(name) else [name]


def _trials(answer: Expr, key: Expr) -> Iterator[tuple[int, ...]]:
    """Yield how many copies there are of each distinct sample.

    A formula can single out a value of n only by holding it, so n is also put at and past the numbers that it holds.
    """
    # Each order of the samples is a piece of a maximum, and five samples have too many.
    extremes = any(not survey(tree).functions.isdisjoint(_EXTREMES.values()) for tree in (answer, key))
    yield from ((1,) * size for size in (SIZES[:-1] if extremes else SIZES))
    held = (int(abs(node.value)) for node in set(walk(answer)) ^ set(walk(key)) if type(node) is Num)
    singled_out = sorted({size for size in held if 3 < size < MAX_SIZE})[-MAX_SINGLED_OUT:]
    for size in sorted({MANY, *singled_out, max(singled_out, default=MANY - 1) + 1}):
        yield size // 3, size - size // 3


def _for_samples(tree: Expr, question: Question, copies: tuple[int, ...]) -> Expr:
    """Write the formula out for distinct samples, each of which occurs so many times."""
    spend(len(walk(tree)) * len(copies) ** _nesting(tree))
    samples = list(filter(is_sample, question.variables))

    def write(node: Expr, k: int) -> Expr:
        if type(node) is Name:
            return number(sum(copies)) if node.id == COUNT else Name(f"{node.id}{k}") if node.id in samples else node
        if not (type(node) is Call and is_over_samples(node)):
            return rebuild(node, lambda child: write(child, k))
        terms = (_repeated(node.function, write(node.args[0], n), times) for n, times in enumerate(copies, 1))
        return OVER_SAMPLES[node.function](tuple(terms))

    return write(tree, 0)


def _repeated(function: str, term: Expr, times: int) -> Expr:
    if times == 1 or function in _EXTREMES.values():
        return term
    return Mul((number(times), term)) if function == "sum" else Pow(term, number(times))


def _nesting(tree: Expr) -> int:
    return is_over_samples(tree) + max(map(_nesting, children(tree)), default=0)


def _question_for_samples(question: Question, copies: tuple[int, ...]) -> Question:
    """What is assumed of x_k holds for each sample."""
    samples, size = list(filter(is_sample, question.variables)), len(copies)
    assumptions = (
        substitute(condition, {COUNT: number(sum(copies))} | {name: Name(f"{name}{k}") for name in samples})
        for condition in question.assumptions
        for k in range(1, size + 1)
    )
    return replace(
        question,
        variables=tuple(own for name in question.variables if name != COUNT for own in _each(name, size)),
        positive=tuple(own for name in question.positive for own in _each(name, size)),
        assumptions=tuple(dict.fromkeys(assumptions)),
    )


def _in_grammar(text: str, question: Question) -> str:
    """Spell each sample x_k, each sum ⅀ and each product ∏, whatever index and limits were written."""
    if "N" not in question.variables:
        text = re.sub(r"(?<![A-Za-z])N(?![A-Za-z])", COUNT, text)
    text = _PROGRAM_RANGE.sub(blank, text)
    for pattern, sign in _SIGNS:
        text = pattern.sub(lambda found, sign=sign: sign.rjust(len(found[0])), text)  # type: ignore[misc]
    if _OTHER_LIMITS.search(text):
        raise unfit("sum-limits")
    if sum(map(text.count, "⅀∏")) + text.count("sum(") > MAX_OPERATORS:
        raise unfit("many-sums", limit=MAX_OPERATORS)
    for name in filter(is_sample, question.variables):
        letter = name.removesuffix("_k")
        text = _samples_in_grammar(text, letter, bare=letter not in question.variables)
    return text


def _samples_in_grammar(text: str, letter: str, bare: bool) -> str:
    """The ``bare`` letter is a sample too, unless it is a variable, as the x of a predictive density is."""
    x = rf"(?:(?<![a-zA-Z])|(?<=ln)|(?<=log)|(?<=n))(?<!\\)[{letter}{letter.upper()}]"
    own = f"{letter}_k"
    first, second, last = (rf"{x}(?:_?\{{?{index}\}}?|{low})" for index, low in ("1₁", "2₂", "nₙ"))
    listing = rf"{first} *,(?: *{second} *,)? *{_DOTS} *, *{last}"
    for pattern, becomes in (
        (rf"{first} *\+(?: *{second} *\+)? *{_DOTS} *\+ *{last}", f"sum({own})"),
        (rf"{first}[ *]*(?:{second})?[ *]*{_DOTS}[ *]*{last}", f"prod({own})"),
        (listing, own),
        (rf"{x}_?\{{?(?:\(n\)|\\?max)\}}?", f"largest({own})"),
        (rf"{x}_?\{{?(?:\(1\)|\\?min)\}}?", f"smallest({own})"),
        (rf"{x}(?:[\u0304\u0305]|_?bar)|\\(?:bar|overline) *{x}", f"(sum({own})/n)"),
        (r"\\(?:bar|overline) *\{([^{}]*)\}|(?<![A-Za-z])mean\(((?:[^()]|\([^()]*\))*)\)", r"(sum(\1\2)/n)"),
        (rf"{x}{_INDEX}" + rf"|{x}(?![\w(])|{x}(?=[²³])" * bare, f"{own} "),
        (rf"{_EXTREME.pattern} *(?:(?:\(|\\?\{{) *{own} *(?:\)|\\?\}})|{own})", lambda m: f"{_EXTREMES[m[1]]}({own})"),
        (r"\\?(max|min) *_ *(?:\{[^{}]*\}|[ijk])", lambda found: f" {_EXTREMES[found[1]]} "),
    ):
        text = re.sub(pattern, becomes, text)
    return text


def _bracketed_term_first(text: str) -> str:
    """Read each ``sum`` whose bracket holds a sum or a difference as a Σ in front of that bracket."""
    return re.sub(r"sum(?=\([^()]*[-+])", "  ⅀", text)
