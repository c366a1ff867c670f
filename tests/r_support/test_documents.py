import json
import re
import subprocess
from pathlib import Path

import pytest

import unwrangle
from support.r_tracing import codes, traced
from support.tracing import traced as traced_file
from unwrangle.api.languages import start_trace
from unwrangle.core.errors import Refusal

MARKDOWN = """
    ---
    params:
      rows: 2
    ---
    ```{r}
    d <- head(iris, params$rows); plot(1); setwd("..")
    ```
    ```{r, eval=FALSE}
    not R at all
    ```
    ```{r, eval=nrow(d) > 5}
    skipped <- head(d)
    ```
    ```{r, eval=-1}
    skipped <- head(d)
    chosen <- tail(d, 1); file.exists("script.Rmd")
    ```
    ```{r, error=TRUE}
    stop("tolerated")
    after <- unique(d)
    ```
    ```{r}
    x <- 1
    stop("fatal")
    ```
"""


def test_chunks_run_as_knitr_runs_them(tmp_path):
    run = traced(tmp_path, MARKDOWN, ".Rmd")
    assert codes(run.steps) == ["head(iris, params$rows)", "tail(d, 1)", "unique(d)"]
    assert [step.site.span.place.line for step in run.steps] == [6, 16, 20]
    assert (run.steps[0].outputs[0].rows, run.stdout) == (2, "[1] TRUE\n")
    assert (run.end.failure.message, run.end.failure.place.line) == ("Error: fatal", 24)
    assert not (tmp_path / "Rplots.pdf").exists()


def test_a_notebook_has_cells_and_lines(tmp_path):
    cells = [
        {"cell_type": "code", "source": code, "metadata": {}, "outputs": [], "execution_count": 1}
        for code in ("d <- head(cars)", "\nd$speed <- NULL\nd$no$such()")
    ]
    kernel = {"kernelspec": {"name": "ir", "language": "R", "display_name": "R"}}
    notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
    run = traced(tmp_path, json.dumps(notebook), ".ipynb")
    places = [*(step.site.span.place for step in run.steps), run.end.failure.place]
    assert [(place.cell, place.line) for place in places] == [(1, 1), (2, 2), (2, 3)]


REFERRING = """
    ```{r shown, eval=FALSE}
    d <- head(d, -1)
    ```
    ```{r}
    d <- head(cars)
    <<shown>>
    print(nrow(d))
    <<last>>
    ```
    ```{r, ref.label=c("shown", "last")}
    ```
    ```{r}
    #| label: last
    #| eval: false
    print(nrow(d)); stopifnot(nrow(d) > 3)
    ```
    ```{r shown}
    ```
    ```{r, ref.label="last"}
    ```
"""


def test_a_chunk_runs_the_file_that_it_names(tmp_path):
    (tmp_path / "first.R").write_text("d <- head(cars)\nnrow(d)\n")
    chunks = ["{r, echo=FALSE, file='first.R'}", "{r, echo=FALSE}\n1", "{r}\n#| file: first.R"]
    run = traced(tmp_path, "".join(f"```{chunk}\n```\n" for chunk in chunks), ".Rmd")
    assert (run.stdout, codes(run.steps)) == ("[1] 6\n[1] 1\n[1] 6\n", ["head(cars)"] * 2)


def test_a_chunk_whose_file_is_missing_does_not_stop_the_rest(tmp_path):
    run = traced(tmp_path, "```{r, file='gone.R'}\n```\n```{r}\nd <- head(cars)\n```\n", ".Rmd")
    assert (run.end.status, codes(run.steps)) == (0, ["head(cars)"])
    assert [(gap.place.line, "is missing" in gap.message) for gap in run.end.unexamined] == [
        (1, True)
    ]


def test_inline_code_stops_the_run_unless_it_only_lacks_a_function(tmp_path):
    run = traced(tmp_path, "`r badge(1)`\n`r absent::icon()`\n`r stopifnot(FALSE)`\n", ".Rmd")
    assert (len(run.end.unexamined), run.end.failure.place.line) == (1, 3)


def test_a_chunk_runs_the_chunks_that_it_refers_to(tmp_path):
    run = traced(tmp_path, REFERRING, ".Rmd")
    assert run.stdout == "[1] 5\n[1] 5\n[1] 4\n[1] 3\n"
    assert [step.site.span.place.line for step in run.steps] == [5, 2, 2, 2]
    assert run.end.failure.place.line == 15


def test_a_statement_may_run_over_lines_that_end_in_a_lone_return(tmp_path):
    assert traced(tmp_path, "```{r}\rcars |>\r  nrow()\r```\r", ".Rmd").stdout == "[1] 50\n"


