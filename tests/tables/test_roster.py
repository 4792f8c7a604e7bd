import pytest

from symbayes.errors import InputError
from symbayes.tables.records import Student
from symbayes.tables.roster import read_roster

CLASS = [("00123", "王玥"), ("20230002", "李娜")]
LAYOUTS = {
    "plain": "id,name\n00123,王玥\n20230002,李娜\n",
    "semicolons": "Student ID;Full name\r\n00123;王玥\r\n20230002;李娜\r\n",
    "separator line": "sep=;\nid;name\n00123;王玥\n20230002;李娜\n",
    "tabs": "Name\tStudent No.\n王玥\t00123\n李娜\t20230002",
    "full-width": "学号，姓名\n００１２３，王玥\n20230002\u3000，李娜\n",
    "registrar": "模式识别选课名单,,\n\n序号,学 号,姓名*\n1,00123,王玥\n,,\n2,20230002,李娜\n合计：2人,,\n",
    "header on each page": "学号,姓名\n00123,王玥\n学号,姓名\n20230002,李娜\n",
    "kept as text": 'id,name\n"=""00123""",王玥\n\'20230002,李娜\n',
    "number format": 'id,name\n00123,王玥\n"20,230,002.00",李娜\n',
    "学习通": "学号/工号,姓名*,角色,性别\n00123,王玥,学生,女\n20230002,李娜,学生,女\n",
    "Moodle": "名,姓,学号,电子邮件地址\n玥,王,00123,\n娜,李,20230002,\n",
    "Brightspace": "OrgDefinedId,Username,Name,End-of-Line Indicator\n#00123,#wy,王玥,#\n#20230002,#ln,李娜,#\n",
    "Markdown": "| id | name |\n|---|---|\n| 00123 | 王玥 |\n| 20230002 | 李娜 |\n",
    "HTML called xls": "<html><table><tr><td colspan=2>名单<tr><th>学号<th>姓名<tr><td>00123<td><b>王玥</b>"
    "<tr><td>20230002&nbsp;<td>李娜</table>",
    "Excel 2003 XML": '<?xml version="1.0"?><Workbook><Table><Row><Cell><Data>学号</Data></Cell><Cell ss:Index="3">'
    "<Data>姓名</Data></Cell></Row><Row><Cell>00123</Cell><Cell/><Cell>王玥</Cell></Row>"
    '<Row><Cell>20230002</Cell><Cell ss:Index="3">李娜</Cell></Row></Table></Workbook>',
}


def listed(path, lang="en"):
    return [(student.id, student.name) for student in read_roster(path, lang).students]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(save, layout):
    assert listed(save(LAYOUTS[layout])) == CLASS


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8-sig", "刘䶮"),
        ("utf-16", "刘䶮"),
        ("gb18030", "王玥"),
        ("cp1252", "José Müller"),
        ("cp1252", "Jürgen Müller"),
        ("utf-8", "Иван Петров"),
        ("utf-8-sig", "Тома"),
        ("utf-8", "Zoë Müller"),
    ],
)
def test_encodings(save, encoding, name):
    assert listed(save(f"id,name\n1001,{name}\n", encoding=encoding)) == [("1001", name)]


@pytest.mark.parametrize(("encoding", "name"), [("gbk", "王玥"), ("utf-8", "José"), ("utf-8", "Иван")])
def test_encodings_in_a_chinese_course(save, encoding, name):
    assert listed(save(f"id,name\n1001,{name}\n", encoding=encoding), "zh") == [("1001", name)]


@pytest.mark.parametrize(
    ("lang", "encoding", "name"),
    [
        ("en", "gbk", "谢强"),
        ("zh", "gbk", "魏伟"),
        ("zh", "gbk", "陆强"),
        ("zh", "cp1252", "Núñez"),
        ("en", "utf-8", "Тома"),
        ("en", "cp1252", "Conceição"),
        ("zh", "cp1252", "Müller"),
    ],
)
def test_a_name_that_two_encodings_read_differently_stops_the_run(save, lang, encoding, name):
    with pytest.raises(InputError, match=":3: the file does not say which encoding"):
        listed(save(f"id,name\n1001,Ann\n1002,{name}\n", encoding=encoding), lang)


def test_signs_outside_the_names_leave_no_doubt(save):
    assert listed(save("id,name,1a\n1001,Ann,ω1\n", encoding="gbk")) == [("1001", "Ann")]


