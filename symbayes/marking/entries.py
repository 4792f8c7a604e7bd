"""A vector or a matrix that is given entry by entry, as in ``α1 = α2 = 0, α3 = 1`` or ``ξ3 = 0.4, the others = 0``."""

import re
from itertools import product

from symbayes.formula.notation import SUBSCRIPTS
from symbayes.marking.labels import Labels, is_label, list_items
from symbayes.marking.records import Question, wrong_kind

_DOTS = re.compile(r"\.{3}|…+|⋯|\\[lc]?dots")
_REST = re.compile(
    r"(?:.* )?(?:all|each|every|others?|rest)\b.*|.*(?:[均都]|全部?|其[余他它]的?)"
    r"|\\?[^\W\d]+?(?:_\{?[ijk]\}?|(?<![a-z])[ijk])"
)
_LIST = re.compile(r"[,;\[]|\d +-?\d|matrix")


def by_labels(text: str, question: Question, shape: tuple[int, int]) -> str | None:
    """Return the entries as a list of rows, or None unless labels share values or say where they belong."""
    items = [[text[slice(*piece)].strip() for piece in item] for item in list_items(text)[0]]
    if any(len(item) == 1 or _LIST.search(item[-1]) for item in items):
        return None
    given: dict[tuple[int, ...], str] = {}
    rest = None
    for *front, value in items:
        labels = [side.translate(SUBSCRIPTS) for side in front if is_label(side, question, Labels(variables=True))]
        rest = value if any(map(_REST.fullmatch, labels)) else rest
        # In a3 = C = 0.8 and in σ1² = λ2 = 8, only the first letter is the entry's.
        own = [label for label in labels if re.sub(r"[\d_{}]", "", label) == re.sub(r"[\d_{}]", "", labels[0])]
        places = [
            place for label in own if (place := tuple(map(int, re.findall(r"\d{1,2}" if 1 in shape else r"\d", label))))
        ]
        if len(places) > 1 and any(map(_DOTS.fullmatch, front)):
            places = [(*places[0][:-1], n) for n in range(places[0][-1], places[-1][-1] + 1)]
        given |= dict.fromkeys(places, value)
    if 1 in shape and rest is None:
        return ", ".join(given[place] for place in sorted(given)) if len(given) > len(items) else None
    if 1 in shape:
        given = {(place[-1], 1): value for place, value in given.items()}
    elif rest is None and set(map(len, given)) != {2}:
        return None
    height, width = (max(shape), 1) if 1 in shape else shape
    cells = list(product(range(1, height + 1), range(1, width + 1)))
    entries = [given.get(cell) or rest or given.get(cell[::-1]) or "" for cell in cells]
    if not all(entries) or not given.keys() <= set(cells):
        raise wrong_kind(question)
    return "[{}]".format("; ".join(", ".join(entries[n : n + width]) for n in range(0, len(entries), width)))
