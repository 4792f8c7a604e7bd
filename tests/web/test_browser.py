"""The student's and the staff's whole paths, in Chromium."""

import csv
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # The shell, which draws no window, takes half of the time.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens an address in a fresh profile. No page may raise an error, break its policy, or ask another host."""
    contexts, faults = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(**options))
        page, site = contexts[-1].new_page(), re.match(r"https?://[^/]+/", url)[0]
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def signed_in(visit, running, url=None, **options):
    staff = visit(f"{url or running.url}/staff", **options)
    staff.locator("#secret").fill(running.secret)
    staff.keyboard.press("Enter")
    staff.wait_for_selector("nav")
    return staff


def download(staff, name):
    staff.locator('nav a[href$="/files"]').click()
    with staff.expect_download() as started:
        staff.get_by_role("link", name=name).click()
    rows = csv.DictReader(Path(started.value.path()).read_text(encoding="utf-8-sig").splitlines())
    return {row["id"]: row for row in rows}


def choose(page, label):
    page.locator(".choices label", has_text=label).click()


def tab_to(page, target):
    for _ in range(30):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the keyboard does not reach {target}")


def fits(page):
    """No sideways scrolling, and a label on every field."""
    fields = "[...document.querySelectorAll('input:not([type=hidden]), textarea, select')]"
    fields += ".every(field => field.labels.length || field.ariaLabel)"
    return page.evaluate(f"document.documentElement.scrollWidth <= {page.viewport_size['width']} && {fields}")


