"""The Python names of the script's variables.

A name depends on which helpers and builtins the whole port uses. Until that is known, each
variable stands in the tree as a token: an identifier that nothing else has.
"""

from __future__ import annotations

import ast
import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable

from unwrangle.porting.translate.tree import Tree, changed, identifiers, renamed, transform


def plain_name(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in name)
    return name if name.isidentifier() else f"_{name}"


class PortNames:
    def __init__(self) -> None:
        self._tokens: dict[tuple[str, object], str] = {}
        self._wishes: dict[str, tuple[str, object]] = {}
        self._final: dict[str, str] = {}
        self._taken = set(keyword.kwlist)

    def token(self, name: str, made_for: object = None) -> str:
        """With `made_for`, a name of the port's own, which yields to the author's."""
        token = self._tokens.setdefault((name, made_for), f"unwrangle_{len(self._tokens)}_")
        self._wishes[token] = name, made_for
        return token

    def is_token(self, name: str) -> bool:
        return name in self._wishes

    def stem(self, token: str) -> str:
        """The name that the token was made for. Any other identifier is its own stem."""
        return self._wishes[token][0] if token in self._wishes else token

    def in_message(self, message: str) -> str:
        """A message that quotes some code, with the author's names in it."""
        return re.sub(r"\w+", lambda word: self.stem(word[0]), message)

    def settle(self, trees: Iterable[ast.AST], reserved: Collection[str]) -> None:
        """Choose the names. The author's go first, and of those the ones that are valid Python."""
        used = {name for tree in trees for name in identifiers(self._unshadowed(tree))}
        self._taken.update(reserved)

        def precedence(token: str) -> tuple[bool, bool, bool]:
            name, made_for = self._wishes[token]
            return token not in used, made_for is not None, plain_name(name) != name

        for token in sorted(self._wishes, key=precedence):
            self.final(token)

    def final(self, token: str) -> str:
        """The settled name. Any other identifier stays as it is."""
        if token in self._wishes and token not in self._final:
            name, made_for = self._wishes[token]
            new, count = plain_name(name), 1
            while new in self._taken:
                count += 1
                new = f"{new}_" if made_for is None else f"{plain_name(name)}_{count}"
            self._final[token] = new
            self._taken.add(new)
        return self._final.get(token, token)

    def resolved(self, tree: Tree) -> Tree:
        return renamed(self._unshadowed(tree), self.final)

    def _unshadowed(self, tree: Tree) -> Tree:
        """Renames each lambda's `d` and comprehension's `c` that would hide a variable."""

        def unshadow(scope: ast.AST) -> ast.AST:
            if isinstance(scope, ast.Lambda):
                return self._renamed_if_used(scope, {each.arg for each in scope.args.args})
            if not isinstance(scope, ast.ListComp | ast.DictComp | ast.GeneratorExp | ast.SetComp):
                return scope
            # What the first `for` runs over is evaluated outside the comprehension.
            first, *others = scope.generators
            bound = {name for each in scope.generators for name in identifiers(each.target)}
            inside = changed(scope, generators=[changed(first, iter=ast.Constant(None)), *others])
            inside = self._renamed_if_used(inside, bound)
            head, *rest = inside.generators
            return changed(inside, generators=[changed(head, iter=first.iter), *rest])

        return transform(tree, unshadow)

    def _renamed_if_used(self, scope: Tree, bound: set[str]) -> Tree:
        used = {plain_name(self.stem(name)) for name in identifiers(scope) if self.is_token(name)}
        new = {
            name: self.token("rows" if name == "d" else f"each_{name}", "hidden")
            for name in sorted(used & bound)
        }

        def rename(node: ast.AST) -> ast.AST:
            # A keyword argument of the same name, as in `assign(d=...)`, is not the variable.
            is_variable = isinstance(node, ast.Name | ast.arg)
            return renamed(node, lambda name: new.get(name, name)) if is_variable else node

        return transform(scope, rename) if new else scope
