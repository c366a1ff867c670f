"""Writing results to files: whole or not at all, and never at the cost of a person's work.

What we wrote ourselves is replaced in silence. Of anything else a copy is kept first. A result that
cannot go where it was meant to is saved elsewhere, since it may have taken long to make.
"""

from __future__ import annotations

import hashlib
import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from unwrangle.api.replacing import replacement
from unwrangle.core.errors import Refusal
from unwrangle.tracer.kept import KeptCopies, cache_folder
from unwrangle.wording.escaping import one_line

_DIGESTS_REMEMBERED = 20


def check_destination(path: Path, protected: Iterable[str | Path] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the protected files."""
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Name a file to write.")
    if path.is_file():
        from unwrangle.privacy import unredacted  # too slow to load for `--help`

        files = map(unredacted, protected)
        if any(os.path.exists(file) and path.samefile(file) for file in files):
            raise Refusal(f"{path} is the script or one of its files. Name another file to write.")
        # The system lets root write to any file, but the mode says what its owner wants.
        if not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR):
            raise Refusal(f"{path} is read-only. Make it writable, or name another file with -o.")
    elif not path.exists():
        target = Path(os.path.realpath(path))
        if target.is_symlink():
            raise Refusal(f"{path} is a link that leads in a circle. Name another file to write.")
        if not target.parent.is_dir():
            raise Refusal(f"The folder of {path} does not exist. Make it, or name another file.")
        if not os.access(target.parent, os.W_OK):
            raise Refusal(f"The folder of {path} is read-only. Name a file in another folder.")


def check_unedited(path: Path) -> None:
    """Refuse a file that we wrote and that has changed since."""
    ours = [] if _is_stream(path) or not path.exists() else _digests(path)
    if ours and (content := path.read_bytes()) and _digest(content) not in ours:
        raise Refusal(
            f"{path} was edited after unwrangle wrote it. "
            "Move or delete it, or name another file to write."
        )


def write_whole(path: Path, content: str | bytes, protected: Iterable[str | Path] = ()) -> None:
    """Write a report, which the next run may replace."""
    content = content.encode() if isinstance(content, str) else content
    files = list(protected)
    write_together({path: content}, lambda path: check_destination(path, files))


def write_together(
    files: Mapping[Path, bytes], check: Callable[[Path], None], *, disposable: bool = True
) -> None:
    """Write all the files or none. `check` may refuse a path.

    Unless they are `disposable`, they hold a person's own code, and later count as that person's.
    """
    copies = _write(files, check, lambda path, old: _digest(old) not in _digests(path))
    for path, copy in copies.items():
        said = f"{path} held something else, and was replaced. Its old version is kept at {copy}"
        print(f"unwrangle: {one_line(said)}", file=sys.stderr)
    for path, content in files.items():
        if disposable and not _is_stream(path):
            _remember(path, content)


def rewrite_script(path: Path, original: bytes, content: bytes) -> None:
    """Replace a script by what was made of its `original`, if it still is that."""

    def check(path: Path) -> None:
        if not path.is_file() or path.read_bytes() != original:
            raise Refusal(
                f"{path} changed while unwrangle ran, so it is left as it is. "
                "Run the command again."
            )
        check_destination(path)

    _write({path: content}, check, lambda path, old: old != original)


def _write(
    files: Mapping[Path, bytes],
    check: Callable[[Path], None],
    is_foreign: Callable[[Path, bytes], bool],
) -> dict[Path, str]:
    """Where the old versions of foreign files are now."""
    copies = {}
    try:
        for path in files:
            check(path)
        with ExitStack() as drafts:
            moves = []
            for path, content in files.items():
                if _is_stream(path):
                    with path.open("ab") as stream:
                        stream.write(content)
                elif not (path.exists() and path.read_bytes() == content):
                    moves.append((path, drafts.enter_context(replacement(path, content))))
            # Drafting waits for the disk, so an edit may have been saved since the first look.
            for path, _ in moves:
                check(path)
                if path.exists() and (old := path.read_bytes()) and is_foreign(path, old):
                    copies[path] = _keep(path)
            for path, move in moves:  # noqa: B007 (the handler names the path)
                move()
    except Refusal as refusal:
        raise Refusal(f"{refusal}{_rescue(files)}") from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Refusal(
            f"Could not write {path}: {error.strerror or error}. "
            f"Mend that, or name another file.{_rescue(files)}"
        ) from None
    return copies


def _is_stream(path: Path) -> bool:
    """A pipe, a device, or the file behind /dev/stdout, to which the shell may be appending."""
    if not path.is_file():
        return path.exists()
    return path.parent.as_posix() in ("/dev", "/dev/fd", "/proc/self/fd")


def _keep(path: Path) -> str:
    try:
        return KeptCopies().keep(path)
    except OSError:  # containers often have no home folder to write in
        handle, copy = tempfile.mkstemp(".old", f"{path.name}.", path.parent)
        with open(handle, "wb") as file:
            file.write(path.read_bytes())
        return copy


def _rescue(files: Mapping[Path, bytes]) -> str:
    """Save results that could not be written, and give the sentence that says where."""
    top = os.path.commonpath([os.path.abspath(path.parent) for path in files])
    try:
        folder = Path(tempfile.mkdtemp(prefix="unwrangle-result-"))
        for path, content in files.items():
            saved = folder / os.path.relpath(path, top)
            saved.parent.mkdir(parents=True, exist_ok=True)
            saved.write_bytes(content)
    except OSError:
        return ""
    return f"\nThis run's result is saved at {saved if len(files) == 1 else folder}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _record(path: Path) -> Path:
    """The file that lists the digests of what we have written to `path`."""
    return cache_folder() / "written" / _digest(os.fsencode(os.path.realpath(path)))


def _digests(path: Path) -> list[str]:
    try:
        return _record(path).read_text("ascii", "replace").split()
    except OSError:
        return []


def _remember(path: Path, content: bytes) -> None:
    digests = list(dict.fromkeys([_digest(content), *_digests(path)]))
    # With no record the file counts as someone else's, which costs only a copy.
    with suppress(OSError):
        _record(path).parent.mkdir(parents=True, exist_ok=True)
        _record(path).write_text("\n".join(digests[:_DIGESTS_REMEMBERED]))
