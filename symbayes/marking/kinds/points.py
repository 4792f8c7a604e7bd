"""A set of points: the points may come in any order, but each one's coordinates may not."""

import re
from collections.abc import Sequence

from symbayes.formula.notation import blank
from symbayes.formula.tree import Expr, Group, Matrix, children, vector
from symbayes.marking.expressions import same_set
from symbayes.marking.kinds.base import with_sign
from symbayes.marking.kinds.sets import MembersKind
from symbayes.marking.matrices import few, listed
from symbayes.marking.quiz import Filled, Quiz, Shape, filled_with
from symbayes.marking.records import Answer, Grade, Question, Readings, wrong_kind
from symbayes.marking.scalars import scalar
from symbayes.marking.shorthand import TRANSPOSED
from symbayes.wording import phrase

_UNPARTED = re.compile(r"(?<=[)\]]) *(?:(?:and|[和与及]) *)?(?=[(\[][^()\[\]]*,)")


class PointsKind(MembersKind):
    name = "points"
    examples = ("(7, 3), (-19, 5)",)

    def read(self, text: str, question: Question) -> Answer:
        return super().read(_UNPARTED.sub(",", TRANSPOSED.sub(blank, text)), question)

    def shape(self, tree: Expr, question: Question) -> Expr:
        """A matrix has a point in each row, and a list of numbers is one point."""
        if isinstance(tree, Matrix) and 1 not in tree.shape:
            tree = Group("{}", tuple(Group("()", row) for row in tree.rows))
        rows = [listed(item) for item in few(listed(tree))]
        if rows and all(len(row) == 1 for row in rows):
            on_line = _is_on_line(question.key)
            rows = rows if on_line else [listed(tree)]
            if not on_line and len(rows[0]) == 1:
                raise wrong_kind(question)
        if len(set(map(len, rows))) > 1:
            raise wrong_kind(question)
        return Group("{}", tuple(_point([scalar(entry, question) for entry in row]) for row in rows))

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        return same_set(children(reading), [_point(listed(point)) for point in children(key)], question)

    def pin(self, line: Readings, question: Question) -> Expr:
        columns = any(isinstance(point, Matrix) for point in children(question.key))
        rows = (tuple(map(with_sign, listed(point))) for point in children(super().pin(line, question)))
        return Group("{}", tuple(vector(row) if columns else _point(row) for row in dict.fromkeys(rows)))

    def quiz(self, quiz: Quiz) -> Shape | None:
        key = _sorted(quiz.key)
        if not key:
            return None
        rows = [[f"{quiz.letter}_{{{i},{j}}}" for j in range(1, len(key[0]) + 1)] for i in range(1, len(key) + 1)]

        def fill(tree: Expr) -> Filled | None:
            found = _sorted(tree)
            return Filled(sum(found, ())) if list(map(len, found)) == list(map(len, key)) else None

        form = r",\ ".join("({})".format(r",\ ".join(row)) for row in rows)
        return Shape(fill, tuple(label for row in rows for label in row), phrase("marking.points-in-order", form=form))


def _is_on_line(key: Expr) -> bool:
    points = key.items if isinstance(key, Group) and key.brackets == "{}" else ()
    return bool(points) and all(len(listed(point)) == 1 for point in points)


def _point(coordinates: Sequence[Expr]) -> Expr:
    return Group("()", tuple(coordinates)) if len(coordinates) > 1 else coordinates[0]


def _sorted(points: Expr) -> list[tuple[float, ...]]:
    found = [filled_with(listed(point)) for point in children(points)]
    return sorted(point.numbers for point in found if point) if all(found) else []
