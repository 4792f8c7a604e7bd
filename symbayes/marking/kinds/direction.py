"""A direction: a vector of which any nonzero multiple is right."""

import re

from msgspec.structs import replace

from symbayes.formula.latex import latex
from symbayes.formula.notation import blank
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Add, Call, Div, Expr, Matrix, Mul, Name, Neg, Pow, children, features, names, vector
from symbayes.marking.kinds.matrix import VectorKind
from symbayes.marking.polynomials import proportional, terms
from symbayes.marking.quiz import Filled, Quiz, Shape, filled_with, unknowns
from symbayes.marking.records import WRONG, Answer, Grade, Question, Readings, unfit
from symbayes.marking.shorthand import respelt
from symbayes.wording import Phrase, phrase

_RATIO = re.compile(r"[-\d./ ()]+(?::[-\d./ ()]+)+")
_ANY_MULTIPLE = re.compile(r"(?:^|(?<==)) *(?:±|\\pm|[kct] *[*·]?(?= *[(\[]))")
_PROPORTIONAL = re.compile(r"∝|∥|\\propto|\\parallel")


class DirectionKind(VectorKind):
    name = "direction"
    examples = ("[7, -19]",)

    def read(self, text: str, question: Question) -> Answer:
        text = respelt(_PROPORTIONAL, "=", text)
        text = _ANY_MULTIPLE.sub(blank, text)
        text = text.replace(":", ",") if _RATIO.fullmatch(text) else text
        answer = super().read(text, question)
        if all(not names(entry) and not evaluate(entry) for entry in children(answer.lines[-1][0])):
            raise unfit("zero-direction")
        return answer

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        """Two vectors are parallel when they are the normals of one hyperplane through the origin."""
        if not isinstance(key, Matrix) or len(children(reading)) != len(key.entries):
            return WRONG
        axes = features(len(key.entries))
        symbols = tuple(name for name in question.variables if name not in axes)
        typed, true = (
            terms(Add(tuple(Mul((entry, Name(axis))) for entry, axis in zip(children(v), axes, strict=True))), axes)
            for v in (reading, key)
        )
        plane = replace(question, variables=(*axes, *symbols), constants=symbols)
        return proportional(typed, true, plane).grade if typed and true else WRONG

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        if len(children(reading)) != len(children(key)):
            return phrase("marking.wrong-size")
        match question.formula:
            case Mul((Call("inv", (Name() as square,)) | Pow(Name() as square, Neg()), target)):
                matrix, wanted = (latex(part, question.labels) for part in (square, target))
                return phrase("marking.not-solution", matrix=matrix, target=wanted)
        return phrase("marking.not-parallel")

    def pin(self, line: Readings, question: Question) -> Expr:
        """Scale the answer so that it agrees with the key in the key's largest entry."""
        typed, true = children(super().pin(line, question)), children(question.key)
        if len(typed) != len(true) or any(map(names, (*typed, *true))):
            return vector(typed)
        pairs = [(a, b) for a, b in zip(typed, true, strict=True) if evaluate(a) and evaluate(b)]
        if not pairs:
            return vector(typed)
        own, wanted = max(pairs, key=lambda pair: abs(evaluate(pair[1])))
        return vector(reduce(Div(Mul((entry, wanted)), own)) for entry in typed)

    def quiz(self, quiz: Quiz) -> Shape | None:
        """Ask for the multiple whose first nonzero entry is 1."""
        key = filled_with(children(quiz.key))
        if not key or not any(key.numbers):
            return None
        size, lead = len(key.numbers), next(n for n, entry in enumerate(key.numbers) if entry)
        labels = unknowns(quiz.letter, size - 1)

        def fill(tree: Expr) -> Filled | None:
            found = filled_with(children(tree))
            if not found or len(found.numbers) != size or not found.numbers[lead]:
                return None
            return Filled(tuple(x / found.numbers[lead] + 0.0 for n, x in enumerate(found.numbers) if n != lead))

        entries = r",\ ".join((*labels[:lead], "1", *labels[lead:]))
        form = rf"{quiz.label} \propto ({entries})^T"
        return Shape(fill, labels, phrase("exports.write-as", form=form))
