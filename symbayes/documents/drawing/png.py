"""A scene as PNG, by Matplotlib, for platforms that take no SVG."""

from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.image import imsave
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D

from symbayes.documents.drawing.scene import DASH, TYPE_SIZE, Colour, Disc, Label, Path, Scene
from symbayes.documents.maths.runs import runs

PIXELS = 3
# Matplotlib ships STIX, whose italic and bold letters are in files of their own.
_FACES: tuple[tuple[int, int, dict[str, Any]], ...] = (
    (0x1D434, 0x1D467, {"style": "italic"}),
    (0x1D6E2, 0x1D71B, {"style": "italic"}),
    (0x1D468, 0x1D49B, {"style": "italic", "weight": "bold"}),
    (0x1D71C, 0x1D755, {"style": "italic", "weight": "bold"}),
    (0x1D400, 0x1D433, {"weight": "bold"}),
    (0x1D6A8, 0x1D6E1, {"weight": "bold"}),
    (0x1D49C, 0x1D4CF, {"style": "italic"}),
    (0x210A, 0x2134, {"style": "italic"}),
)


def png(scene: Scene) -> bytes:
    size = round(scene.width * PIXELS), round(scene.height * PIXELS)
    canvas: Any = RendererAgg(*size, 72 * PIXELS)  # type: ignore[no-untyped-call]
    page = Outline.unit_rectangle().transformed(Affine2D().scale(scene.width + 1, scene.height + 1))
    _paint(canvas, page, Path([], fill=(255, 255, 255)))
    for shape in scene.shapes:
        if isinstance(shape, Disc):
            outlines = [Outline.circle(centre, shape.radius) for centre in map(tuple, shape.centres)]
            _paint(canvas, Outline.make_compound_path(*outlines), Path([], fill=shape.fill))
        elif shape.runs:
            _paint(canvas, Outline.make_compound_path(*map(Outline, shape.runs)), shape)
    for label in scene.labels:
        _paint(canvas, _lettering(label), Path([], fill=label.colour))
    file = BytesIO()
    imsave(file, np.asarray(canvas.buffer_rgba()), format="png", pil_kwargs={"compress_level": 3})
    return file.getvalue()


def _shade(colour: Colour) -> tuple[float, float, float]:
    return colour[0] / 255, colour[1] / 255, colour[2] / 255


def _paint(canvas: Any, outline: Outline, style: Path) -> None:
    pen = canvas.new_gc()
    pen.set_linewidth(style.width if style.stroke else 0)
    pen.set_foreground(_shade(style.stroke or (0, 0, 0)))
    pen.set_snap(False)
    if style.dashed:
        pen.set_dashes(0, DASH)
    canvas.draw_path(pen, outline, Affine2D().scale(PIXELS), style.fill and _shade(style.fill))


def _lettering(label: Label) -> Outline:
    letters, x = [], 0.0
    for text, rise, gap in runs(label.latex):
        x += gap * TYPE_SIZE
        for letter in text:
            outline, advance = _letter(letter)
            size = TYPE_SIZE * (0.72 if rise else 1)
            lift = TYPE_SIZE * {0: 0, 1: 0.38, -1: -0.2}[rise]
            letters.append(outline.transformed(Affine2D().scale(size).translate(x, lift)))
            x += advance * size
    left = label.x - x * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
    return Outline.make_compound_path(*letters).transformed(Affine2D().translate(left, label.baseline))


@cache
def _letter(letter: str) -> tuple[Outline, float]:
    """Its outline and its width, one em high."""
    if letter.isspace():
        return Outline(np.zeros((0, 2))), 0.25
    face = next((face for first, last, face in _FACES if first <= ord(letter) <= last), {})
    font = FontProperties(family=["STIXGeneral", "DejaVu Sans"], size=100, **face)
    advance = text_to_path.get_text_width_height_descent(f"|{letter}|", font, False)[0]
    advance -= text_to_path.get_text_width_height_descent("||", font, False)[0]
    return TextPath((0, 0), letter, prop=font).transformed(Affine2D().scale(0.01)), advance / 100
