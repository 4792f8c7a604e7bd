"""Text as LaTeX that prints just that text."""

import re
import unicodedata
from functools import lru_cache

CHINESE = re.compile(r"[\u2e80-\u303f\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
# What Latin Modern has, in every engine.
_LATIN = r"\x20-\x7e\xa0-\u017f\u0218-\u021b–—‘’“”…"
# One character, or a run of letters in another script, which change font together.
_PIECE = re.compile(rf"(?:(?!{CHINESE.pattern})[^\W\d{_LATIN}]){{2,12}}|.")
_SPECIAL = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
}
_SYMBOLS = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈∞∈∪∩√→⇒⇔∑∫∅‖⋅∧∨",
        """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon varphi
        chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega le ge ne approx infty in cup cap surd to
        Rightarrow Leftrightarrow sum int emptyset Vert cdot wedge vee""".split(),  # noqa: SIM905
        strict=True,
    )
)
_SCRIPTS = "⁰⁴⁵⁶⁷⁸⁹⁺⁻ᵀ₀₁₂₃₄₅₆₇₈₉ᵢⱼ"
OTHER_FONT = r"\symbayesother"


@lru_cache(maxsize=4096)
def escaped(text: str, typed: bool = False) -> str:
    """Escape text, so that a long word may break anywhere. What was ``typed`` keeps its spaces and straight quotes."""
    text = unicodedata.normalize("NFC", re.sub(r"[\s\x00-\x1f\x7f-\x9f](?<!\u3000)", " ", text))
    written = []
    for word in text.split(" "):
        pieces = _PIECE.findall(word)
        long = any(len(part) > (12 if typed else 20) for part in CHINESE.split(word))
        letters = [_letter(piece, typed) for piece in pieces]
        written.append((r"\allowbreak{}" if long and not CHINESE.search(word) else "").join(letters))
    line = (r"\ " if typed else " ").join(written)
    return re.sub(r"([-',])(?=\1)", r"\1{}", line)  # TeX would join -- into a dash, and '' or ,, into a quote


def _letter(piece: str, typed: bool) -> str:
    if piece in _SPECIAL:
        return _SPECIAL[piece]
    if piece == "'" and typed:
        return r"\textquotesingle{}"
    if piece.isascii() or CHINESE.match(piece) or re.match(f"[{_LATIN}]", piece):
        return piece
    if all(letter in _SYMBOLS or letter in _SCRIPTS or letter == "−" for letter in piece):
        return rf"\ensuremath{{{''.join(map(_symbol, piece))}}}"
    return f"{OTHER_FONT}{{{piece}}}"


def _symbol(letter: str) -> str:
    if letter in _SYMBOLS:
        return "{\\" + _SYMBOLS[letter] + "}"
    plain = unicodedata.normalize("NFKC", letter).replace("−", "-")
    return plain if letter == "−" else "{}" + ("_" if "<sub>" in unicodedata.decomposition(letter) else "^") + plain
