import json
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from support.running import command, trace_code, write_script
from unwrangle import Refusal, unchain
from unwrangle.api.languages import parse
from unwrangle.core.event import StepRan
from unwrangle.tables.equality import table_difference
from unwrangle.tracer.documents import script_of

R_TABLES = """
suppressMessages({library(dplyr); library(magrittr)})
pots <- data.frame(herb = c("dill", "mint", "dill", NA), cm = c(4, 9, 7, 2), pots = 1:4)
beds <- data.frame(herb = c("dill", "sage"), bed = c("east", "west"))
"""
PYTHON_TABLES = """
import pandas as pd
pots = pd.DataFrame({"herb": ["dill", "mint", "dill", None], "cm": [4, 9, 7, 2]})
beds = pd.DataFrame({"herb": ["dill", "sage"], "bed": ["east", "west"]})
"""

R_SPLIT = [
    "withr::with_timezone('Asia/Tokyo', 0 %>% .POSIXct() %>% format())",
    "suppressWarnings(pots %>% head(2) %>% nrow()\n  + 10)",
    "pots %>% head(3) %>% by(.$herb, nrow)",
    "pots %>% pull(cm) %>% Box.test()",
    "pots %>% head(4) %>% ppr(cm ~ pots, data = ., nterms = 1) %>% .$call",
    "set.seed(2); c(1:9 %>% sample() %>% head(1), 1:9 %>% sample() %>% head(1))",
    "tibble(k = pots %>% head(2) %>% nrow())",
    "pots %>% filter(cm > 3) %>% arrange(cm)",
    "pots %>% na.omit %>% base::unique() %>% (function(d) d[1, ]) %>% print",
    "pots |> subset(cm > 3) |> merge(x = beds, y = _) |> _$bed",
    "pots %>% mutate(share = pots / sum(.$pots)) %>% head(2)",
    "pots %>% mutate(size = case_when(.$cm > 5 ~ 'tall', TRUE ~ 'low')) %>% head(2)",
    "pots %>% mutate(across(cm, ~ . * 2)) %>% summarise(nrow(.))",
    "pots %>% filter(cm > 3) %>% lm(cm ~ pots, data = .)",
    "pots %>% filter(cm > 3) %>% pull(herb) %>% table()",
    "pots$cm %>% rev() %>% as.data.frame()",
    "pots %>% filter(cm > 3) %$% cor(cm, pots)",
    "grown <- pots; grown %<>% filter(cm > 3) %>% arrange(cm); grown",
    "pots %>% head(3) %T>% summary() %T>% { print(dim(.)) } %>% tail(1)",
    "n <- 1; pots %>% head(3) %>% { n <- nrow(.); n * 2 }; n",
    "if (FALSE) pots %>% select(none) %>% head() else pots %>% head(2) %>% nrow()",
    "if (FALSE) 1 else if (pots %>% head(2) %>% nrow() > 1) 'two'",
    "for (i in 1:2) print(pots %>% slice(i) %>% pull(cm))",
    "tryCatch(pots %>% select(none) %>% head(), error = function(e) 'caught')",
    "purrr::map(list(pots), ~ .x %>% head(2) %>% nrow())",
    "pots %>%\n  mutate(note = 'one\n    two') %>%\n  pull(note)",
    "pots %>% head(2) %>% left_join(beds %>% head(1) %>% mutate(z = 1), by = 'herb')",
    "pots %>% filter(cm > 3) %>% arrange(cm) -> tall; tall",
]
R_KEPT = {
    "pots %>% pull(cm) %>% mutate(pots, .) %>% names()": "mutate()",
    "calm <- purrr::possibly(nrow, 0); calm(pots %>% select(none) %>% head())": "calm()",
    "h <- function(quiet, d) if (!quiet) d\nh(qu = TRUE, pots %>% select(none) %>% head())": "h()",
    "t <- data.table::data.table(a = 1); c(ncol(t), t %>% .[, z := 1] %>% ncol())": "side effect",
    "`%or%` <- function(a, b) if (a) a else b\n1 %or% (pots %>% select(none) %>% nrow())": "%or%",
    "hush <- try; hushed <- hush; pots %>% select(none) %>% hushed(TRUE) %>% class()": "hushed()",
    "zero <- function(d) 0; nil <- zero; pots %>% select(none) %>% nil()": "nil()",
    "safe <- purrr::possibly(nrow, 0); pots %>% select(none) %>% safe()": "safe()",
    "say <- function(x) cat(x); c(sapply(1, say), 2 %>% print() %>% sqrt())": "side effect",
    "tibble(pots = 4:5, k = pots %>% rev() %>% sqrt())": "among a table's columns",
    "pots %>% select(none) %>% tryCatch(error = function(e) 'caught')": "tryCatch()",
    "late <- function(d) { cat('late\\n'); d }\npots %>% print() %>% late() %>% nrow()": "late()",
    "never <- function(d) 0\nnever(pots %>% select(none) %>% head())": "never()",
    "name <- function(d) deparse(substitute(d))\npots %>% head() %>% name()": "name()",
    "FALSE && pots %>% select(none) %>% nrow()": "&&",
    "mutate(pots, k = cm %>% sqrt() %>% round())": "among a table's columns",
    "pots |> subset(cm > 3) |> lm(cm ~ pots, data = _)": "keeps the code",
    "set.seed(1); c(runif(1), 1:9 %>% sample() %>% head(1))": "side effect",
    "pots %>% head(1) %>% assign('leak', .); exists('leak')": "environment",
}
PYTHON_SPLIT = [
    "b = pots.copy(); print(b.pop('cm').sum(), b.dropna().head().shape)",
    "print(pots[['cm']].sum().round().tolist(), f'{pots.dropna().head(2).cm.sum():.1f}!')",
    "print(pots.dropna().sort_values('cm').head(2))",
    "print(pots[pots.cm > 3].groupby('herb')['cm'].sum().reset_index())",
    "tall = (  # tall\n    pots  # all\n    .dropna()\n    .head(2)  # two\n)\nprint(tall)",
    "(pots\n .dropna()\n .head(1)\n .pipe(print))",
    "def f(d): return d.dropna().head(1).T\nprint(f(pots))",
    "if len(pots.dropna().head(9)) > 1: x = 1; print(pots.dropna().tail(x).shape[0])",
    "print((pots.cm + 1).clip(3).astype(str).tolist(), (pots.dropna().head(2)).tail(1))",
    "x = pots.assign(t='''a\n      b''').head(1).t.tolist(); print(x)",
    "for herb, rows in pots.dropna().groupby('herb'):\n\tprint(rows.tail(2).head(1))",
    "print(pd.concat([pots.dropna().head(1), pots.dropna().tail(1)]).reset_index())",
]
PYTHON_KEPT = {
    "import sys; k = [beds.bed.map(sys.stdout.write), pots.cm.map(print).head()]": "side effect",
    "n = 1; print(n, pots.head(n := 2).dropna().shape)": "may change",
    "n = 1\ndef bump(d):\n    global n\n    n += 9\n    return d\n"
    "n += len(pots.pipe(bump).head())\nprint(n, len(pots.pipe(bump).head()))": "may change",
    "say = lambda x: print(x)\nk = [beds.bed.map(say), pots.cm.map(say).head()]": "side effect",
    "print(f'{pots.dropna().head(2).shape=}')": "prints its code",
    "print([pots.head(n).dropna().shape for n in (1, 2)])": "comprehension",
    "print(False and pots.sort_values('none').head())": "`and`",
    "print(1 if True else pots.sort_values('none').head())": "one branch",
    "if True: print(1)\nelif len(pots.sort_values('none').head()): pass": "one branch",
    "c = pots.copy(); print(c.pop('cm'), c.dropna().head().shape)": "side effect",
    "class K:\n    n = len(pots.dropna().head())\nprint('pots_complete' in vars(K))": "class body",
    "def f():\n    x = pots.dropna().head()\n    return list(locals())\nprint(f())": "locals()",
}


