"""What a notebook gets from `get_ipython()`: shell lines and magics.

The common ones need no IPython, since the script's Python may have none. The rest go to IPython.
"""

from __future__ import annotations

import io
import os
import re
import runpy
import shlex
import subprocess
import sys
from collections import ChainMap
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from types import SimpleNamespace
from typing import Any

# These change only how a notebook looks, reloads or reports.
_NO_EFFECT = frozenset({
    "matplotlib", "config", "autoreload", "aimport", "precision", "xmode", "pdb", "time", "prun",
    "html", "HTML", "markdown", "latex", "javascript", "js", "svg", "watermark", "pinfo",
})  # fmt: skip
_EXPANSION = re.compile(r"\$\$|\{\{|\}\}|\$(\w+(?:\.\w+)*)|\{([^{}]+)\}")


class Shell:
    def __init__(self, namespace: dict[str, Any], note: Callable[[str], None]) -> None:
        self.user_ns = namespace
        self.around_cell = ExitStack()
        self._note = note

    def system(self, command: str) -> None:
        self._run(self._expand(command))

    def getoutput(self, command: str) -> list[str]:
        output = self._run(self._expand(command), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return str(output.stdout).splitlines()

    def run_line_magic(self, name: str, line: str) -> Any:
        if name in _NO_EFFECT or (name.endswith("load_ext") and line.strip() in _NO_EFFECT):
            return None
        if name == "cd":
            os.chdir(os.path.expanduser(" ".join(shlex.split(self._expand(line))) or "~"))
        elif name == "pwd":
            return os.getcwd()
        elif name in ("env", "set_env") and (
            setting := re.match(r"(\w+)[ =]\s*(.*)", line.strip())
        ):
            os.environ[setting[1]] = self._expand(setting[2])
        elif name == "pip":
            self.system(f"{shlex.quote(sys.executable)} -m pip {line}")
        elif name in ("ls", "cat", "cp", "mv", "rm", "mkdir", "rmdir", "conda"):
            self.system(f"{name} {line}")
        elif name == "run" and line.strip().endswith(".py") and " " not in line.strip():
            found = runpy.run_path(self._expand(line.strip()), run_name="__main__")
            self.user_ns.update({k: v for k, v in found.items() if not k.startswith("__")})
        else:
            return self._delegate("run_line_magic", name, line)
        return None

    def run_cell_magic(self, name: str, line: str, body: str) -> Any:
        words = shlex.split(line) if name in ("capture", "writefile", "file") else []
        if name == "capture":
            self._capture(words)
        elif name in ("writefile", "file"):
            mode = "a" if {"-a", "--append"} & set(words) else "w"
            with open(self._expand(words[-1]), mode, encoding="utf-8") as file:
                file.write(body if body.endswith("\n") else f"{body}\n")
        elif name in ("bash", "sh"):
            self._run(name, input=body).check_returncode()
        elif name not in _NO_EFFECT:
            self._note(f"The code in %%{name} cells is not traced, so its steps are not shown.")
            return self._delegate("run_cell_magic", name, line, body)
        return None

    def _capture(self, words: list[str]) -> None:
        """The rest of the cell runs as ordinary code, with its output held back."""
        output = self.around_cell.enter_context(redirect_stdout(io.StringIO()))
        errors = self.around_cell.enter_context(redirect_stderr(io.StringIO()))

        def keep() -> None:
            for name in (word for word in words if word.isidentifier()):
                self.user_ns[name] = SimpleNamespace(
                    stdout=output.getvalue(), stderr=errors.getvalue()
                )

        self.around_cell.callback(keep)

    def _delegate(self, method: str, name: str, *arguments: str) -> Any:
        try:
            from IPython.core.interactiveshell import InteractiveShell
        except ImportError:
            self._note(f"The magic %{name} was left out, since this Python has no IPython.")
            return None
        if not InteractiveShell.initialized():
            main = sys.modules["__main__"]
            InteractiveShell.instance(user_module=main, user_ns=self.user_ns)
        return getattr(InteractiveShell.instance(), method)(name, *arguments)

    def _run(self, command: str, **options: Any) -> subprocess.CompletedProcess[str]:
        sys.stdout.flush()
        return subprocess.run(command, shell=True, check=False, errors="replace", **options)

    def _expand(self, text: str) -> str:
        """Fill in `$name` and `{expression}`. As in IPython, one that fails leaves all as it is."""
        frame = sys._getframe()
        while frame.f_back and frame.f_globals is not self.user_ns:
            frame = frame.f_back
        variables = dict(ChainMap(dict(frame.f_locals), self.user_ns))

        def fill(found: re.Match[str]) -> str:
            code = found[1] or found[2]
            return str(eval(code, variables)) if code else found[0][0]

        try:
            return _EXPANSION.sub(fill, text)
        except Exception:
            return text
