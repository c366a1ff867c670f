"""The bytes that a file holds, unpacked and without the time at which it was written."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO

Member = Callable[[], IO[bytes]]
"""Opens one stream of a file. A large file is never read whole."""

SQLITE = b"SQLite format 3\0"
_SQLITE_HEADER = 100
_COMPRESSORS = {rb"\x1f\x8b\x08": "gzip", rb"BZh\d1AY": "bz2", rb"\xfd7zXZ\0": "lzma"}
_STAMPS = {
    rb"%PDF": rb"/(?:Creation|Mod)Date ?\([^)]*\)|/ID ?\[[^\]]*\]",
    rb"%!PS": rb"%%CreationDate:.*",
    rb"\x89PNG": rb"(?s)\0\0\0\x07tIME.{11}|tEXtdate:\w+\0.{29}",
    rb"(?s).{,100}<(?:cp:)?coreProperties": rb"\d{4}-\d\d-\d\dT[\d:.]+Z?(?=</dcterms:)",  # Office
    # matplotlib draws the ids of its clip paths and markers at random.
    rb"(?s)<\?xml.*<svg": rb"<dc:date>[^<]*|(?<=[#\"])(?:[hmp]|image|C\w+_)[0-9a-f]{10}\b",
    rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0": rb"[ \d]\d \w{3} \d{4} \d\d:\d\d(?=\0|</times)",
    rb"\$FL[23]": rb"\d\d \w{3} \d{4}:\d\d:\d\d",  # SPSS
    rb"HEADER RECORD\*": rb"\d\d[A-Z]{3}\d\d:\d\d:\d\d:\d\d",  # SAS transport
}


def as_stored(path: Path) -> Member:
    return lambda: path.open("rb")


def opening(member: Member, size: int = 4096) -> bytes:
    with member() as stream:
        return stream.read(size)


def content(member: Member) -> bytes:
    return opening(member, -1)


def is_text(member: Member) -> bool:
    start = opening(member)
    return b"\0" not in start and not start.startswith(b"%PDF")


def members(path: Path) -> dict[str, Member]:
    """An archive's files by name. Any other file has one member, whose name is empty."""
    whole = as_stored(path)
    start = opening(whole)
    if start.startswith(SQLITE):
        # The rest of the header counts commits and changes of schema, and names SQLite's version.
        settings = start[:24] + start[28:40] + start[44:92]
        return {"": partial(_from, path, _SQLITE_HEADER), "header": partial(io.BytesIO, settings)}
    for magic, module in _COMPRESSORS.items():
        if re.match(magic, start):
            whole = partial(import_module(module).open, path, "rb")
            start = opening(whole)
            break
    if start.startswith(b"PK\x03\x04"):
        import zipfile

        with whole() as stream, zipfile.ZipFile(stream) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/")]
            return {name: _unstamped(partial(io.BytesIO, archive.read(name))) for name in names}
    if start[257:262] == b"ustar":
        import tarfile

        with whole() as stream, tarfile.open(fileobj=stream) as tar:
            files = {entry.name: tar.extractfile(entry) for entry in tar if entry.isfile()}
            return {n: _unstamped(partial(io.BytesIO, f.read())) for n, f in files.items() if f}
    return {"": _unstamped(whole)}


def _from(path: Path, start: int) -> IO[bytes]:
    stream = path.open("rb")
    stream.seek(start)
    return stream


def _unstamped(member: Member) -> Member:
    start = opening(member)
    for magic, stamp in _STAMPS.items():
        if re.match(magic, start):
            return partial(io.BytesIO, re.sub(stamp, b"", content(member)))
    return member


def damage_errors() -> tuple[type[Exception], ...]:
    """What the formats' libraries raise for a damaged file. They are slow to import, and Python
    only calls this in an `except` clause once something has been raised."""
    import csv
    import lzma
    import sqlite3
    import tarfile
    import zipfile
    import zlib

    from pyarrow import ArrowException

    general = (OSError, EOFError, ValueError, ArithmeticError, RuntimeError)
    packed = (lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
    return (*general, *packed, csv.Error, sqlite3.Error, ArrowException)