def unchained(code, suffix, **options):
    return unchain(script_of(Path(f"script{suffix}"), code.encode()), **options)


def printed(code, suffix, folder):
    script = write_script(folder, "", suffix)
    script.write_text(code, "utf-8")
    runner = "Rscript" if suffix == ".R" else sys.executable
    return subprocess.run([runner, script], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("tables", "split", "kept", "suffix"),
    [(R_TABLES, R_SPLIT, R_KEPT, ".R"), (PYTHON_TABLES, PYTHON_SPLIT, PYTHON_KEPT, ".py")],
    ids=["r", "python"],
)
def test_the_script_prints_the_same(tables, split, kept, suffix, tmp_path):
    code = "\n".join([tables, *split, *kept, ""])
    result = unchained(code, suffix)
    assert printed(result.text, suffix, tmp_path) == printed(code, suffix, tmp_path)
    assert unchained(result.text, suffix).text == result.text


def test_no_pipe_is_left():
    result = unchained(R_TABLES + "\n".join(R_SPLIT), ".R")
    assert result.kept == ()
    assert not any(pipe in result.text for pipe in ("%>%", "%<>%", "%T>%", "%$%", "|>"))


@pytest.mark.parametrize("code", PYTHON_SPLIT)
def test_no_chain_is_left(code):
    result = unchained(PYTHON_TABLES + code, ".py")
    assert result.split and result.kept == ()


