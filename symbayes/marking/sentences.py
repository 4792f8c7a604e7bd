"""The answer inside a short sentence, as in "so the error is about 0.08" or "一共迭代了3次".

Only a sentence that states its answer outright is read. One that denies, doubts or compares is left unreadable.
"""

import re
from collections.abc import Iterator

from symbayes.marking.labels import conclusion, trimmed
from symbayes.marking.records import Question

MAX_LENGTH = 300


def _words(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z\\])(?:{english})(?![A-Za-z])|{chinese}", re.I)


_HEDGE = _words(
    "not|never|[a-z]+n't|cannot|neither|nor|maybe|perhaps|probably|might|unless|except|unlikely|wrong|false"
    "|least(?! squares)|most(?! (?:likely|probable))|than|above|below|half|twice|minus|negative|but"
    "|less|wors[et]|loser?|other|opposite|complement|deviations",
    "不(?!确定|定|变)|没|非|可能(?!的)|也许|至[少多]|除[了外非去]|[大小高低多少]于|一半|但"
    r"|排除|补集|另一|[较更][小低差]的?是|拒绝(?= *[\dωw第])",
)
_ARITHMETIC = _words(
    "hundreds?|thousands?|[mb]illions?|squared?|cubed?|roots?|log[a-z]*|double|factorial|thirds?|[a-z]+ths?|or"
    "|inv[a-z]*|sq[a-z]*|reciprocal|times|over|between",
    "[十百千万亿负根倍或]|[平立开]方|分之|[倒对指]数|相反|逆",
)
_REASON = _words("because|since|as(?= .*[=<>])", "因为|由于")
_REMARK = re.compile(
    r"\((?!or\b|或)(?=[^()]*[ \d])(?=[^()]*(?:[A-Za-z]{4}|[一-鿿]))[^()]*\) *$|[,;] *[属即在][^,;]*$"
    r"|(?:,|for |\() *\\?[^\W\d]+ *(?:[>≥≠]|!=) *0\)? *$"
)
_COPULA = _words(
    "is|are|was|were|equals?(?: to)?|be|becomes?|gives?|get|got|obtain|find|needs?|takes?|has|have"
    "|converges? (?:to|after)",
    "(?<![因认])为|是|(?<![不于])等于|[可解求算]?得[到出]?|需要?|有|经过|收敛[到于]|取",
)
_FILLER = _words(
    r"about|approximately|approx\.?|roughly|around|nearly|exactly|just|only|then|so|thus|hence|therefore"
    "|equal to|at|after|the|both|in total|in all|respectively|answer|ans|line|plane|any multiple of|chance|units?"
    "|(?:sample|point|vector|feature|state|step|iteration|round|epoch|update|correction|time(?=s *$))s?(?![ _]*[({])"
    r"|support|numbers?|nos?\.",
    "#|支持向量|大?约|大概|左右|近似|[一总]?共|分别|依次|样本|特征|迭代|更新|修正|[第个次轮步了]",
)
_BETWEEN_VALUES = re.compile(r"[\d)\]] *@[ @]*[-\d(\[]")  # Without its words, "(1, 2) after 4 steps" is a product.
_OPENING = re.compile(r"^ *(?:(?:[A-Za-z]{2,}[ ,]+)+|[一-鿿]+)(?= *[-\d(\[{])")
_ENDING = re.compile(r"(?:(?<=[\d)\]}%] ) *(?:[A-Za-z]{2,}(?: +|$))+|(?<=[\d)\]}% ])/?[一-鿿]+) *$")
_CHINESE_QUANTITY = re.compile("[心差率值数度量点面程线界离和距案果]$")
_COUNTS = {
    word: str(n)
    for words in ("zero one two three four five six seven eight nine ten", "零 一 二 三 四 五 六 七 八 九 十")
    for n, word in enumerate(words.split())
} | {"两": "2"}


def without_words(text: str, question: Question) -> Iterator[str]:
    """Yield what may be the answer in a sentence, the likeliest first. The text has been normalised."""
    if len(text) > MAX_LENGTH:
        return
    stated = conclusion(text)
    if found := _REASON.search(stated):
        before, after = stated[: found.start()], stated[found.end() :]
        stated = before.rstrip(" ,;(") if before.strip() else after.rpartition(",")[2] * ("," in after)
    if _HEDGE.search(stated):
        return
    if (found := _REMARK.search(stated)) and not re.search("[<>≤≥]", stated[: found.start()]):
        stated = stated[: found.start()]
    clauses = _COPULA.split(re.sub(r"(?<=\d) *per ?cent\b", "%", stated))
    parts = []
    if len(clauses) == 2 and not re.search("[=,]", clauses[0]):
        subject, said = clauses
        parts += [said] if re.search(r"\d", said) or not re.search(r"\d", subject) else []
        # "x1 and x3 are the support vectors" names its answer first. "ω1 is ruled out" does not.
        parts += [subject] if not re.search(r"\d", said) and _is_named(_FILLER.sub(" ", said), question) else []
    for part in (*parts, "=".join(clauses)):
        part = trimmed(part.strip(" :,"))
        spaced = part if _BETWEEN_VALUES.search(_FILLER.sub("@", part)) else _FILLER.sub(" ", part)
        bare = trimmed(_without_nouns(spaced, question).strip(" :,"))
        shorter = dict.fromkeys((part, _COUNTS.get(bare.lower(), bare)))
        yield from (each for each in shorter if each.strip() and not each.rstrip().endswith("="))


def _without_nouns(text: str, question: Question) -> str:
    """Drop the words round the answer if the problem uses them, as in "17 parameters", or if they name a quantity."""
    for pattern in (_OPENING, _ENDING):
        if not (found := pattern.search(text)) or _ARITHMETIC.search(found[0]):
            continue
        if (pattern is _OPENING and _CHINESE_QUANTITY.search(found[0])) or _is_named(found[0], question):
            text = text[: found.start()] + text[found.end() :]
    return text


def _is_named(text: str, question: Question) -> bool:
    """Return whether the problem uses each of these words. A problem in centimetres does not use "metres"."""
    words = (re.escape(word.removesuffix("s")) for word in text.strip("/ ").split() if word != "per")
    return all(re.search(rf"(?<![a-z厘毫微千公]){word}", question.words, re.I) for word in words)
