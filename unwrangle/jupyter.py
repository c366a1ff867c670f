"""`%load_ext unwrangle` and `%%explain`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring
from IPython.display import display

from unwrangle.api.languages import read_step
from unwrangle.core.errors import Refusal
from unwrangle.inference.findings.watch import Findings
from unwrangle.inference.infer import infer
from unwrangle.report.markdown import to_markdown
from unwrangle.report.text import to_text
from unwrangle.tracer.live import LiveTrace


def load_ipython_extension(shell: Any) -> None:
    def explain(line: str, cell: str) -> Any:
        """Run the cell once, and say what each of its steps did to the tables."""
        __tracebackhide__ = True
        options = parse_argstring(explain, line)
        name = f"In[{shell.execution_count - _counts_ahead(shell)}]"
        findings = Findings()
        try:
            with LiveTrace(cell, name, shell.user_ns) as trace:
                told = infer(
                    trace,
                    read_step,
                    script=name,
                    language="python",
                    data=not options.no_data,
                    watchers=[findings],
                )
        except Refusal as refusal:
            raise UsageError(str(refusal)) from None
        told = replace(findings.added_to(told), sources=trace.script.sources)
        forms = {"text/plain": to_text, "text/markdown": to_markdown}
        display(
            {form: write(told, fold=not options.all) for form, write in forms.items()}, raw=True
        )
        if trace.error:
            raise trace.error
        return trace.value

    argument("--no-data", action="store_true", help="show no value from the data")(explain)
    argument("--all", action="store_true", help="show steps that change nothing too")(explain)
    shell.register_magic_function(magic_arguments()(explain), "cell")


def _counts_ahead(shell: Any) -> bool:
    """Some versions of IPython move their counter on before a cell runs, and some after."""
    return bool(shell.execution_count == len(shell.history_manager.input_hist_raw))
