"""What we write compiles, with no missing character and no overfull line."""

import re
import subprocess

import pytest
from msgspec.structs import replace

import symbayes
from symbayes import InputError
from symbayes.course.exercises import library
from symbayes.course.results import PartSummary, Report
from symbayes.documents.blocks import Document
from symbayes.documents.feedback import feedback
from symbayes.documents.papers import keys, sheets, solutions
from symbayes.documents.render import MissingGlyphs, render
from symbayes.documents.report import report
from symbayes.documents.worked import derivation_document
from symbayes.documents.writers.pdf import typeset
from symbayes.tables.records import Notice
from symbayes.wording import phrase

pytestmark = pytest.mark.tex


def compiled(source):
    """The PDF. A fault is shown with the line of the source at which TeX found it."""
    pdf, log = typeset(source)
    lines = source.splitlines()
    faults = re.findall(r"^((?:Overfull \\[hv]box|Missing character).*?(\d*))$", log, re.MULTILINE)
    assert [(fault, lines[int(line) - 3 : int(line)] if line else "") for fault, line in faults] == []
    return pdf


def together(*documents):
    handouts = tuple(handout for document in documents for handout in document.handouts)
    return render(Document(documents[0].title, documents[0].lang, handouts), "latex").decode()


def pages(pdf):
    return subprocess.check_output(["pdftotext", "-", "-"], input=pdf).decode().split("\f")[:-1]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_library(lang, paper):
    """Each exercise is set in one of the languages."""
    names = ["cell", *library()[lang == "en" :: 2]]
    some = [paper(*names[::3], lang=lang)]
    text = "".join(pages(compiled(together(sheets(some), solutions([paper(*names, lang=lang)]), keys(some)))))
    assert text.count("0.8182") >= 2


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_whole_derivations(lang):
    """They have steps, such as the bounds, that no part asks for."""
    names = library()[lang == "zh" :: 4]
    text = "".join(pages(compiled(together(*(symbayes.solve(name).document(lang, True, all=True) for name in names)))))
    assert text.count({"en": "Numerical checks", "zh": "数值验证"}[lang]) == len(names)


