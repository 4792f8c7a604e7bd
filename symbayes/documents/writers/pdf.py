"""A PDF, through the user's latexmk."""

import os
import re
import shutil
import subprocess
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from symbayes.errors import InputError, Stopped
from symbayes.wording import phrase

_COMMAND = ("latexmk", "-norc", "-xelatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error")
# LaTeX notes the number of pages in its .aux file, and latexmk would set the whole document again for that alone.
_IGNORE_PAGE_COUNT = ("-e", "$hash_calc_ignore_pattern{aux} = 'abspage'")


class MissingGlyphs(Stopped, UserWarning):
    """The PDF was made, but its fonts lack some characters, which the message lists."""


def pdf(source: str, counts_pages: bool) -> bytes:
    """Compile LaTeX. ``counts_pages`` says that it may print its number of pages, as a user's preamble may."""
    made, log = typeset(source, () if counts_pages else _IGNORE_PAGE_COUNT)
    if letters := re.findall(r"Missing character: There is no (.)", log):
        named = ", ".join(f"{letter} (U+{ord(letter):04X})" for letter in dict.fromkeys(letters))
        warnings.warn(MissingGlyphs(phrase("documents.missing-glyphs", letters=named)), stacklevel=3)
    return made


def has_tex() -> bool:
    return bool(shutil.which("latexmk") and shutil.which("xelatex"))


def typeset(source: str, options: tuple[str, ...] = ()) -> tuple[bytes, str]:
    """Return the PDF and TeX's log. ``options`` are latexmk's."""
    if not has_tex():
        raise InputError(phrase("documents.no-tex"))
    with TemporaryDirectory() as folder:
        file = Path(folder, "symbayes-document.tex")
        file.write_text(source, encoding="utf-8")
        run = _latexmk(file, options, seconds=300 + len(source) // 2000)
        written = file.with_suffix(".log")
        log = written.read_bytes().decode(errors="replace") if written.exists() else ""
        if run.returncode or not file.with_suffix(".pdf").exists():
            error = re.search(r"^! (.*)(?:(?s:.*?)^l\.\d+ (.*))?", log, re.MULTILINE)
            cause = " ".join(filter(None, error.groups())) if error else run.stderr.decode(errors="replace")[-400:]
            raise InputError(phrase("documents.tex-failed", cause=cause.strip()))
        return file.with_suffix(".pdf").read_bytes(), log


def _latexmk(file: Path, options: tuple[str, ...], seconds: int) -> subprocess.CompletedProcess[bytes]:
    """A preamble finds its logos and style files in the current folder."""
    inputs = os.pathsep.join([".", str(Path.cwd()), os.environ.get("TEXINPUTS", "")])
    try:
        return subprocess.run(
            [*_COMMAND, *options, file.name],
            cwd=file.parent,
            env=os.environ | {"TEXINPUTS": inputs, "max_print_line": "10000"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise InputError(phrase("documents.tex-slow", seconds=seconds)) from None
