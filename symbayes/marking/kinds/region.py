"""A decision region, or a condition on symbols: right if it holds at the same points as the key."""

import re

from msgspec.structs import replace

from symbayes.formula.nodes import opposite
from symbayes.formula.notation import blank
from symbayes.formula.survey import survey
from symbayes.formula.tree import EMPTY, INF, Expr, Group, Name, children, names, substitute, walk
from symbayes.marking.counterexamples import in_one_region_only, shown
from symbayes.marking.discrete_regions import listed_points, same_on_outcomes
from symbayes.marking.finished_form import is_solved, require_no_densities
from symbayes.marking.kinds.base import StatementKind
from symbayes.marking.labels import Labels
from symbayes.marking.matrices import POINT
from symbayes.marking.quiz import Quiz, Shape, coefficient_boxes, interval_boxes
from symbayes.marking.records import RIGHT, WRONG, Grade, Question, Readings, unfit
from symbayes.marking.regions import same_region
from symbayes.marking.shorthand import respelt, with_empty_set, without_units
from symbayes.marking.statements import is_statement, region
from symbayes.wording import Phrase, phrase

_COMPARING = re.compile(r"[<>≤≥]|\\[lg][eqt]")
_COMPLEMENT = re.compile(
    r"\s*(?:[a-z] *(?:∈|\\?in) *)?(?:R|ℝ|\\mathbb\{R\}) *(?:[-∖]|\\(?:setminus|backslash))(?= *\\?[(\[{])"
)
_BRACED = r"\\?\{([^{},|<>=\\]+)\\?\}"
_ONE_POINT = re.compile(rf"(?:(?<=[∪U])|(?<=\\cup)) *{_BRACED}|^ *{_BRACED}(?= *(?:[∪U]|\\cup))")
_AND = re.compile(r"[和与及]|\band\b")
_RANGE = re.compile(r"([-\d. /]+)(?:[~到至]|to)([-+\d. /]+)")
_END = r"((?:[^\[\](),;<>=]|\((?:[^()]|\([^()]*\))*\))+)"
_OUTWARD = re.compile(rf"((?:^|[∪∈∉,=U或]|cup|in|or)\s*)([\[\]]){_END}[,;]{_END}([\[\]])")
_MEMBER = re.compile(r"^\s*(?:x|\(x[^()]*\)) *(?:∈|\\?in|=)")
_EVERYTHING = re.compile(
    r"\s*(?:(?:x *(?:∈|\\?in) *)?(?:R|ℝ|\\mathbb\{R\})(?:\^\d|[²³])?"
    r"|(?i:all(?: x| reals?(?: numbers)?)?|everywhere)|全体实数)\s*"
)
MAX_UNKNOWNS = 4


class RegionKind(StatementKind):
    name = "region"
    examples = ("x < -7 or x > 19", "7*x1 - 3*x2 > 19")
    labels = Labels(before_sets=True)

    def rewrite(self, text: str, question: Question) -> str:
        text = super().rewrite(without_units(text, question), question)
        text = _MEMBER.sub(blank, text) if question.outcomes and len(question.features) > 1 else text
        return _intervals_in_grammar(_in_signs(text), question)

    def require_known(self, reading: Expr, question: Question) -> None:
        """Among several features, an interval keeps its x until it is compared."""

    def claims(self, key: Expr) -> bool:
        if not isinstance(key, Group):
            return is_statement(key)
        if any(map(is_statement, key.items)) and EMPTY not in key.items:
            return True
        return key.brackets in ("(]", "[)") or (key.brackets == "()" and INF in walk(key))

    def parse_key(self, text: str, question: Question) -> Expr:
        return super().parse_key(_in_signs(text), question)

    def shape(self, tree: Expr, question: Question) -> Expr:
        return region((question.outcomes and listed_points(tree, question)) or tree, question)

    def require_finished(self, reading: Expr, question: Question) -> None:
        super().require_finished(reading, question)
        require_no_densities(reading, question)
        on_line = len(question.features) == 1 and not question.outcomes and not _is_condition(question)
        if on_line and is_solved(question.key, question) and not is_solved(reading, question):
            raise unfit("unsolved", name=question.features[0])

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        if not is_statement(key):
            return WRONG
        reading = _with_feature(reading, key, question)
        if question.outcomes and same_on_outcomes(reading, key, question):
            return RIGHT
        if question.assumptions and _is_condition(question):
            # Lines through all of space would seldom meet the assumptions, so one symbol is varied at a time.
            used = [name for name in question.variables if name in names(reading) | names(key)][:MAX_UNKNOWNS]
            return min((same_region(reading, key, replace(question, unknown=name)) for name in used), default=WRONG)
        return same_region(reading, key, question)

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        if children(reading) and children(key) and self.best((opposite(reading),), question, key)[0]:
            return phrase("marking.wrong-side")
        if question.outcomes or question.counts:  # Among so few points, naming one would give the answer.
            return phrase("marking.try-outcomes")
        found = in_one_region_only(_with_feature(reading, key, question), key, question) if is_statement(key) else None
        if found is None:
            return phrase("marking.try-region")
        return phrase("marking.wrongly-in" if found[1] else "marking.wrongly-out", point=shown(found[0], question))

    def pin(self, line: Readings, question: Question) -> Expr:
        return _with_feature(super().pin(line, question), question.key, question)

    def quiz(self, quiz: Quiz) -> Shape | None:
        if quiz.question.counts:  # Among whole numbers, many ends give one region.
            return None
        return interval_boxes(quiz) if len(names(quiz.key)) == 1 else coefficient_boxes(quiz)


def _is_condition(question: Question) -> bool:
    """Tell whether the answer is a condition on symbols, with no feature in it."""
    return bool(question.variables) and not question.has_features


def _with_feature(region: Expr, key: Expr, question: Question) -> Expr:
    """Among several features, an interval is one of the feature that the key is about, if there is just one."""
    if POINT.id in question.variables or POINT.id not in survey(region).names:
        return region
    used = [name for name in question.features if name in survey(key).names] or question.features
    return substitute(region, {POINT.id: Name(used[0])})


def _in_signs(text: str) -> str:
    """Return the set that "none" or "all x" names."""
    return "(-inf, inf)" if _EVERYTHING.fullmatch(text) else with_empty_set(text)


def _intervals_in_grammar(text: str, question: Question) -> str:
    """Rewrite the other ways to write intervals and their unions. 和 lists pieces, as "and" does between intervals."""
    if found := _RANGE.fullmatch(text):
        return f"({found[1]},{found[2]})"
    text = text.replace("=>", ">=").replace("not in", " notin")
    text = _OUTWARD.sub(_interval, text) if "[" in text or "]" in text else text
    if "{" in text:  # In a union, braces around one number are a set and do not only group.
        text = _ONE_POINT.sub(lambda found: "{{{0},{0}}}".format(found[1] or found[2]), text)
    if len(question.features) == 1 and (found := _COMPLEMENT.match(text)):
        return f"{question.features[0]}∉".rjust(found.end()) + text[found.end() :]
    if "|" in text and all(map(_COMPARING.search, parts := re.split(r"\|\|?", text))):
        text = "∨".join(parts)
    return text.replace("和", ",") if _COMPARING.search(text) else respelt(_AND, ",", text)


def _interval(found: re.Match[str]) -> str:
    """A bracket that faces outward, as in ``]0, 1]``, is an open end."""
    before, opening, low, high, closing = found.groups()
    return f"{before}{opening.replace(']', '(')}{low},{high}{closing.replace('[', ')')}"
