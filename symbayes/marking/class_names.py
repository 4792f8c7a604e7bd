"""Finding the classes that a text names, by number or by name, in English or Chinese."""

import re
from collections import Counter
from functools import lru_cache

from symbayes.formula.notation import SUBSCRIPTS, normalise
from symbayes.formula.tree import INDETERMINATE, TIE, Expr, Group, Matrix, Name, Num, children, number
from symbayes.marking.records import unfit

Choices = tuple[tuple[str, ...], ...]

REJECT = Name("reject")
_DECISIONS: dict[Expr, str] = {
    REJECT: "reject,rejected,rejection,reject option,拒绝,拒识,拒判,拒绝决策,拒绝判决,拒绝识别,拒绝分类",
    INDETERMINATE: "indeterminate,undetermined,undecided,undecidable,ambiguous,undefined,uncertain,unclassified,ir,"
    "cannot decide,can't decide,cannot be decided,cannot be determined,cannot be classified,no class,none,"
    "不确定,不定,不能确定,无法确定,无法判断,不能判断,无法判别,无法判定,无法分类,不可判",
    TIE: "tie,tied,either,either class,on the boundary,平局,并列,相等,任意,任选,均可,任一类,在决策面上,在边界上",
}
_COUNTED = {sign: n for signs in ("一二三四五六七八九十", "ⅰⅱⅲⅳⅴⅵⅶⅷⅸⅹ") for n, sign in enumerate(signs, 1)}
_SPELT = {
    word: n
    for words in (
        "first second third fourth fifth sixth",
        "one two three four five six seven eight nine",
        "i ii iii iv v vi vii viii ix",
    )
    for n, word in enumerate(words.split(), 1)
}
_PREFIX = r"\\?omega|\\?alpha|class|category|action|[wωαacr]"
# These are no numerals: "the red one", ω_i, i.e. and the pronoun I.
_NO_NUMERAL = r"(?<!class )(?<!^)one|(?<=[ωα_])i(?!i)|(?<=_\{)i(?!i)|i(?:\.e|'| +(?!and|or|[iv]+\b|is\b)[a-z])"
_NUMBERED = (
    rf"(?:(?:(?<![a-z])|(?=\\))(?:{_PREFIX}) *_? *)?"
    rf"(?:(?<=[a-zωα_ ])\{{ *(?P<braced>\d{{1,4}}) *\}}|(?P<digits>\d{{1,4}})(?!\d))"
    rf"(?:st|nd|rd|th|\.0+(?!\d))?|(?P<counted>[{''.join(_COUNTED)}])|"
    rf"(?<![a-z])(?!{_NO_NUMERAL})(?P<spelt>{'|'.join(_SPELT)})(?![a-z])"
)
_ENDING = re.compile(r"(?<=[^\W\da-z])(?:[生品性人]|细胞|邮件)$")  # 男 will do for 男生.
_LABELLED = re.compile(r"^[^\d(\[{]*[=:]")


@lru_cache(maxsize=256)
def _vocabulary(choices: Choices) -> tuple[re.Pattern[str], dict[str, Expr]]:
    meanings = {word: decision for decision, words in _DECISIONS.items() for word in words.split(",")}
    for n, own in enumerate(choices, 1):
        spelt = [_spaced(folded(name)) for name in own]
        if any(meanings.get(name) == REJECT for name in spelt):
            meanings |= dict.fromkeys(_DECISIONS[REJECT].split(","), number(n))
        meanings |= {name: number(n) for name in spelt if name and not name.isdigit()}
    named = [(name, meaning) for name, meaning in meanings.items() if isinstance(meaning, Num)]
    short = {(_ENDING.sub("", name).replace(" ", ""), meaning) for name, meaning in named}
    uses = Counter(name for name, _ in short)
    meanings = {name: meaning for name, meaning in short if uses[name] == 1 and name not in _COUNTED} | meanings
    meanings = {_plural(name): meaning for name, meaning in named if re.search("[a-z]{3}$", name)} | meanings
    words = "|".join(re.escape(word).replace(r"\ ", "[- ]+") for word in sorted(meanings, key=len, reverse=True))
    return re.compile(rf"(?<![a-z])(?P<name>{words})(?![a-z\d])|{_NUMBERED}"), meanings


def _plural(name: str) -> str:
    if re.search("[^aeiou]y$", name):
        return f"{name[:-1]}ies"
    return name + ("es" if name.endswith(("s", "x", "sh", "ch")) else "s")


def _spaced(name: str) -> str:
    return " ".join(name.replace("-", " ").split())


def folded(text: str) -> str:
    text = normalise(text).lower().translate(SUBSCRIPTS)
    return re.sub(r"\\(?:\}|rbrace)", "}", re.sub(r"\\(?:\{|lbrace)", "{", text)) if "\\" in text else text


def mentions(text: str, choices: Choices) -> tuple[list[Expr], str]:
    """Return the classes that the text names, and the text with # for each."""
    pattern, meanings = _vocabulary(choices)
    named: list[Expr] = []

    def note(found: re.Match[str]) -> str:
        sort = found.lastgroup or ""
        word = found[sort]
        if sort == "name":
            named.append(meanings[_spaced(word)])
            return "#"
        n = _COUNTED.get(word) or _SPELT.get(word) or int(word)
        if not n or (choices and n > len(choices)):
            raise unfit("no-such-class", number=n, count=len(choices)) if choices else unfit("not-class")
        named.append(number(n))
        return "#"

    return named, pattern.sub(note, text.replace("#", "?"))


def class_numbers(named: list[Expr]) -> list[int]:
    """Return their numbers, or an empty list if a word such as "tie" is among them."""
    classes = [int(n.value) for n in named if isinstance(n, Num)]
    return classes if len(classes) == len(named) else []


def class_latex(decision: Expr, choices: Choices) -> str:
    """Return ω_i or α_i in LaTeX, or "" for a word such as "tie", which is printed as it is."""
    if not isinstance(decision, Num):
        return ""
    letter = "alpha" if _vocabulary(choices)[1][REJECT.id] == decision else "omega"
    return rf"\{letter}_{{{decision.value}}}"


def unordered(tree: Expr) -> object:
    """Return a form in which trees, or sets of pairs, are equal whatever the order of their children."""
    if isinstance(tree, Group | Matrix):
        return tuple(sorted((unordered(child) for child in children(tree)), key=repr))
    return tree.value if isinstance(tree, Num) else tree


def unlabelled(text: str) -> str:
    """Fold the text, and drop a label such as ``tree:`` in front."""
    return _LABELLED.sub("", folded(text))