def chunk(header, *lines):
    return "".join(f"{line}\n" for line in ("```{" + header + "}", *lines, "```"))


def say(word):
    return f'cat("{word}\\n", file = "said.txt", append = TRUE)'


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / next(iter(files))


def run_document(folder, files):
    return traced_file(lay_out(folder, files), start_trace, cwd=None)


def places(run):
    found = (step.site.span.place for step in run.steps)
    return [f"{Path(place.file).name}:{place.line}" for place in found]


STEERED = {
    "main.Rmd": "".join(
        [
            "---\nparams:\n  draft: false\noutput: pdf_document\n---\n",
            chunk(
                "r",
                "library(knitr); read_chunk('parts.R'); set_alias(run = 'eval')",
                "if (params$draft) opts_chunk$set(eval = FALSE)",
                "opts_template$set(off = list(eval = FALSE))",
                "opts_hooks$set(skip = function(o) { o$eval <- !o$skip; o })",
            ),
            chunk("r, eval=c(1, 3)", say(1), say("no"), say(2)),
            chunk("r, opts.label='off'", say("no")),
            chunk("r, run=FALSE", say("no")),
            chunk("r, skip=TRUE", say("no")),
            chunk("r, skip=FALSE, eval=FALSE", say(3)),
            chunk("r", "#| eval: No", say("no")),
            chunk("r", "#| eval: !expr is_html_output()", say("no")),
            chunk("r", "#| fig.cap: >", "#|   eval: false", say(4)),
            chunk("r, engine='comment'", say("no")),
            "<!--\n" + chunk("r", say(5)) + "-->\n",
            "````{verbatim}\n" + chunk("r", say("no")) + "````\n",
            "> ```{r, eval=F}\n> " + say("no") + "\n> ```\n",
            chunk("r, error=TRUE", "stop('x'); " + say("no"), say(6)),
            chunk("r, error=TRUE", say("no"), "1 +* 2"),
            chunk("r second"),
            chunk("r, code=c('n <- 1', readLines('parts.R')[2])"),
            "Counted: `r n <- n + 1` and `r n <- n + 1`.\n",
            chunk("r, child='part.Rmd', eval=n == 3"),
            chunk("r, child='part.Rmd', eval=FALSE"),
            chunk("r", "do.call(opts_chunk$set, list(eval = FALSE))"),
            chunk("r", "not R at all"),
            chunk("r, eval=TRUE", "knit_exit()", say(10)),
            chunk("r, eval=TRUE", say("no")),
        ]
    ),
    "parts.R": f"## ---- first\n{say(8)}\n## ---- second\n{say(7)}\n",
    "part.Rmd": "---\ntitle: Part\n---\n" + chunk("r", say(9)),
}


def test_exactly_the_code_runs_that_a_real_render_runs(tmp_path):
    lay_out(tmp_path / "real", STEERED)
    render = "rmarkdown::render('main.Rmd', run_pandoc = FALSE, quiet = TRUE)"
    subprocess.run(["Rscript", "-e", render], cwd=tmp_path / "real", check=True)
    run = run_document(tmp_path / "ours", STEERED)
    assert (run.end.failure, run.end.unexamined) == (None, ())
    for side in ("real", "ours"):
        assert (tmp_path / side / "said.txt").read_text().split() == [*map(str, range(1, 11))]


def test_borrowed_code_is_traced_where_it_is_written(tmp_path):
    step = "d <- head(cars)"
    made = f"x <- knitr::knit_child(text = c('```{{r}}', '{step}', '```'))"
    main = [
        chunk("r", "knitr::read_chunk('parts.R')"),
        chunk("r two"),
        chunk("r a, eval=FALSE", step),
        chunk("r b, eval=FALSE", step),
        chunk("r, ref.label=c('b', 'one')"),
        chunk("r, child='sub/part.Rmd'"),
        "It has `r nrow(head(cars))` rows.\n",
        chunk("r, cache=TRUE", made),
    ]
    files = {
        "main.Rmd": "".join(main),
        "parts.R": f"## ---- one\n{step}\n## ---- two ----\n{step}\n",
        "sub/part.Rmd": "Prose\n" + chunk("r", step),
    }
    run = run_document(tmp_path, files)
    expected = ["parts.R:4", "main.Rmd:10", "parts.R:2", "part.Rmd:3", "main.Rmd:16"]
    assert places(run)[:-1] == expected
    assert [step.site.span.source.generated for step in run.steps] == [False] * 5 + [True]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["main.Rmd", "parts.R", "sub"]


