"""Python text while it is being written.

The script's variables stand in it as tokens, because their final names depend on which helpers
and builtins the whole port uses. Marks show the check where each step and statement is.
"""

from __future__ import annotations

import ast
import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable

from unwrangle.emit.context import tidy
from unwrangle.wording.escaping import one_line

STEP = "_unwrangle_step_"
NOTE = "_unwrangle_note_"
STATEMENT = "_unwrangle_statement_"
PROBE_FILE = "_unwrangle_probe_file_"
"""Stands for the path of a save that is run again for the check."""
NEVER = 999_999
"""The number of a statement that the check must not run."""
TOKEN = re.compile(r"\bunwrangle_(\d+)_\b")
STEP_MARK = re.compile(rf"\.{STEP}\((\d+)\)")
NOTE_MARK = re.compile(rf"\.{NOTE}\((\d+)\)")
_STATEMENT_MARK = re.compile(rf"^ *{STATEMENT}\(\d+\)\n", re.MULTILINE)


def unmarked(text: str) -> str:
    return _STATEMENT_MARK.sub("", STEP_MARK.sub("", NOTE_MARK.sub("", text)))


def comment(text: str) -> list[str]:
    return [f"# {one_line(line.expandtabs(4))}".rstrip() for line in text.splitlines() or [""]]


def indented(lines: Iterable[str]) -> list[str]:
    """A block. Python wants a statement in it."""
    lines = list(lines)
    if all(not line or line.lstrip().startswith(("#", STATEMENT)) for line in lines):
        lines.append("pass")
    return [f"    {line}" if line else "" for line in lines]


def put_in(text: str, name: str, value: str) -> str:
    """The expression with a table's code for a name. That code is not repeated."""
    uses = len(re.findall(rf"\b{name}\b", text))
    if uses > 1 and not value.isidentifier() and STEP in value:
        return tidy(f"({value}).pipe(lambda {name}: {text})")
    return tidy(re.sub(rf"\b{name}\b", lambda _: f"({value})", text))


def plain_name(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in name)
    return name if name.isidentifier() else f"_{name}"


class Names:
    """Gives each of R's names a token, and in the end a Python name."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, object], int] = {}

    def token(self, name: str, made_for: object = None) -> str:
        """With `made_for`, a name of the port's own, which yields to the author's."""
        return f"unwrangle_{self._numbers.setdefault((name, made_for), len(self._numbers))}_"

    def stem(self, token: str) -> str:
        return next(name for (name, _), n in self._numbers.items() if token == f"unwrangle_{n}_")

    def uncaptured(self, expression: str) -> str:
        """Renames each lambda's `d` and comprehension's `c` that would hide a variable."""
        wanted = {f"unwrangle_{n}_": plain_name(name) for (name, _), n in self._numbers.items()}
        tree = ast.parse(expression, mode="eval")
        for scope in ast.walk(tree):
            if isinstance(scope, ast.Lambda):
                bound, parts = [a.arg for a in scope.args.args], list(ast.walk(scope))
            elif isinstance(scope, ast.ListComp | ast.DictComp | ast.GeneratorExp | ast.SetComp):
                targets = (n for each in scope.generators for n in ast.walk(each.target))
                bound = [name.id for name in targets if isinstance(name, ast.Name)]
                outside = set(ast.walk(scope.generators[0].iter))
                parts = [part for part in ast.walk(scope) if part not in outside]
            else:
                continue
            used = {wanted.get(part.id) for part in parts if isinstance(part, ast.Name)}
            for name in used.intersection(bound):
                new = self.token("rows" if name == "d" else f"each_{name}", "hidden")
                for part in parts:
                    if isinstance(part, ast.Name) and part.id == name:
                        part.id = new
                    elif isinstance(part, ast.arg) and part.arg == name:
                        part.arg = new
        return ast.unparse(tree)

    def settle(self, text: str, reserved: Collection[str]) -> dict[str, str]:
        """The final name for each token. `text` is the whole port."""
        used = {int(number) for number in TOKEN.findall(text)}
        taken, names = {*reserved, *keyword.kwlist}, {}

        def claim(entry: tuple[tuple[str, object], int]) -> tuple[bool, bool, bool]:
            (name, made_for), number = entry
            return number not in used, made_for is not None, plain_name(name) != name

        for (name, made_for), number in sorted(self._numbers.items(), key=claim):
            new, count = plain_name(name), 1
            while new in taken:
                count += 1
                new = f"{new}_" if made_for is None else f"{plain_name(name)}_{count}"
            names[f"unwrangle_{number}_"] = new
            taken.add(new)
        return names


def with_names(text: str, names: dict[str, str]) -> str:
    return TOKEN.sub(lambda found: names[found[0]], text)
