"""Answers made of classes: a decision, the pairs that are adjacent, a tree."""

import re
from collections import Counter
from functools import lru_cache

from symbayes.formula.notation import SUBSCRIPTS, normalise
from symbayes.formula.parse import readings
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import (
    EMPTY,
    INDETERMINATE,
    TIE,
    Call,
    Expr,
    Group,
    Matrix,
    Name,
    Num,
    children,
    number,
    pair,
    vector,
    walk,
)
from symbayes.marking.gauge import identical
from symbayes.marking.records import Question, unfit

Choices = tuple[tuple[str, ...], ...]

REJECT = Name("reject")
_DECISIONS: dict[Expr, str] = {
    REJECT: "reject,rejected,rejection,reject option,拒绝,拒识,拒判,拒绝决策,拒绝判决,拒绝识别,拒绝分类",
    INDETERMINATE: "indeterminate,undetermined,undecided,undecidable,ambiguous,undefined,uncertain,unclassified,ir,"
    "cannot decide,can't decide,cannot be decided,cannot be determined,cannot be classified,no class,none,"
    "不确定,不定,不能确定,无法确定,无法判断,不能判断,无法判别,无法判定,无法分类,不可判",
    TIE: "tie,tied,either,either class,on the boundary,平局,并列,相等,任意,任选,均可,任一类,在决策面上,在边界上",
}
_COUNTED = dict(zip("一二三四五六七八九十", range(1, 11), strict=True))
_ORDINALS = {word: n for n, word in enumerate(("first", "second", "third", "fourth", "fifth", "sixth"), 1)}
_PREFIX = r"\\?omega|\\?alpha|class|category|action|[wωαacr]"
_NUMBERED = (
    rf"(?:(?:(?<![a-z])|(?=\\))(?:{_PREFIX}) *_? *)?"
    rf"(?:(?<=[a-zωα_ ])\{{ *(?P<braced>\d{{1,4}}) *\}}|(?P<digits>\d{{1,4}})(?!\d))"
    rf"(?:st|nd|rd|th|\.0+(?!\d))?|(?P<counted>[{''.join(_COUNTED)}])|\b(?P<ordinal>{'|'.join(_ORDINALS)})\b"
)
_FILLER = re.compile(
    r"(?<![a-z])(?:x|it(?:'s)?|the|therefore|hence|thus|a|an|is|to|in|as|so|class"
    r"|action|decide|decision|choose|assign(?:ed)?|belongs?|classif(?:y|ied)"
    r"|answer|region|sample|i\.e|w)(?![a-z])|\\(?:in|hat|to|rightarrow)|\\?(?:omega|alpha)"
    r"|应该?|属于|所以|因此|[落处位]?[在于]|判[别定断决]?为?"
    r"|决策|归[为入]|分为|选择?|采取|样本|答案|区域?|类别?|[第该为是即故∴ωα∈→=:.,(){}\s]|->"
)
_NOUN = re.compile(  # What a class's name may describe, as in "abnormal cell".
    r"#(?: (?:cell|fish|e?-?mail|message|patient|student|person|one|case|type|flower|signal|part|item|group|state)s?"
    r"|细胞|邮件|学生|患者|状态|信号|目标|产品|同学|[生性人者鱼花品的])\s*$"
)
_ENDING = re.compile(r"(?<=[^\W\da-z])(?:[生品性人]|细胞|邮件)$")  # 男 will do for 男生.
_LABELLED = re.compile(r"^[^\d(\[{]*[=:]")
_PAIR = re.compile(r"[(\[{] *#[ ,]+# *[)\]}]|# *(?:-|~|<->|↔|&|/|and|与|和) *#")


@lru_cache(maxsize=256)
def _vocabulary(choices: Choices) -> tuple[re.Pattern[str], dict[str, Expr]]:
    meanings = {word: decision for decision, words in _DECISIONS.items() for word in words.split(",")}
    for n, own in enumerate(choices, 1):
        spelt = [_spaced(_folded(name)) for name in own]
        if any(meanings.get(name) == REJECT for name in spelt):
            meanings |= dict.fromkeys(_DECISIONS[REJECT].split(","), number(n))
        meanings |= {name: number(n) for name in spelt if name and not name.isdigit()}
    named = [(name, meaning) for name, meaning in meanings.items() if isinstance(meaning, Num)]
    short = {(_ENDING.sub("", name).replace(" ", ""), meaning) for name, meaning in named}
    uses = Counter(name for name, _ in short)
    meanings = {name: meaning for name, meaning in short if uses[name] == 1 and name not in _COUNTED} | meanings
    words = "|".join(re.escape(word).replace(r"\ ", "[- ]+") for word in sorted(meanings, key=len, reverse=True))
    return re.compile(rf"(?<![a-z])(?P<name>{words})(?![a-z\d])|{_NUMBERED}"), meanings


def _spaced(name: str) -> str:
    return " ".join(name.replace("-", " ").split())


def _folded(text: str) -> str:
    text = normalise(text).lower().translate(SUBSCRIPTS)
    return re.sub(r"\\(?:\}|rbrace)", "}", re.sub(r"\\(?:\{|lbrace)", "{", text)) if "\\" in text else text