@pytest.mark.parametrize(
    ("code", "suffix", "reason"),
    [
        *((R_TABLES + code, ".R", reason) for code, reason in R_KEPT.items()),
        *((code, ".py", reason) for code, reason in PYTHON_KEPT.items()),
        ("from icecream import ic\nic(d.dropna().head())", ".py", "prints the code"),
        ("x %>% head() %>% tail()\nprint(ls())", ".R", "ls()"),
        ("x %>% head() %>% tail()\nas.list(environment())", ".R", "as.list()"),
    ],
)
def test_what_is_not_safe_stays_with_a_reason(code, suffix, reason):
    result = unchained(code, suffix)
    assert result.text == code
    assert reason in result.kept[0].reason


def test_names_comments_and_layout_in_r():
    code = """\
        late <- flights %>% # all of 2013
          filter(dep_delay > 60,
                 month < 7) %>% # an hour
          # one row each
          group_by(carrier) %>%
          summarise(
            n = n()
          )
        """
    assert unchained(textwrap.dedent(code), ".R").text == textwrap.dedent("""\
        # all of 2013
        flights_filtered <- filter(flights, dep_delay > 60,
                                   month < 7) # an hour
        # one row each
        flights_by_carrier <- group_by(flights_filtered, carrier)
        late <- summarise(
          flights_by_carrier,
          n = n()
        )
        """)


def test_names_comments_and_layout_in_python():
    code = """\
        def late(flights):
            return (
                flights.query("dep_delay > 60")  # an hour
                .groupby("carrier")["dep_delay"]
                .agg(
                    n="size",
                )
            )
        """
    assert unchained(textwrap.dedent(code), ".py").text == textwrap.dedent("""\
        def late(flights):
            flights_filtered = flights.query("dep_delay > 60")  # an hour
            flights_by_carrier = flights_filtered.groupby("carrier")
            return flights_by_carrier["dep_delay"].agg(
                n="size",
            )
        """)


def test_a_name_that_the_script_or_a_sourced_file_has_is_not_taken(tmp_path):
    (tmp_path / "first.R").write_text("d_sorted <- 1\n")
    code = "source('first.R')\nd %>% filter(d_filtered) %>% arrange() %>% head()\n"
    text = unchain(write_script(tmp_path, code, ".R")).text
    assert "\nd_filtered <-" not in text and "\nd_sorted <-" not in text


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        (
            ".r",
            "\tx <- thé %>%\r\n\t  na.omit() %>% head()",
            "\tthé_complete <- na.omit(thé)\r\n\tx <- head(thé_complete)",
        ),
        (
            ".py",
            "x = thé.dropna() \\\r\n  .head()",
            "thé_complete = thé.dropna()\r\nx = thé_complete.head()",
        ),
    ],
)
def test_every_other_byte_stays(suffix, old, new):
    before, after = "\ufeff# é  \r\n\r\n", "\r\ny  =  1"
    assert unchained(before + old + after, suffix).content == (before + new + after).encode()


