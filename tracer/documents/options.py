"""A chunk's options as they are written, in its header and in `#|` lines."""

from __future__ import annotations

import re
from functools import cache
from itertools import takewhile
from typing import Any

Options = dict[str, Any]

OPTION_LINE = re.compile(r"#[ \t]*\| ?")
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#.*|[^"'#,()\[\]{}]+|.""")
_NAMED = re.compile(r"""\s*(["'`]?)([\w.-]+)\1\s*=(?!=)(.*)""", re.DOTALL)
_QUOTED = re.compile(r"""(["'])([^"'\\]*)\1""")
_TRUTHS = {"TRUE": True, "T": True, "FALSE": False, "F": False}


class RCode(str):
    """R code, whose value only a run can tell."""

    __slots__ = ()


def option_lines(code: str) -> list[str]:
    return list(takewhile(OPTION_LINE.match, code.splitlines(keepends=True)))


def read_options(header: str, code: str) -> Options:
    """Raises `ValueError` if the `#|` lines cannot be read."""
    written = "".join(OPTION_LINE.sub("", line, count=1) for line in option_lines(code))
    is_r = re.match(r"\s*[\w.-]+\s*(=|,|$)", written)
    options = _arguments(header) | (_arguments(written) if is_r else read_yaml(written))
    return {str(name).replace("-", "."): value for name, value in options.items()}


def is_switched_off(code: str) -> bool:
    """By a `#|` line, whatever the others hold: nbdev has some that are not YAML."""
    return any(re.search(r"(?i)\|\s*eval:\s*(false|no|off)\b", line) for line in option_lines(code))


def read_yaml(text: str) -> Options:
    """A mapping, in which a tagged value such as `!expr x` is an `RCode`."""
    if not text.strip():
        return {}
    import yaml  # Plain scripts do not wait for it.

    try:
        found = yaml.load(text, _loader())
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(getattr(error, "problem", None) or "it is not YAML") from None
    if not isinstance(found, dict | None):
        raise ValueError("it is not a list of `name: value`")
    return found or {}


def write_yaml(options: Options) -> str:
    import yaml

    dumper: Any = type("Dumper", (yaml.SafeDumper,), {})
    dumper.add_representer(RCode, lambda self, code: self.represent_scalar("!expr", str(code)))
    return str(yaml.dump(options, Dumper=dumper, allow_unicode=True))


@cache
def _loader() -> Any:
    import yaml

    loader: Any = type("Loader", (yaml.SafeLoader,), {})
    loader.add_multi_constructor("!", lambda _self, _tag, node: RCode(node.value))
    return loader


def _arguments(text: str) -> Options:
    """R arguments. One without a name is the label."""
    arguments, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "," and not depth:
            arguments.append("")
        elif not token.startswith("#"):
            arguments[-1] += token
    options: Options = {}
    for argument in filter(str.strip, arguments):
        if named := _NAMED.match(argument):
            options[named[2]] = _value(named[3].strip())
        elif "=" in argument:  # as in `{r setup eval=FALSE}`, which knitr rejects
            raise ValueError(f"a comma is missing in `{argument.strip()}`")
        else:
            options.setdefault("label", argument.strip("'\" \t"))
    return options


def _value(code: str) -> object:
    quoted = _QUOTED.fullmatch(code)
    return quoted[2] if quoted else _TRUTHS.get(code, RCode(code))
