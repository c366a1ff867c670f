"""Writing a result to a file: whole or not at all, and never over what the script needs."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from unwrangle.core.errors import Refusal


def check_destination(path: Path, protected: Iterable[str | Path]) -> None:
    """Refuse a path that cannot be written, or that is one of the protected files."""
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        return
    folder = path.resolve().parent
    if not folder.is_dir():
        raise Refusal(f"The folder of {path} does not exist. Make it, or name another file.")
    if not os.access(folder, os.W_OK):
        raise Refusal(f"The folder of {path} is read-only. Name a file in another folder.")
    if path.exists() and any(os.path.exists(file) and path.samefile(file) for file in protected):
        raise Refusal(f"{path} is the script or one of its files. Name another file to write.")


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace the file in one move, keeping its permissions and any link to it."""
    content = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # a pipe or a device
        path.write_bytes(content)
        return
    target = path.resolve()
    draft = target.with_name(f".unwrangle-{secrets.token_hex(6)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
        draft.replace(target)
    except OSError as error:
        cause = error.strerror or error
        raise Refusal(
            f"Could not write {path}: {cause}. Mend that, or name another file."
        ) from None
    finally:
        draft.unlink(missing_ok=True)
