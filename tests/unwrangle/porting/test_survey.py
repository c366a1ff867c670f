from pathlib import Path

from support.running import command, explain_code
from unwrangle.api.port import survey
from unwrangle.porting.pandas_forms import PandasForms
from unwrangle.porting.support import page
from unwrangle.report.port import survey_summary


def test_a_survey_counts_what_blocks_and_runs_nothing(tmp_path):
    scripts = {
        "own.R": 'tidy <- function(d) filter(d, x > 1)\nwriteLines("ran", "ran.txt")',
        "fine.R": "d %>% tidy() %>% ggplot(aes(x, odd(y))) + geom_point()\nfit <- lm(y ~ x, d)",
        "one.R": "a <- d %>% mutate(y = frobnicate(x))\nb <- head(a)",
        "two.Rmd": "```{r}\nfrobnicate(mean(x, shiny = 1))\n```\n",
        "broken.R": "x <- (",
    }
    for name, code in scripts.items():
        (tmp_path / name).write_text(code)
    found = survey(tmp_path)
    assert (found.statements, found.portable) == (7, 5)
    assert [(b.name, b.scripts, b.alone) for b in found.blockers] == [
        ("frobnicate()", 2, 1),
        ("mean(shiny = )", 1, 0),
    ]
    assert [Path(each.path).name for each in found.scripts if each.error] == ["broken.R"]
    assert "frobnicate()" in survey_summary(found, "html")
    done = command("port", ".", "--survey", cwd=tmp_path)
    assert done.returncode == 0
    assert "2 of 5 scripts" in done.stdout
    assert not (tmp_path / "ran.txt").exists()


def test_the_page_of_what_is_supported_is_current():
    written = Path(__file__).parents[3] / "docs" / "support.md"
    assert written.read_text("utf-8") == page() + "\n", "python -m unwrangle.porting.support"


def test_an_explanation_can_show_each_steps_pandas_form():
    forms = PandasForms()
    code = "d <- data.frame(x = 1:3)\nmost.rows <- 2\ne <- d |> head(most.rows)"
    explanation = forms.added_to(explain_code(code, ".R", watchers=[forms]))
    assert explanation.steps[1].pandas == "table.head(int(most_rows))"