def test_quarto_settings_and_includes(tmp_path):
    on = "#| eval: true"
    files = {
        "posts/main.qmd": chunk("r", "stop()")
        + "{{< include /_a.qmd >}}\n`{r} nrow(tail(d, 2))`\n",
        "_quarto.yml": "execute:\n  eval: true\n",
        "posts/_metadata.yml": "format:\n  html:\n    eval: false\n",
        "_a.qmd": "\n" + chunk("r", on, "d <- head(cars)") + chunk("r", "#|eval: false", "stop()"),
    }
    run = run_document(tmp_path, files)
    assert (run.end.failure, places(run)) == (None, ["_a.qmd:4", "main.qmd:5"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{< include _gone.qmd >}}", r"_gone\.qmd, which .*main\.qmd:1 includes"),
        ("{{< include main.qmd >}}", "in itself"),
        ("---\nexecute: [\n---", "front matter"),
        (chunk("r", "1 +* 2"), r"main\.qmd:2:4: syntax error"),
    ],
)
def test_a_document_that_cannot_be_rendered_is_refused(tmp_path, text, message):
    with pytest.raises(Refusal, match=message):
        run_document(tmp_path, {"main.qmd": text + "\n" + chunk("r", say("no"))})
    assert not (tmp_path / "said.txt").exists()


def test_knitr_decides_for_other_languages_too(tmp_path):
    main = [
        chunk("r", "knitr::opts_knit$set(root.dir = 'sub'); go <- FALSE"),
        chunk("python, eval=go", "raise ValueError"),
        chunk("bash", "echo n > in.csv; echo 1 >> in.csv"),
        chunk("r, child='part.Rmd'"),
        chunk("python", "1 / 0"),
        chunk("r", say("no")),
    ]
    python = chunk("python", "import pandas as pd", "d = pd.read_csv('in.csv')")
    run = run_document(tmp_path, {"main.Rmd": "".join(main), "sub/part.Rmd": python})
    assert (places(run), run.end.failure.place.line) == (["part.Rmd:3"], 13)
    assert [(gap.place.line, "bash" in gap.message) for gap in run.end.unexamined] == [(7, True)]
    assert not (tmp_path / "sub" / "said.txt").exists()


def test_a_document_that_is_rendered_from_within_gets_its_output(tmp_path):
    main = chunk("r", "knitr::knit('other.Rmd', quiet = TRUE)") + chunk("r", "d <- head(cars)")
    run = run_document(tmp_path, {"main.Rmd": main, "other.Rmd": chunk("r", "6 * 7")})
    assert "42" in (tmp_path / "other.md").read_text()
    assert (places(run), len(run.end.unexamined)) == (["main.Rmd:5"], 1)


def test_unchain_keeps_clear_of_the_variables_of_a_child(tmp_path):
    pipe = chunk("r", "d <- cars |> head(2) |> tail(1)")
    alone = unwrangle.unchain(lay_out(tmp_path, {"alone.Rmd": pipe}))
    taken = re.search(rb"(\w+) <- head", alone.content)[1].decode()
    main = chunk("r, child='part.Rmd'") + pipe
    files = {"main.Rmd": main, "part.Rmd": chunk("r", f"{taken} <- 1")}
    result = unwrangle.unchain(lay_out(tmp_path, files))
    assert result.split and f"{taken} <- head".encode() not in result.content


def test_without_knitr_only_what_is_understood_runs(tmp_path, monkeypatch):
    hiding = """local({
      real <- system.file; unlockBinding("system.file", baseenv())
      hidden <- function(..., package = "base") {
        if (package == "knitr") "" else real(..., package = package)
      }
      assign("system.file", hidden, baseenv())
    })"""
    (tmp_path / "profile.R").write_text(hiding + "\n")
    monkeypatch.setenv("R_PROFILE_USER", str(tmp_path / "profile.R"))
    main = [
        chunk("r", "d <- head(cars)"),
        chunk("r", "#| eval: False", "stop()"),
        chunk("r, eval=nrow(d) > 9", "stop()"),
        chunk("r, eval=nrow(d) < 9", "e <- tail(d)"),
        chunk("r, opts.label='off'", say("no")),
    ]
    run = run_document(tmp_path, {"main.Rmd": "".join(main)})
    assert (places(run), run.end.failure.place.line) == (["main.Rmd:2", "main.Rmd:12"], 14)
    assert 'install.packages("knitr")' in run.end.failure.message
    assert not (tmp_path / "said.txt").exists()
