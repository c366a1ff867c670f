"""`annotate`: write each step's sentence as a comment above it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from unwrangle.api.languages import parse
from unwrangle.api.running import HowToRun, PathLike, run_and_infer, run_options
from unwrangle.privacy import Privacy
from unwrangle.tracer.documents import read_script, rewrite

if TYPE_CHECKING:
    from unwrangle.core.explanation import Explanation


@dataclass(frozen=True)
class Annotated:
    content: bytes
    """The whole file, in its own encoding."""
    encoding: str
    explanation: Explanation | None

    @property
    def text(self) -> str:
        return self.content.decode(self.encoding)


def annotate(path: PathLike, *, remove: bool = False, **how: Unpack[HowToRun]) -> Annotated:
    """Run a script and give its text with a comment on each step. The file is not changed.

    The comments replace those of an earlier call, and hold no value from the data. With `remove`
    they are only taken out, and nothing is run.
    """
    script, options = read_script(Path(path)), run_options(how)
    explanation = None if remove else run_and_infer(script, options, privacy=Privacy(data=False))

    from unwrangle.report.comments import with_comments

    programs = parse([source for source in script.sources if source.runs], options.r)
    texts = {p.source: with_comments(p, explanation, script.encoding) for p in programs}
    return Annotated(rewrite(script, texts), script.encoding, explanation)
