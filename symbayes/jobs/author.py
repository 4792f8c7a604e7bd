"""Starting an exercise of one's own."""

from pathlib import Path

from symbayes.course.exercises import NAME, load_exercise, locate
from symbayes.errors import InputError
from symbayes.files import read_text, write
from symbayes.wording import phrase


def new_exercise(name: str, source: str) -> Path:
    """Copy an exercise to NAME.toml, which must not exist."""
    path = Path(name if name.lower().endswith(".toml") else f"{name}.toml")
    if not NAME.fullmatch(path.stem):
        raise InputError(phrase("course.bad-name", name=path.stem))
    if path.exists():
        raise InputError(phrase("course.exists"), path)
    load_exercise(source)
    write(path, read_text(locate(source)))
    return path
