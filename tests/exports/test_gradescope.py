import csv
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import msgspec
import pytest

import symbayes
from symbayes.exports import export
from symbayes.exports.autograder import results
from symbayes.exports.gradescope import REQUIREMENTS

DUE, BEFORE, AFTER = "2027-03-14T12:00:00+08:00", "2027-03-13T19:59:00-08:00", "2027-03-13T20:01:00-08:00"
RULES = "due = 2027-03-14 12:00:00\ntimezone = 'Asia/Shanghai'\n"
ANN = {"email": "ann@example.edu", "id": 5, "name": "Ann", "sid": "00123"}
# The textbook's cell. With the evidence taken as 0.6, the posteriors are 0.3 and 0.7.
RIGHT = "cell.evidence: 0.22\ncell.posterior_1: 9/11\ncell.posterior_2: 0.182\ncell.decision: ω1\n"
FOLLOWED = "cell.evidence: 0.6\ncell.posterior_1: 0.3\ncell.posterior_2: 0.7\ncell.decision: (\n"


class Gradescope:
    """The zip, unpacked into Gradescope's folders."""

    def __init__(self, folder, root):
        self.root, self.previous = root, []
        export(folder, "gradescope", root.with_suffix(".zip"))
        with ZipFile(root.with_suffix(".zip")) as archive:
            archive.extractall(root / "source")
            for name in ("setup.sh", "run_autograder"):
                shutil.copy(root / "source" / name, root)
                (root / name).chmod(archive.getinfo(name).external_attr >> 16)

    def upload(self, files, users=(ANN,), at=BEFORE, closes=DUE):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        (self.root / "submission").mkdir()
        for name, text in ({"answers.txt": files} if isinstance(files, str) else files).items():
            (self.root / "submission" / name).write_text(text, encoding="utf-8")
        assignment = {"id": 1, "due_date": closes, "late_due_date": None, "total_points": "4.0"}
        metadata = {"created_at": at, "assignment": assignment, "users": users, "previous_submissions": self.previous}
        (self.root / "submission_metadata.json").write_text(json.dumps(metadata))

    def submit(self, files, at=BEFORE, **options):
        self.upload(files, at=at, **options)
        result = json.loads(msgspec.json.encode(results(self.root)))
        self.previous = [{**earlier, "results": None} for earlier in self.previous]
        self.previous.append({"submission_time": at, "score": result.get("score"), "results": result})
        return result

    def script(self, name):
        env = {**os.environ, "AUTOGRADER": str(self.root), "UV_PYTHON_DOWNLOADS": "never"}
        env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
        return subprocess.run([self.root / name], cwd=self.root, env=env, capture_output=True, text=True, check=False)

    def written(self):
        return json.loads((self.root / "results" / "results.json").read_text(encoding="utf-8"))


@pytest.fixture
def course(issue, tmp_path):
    def course(rules=RULES, uses=("cell",), textbook=True, **ledgers):
        roster = tmp_path / "roster.csv"
        roster.write_text("id,name,email\n00123,Ann,ann@example.edu\n456,王玥,wy@example.edu\n", encoding="utf-8")
        folder = issue(*uses, rules=rules, textbook=textbook, roster=roster)
        for name, text in ledgers.items():
            (folder / "staff" / f"{name}.csv").write_text(text, encoding="utf-8")
        return Gradescope(folder, tmp_path / "autograder")

    return course


def scores(result):
    return [test["score"] for test in result["tests"] if "score" in test]


def visible(result):
    return [test for test in result["tests"] if test["visibility"] == "visible"]


@pytest.mark.network
def test_both_scripts_give_the_marks_of_grade(course, tmp_path):
    probe = ["python3", "-m", "pip", "index", "versions", "uv", "--retries", "0", "--timeout", "10"]
    if subprocess.run(probe, capture_output=True, check=False).returncode:
        pytest.skip("setup.sh needs pip and a package index")
    uses, overrides = ("cell", "height-weight", "height-error"), "id,part,points\n123,cell.decision,0.25\n"
    site = course(RULES + "credit = { imprecise = 0.3 }", uses, textbook=False, overrides=overrides)
    built = site.script("setup.sh")
    assert built.returncode == 0, built.stderr
    with (tmp_path / "class" / "staff" / "answers.csv").open(encoding="utf-8-sig") as table:
        answers = next(csv.DictReader(table))
    answers |= {
        "cell.evidence": "0.99",
        "height-error.error_1": r"\int_9^\infty e^{-t^2} dt",
        "height-error.error": "?",
    }
    text = "".join(f"{part}: {answer}\n" for part, answer in answers.items())

    site.upload(text)
    assert site.script("run_autograder").returncode == 0
    [graded, _] = symbayes.grade(tmp_path / "class", site.root / "submission", tmp_path / "marks", workers=1).results
    assert scores(site.written()) == [mark.points for mark in graded.marks]
    assert site.written()["score"] == graded.total == 8.25

    stranger = {"email": "who@example.edu", "sid": "9"}
    for files, users, words, score in [
        ({}, [ANN], "No answers", 0.25),
        (text, [stranger], "NOT", 0),
        (text, [], "test run", 8.25),
    ]:
        site.upload(files, users)
        assert site.script("run_autograder").returncode == 0
        assert (words in site.written()["output"], site.written()["score"]) == (True, score)