@pytest.mark.parametrize(
    ("declared", "encoding", "name"),
    [
        ("GB2312", "gbk", "王玥"),
        ("big5", "big5", "陳大文"),
        ("windows-1250", "cp1250", "Dvořák"),
        ("gbk", "utf-8", "王玥"),
    ],
)
def test_html_that_declares_its_charset(save, declared, encoding, name):
    head = f'<html><meta http-equiv=Content-Type content="text/html; charset={declared}"><style>{"td{}" * 5000}</style>'
    path = save(f"{head}<table><tr><td>id<td>name<tr><td>1001<td>{name}</table>", "list.xls", encoding)
    assert listed(path) == [("1001", name)]


@pytest.mark.parametrize(
    "row",
    ["任课教师签名：,", "学年,2026-2027", "Instructor,Dr Hale", "2026-2027学年点名册,", "Page 1 of 2,", ",Tea Cher"],
)
def test_a_row_unlike_the_others_is_left_out_and_named(save, row):
    path = save(f"学号,姓名\n00123,王玥\n{row}\n学号,姓名\n20230002,李娜\nX2023007,Bo\n旁听1,周三\n")
    students, [notice] = read_roster(path)
    assert [student.id for student in students] == ["00123", "20230002", "X2023007", "旁听1"]
    assert (notice.place, notice.cause.args["name"]) == (f"{path}:3", row.replace(",", " ").strip())


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("First name,Last name,Email address\nAnn,O,ann@x.edu\nBo,P,b2@x.edu\n", ["ann@x.edu", "b2@x.edu"]),
        ("Last Name\tUsername\tStudent ID\nO\tann\t\nP\tbp2\t\nQ\tcq3\t\n", ["ann", "bp2", "cq3"]),
        ("id,name\nann,Ann\nbp2,Bo\ncq3,Cy\n", ["ann", "bp2", "cq3"]),
    ],
)
def test_accounts_stand_for_numbers(save, text, ids):
    students, notices = read_roster(save(text))
    assert ([student.id for student in students], notices) == (ids, [])


def test_workbook_with_notes_and_a_sheet_for_each_section(workbook):
    path = workbook(
        [["Read me"]], [["名单"], [], ["学号", "姓名"], [202312345678, "王玥"]], [["学号", "姓名"], ["00123", "李娜"]]
    )
    assert listed(path) == [("202312345678", "王玥"), ("00123", "李娜")]


def test_canvas_gradebook(save):
    path = save(
        "Student,ID,SIS User ID,SIS Login ID,Section,HW3 (4512)\n,,,,,Manual Posting\n    Points Possible,,,,,10\n"
        '"Li, Na",881,00123,nli,A,7.5\n"Student, Test",999,,a1b2,A,\n'
    )
    assert read_roster(path).students == [Student("00123", "Li, Na", "", "881", "nli", "A")]


def test_moodle_participants(save):
    path = save("First name,Surname,ID number,Email address,Groups\nAnn,O'Neil,7,ann@example.edu,B\n")
    assert read_roster(path).students == [Student("7", "Ann O'Neil", "ann@example.edu", section="B")]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("", "empty", ""),
        ("id,name\n", "no-students", ""),
        ("序号,姓名\n1,王玥\n", "no-roster-header", ""),
        ("id,name\n1,Ann\n2,Bo\n1,Cy\n", "repeated-number", ":4"),
        ("id,name\n2.02312E+11,Ann\n", "exponent-number", ":2"),
        ("id,name\n#NAME?,Ann\n", "damaged-number", ":2"),
        ("id,name\nnot known,Ann\n", "not-a-number", ":2"),
        ("name,id\nAnn,1\nBo,2\nLi, Na,3\n", "shifted", ":4"),
        ('id,name\n1,"Ann\n2,Bo\n3,Cy\n', "open-quote", ":2"),
        ("学号,姓名,学号,姓名\n1,王玥,2,李娜\n", "two-number-columns", ""),
        (b"PK\x03\x04 cut short", "not-workbook", ""),
    ],
)
def test_refusals_name_the_cause_and_the_line(save, text, code, line):
    path = save(text)
    with pytest.raises(InputError) as error:
        read_roster(path)
    assert (error.value.cause.code, error.value.place) == (f"tables.{code}", (f"{path}{line}",))
    assert error.value.text("zh") != error.value.text("en")


def test_a_long_number_that_a_workbook_has_rounded_is_refused(workbook):
    with pytest.raises(InputError, match="digits are lost"):
        read_roster(workbook([["id"], [110101200301011234.0]]))


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_filled(workbook):
    with pytest.raises(InputError, match="stray cell"):
        read_roster(workbook([["id"], [1], *[[]] * 3000, [None] * 9000 + ["x"]]))
