import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from support.running import explain_code
from unwrangle import Report
from unwrangle.inference.types.catalogue import TYPES
from unwrangle.report.html.glyphs import GLYPHS

HOSTILE = "</script><img src=x onerror='document.title=1'>"
CODE = f"""
import pandas as pd
wells = pd.DataFrame({{"owner": ["".join(["Qu", "ince"]), {HOSTILE!r}] * 50, "depth": range(100)}})
deep = wells[wells.depth >= 50].copy()
deep.loc[deep.depth > 97, "depth"] = 0  # <b>not bold</b>
deep["feet"] = deep.depth * 3
wide = deep.pivot_table(columns="owner", values="feet", aggfunc="max").fillna(0)
"""


@pytest.fixture(scope="module")
def browser():
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "these tests need Chromium or Chrome on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


def html_of(code, data=True):
    report = Report("html", data=data)
    return report.write(explain_code(code, ".py", data=data, watchers=[report]))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(html_of(CODE), "utf-8")
    return path


@pytest.fixture
def page(browser, file):
    page, trouble = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
    page.goto(file.as_uri())
    yield page
    page.close()
    assert trouble == []


def chosen(page):
    """The chosen step's sentence, and its line in the code."""
    assert page.get_attribute(".node.chosen", "data-step") == page.get_attribute(
        ".step.chosen", "data-step"
    )
    return page.inner_text(".step.chosen p"), page.get_attribute(".line.chosen", "data-line")


def test_code_graph_and_table_select_each_other(page):
    page.click('.line[data-line="5"]')
    assert chosen(page) == ("✓ Add feet = depth × 3", "5")
    page.click('#views th button:text("depth")')
    assert chosen(page)[1] == "4"
    page.click('.node[data-step="1"]')
    assert chosen(page) == ("✓ Keep rows where depth ≥ 50", "3")
    page.click("#views h3 button")
    assert chosen(page)[1] == "2"


def test_changed_cells_and_removed_rows_are_marked_without_colour(page):
    page.click('.line[data-line="4"]')
    assert page.locator("#views td.changed").all_inner_texts() == ["98", "99", "0", "0"]
    assert page.eval_on_selector("td.changed", "cell => getComputedStyle(cell).fontWeight") == "700"
    page.click('.node[data-step="1"]')
    assert page.inner_text("#views tbody th.removed") == "− 1"
    bands = page.eval_on_selector_all(
        ".heat rect", "cells => cells.map(c => c.getAttribute('y') | 0)"
    )
    assert set(bands) == set(range(12))  # the upper half


def test_the_keyboard_moves_through_the_steps(page):
    page.keyboard.press("Home")
    page.keyboard.press("ArrowDown")
    assert chosen(page)[1] == "3"
    assert page.evaluate("document.activeElement.matches('.step.chosen')")
    page.keyboard.press("End")
    assert chosen(page)[1] == "6"


def test_values_and_code_stay_text(page):
    page.keyboard.press("End")
    assert "</script><img" in page.inner_text("#views") and "<b>not bold</b>" in page.inner_text(
        "#code"
    )
    assert page.locator("img, #code b").count() == 0 and "script.py" in page.title()
    assert "sample of your data" in page.inner_text("footer")


def test_light_and_dark(page):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light


def test_no_data_leaves_out_values_and_the_names_made_of_them(file):
    assert "Quince" in file.read_text("utf-8")
    assert "Quince" not in html_of(CODE, data=False)


def test_the_page_does_not_grow_with_the_rows():
    code = "import pandas as pd\nd = pd.DataFrame({{f'c{{n}}': range({}) for n in range(30)}})\n"
    page = html_of(code.format(50_000) + "d = d.assign(c1=d.c1 + 1)\n" * 10)
    assert len(re.findall('class="step', page)) == 11
    assert len(page) < 30_000 + 11 * 5_000_000 / 200


def test_every_type_has_a_glyph_of_its_own():
    assert GLYPHS.keys() == {*TYPES, "unknown"}
    assert len(set(GLYPHS.values())) == len(GLYPHS)
