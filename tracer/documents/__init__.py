"""Reading the code out of scripts, R Markdown, Quarto and notebooks, and putting it back."""

from __future__ import annotations

import codecs
import io
import tokenize
from collections.abc import Mapping
from pathlib import Path

from unwrangle.core.edit import Edit, apply_edits
from unwrangle.core.errors import Refusal
from unwrangle.core.source import Script, Source
from unwrangle.tracer.documents import markdown, notebook
from unwrangle.tracer.worker.limits import (
    MAX_CHUNKS,
    MAX_CODE_CHARACTERS,
    MAX_FILE_BYTES,
    MAX_LINES,
)

SUFFIXES = (".r", ".py", ".rmd", ".qmd", ".ipynb")
"""In lower case."""


def read_script(path: Path) -> Script:
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Name a script in it.")
    if path.suffix.lower() not in SUFFIXES:
        raise Refusal(
            f"Cannot tell the language of {path} from its name. "
            "Give a .R, .py, .Rmd, .qmd or .ipynb file."
        )
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise Refusal(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise Refusal(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it.")
    return script_of(path, content)


def script_of(path: Path, content: bytes) -> Script:
    """The script that a file of this name and content would be."""
    text, encoding = _decode(path, content)
    match path.suffix.lower():
        case ".ipynb":
            script = Script(path, "notebook", text, encoding, notebook.sources(str(path), text))
        case ".rmd" | ".qmd":
            script = markdown.script(path, text, encoding)
        case suffix:
            source = Source(str(path), text, "python" if suffix == ".py" else "r")
            script = Script(path, "script", text, encoding, (source,))
    codes = [source.text for source in script.sources]
    for size, limit, unit in (
        (sum(map(len, codes)), MAX_CODE_CHARACTERS, "characters"),
        (sum(code.count("\n") for code in codes), MAX_LINES, "lines"),
        (len(codes), MAX_CHUNKS, "chunks"),
    ):
        if size > limit:
            raise Refusal(
                f"{path} holds {size:,} {unit} of code, and the limit is {limit:,}. "
                "Split it, or move its data to a file of its own."
            )
    return script


def rewrite(script: Script, texts: Mapping[Source, str]) -> bytes:
    """The file with new text for some of its sources, and every other byte as it was."""
    changed = {
        number: texts[source]
        for number, source in enumerate(script.sources)
        if texts.get(source, source.text) != source.text
    }
    if script.form == "notebook":
        edits = notebook.edits(script, changed)
    elif script.form == "markdown":
        edits = markdown.edits(script, changed)
    else:
        edits = [Edit(0, len(script.text), text) for text in changed.values()]
    # A script in a narrow encoding cannot hold every character of a new comment.
    return apply_edits(script.text, edits).encode(script.encoding, "backslashreplace")


def _decode(path: Path, content: bytes) -> tuple[str, str]:
    remedy = "Save it as UTF-8."
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content:
        raise Refusal(f"{path} is in UTF-16, or is not text. {remedy}")
    encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    try:
        if path.suffix.lower() == ".py":
            # Only the declaration is wanted here. A bad byte is named below, with its line.
            opening = content.decode(errors="replace").encode()
            encoding = tokenize.detect_encoding(io.BytesIO(opening).readline)[0]
        return content.decode(encoding), encoding
    except (SyntaxError, LookupError) as error:
        raise Refusal(
            f"{path} declares an encoding that cannot be read ({error}). {remedy}"
        ) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refusal(
            f"{path}:{line} is not valid {error.encoding.upper()}: it holds the byte "
            f"{error.object[error.start]:#x}, as Latin-1 or Windows-1252 would. {remedy}"
        ) from None
