"""Shorthand that several kinds of answer allow, put into the grammar's terms."""

import re

from symbayes.formula.notation import SUBSCRIPTS, blank
from symbayes.marking.records import Question

_NOTHING = re.compile(
    r"\s*(?:none|empty(?: set)?|no (?:real )?(?:solution|threshold|root)s?|无(?:实数?)?[解根]?|没有|空集|不存在)\s*",
    re.I,
)
_CROSS = re.compile(r"[xX](?<=[\d) ].)(?= *[\d(])")
_CROSS_TEN = re.compile(r"(?<=[\d) ])[xX](?= *10 *(?:\^|\*\*|[⁻⁰¹²³⁴-⁹]))")  # Among variables, 2x1 is a wrong name.
_PRIOR = re.compile(r"[Pp] *\( *(?:w|ω|\\?omega)_?\{?([\d₀-₉]+)\}? *\)")
_UNITS = (
    "cm|centimet(?:re|er)s?|厘米|公分", "mm|millimet(?:re|er)s?|毫米", "km|kilomet(?:re|er)s?|千米|公里",
    "kg|kilograms?|千克|公斤", "mg|milligrams?|毫克", "g|grams?|(?<![千毫])克", "ms|milliseconds?|毫秒",
    "μs|us|microseconds?|微秒", "seconds?|secs?(?! *[({\\w])|(?<![毫微])秒",
    "minutes?|mins?(?! *[({])|分钟", "hours?|hrs?|(?<= )h|小时", "days?|天", "years?|年",
    "bits?|比特", "tests?|comparisons?|次", "times|倍", "yuan|元", "dB|分贝", "mV|毫伏", "volts?|(?<!毫)伏",
)  # fmt: skip
_UNIT = re.compile(rf"(?<=[\d)]) *({'|'.join(_UNITS)})(?![A-Za-z\d])")
_NUMBERED_ROOT = re.compile(r"x_?(?:\d|\{\d\}|[₁-₉])(?= *=)")
_DIFFERENTIAL_ON_TOP = re.compile(r"\\[dt]?frac\{([^{}]*?)(d *[a-z]) *\}(\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})")
_ARGUMENT = r"(?:[^(),]|\([^(),]*\)){1,60}"
_CHOOSE = re.compile(
    rf"C(?:\(({_ARGUMENT}),({_ARGUMENT})\)|_\{{?(\d+)\}}?\^(?:(\d)|\{{(\d+)\}}))|(?<![\w.])(\d+) ?C ?(\d+)(?![\d.])"
)
STACK = re.compile(
    r"(?:\\\{\s*)?\\begin\{(?:cases|aligned|array\}\s*\{[lcr ]*)\}(.*?)\\end\{(?:cases|aligned|array)\}", re.S
)
TRANSPOSED = re.compile(r"(?<=[)\]])(?:\^\{(?:[Tt]|\\top)\}|(?:\^(?:[Tt]|\\top)|\.?T|[ᵀᵗ])(?![A-Za-z])|')")
_SQUARED = r"(?:\^\d|[²³])?"
_BARE_EXPONENT = re.compile(
    rf"(?<![A-Za-z])e\^(-[\d.]*(?:(?:lambda|theta|[A-Za-zλθ])?(?:x\d?|[A-Za-z])|\([^()]*\)){_SQUARED})(?![\w(^])"
    rf"(/(?:\([^()]*\)|[\d.]*(?:sigma|[^\W\d²³])?{_SQUARED})(?<!/)(?![\w(^.]))?"
)
_BARE_ROOT = re.compile(r"(√|sqrt)(2(?:π|pi))")


def respelt(pattern: re.Pattern[str], sign: str, text: str) -> str:
    """Put a sign for each match, with blanks after it so that what follows keeps its column."""
    return pattern.sub(lambda found: sign.ljust(len(found[0])), text)


def unstacked(text: str) -> str:
    """Turn the rows of a LaTeX stack into a list."""
    return STACK.sub(_rows, text) if "\\begin" in text else text


def _rows(found: re.Match[str]) -> str:
    return found[1].replace("&", " ").rjust(found.end(1) - found.start()).ljust(len(found[0]))


def in_grammar(text: str, question: Question) -> str:
    """Rewrite the shorthand that every kind allows."""
    if "P" in text or "p" in text:
        text = _PRIOR.sub(lambda found: _prior(found, question), text)
    if "frac" in text and ("\\int" in text or "∫" in text):
        text = _DIFFERENTIAL_ON_TOP.sub(lambda found: f"\\frac{{{found[1].strip() or 1}}}{found[3]} {found[2]}", text)
    if "C" in text and "C" not in question.variables:
        text = _CHOOSE.sub(lambda found: "\\binom{{{}}}{{{}}}".format(*filter(None, found.groups())), text)
    if "+-" in text:
        text = re.sub(r"(= *)\+-", r"\1 ±", text)
    return with_crosses(text, question, only_before_ten=bool(question.variables))


def with_crosses(text: str, question: Question, only_before_ten: bool = False) -> str:
    """Read x as a sign of multiplication, unless it comes first or begins a variable's name."""
    if not _CROSS.search(text) or any(name[0] in "xX" for name in (*question.variables, text.lstrip())):
        return text
    return (_CROSS_TEN if only_before_ten else _CROSS).sub("*", text)


def without_units(text: str, question: Question) -> str:
    return _UNIT.sub(lambda found: _without_unit(found, question), text) if question.prose else text


def without_free_sign(text: str, question: Question) -> str:
    """Keep one sign of ``±3`` or ``3 or -3``, where either is right."""
    if not question.either_sign:
        return text
    found = re.fullmatch(r" *-?(\S+?) *,? *\(? *(?:or|或者?) *-?\1\)? *", text)
    return found[1] if found else re.sub(r"^ *(?:±|\\pm|\+/?-)", blank, text)


def without_root_numbers(text: str, question: Question) -> str:
    """On a line, ``x1 = 2, x2 = 3`` are two values of x."""
    if question.features == ("x",) and text.count("=") > 1:
        return respelt(_NUMBERED_ROOT, "x", text)
    return text


def with_empty_set(text: str) -> str:
    """Return ∅ for "none" or "no solution"."""
    return "∅" if _NOTHING.fullmatch(text) else text


def _prior(found: re.Match[str], question: Question) -> str:
    """P(ω1) is the symbol for that prior, where there is one."""
    index = found[1].translate(SUBSCRIPTS)
    name = min((name for name in question.variables if name.replace("_", "").lower() == f"p{index}"), default="")
    return f" {name}".ljust(len(found[0])) if name else found[0]


def _without_unit(found: re.Match[str], question: Question) -> str:
    """163 cm is 163 only in a problem that is set in centimetres."""
    spellings = next(row for row in _UNITS if re.fullmatch(rf" ?(?:{row})", f" {found[1]}"))
    used = re.search(rf"(?<![A-Za-z'’])(?:{spellings})(?![A-Za-z])", question.words)
    return " " * len(found[0]) if used and found[1] not in question.variables else found[0]


def bracketings(text: str) -> list[str]:
    """Return what else the text may mean where brackets were left out, as in ``e^-2x``, ``e^-x^2/2`` and ``√2π``."""
    texts = [text]
    if "e^-" in text:
        texts += _BARE_EXPONENT.sub(r"e^(\1)\2", text), _BARE_EXPONENT.sub(r"e^(\1\2)", text)
    if "√2" in text or "sqrt2" in text:
        texts += [_BARE_ROOT.sub(r"\1(\2)", other) for other in texts]
    return [other for other in texts if other != text] if len(texts) > 1 else []
