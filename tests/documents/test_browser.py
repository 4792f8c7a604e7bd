"""Pages in a real browser."""

import shutil
import subprocess

import numpy as np
import pytest
from matplotlib.image import imread

from symbayes.course.exercises import library
from symbayes.documents.blocks import Display, Equation, Link
from symbayes.documents.papers import sheets, solutions
from symbayes.documents.render import render
from symbayes.documents.writers.html import blocks_html, styles

pytestmark = pytest.mark.browser
SCROLLING = """[...document.querySelectorAll('.display, .formulas, .table')]
    .filter(e => e.scrollWidth > e.clientWidth + 2).map(e => e.textContent)"""


@pytest.fixture(scope="module")
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_library_fits_a_phone_and_a_desk(lang, page, paper):
    page.set_content(render(solutions([paper(*library()[lang == "zh" :: 2], lang=lang)]), "html").decode())
    for width in (360, 1000):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(SCROLLING) == []


def test_a_sheet_has_room_to_write_when_printed(page, paper):
    page.set_content(render(sheets([paper()]), "html").decode())
    on_screen = page.locator(".room").first.bounding_box()["height"]
    page.emulate_media(media="print")
    assert page.locator(".room").first.bounding_box()["height"] > 80 > on_screen
    page.emulate_media(media="screen")


def test_a_figures_subscripts_can_be_read_on_a_phone(page, paper):
    page.set_viewport_size({"width": 360, "height": 800})
    page.set_content(render(solutions([paper("height-error", "height-weight", "huffman")]), "html").decode())
    sizes = page.evaluate(
        "[...document.querySelectorAll('tspan[font-size]')].map(e => e.getAttribute('font-size') * e.getScreenCTM().a)"
    )
    assert min(sizes) > 9


@pytest.mark.skipif(not shutil.which("firefox"), reason="needs Firefox")
def test_firefox_leaves_space_round_the_signs_of_a_chain(tmp_path):
    chain = Display((Equation("8", (Link("=", "8"), Link("=", "8"))),))
    style = f"<style>{styles('pieces')}body{{font-size:40px}}.tag{{visibility:hidden}}</style>"
    file, picture = tmp_path / "page.html", tmp_path / "page.png"
    file.write_text(f'<!DOCTYPE html>{style}<body class="symbayes">{blocks_html([chain], "en")}', encoding="utf-8")
    options = ["--headless", "--no-remote", "--profile", tmp_path, "--window-size=900,200", "--screenshot", picture]
    subprocess.run(["firefox", *options, file.as_uri()], check=True, capture_output=True, timeout=120)
    gaps = np.diff(np.flatnonzero((imread(picture)[..., 0] < 0.5).any(axis=0)))
    assert np.count_nonzero(gaps > 10) == 4
