"""Documents with chunks in both languages."""

import pytest

from support.tracing import traced
from unwrangle.core.errors import Refusal
from unwrangle.r_support.trace import RTrace
from unwrangle.tracer.mixed import MixedTrace
from unwrangle.tracer.python.trace import PythonTrace


def run(folder, *chunks):
    path = folder / "both.qmd"
    path.write_text("".join(f"```{{{language}}}\n{code}\n```\n" for language, code in chunks))
    tracers = {"r": RTrace, "python": PythonTrace}
    return traced(path, lambda script, options: MixedTrace(script, options, tracers))


def test_chunks_take_turns_and_hand_each_other_files(tmp_path):
    done = run(
        tmp_path,
        ("r", 'a <- data.frame(x = 1:3); write.csv(a, "t.csv", row.names = FALSE); cat("1\\n")'),
        ("python", 'import pandas as pd; r = pd.read_csv("t.csv"); print(2)'),
        ("python", 'r.head(2).to_csv("t.csv", index=False)'),
        ("bash, eval=FALSE", "rm t.csv"),
        ("r", 'b <- merge(a, read.csv("t.csv")); cat("3\\n")'),
    )
    assert (done.stdout, done.end.failure) == ("1\n2\n3\n", None)
    assert [step.site.span.place.line for step in done.steps] == [2, 2, 5, 8, 8, 14, 14]
    made = [table for step in done.steps for table in step.outputs]
    assert len({table.id for table in made}) == len(made)
    assert (made[-1].rows, done.end.variables["b"]) == (2, made[-1].id)
    assert ("t.csv", "created") in [(file.path, file.use) for file in done.end.files]


def test_a_failure_in_one_language_stops_the_other(tmp_path):
    done = run(tmp_path, ("r", "cat(1)"), ("python", "1 / 0"), ("r", "cat(2)"))
    assert (done.stdout, done.end.status, done.end.failure.place.line) == ("1", 1, 5)


@pytest.mark.parametrize(("r", "python"), [("py$b", "b = 1"), ("a <- 1", "r.a")])
def test_shared_variables_are_refused_before_anything_runs(tmp_path, r, python):
    with pytest.raises(Refusal, match="shares a variable between R and Python"):
        run(tmp_path, ("r", f'file.create("ran"); {r}'), ("python", python))
    assert not (tmp_path / "ran").exists()
