"""Where a course keeps its files. A class folder that is served alone is a course of one assignment."""

from pathlib import Path
from typing import NamedTuple

from symbayes.course.folder import record_path

# No assignment may take the name of one of the course's own folders.
RESERVED = ("staff", "exercises")
TRIAL = "~trial"  # ends the name of the copy of an assignment that staff try out
LONE = "class"  # the name of the assignment in a class folder that is served alone


class Layout(NamedTuple):
    root: Path

    @property
    def staff(self) -> Path:
        return self.root / "staff"

    @property
    def database(self) -> Path:
        return self.staff / "course.sqlite"

    @property
    def database_url(self) -> Path:
        """Return the file that names a PostgreSQL database, where the course has one."""
        return self.staff / "database-url"

    @property
    def uploads(self) -> Path:
        return self.staff / "uploads"

    @property
    def made(self) -> Path:
        """Return the folder of the downloads that jobs have made. They are kept for a day."""
        return self.staff / "made"

    @property
    def exercises(self) -> Path:
        return self.root / "exercises"

    @property
    def is_lone(self) -> bool:
        return record_path(self.root).is_file()

    @property
    def has_records(self) -> bool:
        return self.database.is_file() or self.database_url.is_file()

    @property
    def is_course(self) -> bool:
        return self.has_records and not self.is_lone

    def folder(self, name: str) -> Path:
        if name.endswith(TRIAL):
            return self.staff / "trials" / name.removesuffix(TRIAL)
        return self.root if self.is_lone else self.root / name


def course_of(folder: Path) -> tuple[Layout, str] | None:
    """Return the course that keeps this class folder's records, and the assignment's name in it."""
    folder = folder.resolve()
    if (parent := Layout(folder.parent)).is_course:
        return parent, folder.name
    own = Layout(folder)
    return (own, LONE) if own.is_lone and (own.has_records or (own.staff / "site.sqlite").is_file()) else None
