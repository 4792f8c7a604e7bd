"""Derivations as worked solutions."""

import re

import pytest
from msgspec.structs import replace

import symbayes
from symbayes.course.exercises import library
from symbayes.derivation.board import Board
from symbayes.derivation.steps import Derivation
from symbayes.documents import pieces
from symbayes.documents.render import render
from symbayes.documents.worked import derivation_document
from symbayes.wording import Phrase

CELL = {"class": [{"name": "normal", "prior": 0.9, "likelihood": 0.2}, {"prior": 0.1, "likelihood": 0.4}]}


def printed(model, format="text", lang="en", **options):
    return " ".join(symbayes.solve(model).render(format, lang, **options).split())


@pytest.mark.parametrize(
    ("model", "line"),
    [
        (CELL, "P(ω₁) = 0.9, P(ω₂) = 0.1"),
        (CELL, "p(x) = p(x|ω₁)P(ω₁) + p(x|ω₂)P(ω₂) = 0.2 × 0.9 + 0.4 × 0.1 = 0.22 (1)"),
        (CELL, "P(ω₁|x) = p(x|ω₁)P(ω₁)/p(x) = (0.2 × 0.9)/0.22 = 9/11 ≈ 0.8182 (2)"),
        (CELL, "= ω₁ (normal)"),
        (CELL, "Every step was checked with NumPy"),
        ("height-weight", "≈ 2.943 × 10⁻¹⁴"),
        ("height-weight", "14x₁ + 17x₂ − 3207.84 = 0 (rounded)"),
        ("height-error", "Φ(−1.4) ≈ 0.08076"),
        ("two-thresholds", "t₁ < x < t₂ ⇔ 1.035 < x < 8.965 (rounded)"),
        ("general-lifetimes", "l(x) = p(x|ω₁)/p(x|ω₂) = (a/b)e^((b−a)x)"),
    ],
)
def test_the_lectures_lines(model, line):
    assert line in printed(model)


@pytest.mark.parametrize("term", ["先验概率", "类条件概率密度", "后验概率", "判别函数", "决策面", "数值验证"])
def test_chinese_has_the_textbooks_terms(term):
    assert term in printed("height-weight", lang="zh", checks=True)


def test_an_assumption_is_stated_once():
    assert printed("general-false-alarm").count("α < 1") == 1


def test_an_exact_value_never_follows_a_rounded_one():
    for name in ("height-weight", "height-error"):
        for block in derivation_document(symbayes.solve(name)).handouts[0].blocks:
            for equation in getattr(block, "equations", ()):
                assert not re.search(r"approx=", "".join(link.sign for link in equation.links)), equation


@pytest.mark.parametrize("name", library())
def test_the_library_has_no_clumsy_formula(name, paper):
    from symbayes.documents.papers import solutions

    source = render(solutions([paper(name)]), "fragment").decode()
    source = re.sub(r"(?s)\\begin\{tikzpicture\}.*?\\end\{tikzpicture\}", "", source)
    assert (
        re.findall(r"[-+] +[-+] ?[\w\\].{0,20}|(?<![\d._^{])1 (?:\\cdot )?x\b.{0,20}|\\log(?!_)|\d\.\d{16}", source)
        == []
    )


def test_latex_numbers_its_equations_and_boxes_its_result():
    source = printed("height-error", "latex", checks=True)
    for piece in (r"\begin{align}", r"\boxed{0.08076}", r"\begin{tikzpicture}", "Figure 1", r"\toprule"):
        assert piece in source
    assert "includegraphics" not in source


def test_no_line_ends_between_the_givens_of_one_class():
    classes = [{"normal": {"mean": [i, 1], "cov": [[i, 0], [0, 2]]}} for i in (1, 2, 3)]
    source = symbayes.solve({"class": classes}).render("latex", all=True)
    for i in (1, 2, 3):
        assert re.search(rf"mu\}}_\{{{i}\}} = .*Sigma\}}_\{{{i}\}} = ", source)


def test_text_fits_a_terminal():
    text = render(derivation_document(symbayes.solve("height-weight")), "text").decode()
    assert max(map(len, text.splitlines())) <= 88
    assert "\\" not in text


