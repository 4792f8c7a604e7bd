"""A derivation that shows itself in Jupyter."""

from typing import Any

from msgspec.structs import asdict, replace

from symbayes.derivation.steps import Derivation
from symbayes.wording import Language


class Displayed(Derivation, frozen=True, dict=True):
    """The writers are loaded only when something is shown."""

    lang: Language = "en"

    def render(self, format: str = "text", lang: Language | None = None) -> str:
        """The worked solution as text, latex, fragment, markdown or html."""
        from symbayes.documents.render import render
        from symbayes.documents.worked import derivation_document

        return render(derivation_document(self, lang or self.lang), format).decode()

    def __str__(self) -> str:
        return self.render()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_markdown_(self) -> str:
        return self.render("markdown")

    def _repr_html_(self) -> str:
        from symbayes.documents.worked import derivation_document
        from symbayes.documents.writers.html import handout_html, styles

        return f"<style>{styles('pieces')}</style>\n{handout_html(derivation_document(self, self.lang).handouts[0])}"


def displayed(derivation: Derivation, lang: Language = "en") -> Displayed:
    return replace(Displayed(**asdict(derivation)), lang=lang)