@pytest.mark.parametrize("broken", ["source/symbayes/course/judge.py", "source/class/staff/class.sqlite"])
def test_our_own_failure_gives_no_score(course, broken):
    site = course()
    (site.root / "venv").symlink_to(sys.prefix)
    (site.root / broken).write_text("broken")
    site.upload(RIGHT)
    assert site.script("run_autograder").returncode != 0
    assert site.written().keys().isdisjoint({"score", "tests"})
    assert "not a score of zero" in site.written()["output"]


def test_every_library_that_marking_may_import_is_installed():
    package = Path(symbayes.__file__).parent
    paths = [
        package / "files.py",
        *(path for name in ("marking", "tables", "course") for path in (package / name).glob("*.py")),
    ]
    paths += [
        package / "formula" / "numeric.py",
        package / "formula" / "quadrature.py",
        *package.glob("documents/maths/*.py"),
    ]
    imported = {
        name for path in paths for name in re.findall(r"^\s*(?:from|import) (\w+)", path.read_text("utf-8"), re.M)
    }
    known = packages_distributions()
    needed = {known[name][0].lower().replace("_", "-") for name in imported & known.keys() - {"symbayes"}}
    assert needed - set(REQUIREMENTS) == {"xlsxwriter"}  # it only writes workbooks


def test_before_the_deadline_students_see_only_how_answers_were_read(course):
    site = course()
    right, followed = site.submit(RIGHT), site.submit(FOLLOWED)
    assert (scores(right), scores(followed)) == ([1, 1, 1, 1], [0, 1, 1, 0])
    assert [test["status"] for test in visible(followed)] == ["passed", "passed", "passed", "failed"]
    assert visible(followed)[0] == json.loads(json.dumps(visible(right)[0]).replace("0.22", "0.6"))
    assert right["output"] == followed["output"]
    assert {test["visibility"] for test in right["tests"] if "score" in test} == {"after_due_date"}


@pytest.mark.parametrize(
    ("rules", "closes", "visibility"),
    [
        ("verdicts = 'never'", DUE, "after_published"),
        (RULES, "2027-03-01T00:00:00Z", "after_published"),
        ("", DUE, "after_due_date"),
    ],
)
def test_when_marks_are_shown(course, rules, closes, visibility):
    assert course(rules).submit(RIGHT, closes=closes)["tests"][-1]["visibility"] == visibility


@pytest.mark.parametrize(
    ("rules", "sent", "score", "words"),
    [
        (RULES, [(RIGHT, AFTER)], 0, "after the deadline"),
        (RULES, [(FOLLOWED, BEFORE), (RIGHT, AFTER), (RIGHT, AFTER)], 2, "for submission 1,"),
        (RULES, [(RIGHT, BEFORE), ({"scan.pdf": "%PDF"}, DUE)], 4, "scan.pdf: not a plain-text file"),
        (RULES + "repeats = 'first'", [(FOLLOWED, BEFORE), (RIGHT, DUE)], 2, "earlier submission"),
        (RULES, [({"blank.txt": "cell.evidence:", "mine.txt": RIGHT, "notes.txt": "hi"}, BEFORE)], 4, "notes.txt"),
        (RULES + "language = 'zh'", [("id: 456\n" + RIGHT, BEFORE)], 4, "你的学号是 00123"),
    ],
)
def test_which_submission_counts(course, rules, sent, score, words):
    site = course(rules)
    *_, result = (site.submit(files, at) for files, at in sent)
    assert result["score"] == score
    assert words in result["output"]


def test_a_late_submission_after_one_that_we_failed_on_is_no_zero(course):
    site = course()
    site.previous = [{"submission_time": BEFORE, "score": 0, "autograder_error": True, "results": {"output": "failed"}}]
    assert "score" not in site.submit(RIGHT, AFTER)
    assert site.submit(RIGHT, DUE)["score"] == 4


def test_extensions_here_and_in_gradescope(course):
    site = course(extensions="id,until\n456,2027-03-14 12:05\n")
    other = {"email": "WY@example.edu", "sid": None}
    for user, at, score in [
        (other, AFTER, 4),
        (other, "2027-03-14T12:06:00+08:00", 0),
        ({**ANN, "assignment": {"due_date": DUE}}, AFTER, 0),
        ({**ANN, "assignment": {"due_date": "2027-03-20T00:00:00Z"}}, AFTER, 4),
    ]:
        site.previous = []
        assert site.submit(RIGHT, at, users=[user])["score"] == score


def test_the_id_line_chooses_only_within_a_group(course, tmp_path):
    site = course(textbook=False)
    with (tmp_path / "class" / "staff" / "answers.csv").open(encoding="utf-8-sig") as table:
        text = "".join(f"{part}: {answer}\n" for part, answer in list(csv.DictReader(table))[1].items())
    assert site.submit(text, users=[ANN, {"sid": 456}])["score"] == 4
    staff = site.submit(text, users=[{"email": "teacher@example.edu"}])
    assert (staff["score"], scores(staff), visible(staff)) == (0, [1, 1, 1, 1], [])
    assert "you are 00123" in site.submit(text)["output"]


def test_a_bad_ledger_stops_the_export(course):
    with pytest.raises(symbayes.InputError, match="not on the roster"):
        course(overrides="id,part,points\n9,cell.evidence,1\n")
