import csv
from io import BytesIO, StringIO

import pytest
from openpyxl import load_workbook

from symbayes.tables.gradebooks import canvas_gradebook, moodle_gradebook
from symbayes.tables.records import Student
from symbayes.tables.writing import csv_bytes, file_name, xlsx_bytes

FORMULAS = ["=1+1", "+A1", "-2+A1", "@SUM(A1)", "\t=1+1", "＝1+1", '-HYPERLINK("x")', "a;=1+1", "a\n-A1", "a;-1+A1"]


def parsed(content, separator=","):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator))


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("text", FORMULAS)
def test_no_cell_starts_as_a_formula_whichever_separator_opens_it(text, separator):
    cells = [cell for row in parsed(csv_bytes([text, "b"], [["a", text]]), separator) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@＝\t"))]


def test_numbers_stay_numbers():
    row = ["-0.5", -2.5, 3, None, 0.1 + 0.2, "[1,2;-3,4]"]
    assert parsed(csv_bytes(["a"], [row]))[1] == ["-0.5", "-2.5", "3", "", "0.3", "[1,2;-3,4]"]


@pytest.mark.parametrize("writer", [csv_bytes, xlsx_bytes])
@pytest.mark.parametrize("answer", ["-x1 + 3 = 0", "-ln(2)/2", "-[1, 2]", "+3*x", "9/11", "0.50", "x > 1\nx > 2"])
def test_what_we_write_reads_back(read, save, writer, answer):
    [row], _ = read(save(writer(["id", "1a"], [["00123", answer]])))
    assert (row.student, row.answers["cell.evidence"].text) == ("00123", answer)


def test_a_workbook_holds_text_as_text():
    [_, row] = load_workbook(BytesIO(xlsx_bytes(["a", "b", "c"], [["=1+1", "007", 2.5]]))).active.iter_rows()
    assert [(cell.value, cell.data_type) for cell in row] == [("=1+1", "s"), ("007", "s"), (2.5, "n")]


def test_file_names():
    odd = ["../x", "..", "a/b", "a\\b", "a.b", "C:x", "CON", "nul", "-rf", "x" * 100, "x" * 99, "a?b"]
    names = [file_name(number) for number in odd]
    assert len(set(names)) == len(odd)
    assert all(name.replace("_", "").replace("+", "").isalnum() and len(name) <= 60 for name in names)
    assert not set(names) & set(odd)
    assert [file_name(number) for number in ("00123", "S-1", "甲01")] == ["00123", "S-1", "甲01"]


SCORES = [(Student("00123", "Li, Na", "nli@example.edu", "881", "nli", "A"), 7.5), (Student("9", "=1+1"), 10.0000001)]


def test_canvas_gradebook():
    assert parsed(canvas_gradebook("Final Score 1", 10, SCORES)) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "final score 1"],
        ["Points Possible", "", "", "", "", "10"],
        ["Li, Na", "881", "00123", "nli", "A", "7.5"],
        ["'=1+1", "", "9", "", "", "10"],
    ]


def test_moodle_gradebook():
    assert parsed(moodle_gradebook("作业 3", 10, [*SCORES, (Student("5"), 0)])) == [
        ["ID number", "Email address", "作业 3"],
        ["00123", "nli@example.edu", "7.5"],
        ["9", "", "10"],
        ["5", "", "0"],
    ]