def test_a_student_by_keyboard_and_then_staff(course, live, visit):
    running = live(course.pinned().issue('due = "2099-01-15"\nsolutions = "after-attempts"', "drawn"))
    staff = signed_in(visit, running)
    link = download(staff, "links.csv")["S1"]["link"]
    staff.clock.install()
    staff.get_by_role("link", name="Progress").click()

    page = visit(link)
    assert page.url == f"{running.url}/"
    tab_to(page, page.get_by_role("link", name="Screening"))
    page.keyboard.press("Enter")
    evidence = page.get_by_label("Find the evidence")
    tab_to(page, evidence)
    page.keyboard.type("(1/4")
    expect(page.locator("#preview-1a")).to_contain_text("Cannot be read")
    page.keyboard.type(")")
    expect(page.locator("#preview-1a mfrac")).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.type("0.72")
    page.reload()
    expect(evidence).to_have_value("(1/4)")
    expect(page.locator("#preview-1b")).to_contain_text("0.72")
    expect(page.get_by_text("not submitted yet")).to_be_visible()
    page.get_by_role("button", name="Submit").dblclick()
    expect(page.locator("#outcome-1a")).to_contain_text(re.compile(r"Incorrect.*2 of 3", re.DOTALL))
    expect(page.locator("#outcome-1b")).to_contain_text("Follow-through")
    expect(page.get_by_text("not submitted yet")).to_be_hidden()
    evidence.fill("")
    page.get_by_role("button", name="Submit").click()
    expect(evidence).to_have_value("(1/4)")

    tab_to(page, evidence)
    for text, key in (("0.22", "Tab"), ("9/11", "Tab"), ("2/11", "Tab"), (" ", "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    expect(page.locator(".judged.correct")).to_have_count(4)
    tab_to(page, page.get_by_role("button", name="Show the solution"))
    page.keyboard.press("Enter")
    expect(page.locator("#solution")).to_contain_text("0.818")

    page.get_by_role("link", name="Next problem").click()
    expect(page.locator("figure svg")).to_be_visible()
    page.get_by_label("Derive the boundary").fill("x^2 = (x - 2)^2\nx = 1")
    page.get_by_label("Find the error").fill("about a sixth")
    page.keyboard.press("Enter")
    expect(page.locator("#outcome-2a")).to_contain_text("Correct")

    staff.clock.fast_forward(11_000)
    expect(staff.get_by_role("row", name="S1").locator("td.r")).to_have_text("6")
    staff.get_by_role("searchbox").fill("sample")
    staff.clock.fast_forward(1000)
    expect(staff.locator("tbody tr")).to_have_count(1)
    staff.context.set_offline(True)
    staff.clock.fast_forward(11_000)
    expect(staff.get_by_text("out of date")).to_be_visible()
    staff.context.set_offline(False)
    staff.get_by_role("link", name="To review").click()
    staff.get_by_role("link", name="S1").click()
    expect(staff.locator("#part-1a .history")).to_contain_text("(1/4)")
    staff.get_by_text("Override 2b").click()
    staff.locator("#part-2b").get_by_label("Points").fill("0.5")
    staff.keyboard.press("Enter")
    expect(staff.locator("#total")).to_have_text("6.5 / 7")
    staff.get_by_label("Deadline for this student").fill("2099-02-01T18:00")
    staff.get_by_role("button", name="Give the extension").click()
    expect(staff.locator(".facts")).to_contain_text("2099-02-01 18:00")
    staff.get_by_role("link", name="Whole term").click()
    staff.get_by_label("Private link").press("Enter")
    expect(staff.get_by_label("Private link")).to_have_value(link)
    staff.get_by_role("button", name="Replace the link").click()
    expect(staff.get_by_label("Private link")).not_to_have_value(link)
    page.get_by_label("Find the error").fill("0.16")
    page.keyboard.press("Enter")
    expect(page.locator(".not-sent")).to_contain_text(re.compile("Not sent.*Open the private link", re.DOTALL))
    page.goto(staff.get_by_label("Private link").input_value())
    expect(page.locator("#total")).to_have_text("6.5 / 7")

    staff.get_by_role("link", name="Log").click()
    expect(staff.locator("main")).to_contain_text("points set to 0.5")
    staff.get_by_role("link", name="Assignments").click()
    staff.get_by_role("link", name="Report").click()
    expect(staff.locator("figure svg").first).to_be_visible()
    assert download(staff, "grades.csv")["S1"]["total"] == "6.5"
    staff.get_by_role("button", name="Sign out").click()
    expect(staff.get_by_label("staff secret")).to_be_visible()

    page.get_by_role("link", name="One cut").click()
    page.get_by_label("Find the error").fill("0.15")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Welcome")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0


def test_in_chinese_on_a_phone_and_without_javascript(course, live, visit):
    running = live(course.issue('language = "zh"\ndue = "2099-01-15"'))
    staff, link = signed_in(visit, running, **PHONE), running.url + running.link("S2")
    page = visit(link, java_script_enabled=False, **PHONE)
    page.get_by_role("link", name="筛查").tap()
    page.get_by_label("Find the first posterior").fill("９／１１")
    page.get_by_role("button", name="提交答案").tap()
    expect(page.locator("#outcome-1b")).to_contain_text("正确")
    page.get_by_role("link", name="练习", exact=True).tap()
    page.get_by_role("link", name="筛查").tap()
    page.get_by_label("Find the evidence").fill("0.999")
    page.get_by_role("button", name="查看解答").tap()
    expect(page.locator("#outcome-a")).to_contain_text("错误")
    expect(page.locator("#solution math").first).to_be_visible()

    paths = ["/", "/a/class/1", "/a/class/2", "/practice", "/a/class/practice/screen/1?solution=", "/staff"]
    paths += [f"/staff/a/class/{path}" for path in ("student/2", "files", "review", "changes", "edit", "publish")]
    paths += [f"/staff/{path}" for path in ("students", "students/2", "gradebook", "accounts", "log", "exercises/edit")]
    staff.goto(link)
    assert [path for path in paths if not (staff.goto(running.url + path).ok and fits(staff))] == []


def test_self_study(live, visit):
    page = visit(f"{live(None).url}/")
    page.locator('a[href="/practice/cell/0"]').click()
    page.locator("#field-b").fill("9/11")
    expect(page.locator("#preview-b mfrac")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#outcome-b")).to_contain_text("Correct")
    page.get_by_role("link", name="New numbers").click()
    expect(page.locator("#field-b")).to_have_value("")


def test_typed_text_is_never_lost_nor_sent_unasked(course, live, visit):
    running = live(course.issue())
    page, stalled = visit(running.url + running.link()), []
    page.get_by_role("link", name="Screening").click()
    older = page.context.new_page()
    older.goto(page.url)

    # A submission stalls, the student types on, and it fails.
    page.route("**/class/1", lambda route: stalled.append(route))
    page.get_by_label("Find the evidence").fill("0.3")
    page.keyboard.press("Enter")
    page.get_by_label("Find the first posterior").fill("0.8")
    stalled[0].abort()
    expect(page.get_by_text("Not sent")).to_be_visible()
    expect(page.get_by_label("Find the first posterior")).to_have_value("0.8")
    assert len(stalled) == 1

    # The next one is slow, and gets through. What was typed meanwhile stays, unsent.
    page.get_by_label("Find the first posterior").fill("")
    page.keyboard.press("Enter")
    page.get_by_label("Find the first posterior").fill("0.81")
    stalled[1].continue_()
    expect(page.locator("#outcome-1a")).to_contain_text("Incorrect")
    expect(page.get_by_label("Find the first posterior")).to_have_value("0.81")
    expect(page.locator("#outcome-1b")).to_contain_text("3 of 3")
    page.unroute("**/class/1")

    older.get_by_label("Find the evidence").fill("0.22")
    older.reload()
    expect(older.locator("#outcome-1a")).to_contain_text("did not submit it: 0.22")
    older.get_by_role("button", name="Use it").click()
    expect(older.get_by_label("Find the evidence")).to_have_value("0.22")

    # A choice that is refused is shown, and the buttons go back to the one that counts.
    page.get_by_label("Find the first posterior").fill("")
    for label, outcome in (("2", "Incorrect"), ("1", "No attempts are left")):
        choose(page, label)
        page.get_by_role("button", name="Submit").click()
        expect(page.locator("#outcome-1d")).to_contain_text(outcome)
    expect(page.locator(".choices input").last).to_be_checked()
    expect(page.get_by_text("not submitted yet")).to_be_hidden()


@pytest.mark.parametrize("fault", ["offline", "timeout"])
def test_a_submission_with_no_reply_keeps_its_text_and_costs_nothing(course, live, visit, fault):
    running = live(course.issue())
    page, posts = visit(running.url + running.link()), []
    page.get_by_role("link", name="Screening").click()
    evidence, posterior = page.get_by_label("Find the evidence"), page.get_by_label("Find the first posterior")
    evidence.fill("0.3")
    page.on("request", lambda request: request.method == "POST" and request.url == page.url and posts.append(request))
    if fault == "offline":
        page.context.set_offline(True)
    else:
        page.route("**/class/1", lambda route: None)
        page.clock.install()
    page.keyboard.press("Enter")
    posterior.fill("0.8")
    if fault == "timeout":
        expect(page.get_by_text("Not sent")).to_be_hidden()
        page.clock.fast_forward(21_000)
    expect(page.get_by_text("Not sent")).to_be_visible()

    page.context.set_offline(False)
    page.goto(page.url + "?again")
    expect(evidence).to_have_value("0.3")
    expect(posterior).to_have_value("0.8")
    for part in ("1a", "1b"):
        expect(page.locator(f"#outcome-{part}")).to_contain_text("3 of 3")
    assert len(posts) == 1


@pytest.fixture
def nginx(tmp_path):
    """Gives a public address on loopback, and a function that starts nginx there as the manual sets it up."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    started = []

    def proxy(running):
        key = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        subprocess.run([*key.split(), "-keyout", "site.key", "-out", "site.pem"], cwd=tmp_path, capture_output=True)
        manual = (Path(__file__).parents[2] / "docs" / "site.md").read_text(encoding="utf-8")
        server = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1].replace("443", f"127.0.0.1:{port}")
        server = server.replace("/etc/ssl/homework", f"{tmp_path}/site").replace("http://127.0.0.1:8000", running.url)
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        settings = (
            f"daemon off; master_process off; pid pid; events {{}} http {{ access_log access.log; {scratch} {server} }}"
        )
        (tmp_path / "nginx.conf").write_text(settings, encoding="utf-8")
        program = shutil.which("nginx", path=f"{os.defpath}:/usr/sbin") or pytest.skip("needs nginx")
        started.append(subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]))
        while not (tmp_path / "pid").exists():
            assert started[0].poll() is None
            time.sleep(0.05)

    yield f"https://127.0.0.1:{port}/pr101", proxy
    for process in started:
        process.terminate()
        process.wait()


def test_a_term_behind_nginx(course, start, visit, nginx):
    """The instructor, a student on a phone and an assistant, from an empty course to the gradebook."""
    (url, proxy), https = nginx, {"ignore_https_errors": True}
    proxy(running := start(course.init(roster=False), "--url", url))
    staff = signed_in(visit, running, url, **https)

    def go(*names):
        for name in names:
            staff.get_by_role("link", name=name).or_(staff.get_by_role("button", name=name)).first.click()
            staff.wait_for_load_state()

    go("Students")
    staff.get_by_label("The roster").set_input_files(course.home / "roster.csv")
    go("Read it", "Use this roster", "S1")
    link = staff.get_by_label("Private link").input_value()
    go("Exercises", "Write an exercise")
    proof = (course.home / "proof.toml").read_text(encoding="utf-8")
    staff.get_by_label("The exercise's file").fill(proof.replace('"error"', '"eror"'))
    expect(staff.locator("#result")).to_contain_text("Line 6")
    staff.get_by_label("The exercise's file").fill(proof)
    expect(staff.locator("#result")).to_contain_text("midpoint")
    staff.get_by_label("Name").fill("proof")
    go("Save", "Assignments", "New assignment")
    staff.get_by_label("Title").fill("Week 1")
    staff.get_by_label("Short name").fill("hw1")
    go("Set its rules", "Add proof")
    staff.get_by_label("Search the library").fill("mahalanobis")
    staff.locator("[data-load*='use=mahalanobis'] > summary").click()
    expect(staff.locator(".sample math").first).to_be_visible()
    go("Add mahalanobis")
    staff.locator("[name=e1-numbers]").select_option("textbook")
    go("Try it as a student", "A proof", "Back to editing", "Publish", "Publish")
    expect(staff.locator("#live")).to_contain_text("0 / 3")
    go("Settings")
    staff.get_by_label("User name").fill("ta")
    go("Add")
    assistant = visit(staff.get_by_label("invitation").input_value(), **https)
    assistant.get_by_label("New password").fill("a long enough phrase")
    assistant.keyboard.press("Enter")

    page = visit(link, **PHONE, **https)
    page.get_by_role("link", name="Week 1").tap()
    page.get_by_role("link", name="A proof").tap()
    page.get_by_label("Find the error").tap()
    for key in ("Φ(", "-"):
        page.locator(".symbols").get_by_role("button", name=key, exact=True).tap()
    page.keyboard.type("1)")
    Image.effect_noise((1100, 1100), 90).save(course.home / "photo.png")  # more than nginx takes unless it is told
    page.get_by_label("Add photos").set_input_files(course.home / "photo.png")
    page.get_by_role("button", name="Submit").tap()
    expect(page.locator("#outcome-1a .correct")).to_be_in_viewport()
    page.get_by_role("link", name="Next problem").tap()
    expect(page.locator(".matrix").first).to_be_visible()
    for cell, text in zip(page.locator(".matrix").first.locator("input").all(), "1234", strict=True):
        cell.fill(text)
    expect(page.locator("[data-grid]").first).to_have_value("[1, 2; 3, 4]")
    assert fits(page) and page.evaluate("document.fonts.load('1em \"Site Math\"').then(fonts => fonts.length)")
    assert all(cookie["secure"] and cookie["path"] == "/pr101" for cookie in page.context.cookies())

    for name in ("Week 1", "Marking", "proof.why"):
        assistant.get_by_role("link", name=name).click()
    expect(assistant.locator(".attachments img")).to_have_js_property("naturalWidth", 1100)
    assistant.wait_for_load_state()
    for key in ("2", "Enter"):
        assistant.keyboard.press(key)
    expect(assistant.get_by_text("Every answer to 1b is marked")).to_be_visible()
    go("Gradebook")
    expect(staff.get_by_role("row", name="S1").locator("td").last).to_have_text("3")
    assert link.partition("key=")[2] not in (course.home / "access.log").read_text() and running.stop() == ""