def test_many_dimensions_stay_short():
    d = 30
    classes = [
        {
            "normal": {
                "mean": [k * i / 10 for i in range(d)],
                "cov": [[(i == j) * (k + 1) + 0.5 for j in range(d)] for i in range(d)],
            }
        }
        for k in (1, 2)
    ]
    text = printed({"class": classes})
    assert "⋱" in text
    assert len(text) < 12_000


def test_a_derivation_shows_itself_in_a_notebook():
    derivation = symbayes.solve(CELL)
    assert "<mfrac><mn>9</mn><mn>11</mn></mfrac>" in derivation._repr_html_()
    assert "<html" not in derivation._repr_html_()
    assert r"\frac{9}{11}" in derivation._repr_markdown_()
    assert "9/11" in str(derivation)
    assert "后验概率" in derivation.render("markdown", "zh")


def test_an_exercise_prints_its_parts_and_all_prints_the_rest():
    derivation = symbayes.solve("height-weight")
    short, whole = derivation.render(), derivation.render(all=True)
    assert all(short.count(f"({letter})") == 2 for letter in "abcd")  # the question, and its answer
    assert "Chernoff" in whole and "Chernoff" not in short
    assert "error" in derivation.to_dict()["steps"]


def test_a_model_prints_its_boxed_steps():
    model = {"at": 1, "class": [{"normal": {"mean": mean, "variance": 1}} for mean in (0, 4)]}
    assert "0.02275" in printed(model)  # Φ(−2)
    assert "= ω₁ ◀" in printed(model)
    assert "Chernoff" in printed(model, all=True) and "Chernoff" not in printed(model)


def test_the_data_is_stated_once():
    assert printed("height-weight").count("μ₁ = (156, 48)ᵀ") == 1
    assert printed("cell").count("P(ω₁) = 0.9") == 1
    assert "P(ω₆) = 0.04" not in printed("huffman")  # Its statement has a table of the priors.


def test_checks_take_one_line_unless_asked_for():
    assert [printed(CELL, checks=checks).count("NumPy") for checks in (None, False)] == [1, 0]
    assert "Checked by" in printed(CELL, checks=True) and "Checked by" not in printed(CELL)


def test_members_that_say_nothing_are_left_out():
    board = Board(["x"], ["sigma"])
    board.add("variance", r"\sigma_{1}^{2}", "sigma^2")
    board.add("sd", r"\sigma_{1}", "sqrt(variance)")
    derivation = Derivation(Phrase(args={"en": "T"}), tuple(board.steps.values()), (), symbols=("sigma",))
    assert render(derivation_document(derivation), "text").decode().split()[2:] == ["σ₁²", "=", "σ²,", "σ₁", "=", "σ"]


@pytest.mark.parametrize(
    ("format", "row"),
    [
        ("text", "2 (0.3333, 4)ᵀ ω₂ 2/3"),
        ("latex", r"2 & $(0.3333,\ 4)^{T}$ & $\omega_2$ & $\frac{2}{3}$"),
        ("markdown", r"| 2 | $(0.3333,\ 4)^{T}$ | $\omega_2$ | $\frac{2}{3}$ |"),
        ("html", "<mn>0.3333</mn>"),
        ("slides", r"$(0.3333,\ 4)^{T}$"),
    ],
)
def test_a_table_of_rounds(format, row, rounds):
    page = " ".join(render(derivation_document(rounds), format).decode().split())
    assert page.index(row) < page.index("Done")


def test_a_statement_and_its_solution_number_their_figures_together(problem):
    own = problem("height-error")
    own = replace(own, shown=("densities",), derivation=symbayes.solve("height-error"))
    page = pieces.statement_html(own, "en") + pieces.solution_html(own, "en")
    assert (page.count("Figure 1"), page.count("Figure 2")) == (1, 1)


def test_a_step_is_printed_as_it_is_written():
    board = Board(["x"], [])
    for name, value in (("a", "1"), ("b", "4"), ("c", "7")):
        board.add(name, name, value)
    board.add("m", "m", "cases(a < b, 4, 0)", written="(a + c)/2", boxed=True)
    derivation = Derivation(Phrase(args={"en": "T"}), tuple(board.steps.values()), ())
    assert "m = (a + c)/2 = (1 + 7)/2 = 4" in render(derivation_document(derivation), "text").decode()
