"""Inference is the same for every language and library, so that a new one needs only a reader."""

import ast
from pathlib import Path

from unwrangle import inference

ASKING = {"language", "languages", "library", "library_version"}


def test_inference_never_asks_for_a_language_or_a_library():
    asked = [
        f"{path.name}:{node.lineno}"
        for path in Path(inference.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ASKING
    ]
    assert asked == []
