"""A scene as a TikZ picture, which needs no library of TikZ's and no other file."""

from textwrap import fill

from symbayes.documents.drawing.geometry import outlined
from symbayes.documents.drawing.scene import DASH, TYPE_SIZE, Colour, Label, Markers, Path, Scene, rgb

_ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}


def tikz(scene: Scene, zoom: float) -> str:
    font = rf"\fontsize{{{TYPE_SIZE:g}}}{{{TYPE_SIZE + 2:g}}}\selectfont"
    scale = f"scale={zoom:.3f}, transform shape, " if abs(zoom - 1) > 0.001 else ""
    lines = [
        rf"\begin{{tikzpicture}}[x=1pt, y=1pt, {scale}line join=round, even odd rule, inner sep=0pt,",
        f"  font={font}]",
        rf"\useasboundingbox (0,0) rectangle ({scene.width:.1f},{scene.height:.1f});",
        *(fill(_shape(shape), 120, subsequent_indent="  ", break_on_hyphens=False) for shape in scene.shapes),
        *map(_label, scene.labels),
        r"\end{tikzpicture}",
    ]
    return "\n".join(lines)


def _paint(colour: Colour) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*rgb(colour))


def _shape(shape: Path | Markers) -> str:
    if isinstance(shape, Markers) and shape.shape != "dot":
        shape = outlined(shape)
    if isinstance(shape, Markers):
        discs = " ".join(f"({x:.1f},{y:.1f}) circle ({shape.radius})" for x, y in shape.centres.tolist())
        return rf"\path[fill={_paint(shape.fill)}] {discs};"
    options = [f"draw={_paint(shape.stroke)}, line width={shape.width}pt"] if shape.stroke else []
    options += [f"fill={_paint(shape.fill)}"] if shape.fill else []
    options += [f"dash pattern=on {DASH[0]:g}pt off {DASH[1]:g}pt"] if shape.dashed else []
    end = " -- cycle" if shape.fill else ""
    data = " ".join(" -- ".join(f"({x:.2f},{y:.2f})" for x, y in run.tolist()) + end for run in shape.runs)
    return rf"\path[{', '.join(options)}] {data};"


def _label(label: Label) -> str:
    options = f"anchor={_ANCHORS[label.anchor]}, text={_paint(label.colour)}"
    return rf"\node[{options}] at ({label.x:.1f},{label.baseline:.1f}) {{${label.latex}$}};"
