"""What a notebook gets from `get_ipython()`: IPython's shell, or a small one if there is none."""

from __future__ import annotations

import os
import re
import runpy
import shlex
import subprocess
import sys
from collections import ChainMap
from functools import lru_cache
from typing import Any

_EXPANSION = re.compile(r"\$\$|\{\{|\}\}|\$(\w+(?:\.\w+)*)|\{([^{}]+)\}")


@lru_cache(None)
def ipython() -> Any:
    """IPython's shell, or None. It is started only when a cell needs it, since that is slow."""
    try:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config
    except ImportError:
        return None
    if InteractiveShell.initialized():
        return InteractiveShell.instance()
    main = sys.modules["__main__"]
    before = dict(vars(main))
    config = Config(HistoryManager={"enabled": False})
    shell: Any = InteractiveShell.instance(
        config=config, ipython_dir=Shell.profile, user_module=main, user_ns=vars(main)
    )
    shell.extension_manager.load_extension("storemagic")  # as a kernel does
    shell.enable_gui = lambda gui=None: None
    vars(main).update(before)  # it has reset `_`, `In` and `Out`
    return shell


class Lines(list):  # type: ignore[type-arg]
    """What `x = !command` gives, as IPython's SList."""

    s = spstr = property(" ".join)
    n = nlstr = property("\n".join)
    l = list = property(lambda self: self[:])  # noqa: E741


class Shell:
    """Shell lines and the commonest magics."""

    MAGICS = """%cd %pwd %env %set_env %pip %conda %ls %cat %cp %mv %rm %mkdir %rmdir %run
        %%capture %%writefile %%file %%bash %%sh %%script""".split()
    profile: str | None = None
    """Where IPython is to keep its own files, if not in the user's folder for them."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns = namespace

    def system(self, command: str) -> None:
        self._run(self._expand(command))

    def getoutput(self, command: str) -> list[str]:
        output = self._run(self._expand(command), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return Lines(output.stdout.splitlines())

    def run_line_magic(self, name: str, line: str) -> Any:
        if name in ("matplotlib", "config", "load_ext", "reload_ext", "autoreload"):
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
            raise _needs_ipython(f"%{name}")
        return None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        words = shlex.split(line)
        if name in ("writefile", "file"):
            mode = "a" if {"-a", "--append"} & set(words) else "w"
            with open(self._expand(words[-1]), mode, encoding="utf-8") as file:
                file.write(body if body.endswith("\n") else f"{body}\n")
        elif name in ("bash", "sh"):
            self._run(f"{name} {line}", input=body, check=True)
        elif name == "script" and words:
            self._run(line, input=body, check="--no-raise-error" not in words)
        else:
            raise _needs_ipython(f"%%{name}")

    def _run(
        self, command: str, check: bool = False, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        sys.stdout.flush()
        return subprocess.run(command, shell=True, check=check, errors="replace", **options)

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


def _needs_ipython(magic: str) -> Exception:
    return RuntimeError(
        f"{magic} needs IPython. Install it: {sys.executable} -m pip install ipython"
    )
