"""A figure's labels as Matplotlib sets them."""

import re
from functools import lru_cache

from matplotlib.font_manager import FontProperties, get_font_names
from matplotlib.mathtext import MathTextParser

from symbayes.documents.drawing.scene import TYPE_SIZE
from symbayes.documents.maths.unicode import unicode

_CHINESE = ("Noto Serif CJK SC", "Noto Sans CJK SC", "Songti SC", "SimSun", "WenQuanYi Micro Hei", "AR PL SungtiL GB")
# A letter is taken from the first of these that has it. The first two come with Matplotlib.
_FAMILIES = ["STIXGeneral", "DejaVu Sans", *filter(set(get_font_names()).__contains__, _CHINESE)]
FONT = FontProperties(family=_FAMILIES, size=TYPE_SIZE, math_fontfamily="stix")


@lru_cache(maxsize=1024)
def mathtext(latex: str) -> str:
    """Return a label as mathematics if Matplotlib can read it, which is so for only part of LaTeX; else in Unicode."""
    source = "$" + re.sub(r"\\([lg]e)\b", r"\\\1q", latex).replace(r"\colon", ":") + "$"
    try:
        if latex.isascii() and latex.strip("-.0123456789"):
            MathTextParser("path").parse(source, prop=FONT)
            return source
    except ValueError:
        pass
    return unicode(latex).replace("$", r"\$")
