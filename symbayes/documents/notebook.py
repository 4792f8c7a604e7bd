"""A derivation that shows itself in Jupyter."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, replace

from symbayes.course.records import Problem
from symbayes.derivation.steps import Derivation, Step
from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.formula.latex import latex, number_latex
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Logic, Num
from symbayes.wording import Language, phrase

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from symbayes.documents.blocks import Document


class DisplayedStep(Step, frozen=True):
    conditions: tuple[Formula, ...] = ()  # what was assumed of the symbols

    @property
    def assumptions(self) -> Any:
        """Return the condition on the symbols under which the result holds, in SymPy."""
        stated = Logic("and", tuple(condition.tree for condition in self.conditions))
        return replace(self, result=Formula(stated, self.result.symbols), numerical=False).exact

    def __repr__(self) -> str:
        assumed = " and ".join(condition.text for condition in self.conditions)
        return f"<{self.name}: {self.result.text}{assumed and f', if {assumed}'}>"

    def _repr_latex_(self) -> str:
        sign = ":" if self.kind in ("boundary", "region") else r"\approx" if self.numerical else "="
        assumed = r",\ ".join(latex(condition.tree) for condition in self.conditions)
        value = None if isinstance(self.result.tree, Num) else self.value
        near = rf" \approx {number_latex(f'{value:.4g}')}" if isinstance(value, float) else ""
        return rf"$\displaystyle {self.label} {sign} {self.latex}{near}" + (assumed and rf" \qquad ({assumed})") + "$"


class Displayed(Derivation, frozen=True, dict=True):
    """A derivation that prints and plots itself. The writers are loaded only when something is shown."""

    lang: Language = "en"
    problem: Problem | None = None  # the exercise's question, if it solves one
    excerpt: bool = False  # it has only chosen steps, and what leads to them

    def document(self, lang: Language | None = None, checks: bool | None = None, all: bool = False) -> "Document":
        from symbayes.documents.worked import derivation_document

        return derivation_document(self, lang or self.lang, checks, all, self.problem, self.excerpt)

    def render(
        self, format: str = "text", lang: Language | None = None, *, checks: bool | None = None, all: bool = False
    ) -> str:
        """Return the worked solution as text, latex, fragment, slides, markdown or html."""
        from symbayes.documents.render import render

        return render(self.document(lang, checks, all), format).decode()

    def plot(self, name: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """Draw the first figure, or the named one, in data coordinates: on ``ax``, or on a new Matplotlib figure."""
        from symbayes.documents.drawing.images import figure_plot

        figures = {figure.name: figure for figure in self.figures}
        if not figures:
            raise InputError(phrase("models.no-figures" if self.symbols else "documents.no-figures"))
        if name is not None and name not in figures:
            raise unknown("documents.no-figure", str(name), list(figures))
        return figure_plot(self.figures[0] if name is None else figures[name], ax)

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
        from symbayes.documents.writers.html import handout_html, styles

        return f"<style>{styles('pieces')}</style>\n{handout_html(self.document().handouts[0])}"


def _may_vary(step: Step, derivation: Derivation) -> bool:
    """Return whether an assumption may bear on a step, because its formula names a symbol or another step."""
    return bool(derivation.assumptions) and not step.formula.names <= set(derivation.features)


def displayed(
    derivation: Derivation, lang: Language = "en", problem: Problem | None = None, excerpt: bool = False
) -> Displayed:
    """Make a derivation show itself. With a ``problem``, the answers are the steps that its parts ask for."""
    steps = tuple(
        DisplayedStep(**asdict(step), conditions=derivation.assumptions if _may_vary(step, derivation) else ())
        for step in derivation.steps
    )
    if problem:
        asked = {part.name for part in problem.parts}
        steps = tuple(replace(s, boxed=s.name in asked, hidden=s.hidden and s.name not in asked) for s in steps)
    return replace(Displayed(**asdict(derivation)), steps=steps, lang=lang, problem=problem, excerpt=excerpt)
