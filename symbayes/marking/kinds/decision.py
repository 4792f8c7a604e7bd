"""A decision: a class or an action by its number or its name, or "reject", "indeterminate" or "tie"."""

import re
from collections.abc import Sequence

from symbayes.derivation.steps import LETTERS, OPTIONS, Derivation
from symbayes.errors import InputError
from symbayes.formula.tokens import Unreadable
from symbayes.formula.tree import INDETERMINATE, TIE, Expr, Num, number, walk
from symbayes.marking.class_names import Choices, class_latex, folded, mentions, unordered
from symbayes.marking.kinds.base import CORRECT, INCORRECT, LabelKind
from symbayes.marking.labels import conclusion
from symbayes.marking.quiz import Filled, Quiz, Shape
from symbayes.marking.records import Answer, Outcome, Question, unfit
from symbayes.wording import Language, Phrase, maths, phrase

_FILLER = re.compile(
    r"(?<![a-z])(?:x|it(?:'s)?|the|therefore|hence|thus|a|an|is|to|in|as|so|class"
    r"|action|decide|decision|choose|assign(?:ed)?|belongs?|classif(?:y|ied)"
    r"|i|we|should|be|this|point|new|chosen|predict(?:ed)?|label(?:l?ed)?|type|category|of|by"
    r"|answer|region|sample|i\.e|w)(?![a-z])|\\(?:in|hat|to|rightarrow)|\\?(?:omega|alpha)"
    r"|应该?|属于|所以|因此|[落处位]?[在于]|判[别定断决]?为?"
    r"|预测|结果|[分划判][到给]|分类|待测|[我把将被新点]"
    r"|决策|归[为入]|分为|选择?|采取|样本|答案|区域?|类别?|[第该为是即故∴ωα∈→=:.,(){}\s]|->"
)
_NOUN = re.compile(  # What a class's name may describe, as in "abnormal cell".
    r"#(?: (?:cell|fish|e?-?mail|message|patient|student|person|one|case|type|flower|signal|part|item|group|state)s?"
    r"|细胞|邮件|学生|患者|状态|信号|目标|产品|同学|[生性人者鱼花品的])\s*$"
)
_SAMPLE = re.compile(r"(?<![a-z])x[_^]?(?:\{\d\}|[\d*'])(?= *(?:∈|\\?in\b|\\in|is\b|belongs|→|->|应|属于|判|[为是]))")
_KEY = re.compile(r"\s*(?:x\s*(?:∈|\\?in)\s*)?(?:(?:w|ω|\\?omega|class)[\s_{]*[\d₀-₉]+\}?|reject|indeterminate|tie)\s*")
_AROUND_OPTION = re.compile(r"the|answer|option|is|\\mathrm|答案?|选项?|[是为。、\s.:=(){}\[\]]")


class ClassKind(LabelKind):
    name = "class"
    examples = ("2", "w2")
    room = 2

    def read(self, text: str, question: Question) -> Answer:
        if question.lettered:
            return _read_option(text, len(question.choices))
        decision = read_class(conclusion(text), question.choices)
        return Answer(((decision,),), shown=class_latex(decision, question.choices))

    def claims_text(self, key: str, question: Question) -> bool:
        named = question.choices and (key.strip().isdecimal() or any(key.strip() in own for own in question.choices))
        return bool(named or _KEY.fullmatch(key))

    def parse_key(self, text: str, question: Question) -> Expr:
        try:
            return read_class(text, question.choices)
        except Unreadable:
            if question.choices or not text.replace(" ", "").isalpha():
                raise
        raise InputError(phrase("marking.needs-classes", name=text))

    def compare(self, answer: Answer, question: Question, key: Expr) -> Outcome:
        return CORRECT if unordered(answer.lines[0][0]) == unordered(key) else INCORRECT

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        return phrase("marking.try-options" if question.lettered else "marking.try-classes")

    def quiz(self, quiz: Quiz) -> Shape | None:
        extra: list[Expr] = [INDETERMINATE] if INDETERMINATE in (*walk(quiz.formula), *quiz.mistaken) else []
        return _options(quiz.derivation, [*extra, TIE] if quiz.key == TIE else extra, quiz.lang)


def _read_option(text: str, count: int) -> Answer:
    """A number is refused, since it could as well be an option's text as its place."""
    said = _AROUND_OPTION.sub("", folded(text)).upper()
    for n, letter in enumerate(LETTERS[:count], 1):
        if said == letter:
            return Answer(((number(n),),), shown=OPTIONS[n - 1].label)
    raise unfit("not-option", letters=", ".join(LETTERS[:count]))


def read_class(text: str, choices: Choices) -> Expr:
    named, rest = mentions(_SAMPLE.sub("", folded(text)), choices)
    if len(set(named)) > 1:
        raise unfit("several-classes")
    if choices and not re.search(r"\d", text):
        rest = _NOUN.sub("#", rest)
    if not named or _FILLER.sub("", rest).strip("#") or "#.#" in rest:
        listed = ", ".join(dict.fromkeys(name for own in choices for name in own))
        raise unfit("not-class-or-name", names=listed) if listed else unfit("not-class")
    return named[0]


def _options(derivation: Derivation, extra: Sequence[Expr], lang: Language) -> Shape:
    named = [(choice.label, getattr(choice, lang) or choice.en) for choice in derivation.choices]
    options = [phrase("documents.named", label=label, name=name) if name else maths(label) for label, name in named]
    options += [phrase("exports.tie" if other == TIE else "exports.indeterminate") for other in extra]
    answers = [*(number(n + 1) for n in range(len(derivation.choices))), *extra]

    def fill(tree: Expr) -> Filled | None:
        tree = number(tree.value) if isinstance(tree, Num) else tree
        return Filled(picks=frozenset([answers.index(tree)])) if tree in answers else None

    return Shape(fill, options=tuple(options))
