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
    "|least(?! squares)|most(?! (?:likely|probable))|than|above|below|half|twice|minus|negative|but",
    "不(?!确定|定|变)|没|非|可能(?!的)|也许|至[少多]|除[了外非]|[大小高低多少]于|一半|但",
)
_REASON = _words("because|since|as(?= .*[=<>])", "因为|由于")
_COPULA = _words(
    "is|are|was|were|equals?(?: to)?|be|becomes?|gives?|get|got|obtain|find|needs?|takes?|has|have"
    "|converges? (?:to|after)",
    "(?<![因认])为|是|(?<![不于])等于|[可解求算]?得[到出]?|需要?|有|经过|收敛[到于]|取",
)
_FILLER = _words(
    r"about|approximately|approx\.?|roughly|around|nearly|exactly|just|only|then|so|thus|hence|therefore"
    "|equal to|at|after|the|both|in total|in all|respectively|answer|ans"
    "|(?:sample|point|vector|feature|state|step|iteration|round|epoch|update|correction|time(?=s *$))s?(?![ _]*[({])"
    "|support|numbers?|nos?\\.",
    "大?约|大概|左右|近似|[一总]?共|分别|依次|答案?|样本|特征|迭代|更新|修正|[第个次轮步了]",
)
_TRAILING = re.compile(r"(?:(?<=[\d)\]}%] )(?:[A-Za-z]{3,}(?: |$))+|(?<=[\d)\]}% ])[一-鿿]+) *$")
_SCALE = _words("hundreds?|thousands?|[mb]illions?|squared|cubed|factorial|[a-z]+ths?", "[十百千万亿]|平方|立方|分之")
_PERCENT = re.compile(r"(?<=\d) *per ?cent\b")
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
    clauses = _COPULA.split(_PERCENT.sub("%", stated))
    for part in (clauses[-1], "=".join(clauses)) if len(clauses) == 2 else ("=".join(clauses),):
        part = trimmed(part.strip(" :,"))
        bare = trimmed(_without_noun(_FILLER.sub(" ", part), question).strip(" :,"))
        yield from (shorter for shorter in dict.fromkeys((part, _COUNTS.get(bare.lower(), bare))) if shorter.strip())


def _without_noun(text: str, question: Question) -> str:
    """Drop the words after the last number if the problem uses them, as in "17 parameters"."""
    found = _TRAILING.search(text)
    if not found or _SCALE.search(found[0]):
        return text
    prose = question.words.lower()
    words = found[0].lower().split()
    return text[: found.start()] if all(word.removesuffix("s") in prose for word in words) else text
