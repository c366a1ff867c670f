import pytest
from rich.cells import cell_len

from support.running import explain_code
from unwrangle import to_json, to_markdown, to_text

HOSTILE = "\x1b[2J<script>alert(1)</script>|[a](http://b)\n# c\u202e"


@pytest.fixture(scope="module")
def told():
    return explain_code(
        f"""
        import pandas as pd
        d = pd.DataFrame({{{HOSTILE!r}: [{HOSTILE!r}, "b", "b"], "緑茶" * 30: [3, 1, 2]}})
        e = d
        f = e.copy()
        for n in range(500):
            g = f.head(n % 3 + 1)
        out = f.groupby(d.columns[0], as_index=False).sum()
        """,
        ".py",
    )


def test_text_fits_the_width_and_holds_no_control_character(told):
    for width in (60, 80):
        lines = to_text(told, width=width).splitlines()
        assert max(map(cell_len, lines)) <= width
        assert all(line.isprintable() for line in lines)


def test_steps_that_change_nothing_are_folded(told):
    assert "2 steps that change no value (lines 3, 4)" in to_text(told)
    assert "e.copy()" in to_text(told, fold=False) and "e.copy()" not in to_text(told)


def test_a_loop_says_how_much_was_examined(told):
    text = " ".join(to_text(told).split())
    assert "Ran 500 times, giving 1 to 3 rows" in text and "the rest counted" in text


def test_a_tiny_result_shows_its_values(told):
    assert ["b", "3"] in [line.split() for line in to_text(told).splitlines()]


def test_markdown_keeps_text_as_text(told):
    from markdown_it import MarkdownIt

    page = MarkdownIt("commonmark").enable("table").render(to_markdown(told))
    assert "&lt;script&gt;" in page
    assert not any(part in page for part in ("<script", "<a ", "\x1b", "<h1>c"))


def test_json_holds_no_raw_control_character(told):
    assert "\x1b" not in to_text(told) + to_json(told)
