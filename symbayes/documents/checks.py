"""What a document says of the numerical checks: one line, or a table."""

from symbayes.derivation.steps import Derivation, Step
from symbayes.documents.blocks import Block, Heading, Paragraph, Prose, Table
from symbayes.documents.words import formula, joined, ours, prose
from symbayes.formula.latex import number_latex
from symbayes.wording import Language


def check_summary(derivation: Derivation, lang: Language) -> list[Block]:
    """Return the one line about the checks. An option that the author chose cannot be checked, so it gets none."""
    gaps = [step.check.gap for step in derivation.steps if step.check and not derivation.has_options]
    key = "checked-symbolic" if derivation.symbols else "checked"
    return [Paragraph(ours(key, lang, gap=_gap(max(gaps))), small=True)] if gaps else []


def check_table(derivation: Derivation, lang: Language) -> list[Block]:
    """Return a table with a row for each method of checking, and the worst gap that it found."""
    found: dict[Prose, list[tuple[Step, float]]] = {}
    for step in derivation.steps:
        if step.check and step.label and not step.hidden:
            found.setdefault(prose(step.check.method, lang), []).append((step, step.check.gap))
    rows = []
    for method, checked in found.items():
        labels = [formula(label) for label in dict.fromkeys(step.label for step, _ in checked)]
        labels = labels if len(labels) <= 3 else [labels[0], formula(r"\ldots"), labels[-1]]
        rows.append((joined(labels, ", "), method, formula(_gap(max(gap for _, gap in checked)))))
    return [
        Heading(ours("checks", lang), apart=True),
        Paragraph(ours("checks-symbolic" if derivation.symbols else "checks-how", lang)),
        Table((ours("step", lang), ours("method", lang), ours("gap", lang)), tuple(rows), "llr"),
    ]


def _gap(gap: float) -> str:
    return number_latex(f"{gap:.0e}") if gap else "0"
