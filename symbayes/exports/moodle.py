"""Moodle XML: a category for each exercise, with a Cloze question for each variant."""

import re
from base64 import b64encode
from collections.abc import Iterator
from fractions import Fraction
from html import escape
from math import lcm
from xml.etree.ElementTree import Element, SubElement, tostring

from symbayes.course.assignments import Rules
from symbayes.course.folder import ClassFolder
from symbayes.exports.asking import Box, Choice, Keypad
from symbayes.exports.intervals import Interval, written
from symbayes.exports.markup import Pages, after_box, before_box, clean, plain
from symbayes.exports.pools import Variant, pools
from symbayes.wording import Phrase, phrase

# Moodle widens every tolerance by 1e-14, and students miscount zeros.
KEYPAD = Keypad(smallest=1e-4)
_FILES = "@@PLUGINFILE@@/"


def moodle(folder: ClassFolder, size: int) -> tuple[bytes, list[Phrase]]:
    found, losses = pools(folder, size, KEYPAD)
    rules, pages, quiz = folder.rules, Pages(folder.rules.language, _FILES), Element("quiz")
    for place, variants in found:
        problem, asked = variants[0]
        category = f"{_level(rules.title)}/{place + 1} {_level(plain(problem.title, rules.language))}"
        _text(SubElement(quiz, "question", type="category"), "category", f"$course$/top/{category}")
        for n, variant in enumerate(variants, 1):
            question = SubElement(quiz, "question", type="cloze")
            _text(question, "name", f"{problem.name} {n:03}")
            _html(question, "questiontext", "\n".join(_Cloze(variant, rules, pages).lines(place)), pages)
            _html(question, "generalfeedback", pages.solution(variant, place), pages)
            SubElement(question, "penalty").text = "0"
        points = sum(one.part.points for one in asked.values())
        losses.append(phrase("exports.random-question", category=category, points=f"{points:g}"))
    if any(len(one.fields) > 1 for pool in found for variant in pool.variants for one in variant.asked.values()):
        losses.insert(1, phrase("exports.shared-points"))
    return tostring(quiz, "UTF-8", xml_declaration=True), losses


def _level(name: str) -> str:
    """Make a name safe as a category. A slash would start a subcategory, and the importer strips tags."""
    return " ".join(clean(name).translate(str.maketrans("/<>", "∕‹›")).split())[:200]


def _text(parent: Element, tag: str, text: str) -> Element:
    element = SubElement(parent, tag)
    SubElement(element, "text").text = text
    element.tail = "\n"
    return element


def _html(question: Element, tag: str, html: str, pages: Pages) -> None:
    element = _text(question, tag, html)
    element.set("format", "html")
    for name in dict.fromkeys(re.findall(rf'<img src="{_FILES}([\w.]+)"', html)):
        file = SubElement(element, "file", name=name, path="/", encoding="base64")
        file.text = b64encode(pages.images[name]).decode()


class _Cloze:
    def __init__(self, variant: Variant, rules: Rules, pages: Pages) -> None:
        self.variant, self.rules, self.pages = variant, rules, pages

    def lines(self, place: int) -> Iterator[str]:
        problem, asked = self.variant
        # Weights are whole numbers, so they are the points only in proportion.
        shares = {n: Fraction(one.part.points).limit_denominator(100) / len(one.fields) for n, one in asked.items()}
        whole = lcm(*(share.denominator for share in shares.values()))
        yield _outside(self.pages.statement(problem))
        if any(isinstance(field, Box) for one in asked.values() for field in one.fields):
            yield self.pages.how_to_type()
        for n in range(max(asked) + 1):
            if n not in asked:  # it may give something that a later part needs
                yield _outside(self.pages.unasked(problem, place, [n]))
                continue
            yield _outside(self.pages.prompt(self.variant, place, n))
            for field in asked[n].fields:
                weight = int(shares[n] * whole)
                if isinstance(field, Box):
                    gap = f"{{{weight}:NUMERICAL:{'~'.join(self.numerical(field))}}}"
                    yield f"<p>{_outside(before_box(field))} {gap} {after_box(field)}</p>"
                else:
                    kind = "MULTIRESPONSE" if field.many else "MULTICHOICE_V"
                    yield f"<div>{{{weight}:{kind}:{'~'.join(self.options(field))}}}</div>"

    def numerical(self, box: Box) -> Iterator[str]:
        """Yield a box's options. The first that fits counts, and the very first is shown as the right answer."""
        yield f"={written(box.key)}:0"
        yield f"={_within(box.right)}"
        yield from (f"%0%{_within(interval)}#{self.hint(mistake)}" for mistake, interval in box.wrong.items())
        share, few = round(100 * self.rules.credit.imprecise), self.inside(phrase("exports.few-digits"))
        yield from (f"%{share}%{written(number)}:0#{few}" for number in box.imprecise)

    def options(self, choice: Choice) -> Iterator[str]:
        for n, option in enumerate(choice.options):
            mistakes = [mistake for mistake, picks in choice.wrong.items() if n in picks - choice.right]
            hint = f"#{self.hint(mistakes[0])}" if mistakes else ""
            yield ("=" if n in choice.right else "%0%") + self.inside(option) + hint

    def hint(self, mistake: int) -> str:
        return self.inside(self.variant.problem.derivation.mistakes[mistake].hint)

    def inside(self, said: Phrase) -> str:
        """Escape a phrase for a gap. The importer decodes entities there once, and has no way to escape a tilde."""
        html = escape(plain(said, self.rules.language), quote=False)
        return re.sub(r"[}#]", r"\\\g<0>", html.replace("&", "&amp;").replace("~", "∼"))


def _within(interval: Interval) -> str:
    low, high = interval
    return f"{written((low + high) / 2)}:{written((high - low) / 2)}"


def _outside(html: str) -> str:
    """Escape whatever looks like a gap, or like the mark that the importer leaves for one."""
    return re.sub(r"\{(?=\d*:[A-Z]|#\d)", "&#123;", html)
