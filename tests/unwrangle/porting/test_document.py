"""A document's port holds what really ran, or says what it lacks."""

import subprocess
import sys

import unwrangle


def chunk(header, *lines):
    return "".join(f"{line}\n" for line in ("```{" + header + "}", *lines, "```"))


READ = chunk("r", "d <- read.csv('in.csv')")
WRITE = chunk("r", "write.csv(d, 'out.csv', row.names = FALSE)")


def ported(folder, *parts, **files):
    for name, text in {"main.Rmd": "".join(parts), "in.csv": "n\n1\n2\n3\n"}.items():
        (folder / name).write_text(text)
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)
    return unwrangle.port(folder / "main.Rmd", folder / "port.py")


def result_on(folder, *numbers):
    (folder / "in.csv").write_text("".join(f"{cell}\n" for cell in ("n", *numbers)))
    subprocess.run([sys.executable, "port.py"], cwd=folder, check=True)
    return [int(cell) for cell in (folder / "out.csv").read_text().split()[1:]]


def test_children_borrowed_code_and_conditions_hold_on_other_data(tmp_path):
    result = ported(
        tmp_path,
        "---\nparams:\n  double: true\n---\n",
        chunk("r", "knitr::read_chunk('parts.R'); setwd('..')"),
        READ,
        chunk("r, child='part.Rmd'"),
        chunk("r, eval=nrow(d) > 2", "d <- head(d, 2)"),
        chunk("r, eval=params$double", "d$n <- d$n * 2"),
        chunk("r, eval=-1", "d$n <- 0", "<<raise>>"),
        "`r nrow(unique(d))` rows `r d$n <- d$n + 100`\n",
        WRITE,
        chunk("r", "knitr::knit_exit()"),
        chunk("r", "write.csv(head(d, 1), 'out.csv')"),
        part_Rmd="Small ones go.\n" + chunk("r", "d <- subset(d, n > 1)"),
        parts_R="## ---- unused\nd$n <- 0\n## ---- raise\nd$n <- d$n + 1\n",
    )
    assert result.verified, result.faults
    assert "# Small ones go." in result.code
    assert result_on(tmp_path, 1, 2, 3) == [105, 107]
    assert result_on(tmp_path, 5, 6, 7, 1) == [111, 113]


def test_a_choice_that_is_baked_in_and_code_that_is_missing_fail_the_port(tmp_path):
    result = ported(
        tmp_path,
        READ,
        chunk("r", "knitr::opts_chunk$set(eval = nrow(d) > 0)"),
        chunk("r, child='part.Rmd', eval=nrow(d) > 9"),
        chunk("bash", "true"),
        chunk("python", "pass"),
        chunk("r, file='gone.R'"),
        WRITE,
        part_Rmd=chunk("r", "d <- head(d, 1)"),
    )
    assert not result.verified
    lines = [fault.partition("main.Rmd:")[2].split()[0].strip(".") for fault in result.faults]
    assert lines == ["5", "7", "9", "12", "15"]
