"""Where a document goes, and in which format."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from symbayes.cli.terminal import option, show, tell, words
from symbayes.errors import InputError
from symbayes.wording import phrase

if TYPE_CHECKING:
    from symbayes.documents.blocks import Document

Written = Literal["text", "latex", "fragment", "slides", "markdown", "html", "pdf"]
Format = Annotated[Written | None, option("format", "--format")]
Out = Annotated[Path | None, option("out-file", metavar="FILE")]
Preamble = Annotated[Path | None, option("preamble", metavar="FILE")]
Template = Annotated[Path | None, option("template", metavar="FILE")]


class Output(NamedTuple):
    """Where a document goes. With no format, the file's ending decides."""

    format: str | None
    out: Path | None
    preamble: Path | None
    template: Path | None

    def send(self, document: "Document", stem: str) -> None:
        """Write the document out.

        A PDF with no file named goes to ``stem``.pdf, and slides are compiled if their file ends in .pdf.
        """
        from symbayes.documents.render import SUFFIXES, render
        from symbayes.files import read_text

        ending = self.out.suffix.lower() if self.out else ""
        if ending and not self.format and ending not in SUFFIXES.values():
            raise InputError(phrase("cli.no-format", endings=", ".join(dict.fromkeys(SUFFIXES.values()))), self.out)
        chosen = self.format or next((name for name, suffix in SUFFIXES.items() if suffix == ending), "text")
        out = self.out or (Path(f"{stem}.pdf") if chosen == "pdf" and sys.stdout.isatty() else None)
        preamble = read_text(self.preamble) if self.preamble else ""
        compiled = chosen == "pdf" or (chosen == "slides" and ending == ".pdf")
        deliver(render(document, chosen, preamble, self.template, compiled=compiled), out, compiled)


def deliver(content: bytes, out: Path | None, binary: bool = False) -> None:
    from symbayes.files import write

    if out:
        write(out, content)
        tell(words("wrote", path=out))
    elif binary:
        sys.stdout.buffer.write(content)
    else:
        show(content.decode().rstrip("\n"))
