"""Typos in an exercise, and commands that are run by mistake."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import symbayes
from symbayes.cli import app
from symbayes.files import alone

FISH = r"""
title = "Fish"
statement = 'Salmon ($\omega_1$) are N({{m1}}, {{s}}²), bass ($\omega_2$) N({{m2}}, {{s}}²); {{prior_1}} are salmon.'
[draw]
p = { choose = [0.3, 0.4] }
m1 = { from = 50, to = 60 }
m2 = { from = "m1 + 8", to = "m1 + 14" }
s = { choose = [4, 5, 6] }
[model]
at = "m1 + 1"
[[model.class]]
prior = "p"
normal = { mean = "m1", variance = "s^2" }
[[model.class]]
prior = "1 - p"
normal = { mean = "m2", variance = "s^2" }
[[part]]
step = "thresholds"
prompt = "Find the threshold."
[[part]]
step = "decision"
prompt = "Which fish is {{observation}} cm long?"
points = 2
"""
HOMEWORK = 'title = "HW"\n[[exercise]]\nuse = "cell"\nnumbers = "textbook"\n'
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and signals")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("fish.toml", FISH)
    save("hw.toml", HOMEWORK)


def save(name, text):
    Path(name).write_text(text, encoding="utf-8")


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


TYPOS = [
    (
        'variance = "s^2"',
        'sd = "s"',
        "fish.toml: model: class[1].normal: unknown key “sd”; the keys here are mean, var",
    ),
    ('"m1", var', "m1, var", "\n    normal = { mean = m1,"),
    ("0.3, 0.4", "1/3, 0.4", "a fraction goes in ASCII quotes"),
    ("[[part]]", "[part]", "double brackets"),
    ("[[model.class]]", "[[class]]", "headed [[model.class]]"),
    ("from = 50, to = 60", "min = 50, max = 60", "draw.m1: unknown key “min”; the keys here are from, to"),
    ("points = 2", 'points = "2"', "part[2].points: must be a number, but is text in quotes"),
    ("points = 2", "points = -2", "part[2].points: must be ≥ 0\n"),
    ("points = 2", 'form = "fraction"', "part[2].form: “fraction” is not one of: any, decimal, exact"),
    ("points = 2", 'require = ["p < 1"]', "unknown key “require”; it belongs at the top"),
    ("s = {", '"σ" = {', "draw: a name here is not allowed"),
    ('mean = "m1"', 'mean = "mu1"', "depends on “mu1”, which is not under [draw]; did you mean “m1”?"),
    ("{{m2}}", "{m2}", "statement: the answers depend on m2, but students are never shown it; write {{m2}}"),
    ("{{prior_1}}", "some", "the answers depend on p,"),
    (r"($\omega_1$)", r"($\omega_1)", "“omega” is not between dollar signs"),
    ('"Find the threshold."', r'"Find $\theta$."', "part[1].prompt: a backslash was read as a control character"),
]


@pytest.mark.parametrize(("right", "typo", "message"), TYPOS)
def test_a_typo_in_an_exercise_is_named(right, typo, message):
    save("fish.toml", FISH.replace(right, typo))
    result = run("verify fish.toml --draws 1")
    assert (result.exit_code, message in result.stderr, "Widen" in result.stderr) == (2, True, False), result.stderr


def test_a_sheet_that_lacks_a_number_in_one_language_is_not_issued():
    statement = FISH.splitlines()[2].removeprefix("statement = ")
    save("fish.toml", FISH.replace(statement, f"{{ en = {statement}, zh = {statement.replace('{{m2}}', '')} }}"))
    save("hw.toml", 'title = "HW"\n[[exercise]]\nuse = "fish.toml"')
    assert "statement.zh: the answers depend on m2" in run("generate hw.toml --count 1 --out hw").stderr
    assert not Path("hw").exists()


def test_an_exercise_with_no_textbook_numbers_is_solved_and_listed():
    assert run("verify fish.toml --draws 1").exit_code == 0
    assert "Salmon" in run("solve fish.toml").stdout
    save("fish.toml", FISH.replace('"thresholds"', '"no idea"'))
    assert "threshold_1" in run("list fish.toml").stdout


def test_verify_names_the_symbols_that_are_not_drawn():
    assert "formulas in: " in run("verify general-risk --draws 1").stdout


SLIPS = [
    ("solve cell --out .", ".: cannot be written"),
    ("solve cell --out notes.docx", "notes.docx: this ending names no format"),
    ("solve fish.toml --out fish.toml", "names no format"),
    ("solve hw.toml", "is an assignment"),
    ("generate fish.toml --count 1 --out new", 'use = "fish.toml"'),
    ("generate hw.toml --repair --out new", "new: is not a class folder"),
    ("generate hw2.toml --repair --out hw", "hw: holds another assignment, “HW”"),
]


@pytest.mark.parametrize(("command", "message"), SLIPS)
def test_a_slip_in_a_command_changes_nothing(command, message):
    save("hw2.toml", 'title = "HW 2"\n[[exercise]]\nuse = "coins"')
    run("generate hw.toml --count 1 --out hw")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    result = run(command)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert before == {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@posix
def test_a_link_and_a_pipe_are_written_through():
    Path("link.txt").symlink_to("real.txt")
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        run("solve cell --out link.txt"), run("solve cell --out pipe")
        assert pipe.read() == Path("real.txt").read_bytes() != b""
    assert Path("link.txt").is_symlink()
    assert Path("pipe").is_fifo()


def test_a_second_generate_waits_its_turn():
    run("generate hw.toml --count 1 --out hw")
    with alone(Path("hw/staff")):
        assert "another run" in run("generate hw.toml --count 2 --out hw").stderr
    assert "1 new" in run("generate hw.toml --count 2 --out hw").stdout


@posix
def test_workers_end_with_a_parent_that_is_killed():
    code = (
        "import time; from symbayes.jobs.parallel import _shared\n"
        "def work(batch): print(flush=True); time.sleep(100)\n"
        "if __name__ == '__main__': list(_shared(work, range(2), 0, 1, 1))"
    )
    save("crew.py", code)
    environment = {**os.environ, "PYTHONPATH": str(Path(symbayes.__file__).parents[1])}
    with subprocess.Popen([sys.executable, "crew.py"], stdout=subprocess.PIPE, env=environment) as parent:
        parent.stdout.readline()
        parent.kill()
        parent.communicate(timeout=60)  # the pipe stays open while any worker lives
    assert parent.returncode == -signal.SIGKILL


def test_grading_clears_away_the_draft_of_a_killed_run():
    run("generate hw.toml --count 1 --out hw")
    for name in ("old", "live"):
        Path(f"marks/.draft-{name}").mkdir(parents=True)
    os.utime("marks/.draft-old", (0, 0))
    run("grade hw hw/staff/answers.csv --out marks")
    assert [path.name for path in Path("marks").glob(".*")] == [".draft-live"]


def test_a_repair_renews_blank_answer_files_and_keeps_filled_ones():
    run("generate hw.toml --count 2 --out hw")
    save("hw/students/S002.txt", "cell.evidence: 0.22")
    save("hw.toml", f'{HOMEWORK}[[exercise]]\nuse = "fish.toml"')
    assert "statement has changed" not in run("generate hw.toml --repair --out hw").stderr
    assert "fish.decision:" in Path("hw/students/S001.txt").read_text(encoding="utf-8")
    assert Path("hw/students/S002.txt").read_text(encoding="utf-8") == "cell.evidence: 0.22"
    save("fish.toml", FISH.replace("are salmon", "are bass"))
    assert "statement has changed in: fish." in run("generate hw.toml --repair --out hw").stderr


def test_show_takes_a_number_as_it_is_typed():
    save("roster.csv", "id,name\n007,Ann\nS1,Bo\n")
    run("generate hw.toml --roster roster.csv --out hw")
    assert "Ann" in run("show hw 7").stdout
    assert "Bo" in run("show hw s1").stdout


def test_the_same_unreadable_answer_is_told_once():
    run("generate hw.toml --count 3 --out hw")
    save("r.csv", "id,1d\nS001,dunno\nS002,dunno\nS003,1\n")
    told = run("grade hw r.csv --out marks").stderr
    assert (told.count("could not be marked"), "(×2): S001, S002" in told) == (1, True)
    assert Path("marks/report.html").read_text(encoding="utf-8").count("could not be marked") == 1
    assert Path("marks/review.csv").read_text(encoding="utf-8").count("could not be marked") == 2


def test_a_fragment_for_slides_holds_only_the_steps():
    fragment = run("solve height-weight --steps H_1_2 --no-checks --format fragment").stdout
    assert "3242.5" in fragment
    assert "Numerical checks" not in fragment
    assert "lecture" not in fragment


def test_a_notebook_shows_an_excerpt_and_one_step():
    d = symbayes.solve("cell", steps="evidence", lang="zh")
    assert ("evidence" in list(d), "decision" in list(d), "先验概率" in d._repr_html_()) == (True, False, True)
    assert repr(d["evidence"]) == "<evidence: 0.22>"
    assert d["evidence"]._repr_latex_().endswith("= 0.22$")
    with pytest.raises(KeyError, match="did you mean “evidence”"):
        d["evidense"]


def test_an_exam_says_nothing_of_typing():
    run("generate hw.toml --versions 1 --out exam")
    sheet = run("print exam").stdout
    assert ("three significant digits" in sheet, "LaTeX" in sheet) == (True, False)


@pytest.mark.tex
def test_an_answer_line_stays_on_the_page_of_its_question():
    uses = ("cell", "height-error", "height-weight", "cell-risk", "coins", "spam")
    save(
        "hw.toml", 'title = "Exam"\n' + "".join(f'[[exercise]]\nuse = "{use}"\nnumbers = "textbook"\n' for use in uses)
    )
    run("generate hw.toml --versions 1 --out exam"), run("print exam --out exam.pdf")
    pages = subprocess.check_output(["pdftotext", "exam.pdf", "-"], encoding="utf-8").split("\f")
    assert [page.count("Answer") for page in pages] == [len(re.findall(r"\[\d points?\]", page)) for page in pages]


def test_a_wrong_digit_does_not_replace_a_classmates_row():
    save("roster.csv", "id,name\n101,王玥\n102,Bo Li\n103,Cy\n")
    save("r.csv", "id,name,1a\n101,王玥,0.22\n101,bo li,0.5\n103,Cyril,0.22\n")
    symbayes.generate("hw.toml", out="hw", roster="roster.csv")
    graded = symbayes.grade("hw", "r.csv", out="marks")
    assert [result.total for result in graded.results] == [1, 0, 1]
    assert [notice.place for notice in graded.report.review if notice.kind == "unmatched"] == ["r.csv:3"]


@pytest.mark.parametrize(
    ("line", "answers"),
    [
        *((f"{start}9/11", ["0.22", "9/11"]) for start in ("1b. ", "1b) ", "1(b) ", "1b、", "1（b） ", "1(b) : ")),
        ("1(b) + 2", ["0.22\n1(b) + 2", ""]),
    ],
)
def test_an_answer_file_may_number_its_lines_as_people_do(line, answers):
    symbayes.generate("hw.toml", out="hw", count=1)
    save("S001.txt", f"1a. 0.22\n{line}\n")
    assert [mark.answer for mark in symbayes.grade("hw", "S001.txt", out="marks").results[0].marks[:2]] == answers


def test_last_weeks_marks_are_not_overwritten():
    save("hw2.toml", 'title = "HW 2"\n[[exercise]]\nuse = "coins"')
    for name in ("hw", "hw2"):
        run(f"generate {name}.toml --count 1 --out {name}")
        result = run(f"grade {name} {name}/staff/answers.csv --out marks")
    assert "marks of another class or assignment" in result.stderr
    assert "cell.evidence" in Path("marks/grades.csv").read_text(encoding="utf-8")


def test_verify_names_a_mistake_that_changes_nothing():
    save("fish.toml", FISH + '[[mistake]]\ncode = "idle"\nhint = "?"\nformulas = { error = "error_1" }')
    assert "idle changes no answer" in run("verify fish.toml --draws 1").stdout


def test_a_file_that_may_not_be_written_is_kept(monkeypatch):
    def refuse(path, mode="r", *more, opened=Path.open, **options):
        if path.name == "kept.txt" and "r" not in mode:
            raise PermissionError(13, "Permission denied")  # chmod does not stop root, as whom tests may run
        return opened(path, mode, *more, **options)

    save("kept.txt", "mine")
    monkeypatch.setattr(Path, "open", refuse)
    assert "cannot be written" in run("solve cell --out kept.txt").stderr
    assert Path("kept.txt").read_bytes() == b"mine"