def _mentions(text: str, choices: Choices) -> tuple[list[Expr], str]:
    """The classes that the text names, and the text with # for each."""
    pattern, meanings = _vocabulary(choices)
    named: list[Expr] = []

    def note(found: re.Match[str]) -> str:
        sort = found.lastgroup or ""
        word = found[sort]
        if sort == "name":
            named.append(meanings[_spaced(word)])
            return "#"
        n = _COUNTED.get(word) or _ORDINALS.get(word) or int(word)
        if not n or (choices and n > len(choices)):
            raise unfit("no-such-class", number=n, count=len(choices)) if choices else unfit("not-class")
        named.append(number(n))
        return "#"

    return named, pattern.sub(note, text.replace("#", "?"))


def read_class(text: str, choices: Choices) -> Expr:
    named, rest = _mentions(_folded(text), choices)
    if len(set(named)) > 1:
        raise unfit("several-classes")
    if choices and not re.search(r"\d", text):
        rest = _NOUN.sub("#", rest)
    if not named or _FILLER.sub("", rest).strip("#") or "#.#" in rest:
        listed = ", ".join(dict.fromkeys(name for own in choices for name in own))
        raise unfit("not-class-or-name", names=listed) if listed else unfit("not-class")
    return named[0]


def class_latex(decision: Expr, choices: Choices) -> str:
    """Nothing for a word, such as "tie", which is printed as it is."""
    if not isinstance(decision, Num):
        return ""
    letter = "alpha" if _vocabulary(choices)[1][REJECT.id] == decision else "omega"
    return rf"\{letter}_{{{decision.value}}}"


def is_pairs(key: Expr) -> bool:
    return (
        isinstance(key, Group)
        and bool(key.items)
        and all(isinstance(item, Group | Matrix) and len(children(item)) == 2 for item in key.items)
        and all(
            type(n) is Num and n.value.denominator == 1 and n.value > 0 for item in key.items for n in children(item)
        )
    )


def asks_pairs(question: Question) -> bool:
    return question.kind == "set" and (question.pairs or is_pairs(question.key))


def read_pairs(text: str, choices: Choices) -> Expr:
    """``{(1,2), (2,3)}``, ``1-2, 2-3`` or ``H12, H23``."""
    text = _LABELLED.sub("", _folded(text))
    if re.fullmatch(r"\s*(\{\s*\}|∅|\\emptyset|none|无|没有)\s*", text):
        return EMPTY
    text = re.sub(r"h *_? *(?:\{ *(\d+) *,? *(\d+) *\}|(\d+)[_,](\d+)|(\d)(\d))", _as_pair, text)
    if len(choices) < 10 and not re.search(r"(?<!\d)\d(?!\d)", text):
        text = re.sub(r"(?<!\d)(\d)(\d)(?!\d)", _as_pair, text)
    named, rest = _mentions(text, choices)
    rest = re.sub(r"第|类", "", rest)
    rest = _PAIR.sub("", rest) if _PAIR.search(rest) else re.sub(r"# *,? *#(?= *(?:;|\n|$))", "", rest)
    classes = _numbers(named)
    if not classes or len(classes) % 2 or re.sub(r"and|[\s,;.(){}\[\]和]", "", rest):
        raise unfit("not-pairs")
    pairs = {(min(both), max(both)) for both in zip(classes[::2], classes[1::2], strict=True)}
    return Group("{}", tuple(pair(i, j) for i, j in sorted(pairs)))


def _numbers(named: list[Expr]) -> list[int]:
    """Nothing, if a word such as "tie" is among them."""
    classes = [int(n.value) for n in named if isinstance(n, Num)]
    return classes if len(classes) == len(named) else []


def _as_pair(found: re.Match[str]) -> str:
    return "({},{})".format(*filter(None, found.groups()))


def read_tree(text: str, choices: Choices) -> Expr:
    named, rest = _mentions(_LABELLED.sub("", _folded(text)), choices)
    if not _numbers(named) or re.search(r"[^#\s,()\[\]{}]", rest):
        raise unfit("not-tree")
    rest = re.sub(r"(?<=[#)])\s*(?=[#(])", ",", re.sub(r"[\[{]", "(", re.sub(r"[\]}]", ")", rest)))
    leaves = iter(_numbers(named))
    tree = readings(re.sub("#", lambda _: str(next(leaves)), rest), ())[0]
    if not isinstance(tree, Group):
        raise unfit("not-tree")
    return Group("()", tree.items)


def unordered(tree: Expr) -> object:
    """A form in which trees, or sets of pairs, are equal whatever the order of their children."""
    if isinstance(tree, Group | Matrix):
        return tuple(sorted((unordered(child) for child in children(tree)), key=repr))
    return tree.value if isinstance(tree, Num) else tree


def same_tree(answer: Expr, key: Expr, question: Question) -> bool:
    if unordered(answer) == unordered(key):
        return True
    classes = list(range(1, len(question.priors) + 1))
    for tree in (answer, key):
        nodes = walk(tree)
        if sorted(node.value for node in nodes if isinstance(node, Num)) != classes:
            return False
        if not all(isinstance(node, Num) or (isinstance(node, Group) and len(node.items) == 2) for node in nodes):
            return False
    ours, theirs = (reduce(Call("tests", (tree, vector(question.priors)))) for tree in (answer, key))
    return identical(ours, theirs)
