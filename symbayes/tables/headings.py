"""What a column's heading says that the column holds, in English or Chinese."""

import re
from collections.abc import Sequence
from typing import Literal
from unicodedata import normalize

Role = Literal[
    "id", "email", "login", "canvas_id", "name", "first", "last", "section", "time", "version",
    "part", "points", "until", "reason", "other",
]  # fmt: skip
Roles = dict[Role, list[int]]

# The number that a form service puts before each question: 3、 3. Q3_ 40512:
SERVICE_NUMBER = re.compile(r"(?:q|第)?\d+题?\s*[、.:_)]\s*", re.IGNORECASE)

_ASKING = r"(?:请?(?:输入|填写)|please)?(?:enter|type|write|whatis)?(?:你的|您的|your)?"
_BARE_ID = "id"
# Over headings without case, spaces or punctuation. Of two columns with one role, the earlier line here is preferred.
_PATTERNS: list[tuple[Role, str]] = [
    ("id", r"sis(user)?id"),
    ("id", r"(学生)?(学号|學號|学工号|学籍号)(工号|是|student\w*|id)?|学生(编号|证号|id)"),
    ("id", r"(student|stu|matric(ulation)?|registration|roll|university|campus)(id)?(id|number|num|no|nr)(学号)?"),
    ("id", r"idn(umber|o)|sid|orgdefinedid|emplid|uin|工号"),
    ("id", _BARE_ID),
    ("email", r"(student|school|university)?e?mail(address)?\d?|(电子)?(邮箱|邮件)(地址)?|email地址|電子郵件(地址)?"),
    ("login", r"sisloginid|login(id)?|user(name|id)|netid|用户名|账号|帐号"),
    ("name", r"(student|full)?name\d?(姓名)?|(学生|真实)?姓名(是|name)?"),
    ("name", r"student|学生|名称"),
    ("first", r"(first|given|fore)names?|first|名|名字"),
    ("last", r"(last|family|sur)name|last|姓|姓氏"),
    ("section", r"section|class|groups?|(行政|教学)?班级?|小组"),
    ("time", r"completiontime|attemptend|completed(on|at)?|提交答卷时间|结束答题时间|完成(时间|于)?|已完成|结束时间"),
    (
        "time",
        r"timestamp|时间戳记?|時間戳記|submitted(on|at)?|(date|time)submitted|submi(ssion|t)(time|date)|提交(时间|日期)",
    ),
    ("time", r"time|date|datetime|时间|日期"),
    ("version", r"(exam|paper|test)?version|paper|(试卷)?版本|卷别|试卷(类型)?"),
    ("part", r"part(id)?|question|小题|题号|题目"),
    ("points", r"points?|marks?|score|分数|得分|分值"),
    ("until", r"until|due(date)?|deadline|extension|延期?[至到]|截止(时间|日期)?"),
    ("reason", r"reasons?|notes?|comments?|原因|理由|备注"),
    (
        "other",
        r"no|number|序号|编号|start(time|ed|edon)|开始(答题)?(时间|于)|timetaken|duration|所用时间|答题时长|耗时|用时"
        r"|total(points|score)?|总分|(grade|成绩|评分)\d*|quizfeedback|测验反馈|lastmodifiedtime|上次修改时间"
        r"|stat(e|us)|状态|institution|department|机构|院系|系别|学院|专业|性别|attempt|n(in)?correct|section(sis)?id"
        r"|来源(详情)?|来自ip|ip(address|地址)?|ua|referrer|地理位置\w*|自定义字段|用户(类型|标识)|昵称|语言|language"
        r"|item(id|type)|earnedpoints|section(sis)?(ids|names)|elapsedtime|numberof(in)?correct|noresponse|overallscore"
        r"|pointspossible|attemptstart|endoflineindicator",
    ),
]
_COMPILED = [re.compile(f"{_ASKING}(?:{pattern})") for _, pattern in _PATTERNS]


def squeeze(text: str) -> str:
    """Return text without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", text).casefold())


def _rank(heading: str) -> int | None:
    text = normalize("NFKC", heading[:200]).strip()
    if number := SERVICE_NUMBER.match(text):
        text = text[number.end() :]
    keys = (squeeze(text), squeeze(re.split(r"[(\[【\n]", text)[0]))  # 学号（必填）
    return next((n for key in keys for n, pattern in enumerate(_COMPILED) if pattern.fullmatch(key)), None)


def roles(header: Sequence[str]) -> Roles:
    """Return the columns that play each role, the likeliest first."""
    keys = {squeeze(heading) for heading in header}
    ranks = sorted((rank, n) for n, heading in enumerate(header) if (rank := _rank(heading)) is not None)
    found: Roles = {}
    for rank, n in ranks:
        role, pattern = _PATTERNS[rank]
        found.setdefault(_role_of_bare_id(keys) if pattern == _BARE_ID else role, []).append(n)
    if not found.keys() & {"id", "login"} and keys & {"student", "学生"}:
        found["login"] = [n for n, heading in enumerate(header) if squeeze(heading) in ("student", "学生")]
    return found


def _role_of_bare_id(keys: set[str]) -> Role:
    """``ID`` is Canvas's own number in its files, and a row counter in those of Microsoft Forms."""
    if keys & {"sisid", "sisuserid", "sisloginid", "sectionid", "sectionids"} or {"student", "section"} <= keys:
        return "canvas_id"
    if {"starttime", "completiontime", "email"} <= keys or {"开始时间", "完成时间", "电子邮件"} <= keys:
        return "other"
    return "id"
