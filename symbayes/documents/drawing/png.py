"""A scene as a PNG, painted by Matplotlib's Agg renderer."""

from functools import lru_cache
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgb
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from PIL import Image

from symbayes.documents.drawing.geometry import compound, outlined
from symbayes.documents.drawing.mathtext import FONT, mathtext
from symbayes.documents.drawing.scene import DASH, WHITE, Markers, Path, Scene, rgb

PIXELS = 3  # to the point


def png(scene: Scene) -> bytes:
    size = round(scene.width * PIXELS), round(scene.height * PIXELS)
    renderer: Any = RendererAgg(*size, 72 * PIXELS)  # type: ignore[no-untyped-call]
    np.asarray(renderer.buffer_rgba()).fill(255)

    def paint(outline: Outline, style: Path, x: float = 0, y: float = 0) -> None:
        pen = renderer.new_gc()
        pen.set_snap(False)
        pen.set_foreground(style.stroke or "none")
        pen.set_linewidth(style.width if style.stroke else 0)
        pen.set_dashes(0, DASH if style.dashed else None)
        fill = to_rgb(style.fill) if style.fill else None
        renderer.draw_path(pen, outline, Affine2D().translate(x, y).scale(PIXELS), fill)

    for shape in scene.shapes:
        path = outlined(shape) if isinstance(shape, Markers) else shape
        paint(compound(path.runs, closed=bool(path.fill)), path)
    for label in scene.labels:
        if label.latex:
            letters, width = _letters(label.latex)
            paint(letters, Path([], fill=label.colour), label.start(width), label.baseline)
    return _with_palette(Image.fromarray(np.asarray(renderer.buffer_rgba())), scene)


@lru_cache(maxsize=1024)
def _letters(latex: str) -> tuple[Outline, float]:
    """Return the outlines of a label's letters, and its width."""
    letters = TextPath((0, 0), mathtext(latex), prop=FONT)
    return letters, float(np.asarray(letters.vertices)[:, 0].max(initial=0))


def _with_palette(image: Image.Image, scene: Scene) -> bytes:
    """Encode an image with a palette, which makes it a third of the size. The paper and tints keep their colours."""
    image = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    palette = np.array(image.getpalette()).reshape(-1, 3)
    for colour in map(rgb, (*(shape.fill for shape in scene.shapes if shape.fill), WHITE)):
        palette[abs(palette - colour).sum(axis=1).argmin()] = colour
    image.putpalette(palette.ravel().tolist())
    file = BytesIO()
    image.save(file, "png", compress_level=4)
    return file.getvalue()
