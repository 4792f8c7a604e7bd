"""A document in a format."""

from pathlib import Path

from symbayes.documents.blocks import Document
from symbayes.documents.maths.unicode import prose_text
from symbayes.documents.writers import html, latex, slides
from symbayes.documents.writers.markdown import markdown
from symbayes.documents.writers.pdf import MissingGlyphs, pdf
from symbayes.documents.writers.text import text
from symbayes.errors import InputError
from symbayes.files import read_text
from symbayes.wording import PLACEHOLDER, phrase

__all__ = ["SUFFIXES", "MissingGlyphs", "render"]

SUFFIXES = {
    "text": ".txt",
    "latex": ".tex",
    "fragment": ".tex",
    "slides": ".tex",
    "markdown": ".md",
    "html": ".html",
    "pdf": ".pdf",
}
_BODIES = {"text": text, "fragment": latex.fragment, "markdown": markdown}


def render(
    document: Document, format: str, preamble: str = "", template: Path | None = None, *, compiled: bool = False
) -> bytes:
    """Return a document's bytes. ``preamble`` is LaTeX that follows ours, and ``compiled`` makes a PDF of slides.

    ``template`` is a file in the format, with ``{{body}}`` and perhaps ``{{title}}`` and ``{{preamble}}``.
    """
    if format not in SUFFIXES:
        raise InputError(phrase("documents.unknown-format", name=format))
    page = _template(template) if template else ""
    if format in _BODIES:
        slots = {"body": _BODIES[format](document), "title": prose_text(document.title), "preamble": ""}
        page = page or "{{body}}"
    elif format == "html":
        slots, page = html.slots(document), _with_preamble(page or html.TEMPLATE, "</head>")
    else:
        writer = slides if format == "slides" else latex
        slots, page = writer.slots(document, preamble), _with_preamble(page or writer.TEMPLATE, r"\begin{document}")
    source = PLACEHOLDER.sub(lambda found: slots.get(found[1], found[0]), page)
    if compiled or format == "pdf":
        return pdf(source, counts_pages=bool(preamble or template) or format == "slides")
    return source.encode(errors="replace")


def _template(path: Path) -> str:
    page = read_text(path)
    if "{{body}}" not in page:
        raise InputError(phrase("documents.no-body", slot="{{body}}"), path)
    return page


def _with_preamble(page: str, before: str) -> str:
    return page if "{{preamble}}" in page else page.replace(before, "{{preamble}}\n" + before, 1)