@pytest.mark.parametrize(
    ("opening", "frame", "lang"),
    [
        (r"\documentclass{article}", r"\input{%s}", "en"),
        (r"\documentclass{beamer}", r"\begin{frame}[allowframebreaks]{Example}\input{%s}\end{frame}", "en"),
        (r"\documentclass{beamer}\usepackage{ctex}", r"\begin{frame}[allowframebreaks]{例}\input{%s}\end{frame}", "zh"),
    ],
    ids=["article", "beamer", "beamer-zh"],
)
def test_fragments(opening, frame, lang, paper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    documents = [
        symbayes.solve(name).document(lang, checks=True) for name in ("height-weight", "height-error", "huffman")
    ]
    documents += [make([paper("cell", "height-weight", lang=lang)]) for make in (sheets, keys)]
    for n, document in enumerate(documents):
        (tmp_path / f"{n}.tex").write_bytes(render(document, "fragment"))
    body = "\n".join(frame % n for n in range(len(documents)))
    pdf = compiled(opening + r"\usepackage{amsmath,amssymb,booktabs,tikz}\begin{document}" + body + r"\end{document}")
    assert "".join(pages(pdf)).count({"en": "Relative gap", "zh": "相对偏差"}[lang]) == 3


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_slides(lang, rounds, problem):
    """A frame is scaled down only a little, if at all."""
    problems = map(problem, library()[lang == "zh" :: 10])
    documents = [derivation_document(one.derivation, lang, problem=one) for one in problems]
    handouts = tuple(document.handouts[0] for document in (*documents, derivation_document(rounds, lang)))
    source = render(replace(documents[0], handouts=handouts), "slides").decode()
    _, log = typeset(source)
    assert not re.findall(r"Overfull.*|Missing character.*", log)
    assert all(float(tall) < 1.3 * float(room) for tall, room in re.findall(r"scaled from (.*)pt to (.*)pt", log))


@pytest.mark.parametrize(("lang", "explanation"), [("en", "Substituting"), ("zh", "作代换")])
def test_the_error_integral_takes_two_frames_and_the_speaker_has_the_explanations(lang, explanation):
    source = symbayes.solve("height-error", steps="error").render("slides", lang)
    assert source.count(r"\begin{frame}") == 2 and "tikzpicture" in source
    assert [line[:5] for line in source.splitlines() if explanation in line] == [r"\note"]


def test_boy_or_girl_takes_three_pages_at_most():
    assert len(pages(render(symbayes.solve("height-weight").document(), "pdf"))) <= 3


def test_a_slide_ends_neither_inside_an_equation_nor_above_a_caption():
    body = render(
        derivation_document(symbayes.solve("height-weight", steps="H_1_2"), checks=False), "fragment"
    ).decode()
    opening = r"\documentclass{beamer}\usetheme{Madrid}\usepackage{booktabs,tikz}\begin{document}"
    frame = r"\begin{frame}[allowframebreaks]{Title}\input{body}\end{frame}\end{document}"
    slides = pages(compiled("\\begin{filecontents*}{body.tex}\n" + body + "\\end{filecontents*}\n" + opening + frame))
    [boundary] = [slide for slide in slides if "⇔" in slide]
    assert "(rounded)" in boundary
    [figure] = [slide for slide in slides if "Figure" in slide]
    assert "190" in figure  # a tick


@pytest.mark.parametrize("format", ["latex", "fragment"])
def test_a_matrix_of_many_columns(format, paper, marked):
    own = paper("cell")
    result = marked(own, {"cell.evidence": "1"})
    wide = replace(result.marks[0], latex=r"\begin{pmatrix} " + " & ".join("1" * 12) + r" \end{pmatrix}")
    source = render(feedback(own, replace(result, marks=(wide, *result.marks[1:]))), format).decode()
    opening = r"\documentclass{article}\usepackage{amsmath,amssymb,booktabs,tikz}\begin{document}"
    assert compiled(source if format == "latex" else opening + source + r"\end{document}")


def test_a_preamble_can_print_the_number_of_pages(paper):
    preamble = r"\AtBeginDocument{of \PreviousTotalPages\ pages}"
    found = pages(render(sheets([paper("cell", "height-weight")]), "pdf", preamble))
    assert f"of {len(found)} pages" in found[0]
    assert len(found) > 1


def test_english_needs_only_pdflatex(paper, tmp_path):
    own = paper("height-error", student=("1", "Zoë Łukasiewicz"))
    (tmp_path / "a.tex").write_text(together(sheets([own]), solutions([own])), encoding="utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "a"], cwd=tmp_path, check=True, capture_output=True, input=b"")
    assert "0.08076" in "".join(pages((tmp_path / "a.pdf").read_bytes()))


def test_names_print_as_they_are_and_each_starts_a_leaf(paper):
    names = ["O'Neil_&%", "王玥", r"\a{b}#$~^<|>", "Nguyễn", "Наталья", "a--b"]
    found = pages(compiled(together(sheets([paper(student=(str(n), name)) for n, name in enumerate(names)]))))
    assert len(found) == 2 * len(names) - 1
    for name, page in zip(names, found[::2], strict=True):
        assert name in page.replace(" ", "")


def test_a_key_is_on_the_page_that_has_its_students_name(paper):
    papers = [paper("cell", "height-weight", "height-error", student=(f"S{n}",), lang="zh") for n in range(5)]
    for page in pages(compiled(together(keys(papers)))):
        assert len(set(re.findall(r"\bS\d", page))) == page.count("1a") > 0


def test_the_table_of_phi_is_on_one_page_with_its_heading(paper):
    [page] = [
        page for page in pages(render(sheets([paper("height-error", student=("A",))]), "pdf")) if "0.5000" in page
    ]
    assert "distribution function" in page and "0.9998" in page


def test_a_long_key_names_its_student_on_each_page(paper):
    found = pages(compiled(together(keys([paper(*["cell"] * 15, student=("S7",))]))))
    assert len(found) > 1
    assert all("S7" in page for page in found)


def test_wild_answers_and_long_lists(paper, marked):
    own = paper("cell", "height-weight")
    typed = ["x" * 300, "ω₂ ≤ √2 × 10⁻³ ½ 【1】", "+".join(["1/3"] * 60), "]\\\\ \\end{document}\n\n%"]
    result = marked(own, dict(zip([f"cell.{part.name}" for part in own.problems[0].parts], typed, strict=True)))
    notices = [
        Notice("invalid", "1" * 12, "cell.evidence", phrase("files.missing-key", key=text), "a/" * 30) for text in typed
    ]
    parts = [PartSummary(f"exercise.part_{n}", f"{n}a", 1, 0.5, 0.2, {}) for n in range(40)]
    summary = Report("Homework", 40, 3, [1, 20, 39.5], parts, [], [], notices * 10, [])
    assert "end{document}" in "".join(pages(compiled(together(feedback(own, result), report(summary)))))


def test_a_few_tall_rows_run_over_several_pages():
    notices = [Notice("invalid", str(n), "", phrase("files.missing-key", key=f"{n} word " * 30), "") for n in range(20)]
    assert len(pages(compiled(together(report(Report("Homework", 1, 20, [], [], [], [], notices, [])))))) > 1


def test_a_missing_glyph_is_reported(paper):
    with pytest.warns(MissingGlyphs, match=r"U\+13000"):
        assert render(sheets([paper(student=("1", "A\U00013000"))]), "pdf").startswith(b"%PDF")


def test_a_preamble_is_used_and_has_no_shell(paper):
    preamble = r"\AtEndDocument{shell escape is \the\shellescape}"
    assert "shell escape is 0" in "".join(pages(render(sheets([paper()]), "pdf", preamble)))


def test_a_bad_preamble_is_named(paper):
    with pytest.raises(InputError, match=r"LaTeX stopped: Undefined control sequence.*\\nonsense"):
        render(sheets([paper()]), "pdf", r"\nonsense")
