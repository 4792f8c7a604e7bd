"""Which part a question's heading names."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from symbayes.tables.headings import SERVICE_NUMBER, squeeze
from symbayes.tables.records import PartName

# What quiz services add beside each question: its points, its feedback and its right answer.
COMPANION = re.compile(
    r"(points|feedback|分数|得分|积分|反馈) ?- .*|.*\[(score|feedback|分数|得分|反馈)\]"
    r"|(question(?: id)?|right answer|possible points|(?:auto|manual) score"
    r"|试题|题目|问题|正确答案|标准答案) ?\d+|\d+\.\d+",
    re.IGNORECASE | re.DOTALL,
)
_NUMBER = re.compile(
    r"(?i:q|question|part|problem|第|题目?|问题)?[ (\[【]*(\d+)"
    r"(?:\s*题?\s*\(([A-Za-z]{1,2})\)|([A-Za-z]{1,2})|[-._ ]([a-z](?! [a-z])|[A-Z]$))?(?![A-Za-z0-9_]|\.\d)"
)


class PartFinder:
    def __init__(self, parts: Sequence[PartName]) -> None:
        self._squeezed = {squeeze(part.id): part.id for part in parts}
        self._numbers = {part.number.casefold(): part.id for part in parts}
        self._ids = {part.id.casefold(): part.id for part in parts} | {part.id: part.id for part in parts}
        names = "|".join(map(re.escape, sorted((part.id for part in parts), key=len, reverse=True)))
        self._id = re.compile(rf"(?<![a-z0-9_-])(?:{names})(?![a-z0-9_])", re.IGNORECASE)

    def exactly(self, name: str) -> str:
        """Return the part that has this id or number, or ""."""
        name = normalize("NFKC", name).strip()
        return self._ids.get(name) or self._ids.get(name.casefold()) or self._numbers.get(squeeze(name), "")

    def scored(self, heading: str) -> str:
        """Return the part whose points a heading such as ``1b points`` announces, or ""."""
        found = re.fullmatch(r"(.+?)[ :(（]*(?:points|marks?|score|得分|分数)[)）]?", heading[:200], re.IGNORECASE)
        return self.exactly(found[1]) if found else ""

    def named(self, heading: str) -> list[str]:
        """Return the parts that a heading names. More than one means that it is ambiguous."""
        whole = re.sub(r"</?(p|span|div|strong|b|em)\b[^<>]*>", "", normalize("NFKC", heading[:2000])).strip()
        prefix = SERVICE_NUMBER.match(whole)
        text = whole[prefix.end() :] if prefix else whole
        if first := self._id.match(text):
            return [self.exactly(first[0])]
        ids = list(dict.fromkeys(filter(None, map(self.exactly, self._id.findall(whole)))))
        number = self._numbered(text) or ("" if ids else self._numbered(whole))
        if number:
            return [number] if not ids or number in ids else [number, *ids]
        return ids or ([self._squeezed[squeeze(text)]] if squeeze(text) in self._squeezed else [])

    def _numbered(self, text: str) -> str:
        found = _NUMBER.match(text)
        return self._numbers.get("".join(filter(None, found.groups())).casefold(), "") if found else ""
