"""A derivation that shows itself in Jupyter."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict, replace

from symbayes.derivation.steps import Derivation, Step
from symbayes.files import unknown
from symbayes.wording import Language


class DisplayedStep(Step, frozen=True):
    def __repr__(self) -> str:
        return f"<{self.name}: {self.result.text}>"

    def _repr_latex_(self) -> str:
        sign = ":" if self.kind in ("boundary", "region") else r"\approx" if self.numerical else "="
        return rf"$\displaystyle {self.label} {sign} {self.latex}$"


class Displayed(Derivation, frozen=True, dict=True):
    """The writers are loaded only when something is shown."""

    lang: Language = "en"

    def render(self, format: str = "text", lang: Language | None = None) -> str:
        """The worked solution as text, latex, fragment, markdown or html."""
        from symbayes.documents.render import render
        from symbayes.documents.worked import derivation_document

        return render(derivation_document(self, lang or self.lang), format).decode()

    def __getitem__(self, name: str) -> Step:
        if name not in self.named:
            raise KeyError(str(unknown("documents.no-step", str(name), list(self.named))))
        return self.named[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.named)

    def __repr__(self) -> str:
        return f"<Derivation: {', '.join(self)}>"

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
    steps = tuple(DisplayedStep(**asdict(step)) for step in derivation.steps)
    return replace(Displayed(**asdict(derivation)), steps=steps, lang=lang)
