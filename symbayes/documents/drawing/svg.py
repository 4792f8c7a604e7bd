"""A scene as SVG. It has no ids and no style sheet, so any number can stand in one page."""

from functools import lru_cache
from html import escape

from symbayes.documents.drawing.geometry import outlined
from symbayes.documents.drawing.scene import DASH, LIFT, SCRIPT_SIZE, TYPE_SIZE, Label, Markers, Path, Scene
from symbayes.documents.maths.text_runs import runs

_FONTS = "'Latin Modern Math','STIX Two Math','Cambria Math',math,serif"
_PIXELS = 1.65


def svg(scene: Scene, title: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {scene.width:.1f} {scene.height:.1f}" '
        f'width="{_PIXELS * scene.width:.0f}" height="{_PIXELS * scene.height:.0f}" role="img" '
        f'aria-label="{escape(title)}" font-family="{_FONTS}" font-size="{TYPE_SIZE:g}">'
        '<rect width="100%" height="100%" fill="#fff"/>'
        f'<g transform="matrix(1 0 0 -1 0 {scene.height:.1f})" stroke-linejoin="round" fill-rule="evenodd">'
        f"{''.join(map(_shape, scene.shapes))}</g>{''.join(_label(label, scene) for label in scene.labels)}</svg>"
    )


def _shape(shape: Path | Markers) -> str:
    if isinstance(shape, Markers) and shape.shape != "dot":
        shape = outlined(shape)
    if isinstance(shape, Markers):
        discs = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{shape.radius}"/>' for x, y in shape.centres.tolist())
        return f'<g fill="{shape.fill}">{discs}</g>'
    end = "Z" if shape.fill else ""
    data = "".join("M" + " %.1f,%.1f" * len(run) % tuple(run.ravel().tolist()) + end for run in shape.runs)
    stroke = f' stroke="{shape.stroke}" stroke-width="{shape.width}"' if shape.stroke else ""
    dash = f' stroke-dasharray="{DASH[0]:g} {DASH[1]:g}"' if shape.dashed else ""
    return f'<path d="{data}" fill="{shape.fill or "none"}"{stroke}{dash}/>'


def _label(label: Label, scene: Scene) -> str:
    place = f'x="{label.x:.1f}" y="{scene.height - label.baseline:.1f}" text-anchor="{label.anchor}"'
    return f'<text {place} fill="{label.colour}">{_spans(label.latex)}</text>'


@lru_cache(maxsize=1024)
def _spans(latex: str) -> str:
    pieces, lift = [], 0.0
    for text, rise, gap in runs(latex):
        moves = f' dx="{gap * TYPE_SIZE:.1f}"' if gap else ""
        moves += f' dy="{lift - LIFT[rise]:.1f}"' if LIFT[rise] != lift else ""
        moves += f' font-size="{SCRIPT_SIZE:.1f}"' if rise else ""
        pieces.append(f"<tspan{moves}>{escape(text)}</tspan>" if moves else escape(text))
        lift = LIFT[rise]
    return "".join(pieces)
