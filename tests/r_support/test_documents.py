import json

from support.r_tracing import codes, traced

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
    assert "gone.R is missing" in run.stderr


def test_a_chunk_runs_the_chunks_that_it_refers_to(tmp_path):
    run = traced(tmp_path, REFERRING, ".Rmd")
    assert run.stdout == "[1] 5\n[1] 5\n[1] 4\n[1] 3\n"
    assert [step.site.span.place.line for step in run.steps] == [5, 2, 2, 2]
    assert run.end.failure.place.line == 15


def test_a_statement_may_run_over_lines_that_end_in_a_lone_return(tmp_path):
    assert traced(tmp_path, "```{r}\rcars |>\r  nrow()\r```\r", ".Rmd").stdout == "[1] 50\n"
