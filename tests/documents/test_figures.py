"""What is drawn lies where the mathematics puts it, and labels keep clear of one another."""

from io import BytesIO
from itertools import combinations
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from matplotlib.figure import Figure as Plot
from matplotlib.image import imread
from matplotlib.path import Path as Outline
from matplotlib.textpath import TextPath

import symbayes
from symbayes.course.exercises import library
from symbayes.derivation.figures import Area, Arrow, Contour, Curve, Dots, Figure, Line, Text, Winners
from symbayes.documents.drawing.axes import Frame, label_width, round_ticks
from symbayes.documents.drawing.geometry import along
from symbayes.documents.drawing.images import figure_plot, figure_png, figure_svg
from symbayes.documents.drawing.labels import bounds
from symbayes.documents.drawing.marks import HATCHING, scene
from symbayes.documents.drawing.mathtext import FONT, mathtext
from symbayes.documents.drawing.scene import Path, colour, rgb, tint
from symbayes.formula.stored import Formula
from symbayes.wording import Phrase


def drawn(*marks):
    """The scene of some marks in the square from −2 to 2, and the way back from the page to that square."""
    figure = Figure("f", Phrase(), "", marks, (-2, 2), (-2, 2), ("x_1", "x_2"), True)
    frame = Frame(figure, (-2, 2))
    return scene(figure), lambda points: (points - frame.low) / frame.scale - 2


def runs(picture, **style):
    paths = [shape for shape in picture.shapes if isinstance(shape, Path)]
    return [run for path in paths if all(getattr(path, k) == v for k, v in style.items()) for run in path.runs]


@pytest.mark.parametrize(
    ("mark", "gap"),
    [
        (Curve(Formula("x^3"), tone=2), lambda x, y: (y - x**3) / np.hypot(1, 3 * x**2)),
        (Contour(Formula("x1^2 + x2^2"), (1.0,), tone=2), lambda x, y: np.hypot(x, y) - 1),
        (Line(((-1e9, -1e9), (1e9, 1e9)), tone=2), lambda x, y: y - x),
    ],
)
def test_a_stroke_follows_its_formula_inside_the_frame(mark, gap):
    picture, back = drawn(mark)
    points = back(np.vstack([along(run, 1) for run in runs(picture, stroke=colour(2))]))
    assert len(points) > 200
    assert abs(gap(*points.T)).max() < 0.005
    assert abs(points).max() < 2.001


def test_each_point_has_the_tint_of_its_winner():
    formulas = ["1 - x1^2 - x2^2", "0", "x1 - 1.5"]
    picture, back = drawn(Winners(tuple(map(Formula, formulas)), ("a", "b", "c")))
    points = np.random.default_rng(0).uniform(30, 205, (400, 2))
    x, y = back(points).T
    heights = np.sort([1 - x**2 - y**2, 0 * x, x - 1.5], axis=0)
    winner = np.argmax([1 - x**2 - y**2, 0 * x, x - 1.5], axis=0)
    clear = heights[2] - heights[1] > 0.02

    def tints_at(places):
        seen = np.full(len(places), "#000000")
        for path in filter(lambda shape: shape.fill and not shape.axis, picture.shapes):
            seen[sum(Outline(run).contains_points(places) for run in path.runs) % 2 == 1] = path.fill
        return seen

    for n, name in enumerate("abc"):
        assert (tints_at(points)[clear & (winner == n)] == tint(n + 1, 0.13)).all()
        (label,) = [label for label in picture.labels if label.latex == name]
        assert tints_at([(label.x, label.y)])[0] == tint(n + 1, 0.13)


def test_a_small_round_region_is_round():
    picture, back = drawn(Winners((Formula("0.01 - x1^2 - x2^2"), Formula("0"))))
    [outline] = runs(picture, stroke=colour(0), width=1.0)
    assert np.hypot(*back(along(outline, 0.5)).T) == pytest.approx(0.1, abs=0.005)


def test_a_shaded_area_too_small_for_its_label_is_named_beside_a_swatch():
    picture, _ = drawn(Curve(Formula("0.3"), (0, 0.2), True, label="P_{1}(e) P_{2}(e)", tone=2))
    [label], [_, swatch] = [one for one in picture.labels if not one.axis], runs(picture, fill=tint(2, 0.34))
    assert 0 < bounds(label)[0] - swatch[:, 0].max() < 6 and swatch[:, 1].min() < label.y < swatch[:, 1].max()


def test_what_lies_outside_is_left_out():
    marks = Area(((5, 5), (6, 5), (6, 6)), label="a"), Dots(((9, 9),), label="b"), Line(((3, 0), (4, 0)), label="c")
    picture, _ = drawn(*marks, Curve(Formula("sqrt(-1 - x^2)"), label="d"), Contour(Formula("1"), label="e"))
    assert {label.latex for label in picture.labels}.isdisjoint("abcde")


