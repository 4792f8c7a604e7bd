"""An author's words, made safe to print: text stays text, and mathematics may use only harmless commands."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from symbayes.course.exercises import Prose
from symbayes.errors import InputError
from symbayes.files import unknown
from symbayes.formula.latex import latex
from symbayes.formula.tree import Expr
from symbayes.wording import LANGUAGES, PLACEHOLDER, Phrase, phrase, split

# LaTeX is a programming language that can read and write files, so whatever is not listed here is refused.
COMMANDS = frozenset(
    r"""
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho sigma tau phi
    varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega ell partial nabla infty emptyset
    frac tfrac dfrac binom sqrt sum prod int iint lim ln log exp sin cos tan arctan min max arg det sup inf
    left right big Big bigl bigr Bigl Bigr lvert rvert lVert rVert langle rangle lceil rceil lfloor rfloor lbrace rbrace
    mid vert Vert le leq ge geq ne neq lt gt ll gg approx sim simeq equiv propto gtrless lessgtr in notin neg subset
    subseteq cup cap setminus to rightarrow leftarrow Rightarrow Leftrightarrow iff implies mapsto forall exists
    pm mp times cdot div circ ast star prime top perp ldots cdots dots vdots ddots quad qquad
    hat bar tilde vec dot overline underline widehat overset underset
    mathbf boldsymbol mathrm mathsf mathit mathcal mathbb text operatorname displaystyle begin end hline
    , ; : ! \ { } | % _
    """.split()  # noqa: SIM905
) | {" "}
ENVIRONMENTS = ("pmatrix", "bmatrix", "vmatrix", "matrix", "cases", "array")


def in_language(prose: Prose, lang: str) -> str:
    """Return the text in this language, or else the one text that there is."""
    if isinstance(prose, str):
        return prose
    return next((text for key, text in prose.items() if key == lang), next(iter(prose.values())))


def placeholders(prose: Prose | None) -> set[str]:
    return {name for lang in LANGUAGES for name in PLACEHOLDER.findall(in_language(prose or "", lang))}


def authored(prose: Prose, values: Mapping[str, Expr], place: str) -> Phrase:
    """Return the prose in both languages, with each ``{{name}}`` printed as mathematics."""

    def printed(found: re.Match[str]) -> str:
        if found[1] not in values:
            raise unknown("course.unknown-placeholder", found[1], list(values), place)
        return latex(values[found[1]])

    return Phrase("", {lang: _filled(in_language(prose, lang), printed, place) for lang in LANGUAGES})


def _filled(prose: str, printed: Callable[[re.Match[str]], str], place: str) -> str:
    pieces = []
    for text, math in _checked_spans(prose, place):
        if math:  # Doubled braces of LaTeX's own must not be taken for a placeholder later.
            pieces.append(f"${PLACEHOLDER.sub(printed, text).replace('{{', '{ {')}$")
        else:
            pieces.append(PLACEHOLDER.sub(lambda found: f"${printed(found)}$", text))
    return "".join(pieces)


@lru_cache(maxsize=1024)
def _checked_spans(prose: str, place: str) -> list[tuple[str, bool]]:
    """Split the prose into words and mathematics, and refuse what is unsafe. Every variant has the same prose."""
    spans = split(prose.strip().replace("$$", "$"))
    for text, math in spans:
        _require_intact(text, math, place)
    for text in (text for text, math in spans if math):
        require_harmless(PLACEHOLDER.sub("0", text), place)
    return [(re.sub(r"\s+", " ", text) if math else text.replace("$", "\\$"), math) for text, math in spans]


def _require_intact(text: str, math: bool, place: str) -> None:
    """Refuse LaTeX that would reach the sheet as litter."""
    # In TOML's double quotes, \beta is a backspace and "eta".
    if re.search(r"[\b\f]|\t(heta|imes|ext|au|ilde|frac|op?\b)|\r(ho|ight|angle)", text):
        raise InputError(phrase("files.backslash", cause=phrase("course.lost-backslash")), place)
    for command in () if math else re.findall(r"\\([A-Za-z]+)", text):
        if command in COMMANDS:
            raise InputError(phrase("course.outside-dollars", name=command), place)


def require_harmless(maths: str, place: str) -> None:
    for command in re.findall(r"\\([A-Za-z]+|.|$)", maths, re.DOTALL):
        if command not in COMMANDS:
            raise unknown("course.unknown-command", command, sorted(COMMANDS), place)
    bare = re.sub(r"\\[^A-Za-z]", " ", maths)
    if sign := re.search(r"\^\^|[%#$]|[^ -~\s]", re.sub(r"\\text\{[^{}\\^%#$]*\}", "", bare)):
        raise InputError(phrase("course.not-in-maths", sign=sign[0]), place)
    opened: list[str] = []
    for found in re.finditer(r"\\(begin|end)\b\s*(?:\{([^{}]*)\})?|\\(left|right)(?![A-Za-z])|[{}&]", bare):
        if found[1] and found[2] not in ENVIRONMENTS:
            raise InputError(phrase("course.not-in-maths", sign=found[0]), place)
        if found[0] == "&":
            balanced = any(kind in ENVIRONMENTS for kind in opened)
        elif found[0] == "{" or found[1] == "begin" or found[3] == "left":
            opened.append(found[2] or found[3] or "{")
            continue
        else:
            balanced = bool(opened) and opened.pop() == (found[2] or ("left" if found[3] else "{"))
        if not balanced:
            raise InputError(phrase("course.unbalanced", maths=maths), place)
    if opened:
        raise InputError(phrase("course.unbalanced", maths=maths), place)
