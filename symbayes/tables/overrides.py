"""Points that staff set by hand. They live in a file, so they survive a regrade."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.tables.ledger import read_ledger
from symbayes.tables.questions import PartFinder
from symbayes.tables.records import Override, PartName, Student
from symbayes.wording import Language, brief, phrase

_POINTS = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?:分|points?|pts?)?", re.IGNORECASE)


def read_overrides(
    path: Path, students: Sequence[Student], parts: Mapping[PartName, float], lang: Language = "en"
) -> list[Override]:
    """Return the overrides in force: of two rows for one student and part, the later."""
    finder, out_of = PartFinder(list(parts)), {part.id: points for part, points in parts.items()}
    overrides = {}
    for student, cells, place in read_ledger(path, students, ["part", "points"], lang):
        part = finder.exactly(cells["part"])
        if not part:
            raise unknown("tables.unknown-part", brief(cells["part"]), list(out_of), place)
        points = read_points(cells["points"], out_of[part], place)
        overrides[student, part] = Override(student, part, points, cells["reason"])
    return list(overrides.values())


def read_points(text: str, out_of: float, place: str) -> float:
    found = _POINTS.fullmatch(re.sub("[,。]", ".", normalize("NFKC", text)))
    if not found:
        raise InputError(phrase("tables.not-points", text=brief(text)), place)
    points = float(found[1])
    if not 0 <= points <= out_of + 1e-9:
        raise InputError(phrase("tables.points-out-of-range", text=brief(text), most=f"{out_of:g}"), place)
    return min(abs(points), out_of)
