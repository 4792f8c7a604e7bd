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


class MissingGlyphs(Stopped, UserWarning):
    """The PDF was made, but its fonts lack some characters, which the message lists."""


def pdf(source: str) -> bytes:
    made, log = typeset(source)
    if letters := re.findall(r"Missing character: There is no (.)", log):
        named = ", ".join(f"{letter} (U+{ord(letter):04X})" for letter in dict.fromkeys(letters))
        warnings.warn(MissingGlyphs(phrase("documents.missing-glyphs", letters=named)), stacklevel=3)
    return made


def typeset(source: str) -> tuple[bytes, str]:
    """The PDF and TeX's log. A preamble finds its logos and style files in the current folder."""
    if not (shutil.which("latexmk") and shutil.which("xelatex")):
        raise InputError(phrase("documents.no-tex"))
    seconds = 300 + len(source) // 2000
    inputs = os.pathsep.join([".", str(Path.cwd()), os.environ.get("TEXINPUTS", "")])
    environment = os.environ | {"TEXINPUTS": inputs, "max_print_line": "10000"}
    with TemporaryDirectory() as folder:
        file = Path(folder, "symbayes-document.tex")
        file.write_text(source, encoding="utf-8")
        try:
            run = subprocess.run(
                [*_COMMAND, file.name],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise InputError(phrase("documents.tex-slow", seconds=seconds)) from None
        written = file.with_suffix(".log")
        log = (written.read_bytes() if written.exists() else b"").decode(errors="replace")
        if run.returncode or not file.with_suffix(".pdf").exists():
            error = re.search(r"^! (.*)(?:(?s:.*?)^l\.\d+ (.*))?", log, re.MULTILINE)
            cause = " ".join(filter(None, error.groups())) if error else run.stderr.decode(errors="replace")[-400:]
            raise InputError(phrase("documents.tex-failed", cause=cause.strip()))
        return file.with_suffix(".pdf").read_bytes(), log
