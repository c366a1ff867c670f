import codecs
import json
from pathlib import Path

import pytest

from unwrangle.core.errors import Refusal
from unwrangle.tracer.documents import read_script, rewrite, script_of

DOCUMENT = """\
---
title: "Tides"
---
Some `r 1` prose.

```{r setup, fig.cap="a, eval=FALSE"}
a <- 1
```

```{r, eval=FALSE}
b
```

1. In a list:

    ```{python error = TRUE}
    if c:

        d
    ```

````{r}
#| eval: false
```
````

```r
shown only
```

```{bash}
ls
```

```{r}
knitr::opts_chunk$set(comment = "#)", eval = F)
```

```{r}
e
```

```{r eval=any(a, FALSE)}
f
```
"""


def notebook(*cells, language="python", **layout):
    cells = [
        {"cell_type": kind, "metadata": {}, "outputs": [{"source": "é"}], "source": source}
        for kind, source in cells
    ]
    content = {"cells": cells, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4}
    return json.dumps(content, **layout).encode()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_chunks_and_their_options(ending):
    script = script_of(Path("a.Rmd"), DOCUMENT.replace("\n", ending).encode())
    assert [
        (s.first_line, s.language, s.runs, s.may_fail, s.uncertain) for s in script.sources
    ] == [
        (7, "r", True, False, False),
        (11, "r", False, False, False),
        (17, "python", True, True, False),
        (23, "r", False, False, False),
        (36, "r", True, False, False),
        (40, "r", True, False, True),
        (44, "r", True, False, True),
    ]
    assert script.sources[2].text == "if c:\n\n    d\n".replace("\n", ending)


def test_a_chunk_that_picks_its_statements_by_number_is_not_one_to_rewrite():
    options = [", eval=-1}", ", eval=c(1, 3:4)}", "}\n#| eval: [2]", ", eval=n > 1}"]
    script = script_of(Path("a.Rmd"), "".join(f"```{{r{o}\nx\n```\n" for o in options).encode())
    assert [source.runs for source in script.sources] == [False, False, False, True]


@pytest.mark.parametrize(
    ("project", "own", "runs"),
    [
        ("execute: {eval: false}", "", False),
        ("format: {html: {eval: true}}", "---\nexecute:\n  eval: false\n---", False),
        ("execute: {eval: true}", "---\neval: false\n---", False),
        ("eval: false", "---\nformat:\n  html:\n    eval: true\n---", True),
        ("format: {pdf: default, html: {eval: false}}", "", True),
        ("", "Text\n\n---\nexecute:\n  eval: false\n---", False),
        ("", "```yaml\n---\nexecute:\n  eval: false\n---\n```", True),
        ("execute: {enabled: false}", "---\neval: true\n---", False),
    ],
)
def test_the_setting_nearest_to_a_chunk_counts(tmp_path, project, own, runs):
    (tmp_path / "_quarto.yml").write_text(project)
    script = script_of(tmp_path / "a.qmd", f"{own}\n```{{python}}\n1\n```\n".encode())
    assert [source.runs for source in script.sources] == [runs]


def test_quarto_takes_defaults_from_the_front_matter():
    text = "---\nexecute:\n  eval: false\n  error: true\n---\n"
    text += "```{r}\na\n```\n```{r}\n#| eval: true\n```"
    sources = script_of(Path("a.qmd"), text.encode()).sources
    assert [(source.runs, source.may_fail) for source in sources] == [(False, True), (True, True)]


def test_rewriting_a_document_keeps_every_other_byte():
    content = codecs.BOM_UTF8 + DOCUMENT.replace("\n", "\r\n").encode()
    script = script_of(Path("a.Rmd"), content)
    chunk = script.sources[2]
    rewritten = rewrite(script, {chunk: "# é\r\n" + chunk.text})
    assert rewritten == content.replace(b"    if c:", "    # é\r\n    if c:".encode())


@pytest.mark.parametrize("layout", [{"indent": 1, "ensure_ascii": False}, {"indent": "\t"}, {}])
def test_rewriting_a_notebook_keeps_its_layout(layout):
    cells = [("markdown", ["a"]), ("code", ["x = 'é'\n", "y"]), ("code", "z"), ("code", [])]
    script = script_of(Path("a.ipynb"), notebook(*cells, **layout))
    assert [(source.cell, source.text) for source in script.sources] == [
        (2, "x = 'é'\ny"),
        (3, "z"),
        (4, ""),
    ]
    cells[1:3] = [("code", ["# é\n", "x = 'é'\n", "y"]), ("code", "z\nw")]
    texts = dict(zip(script.sources, ["# é\nx = 'é'\ny", "z\nw"], strict=False))
    assert rewrite(script, texts) == notebook(*cells, **layout)


def test_python_declares_its_own_encoding():
    content = "# coding: latin-1\nx = 'é'".encode("latin-1")
    script = script_of(Path("a.py"), content)
    assert script.sources[0].text.endswith("'é'")
    assert rewrite(script, {}) == content


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.r", "x\n'é'".encode("cp1252"), r"a\.r:2 is not valid UTF-8.*0xe9.*Windows-1252"),
        ("a.py", "'é'".encode("cp1252"), r"a\.py:1 is not valid UTF-8.*Windows-1252"),
        ("a.py", b"# coding: klingon", "klingon"),
        ("a.py", b"# coding: hex", "hex"),
        ("a.R", "x".encode("utf-16"), "UTF-16"),
        ("a.sas", b"", "Cannot tell the language"),
        ("a.py", b"#" * 2_000_001, "limit is 2,000,000"),
        ("a.R", b"1\n" * 100_001, "100,001 lines"),
        ("a.Rmd", b"```{r}\n" * 10_001, "10,001 chunks"),
        ("a.ipynb", b"{\n,", "JSON breaks at line 2"),
        ("a.ipynb", b"[]", "not a notebook"),
        ("a.ipynb", b'{"nbformat": 3}', "format 3"),
        ("a.ipynb", notebook(language="julia"), "in julia"),
        ("a.ipynb", notebook(("code", "\ud800")), "not a notebook"),
        ("missing.py", None, "does not exist"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(Refusal, match=message):
        read_script(tmp_path / name)