def test_a_name_that_a_child_document_has_is_not_taken(tmp_path):
    (tmp_path / "part.Rmd").write_text("```{r}\nd_sorted <- 1\n```\n")
    code = "```{r, child='part.Rmd'}\n```\n```{r}\nd %>% arrange() %>% head()\n```\n"
    result = unchain(write_script(tmp_path, code, ".Rmd"))
    assert result.split == 1 and "d_sorted <-" not in result.text


def test_one_line():
    code = "a %>% t() %>% c()\nb %>%\n  t() %>%\n  c()\n"
    assert (
        unchained(code, ".R", line=3).text
        == "a %>% t() %>% c()\nb_transposed <- t(b)\nc(b_transposed)\n"
    )
    with pytest.raises(Refusal, match="No pipe or chain stands at line 9"):
        unchained(code, ".R", line=9)


def test_documents_keep_their_prose_and_outputs():
    prose = "Use `%>%`.\n\n```{r, eval=FALSE}\na %>% f() %>% g()\n```\n\n```{r}\n"
    assert unchained(prose + "a %>% t()\n```\n", ".Rmd").text == prose + "t(a)\n```\n"
    output = {"output_type": "stream", "name": "stdout", "text": ["hi\n"]}
    cell = {"cell_type": "code", "execution_count": 3, "metadata": {}, "outputs": [output]}
    cell["source"] = ["%matplotlib inline\n", "d.dropna().head()"]
    notebook = {"cells": [cell], "metadata": {"x": 1}, "nbformat": 4, "nbformat_minor": 4}
    new = json.loads(unchained(json.dumps(notebook), ".ipynb").text)
    cell["source"][1:] = ["d_complete = d.dropna()\n", "d_complete.head()"]
    assert new == notebook


R_STAGES = [
    "filter(cm > {n})", "arrange(desc(cm))", "mutate(cm = cm + {n})", "distinct()", "head({n})",
    "mutate(z{n} = nrow(.))", "{{ .[order(.$cm), ] }}", "bind_rows(., .)", "unique", ".[-1, ]",
    "left_join(beds %>% select(herb) %>% distinct(), by = 'herb')", "slice_sample(prop = 1)",
]  # fmt: skip
PYTHON_STAGES = [
    ".query('cm > {n}')", ".sort_values('cm')", ".assign(cm=lambda d: d.cm + {n})", ".head({n})",
    ".drop_duplicates()", ".iloc[1:]", ".loc[lambda d: d.cm != {n}]", "[['herb', 'cm']]",
    ".merge(beds.dropna()[['herb']].head(9), how='left')", ".sample(frac=1, random_state={n})",
]  # fmt: skip
R_PLACES = ["print({})", "x <- {}; x", "{} -> x; x", "(\\() {})()", "if (TRUE) {}", "list(1, {})"]
PYTHON_PLACES = [
    "print({})",
    "x = ({}); print(x)",
    "if True: print([1, {}])",
    "for _ in 'ab':\n  print({})",
]


@pytest.mark.parametrize("suffix", [".R", ".py"])
def test_random_pipelines_give_the_same(suffix, tmp_path):
    draw = random.Random(4)
    lines = [R_TABLES + "set.seed(1)" if suffix == ".R" else PYTHON_TABLES]
    for _ in range(60):
        joints = [" %>% ", " %>%\n  ", " %>% # c\n"] if suffix == ".R" else ["", "\n ", " # c\n"]
        stages = draw.choices(R_STAGES if suffix == ".R" else PYTHON_STAGES, k=draw.randint(2, 5))
        code = "".join(draw.choice(joints) + s.format(n=draw.randint(1, 6)) for s in stages)
        lines.append(
            draw.choice(R_PLACES if suffix == ".R" else PYTHON_PLACES).format("pots" + code)
        )
    code = "\n".join(lines) + "\n"
    result = unchained(code, suffix)
    assert result.split >= 60 and result.kept == ()
    assert result.text.count("# c") == code.count("# c")
    assert printed(result.text, suffix, tmp_path) == printed(code, suffix, tmp_path)