@pytest.mark.parametrize(
    ("span", "labels"),
    [
        ((0, 1.04), ["0", "0.2", "0.4", "0.6", "0.8", "1.0"]),
        ((136, 190), ["140", "150", "160", "170", "180", "190"]),
        (
            (0, 2.5e-9),
            [
                "0",
                *(
                    rf"{n} \times 10^{{-{p}}}".replace("1 \\times ", "")
                    for n, p in [(5, 10), (1, 9), (1.5, 9), (2, 9), (2.5, 9)]
                ),
            ],
        ),
    ],
)
def test_ticks(span, labels):
    assert [label for _, label in round_ticks(*span, 6)] == labels


@pytest.mark.parametrize("name", library())
def test_the_librarys_labels_are_apart_and_on_the_page(name, problem):
    for figure in problem(name).derivation.figures:
        picture, boxes = scene(figure), []
        for label in filter(lambda label: label.latex, picture.labels):
            size = label_width(label.latex)
            left = label.x - size * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
            boxes.append((left, left + size, label.y, label.latex))
            assert -1 < left < picture.width - size + 1 and 3 < label.y < picture.height - 3, label
        for a, b in combinations(boxes, 2):
            assert a[1] < b[0] + 1 or b[1] < a[0] + 1 or abs(a[2] - b[2]) > 7, (a, b)
        strokes = [path for path in picture.shapes if isinstance(path, Path) and path.stroke and not path.fill]
        lines = [along(run, 0.5) for path in strokes if path.stroke != HATCHING for run in path.runs]
        for label in picture.labels if figure.axes else ():  # A diagram's nodes cover their edges.
            left, bottom, right, top = bounds(label, -1)
            assert not any(((line > (left, bottom)) & (line < (right, top))).all(axis=1).any() for line in lines), label
        assert fromstring(figure_svg(figure, "a <b>")).get("aria-label") == "a <b>"


@pytest.mark.filterwarnings("error")
def test_matplotlib_has_every_letter_of_the_librarys_labels(problem):
    figures = [figure for name in library() for figure in problem(name).derivation.figures]
    for label in {label.latex for figure in figures for label in scene(figure).labels if label.latex}:
        assert len(TextPath((0, 0), mathtext(label), prop=FONT).vertices), label


def test_png_shades_both_errors(problem):
    pixels = imread(BytesIO(figure_png(problem("height-error").derivation.figures[0])))
    assert 800 < pixels.shape[1] < 1000
    assert (pixels[0, -1, :3] == 1).all()
    for tone in (1, 2):
        assert ((pixels[..., :3] * 255).round() == rgb(tint(tone, 0.34))).all(axis=-1).sum() > 2000


def test_a_cusp_is_sharp(rounds):
    ax = figure_plot(rounds.figures[3], Plot().subplots()).axes[0]
    [line] = [line for line in ax.lines if line.get_label() == "$p$"]
    x, y = line.get_xydata()[line.get_ydata().argmax()]
    assert (x, y) == pytest.approx((0.37, 1), abs=0.001)


def test_a_boundary_that_is_an_ellipse_is_shown_whole():
    picture, _ = drawn(Contour(Formula("(x1 - 2)^2/9 + (x2 + 1)^2/4 - 1"), tone=2))
    (left, bottom), (right, top) = picture.limits
    assert left <= -2 and 5 < right < 6 and -4 < bottom < -3 and top == 2
    [outline] = runs(picture, stroke=colour(2))
    assert outline[0] == pytest.approx(outline[-1])


def test_an_arrow_stops_at_the_border_of_a_node():
    picture, back = drawn(Arrow((-1, 0), (1, 0), tone=2), Text((1, 0), True, label="1"))
    [head], [node] = runs(picture, fill=colour(2)), runs(picture, fill="#ffffff")
    assert head[:, 0].max() == pytest.approx(node[:, 0].min(), abs=0.1)
    assert back(runs(picture, stroke=colour(2))[0][0]) == pytest.approx((-1, 0))


def test_each_point_has_its_own_name():
    picture, back = drawn(Dots(((-1, -1), (1, 1), (9, 9)), names=("a", "b", "c")))
    places = {label.latex: back(np.array([label.x, label.y])) for label in picture.labels if not label.axis}
    assert places == {"a": pytest.approx((-1, -1), abs=0.25), "b": pytest.approx((1, 1), abs=0.25)}


def test_a_plot_is_in_data_coordinates():
    derivation, page = symbayes.solve("height-error"), Plot()
    assert derivation.plot("densities", ax=page.subplots()) is page
    curves = [line.get_xydata().T for line in page.axes[0].lines if "mid" in line.get_label()]
    for (x, y), mean in zip(curves, (156, 170), strict=True):
        assert y == pytest.approx(0.5 * np.exp(-((x - mean) ** 2) / 50) / np.sqrt(50 * np.pi), abs=1e-9)
    assert any(
        line.get_xdata() == pytest.approx([163, 163]) for line in page.axes[0].lines if len(line.get_xdata()) == 2
    )


def test_a_figure_that_is_not_there_is_named():
    with pytest.raises(symbayes.InputError, match=r"no figure “density”.*densities"):
        symbayes.solve("height-error").plot("density")
    with pytest.raises(symbayes.InputError, match="no figure to plot"):
        symbayes.solve("cell").plot()
