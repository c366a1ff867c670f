"""The translator's entry point: a whole script or document, section by section."""

from __future__ import annotations

from unwrangle.core.syntax import Node
from unwrangle.porting.translate import statements
from unwrangle.porting.translate.translation import Translation
from unwrangle.porting.translate.values import value_of
from unwrangle.porting.translate.variables import Destination, Translated, Variables


class ScriptTranslation(Translation):
    def value(self, node: Node, variables: Variables) -> Translated:
        return value_of(self, node, variables)

    def block(self, node: Node, variables: Variables, to: Destination) -> list[str]:
        return statements.block(self, node, variables, to)