@pytest.mark.parametrize(
    ("tables", "code", "suffix"),
    [
        (R_TABLES, "x <- pots %>% filter(cm > 3) |> group_by(herb) %>% tally() %>% head(1)", ".R"),
        (PYTHON_TABLES, "x = pots[pots.cm > 3].groupby('herb')['cm'].sum().head(1)", ".py"),
    ],
    ids=["r", "python"],
)
def test_the_steps_of_a_pipe_are_the_statements_of_its_unchained_form(tables, code, suffix):
    def steps(text):
        return [e for e in trace_code(tables + text, suffix) if isinstance(e, StepRan)][2:]

    text = unchained(code, suffix).text
    piped, apart = steps(code), steps(text)
    (program,) = parse(script_of(Path(f"script{suffix}"), text.encode()).sources)
    assert [step.site.statement.span.text for step in apart] == [
        statement.span.text for statement in program.body.statements
    ]
    for one, other in zip(piped, apart, strict=True):
        assert table_difference(one.outputs[0], other.outputs[0]) is None


def test_check_runs_both_versions_without_touching_files(tmp_path):
    (tmp_path / "out.csv").write_text("mine\n")
    code = PYTHON_TABLES + "x = pots.dropna().head(2)\nx.to_csv('out.csv')\nprint(x)\n"
    done = command(
        "unchain", write_script(tmp_path, code, ".py"), "--check", "--write", cwd=tmp_path
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert "same output, files and 3 tables" in done.stderr
    assert "pots_complete" in (tmp_path / "script.py").read_text()
    assert (tmp_path / "out.csv").read_text() == "mine\n"


def test_check_sees_a_difference_and_then_nothing_is_written(tmp_path):
    code = (
        PYTHON_TABLES
        + "x = pots.dropna().head(2)\nimport __main__\nprint(len(__main__.__dict__))\n"
    )
    script = write_script(tmp_path, code, ".py")
    before = script.read_bytes()
    done = command("unchain", script, "--check", "--write", cwd=tmp_path)
    assert done.returncode == 3 and "it prints something else" in done.stderr
    assert script.read_bytes() == before


def test_stdin_and_the_line_on_stderr(tmp_path):
    done = command("unchain", "-", input="a %>% t()\nb && d %>% t() %>% c()\n", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "t(a)\nb && d %>% t() %>% c()\n")
    assert "stdin.R:2: not split: it stands after &&" in done.stderr


def test_the_rstudio_add_in():
    add_in = Path(__file__).parents[3] / "rstudio" / "R" / "unchain.R"
    call = "writeLines(unchain_lines(c('a %>% t()', 'é %>% t()'), 'my file.R', 2))"
    done = subprocess.run(
        ["Rscript", "-e", f"source('{add_in.as_posix()}'); {call}"], capture_output=True, check=True
    )
    assert done.stdout.decode() == "a %>% t()\nt(é)\n"


def test_a_lazy_function_in_a_sourced_file_counts_as_the_scripts_own(tmp_path):
    (tmp_path / "first.R").write_text("source('second.R'); source('first.R')\n")
    (tmp_path / "second.R").write_text("safe <- function(x) tryCatch(x, error = identity)\n")
    result = unchain(write_script(tmp_path, "source('first.R')\nd %>% head() %>% safe()\n", ".R"))
    assert not result.split and "safe()" in result.kept[0].reason


def test_a_cell_that_is_indented_as_a_whole_stays_so():
    cell = {"cell_type": "code", "source": "  top = pots.dropna().head()\n  top"}
    result = unchained(json.dumps({"cells": [cell], "nbformat": 4}), ".ipynb")
    assert json.loads(result.text)["cells"][0]["source"] == (
        "  pots_complete = pots.dropna()\n  top = pots_complete.head()\n  top"
    )


def test_a_chunk_that_is_broken_on_purpose_stays():
    broken = "```{r, error=TRUE}\nnot R (\n```\n```{r}\n<<other>>\n"
    result = unchained(broken + "d %>% head()\n```\n", ".Rmd")
    assert result.text == broken + "head(d)\n```\n"


def test_check_says_what_it_could_not_examine(tmp_path):
    code = "import sqlite3\nsqlite3.connect(':memory:').execute('select 1 where 0')\n"
    done = command("unchain", write_script(tmp_path, code, ".py"), "--check", cwd=tmp_path)
    assert done.returncode == 0
    assert "Not examined: " in done.stderr and "script.py:2: This SQL filters" in done.stderr
