"""Formats, templates and what is loaded."""

import subprocess
import sys

import pytest

from symbayes import InputError
from symbayes.documents.papers import sheets
from symbayes.documents.render import render


@pytest.mark.parametrize(
    ("format", "template", "start", "holds"),
    [
        (
            "latex",
            r"\documentclass{exam}\title{{{title}}}\begin{document}{{body}}",
            r"\documentclass{exam}\title{A\&B}",
            "% mine\n\\begin{document}",
        ),
        (
            "html",
            "<head><title>{{title}}</title></head>{{body}}{{other}}",
            "<head><title>A&amp;B",
            "</article>{{other}}",
        ),
        ("markdown", "Notes\n{{body}}", "Notes\n# A\\&B", "**1a**"),
    ],
)
def test_template(format, template, start, holds, paper, tmp_path):
    (tmp_path / "page").write_text(template)
    page = render(sheets([paper(title="A&B")]), format, "% mine", tmp_path / "page").decode()
    assert page.startswith(start)
    assert holds in page


def test_a_template_needs_a_place_for_the_body(paper, tmp_path):
    (tmp_path / "page.tex").write_text("nothing")
    with pytest.raises(InputError, match=r"page.tex: the template has no \{\{body\}\}"):
        render(sheets([paper()]), "latex", template=tmp_path / "page.tex")


def test_an_unknown_format(paper):
    with pytest.raises(InputError, match="no format “docx”"):
        render(sheets([paper()]), "docx")


def test_with_no_tex(paper, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"Install TeX Live.*html format, which prints well"):
        render(sheets([paper()]), "pdf")


def test_ctex_is_loaded_only_for_chinese(paper):
    assert b"ctex" not in render(sheets([paper()]), "latex")
    assert b"ctex" in render(sheets([paper(student=("1", "王玥"))]), "latex")


def test_importing_loads_nothing_heavy():
    modules = "render, pieces, papers, feedback, report, notebook"
    script = (
        f"import sys; from symbayes.documents import {modules}; print({{'sympy', 'matplotlib'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
