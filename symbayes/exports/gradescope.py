"""The autograder zip: two scripts, the class's record, and symbayes itself."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

from symbayes.course.folder import ClassFolder, record_path
from symbayes.course.grading import overrides_in
from symbayes.exports.archive import zipped
from symbayes.files import read_bytes
from symbayes.tables.deadlines import read_extensions
from symbayes.tables.writing import csv_bytes
from symbayes.wording import Phrase, phrase, say

_PACKAGE = Path(__file__).parents[1]
_SCRIPTS = Path(__file__).with_name("scripts")
# What marking imports. Each is pinned at the version that marks here.
REQUIREMENTS = (
    "charset-normalizer", "latex2mathml", "mpmath", "msgspec", "numpy", "openpyxl", "python-calamine",
    "python-dateutil", "rich", "scipy", "tzdata",
)  # fmt: skip


def gradescope(folder: ClassFolder) -> tuple[bytes, list[Phrase]]:
    failed = {"output": say(phrase("exports.failed"), folder.rules.language), "output_format": "text"}
    files = {
        **{name: (_SCRIPTS / name).read_text("utf-8").encode() for name in ("setup.sh", "run_autograder")},
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}\n".encode(),
        "requirements.txt": "".join(f"{name}=={version(name)}\n" for name in REQUIREMENTS).encode(),
        "failed.json": json.dumps(failed).encode(),
        **{f"class/{path.relative_to(folder.path).as_posix()}": data for path, data in _record(folder).items()},
        **{
            f"symbayes/{path.relative_to(_PACKAGE).as_posix()}": path.read_bytes()
            for path in sorted(_PACKAGE.rglob("*"))
            if path.is_file() and "__pycache__" not in path.parts
        },
    }
    losses = [phrase("exports.gradescope", points=f"{sum(folder.parts.values()):g}"), phrase("exports.snapshot")]
    if any(part.kind == "manual" for entry in folder.assignment.entries for part in entry.exercise.keys.all_parts):
        losses.append(phrase("exports.manual-by-override"))
    if without := sum(not student.email for student in folder.students.values()):
        losses.append(phrase("exports.no-email", count=without))
    return zipped(files), losses


def _record(folder: ClassFolder) -> dict[Path, bytes]:
    """Return the class's files.

    The ledgers are written afresh, so that a bad row stops the export and each time gets this computer's zone.
    """
    extensions = read_extensions(
        folder.extensions, list(folder.students.values()), folder.rules.zone, folder.rules.language
    )
    overrides = [override for own in overrides_in(folder).values() for override in own.values()]
    return {
        record_path(folder.path): read_bytes(record_path(folder.path)),
        folder.extensions: csv_bytes(["id", "until"], [(s, until.isoformat()) for s, until in extensions.items()]),
        folder.overrides: csv_bytes(
            ["id", "part", "points", "reason"], [(o.student, o.part, o.points, o.reason) for o in overrides]
        ),
    }
