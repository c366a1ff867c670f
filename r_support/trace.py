"""Running an R script or document in a worker, as a stream of events."""

from __future__ import annotations

import os
import re
import sys
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unwrangle.core.errors import Refusal
from unwrangle.core.event import RunOptions
from unwrangle.core.source import Place, Script, Source, Span
from unwrangle.core.syntax import Block, Name, Node, Program
from unwrangle.r_support.installation import find_r
from unwrangle.tracer.channel import Trace

if TYPE_CHECKING:
    from unwrangle.core.table import Column

Message = dict[str, Any]

_FRONT_MATTER = re.compile(r"\s*---\s*\n.*?^(?:---|\.\.\.)\s*$", re.DOTALL | re.MULTILINE)


def trace(script: Script, options: RunOptions) -> RTrace:
    return RTrace(script, options)


class RTrace(Trace):
    keeps_steps = False

    def start(self) -> None:
        self._launch()
        # Imported only now, so that R starts meanwhile.
        from unwrangle.r_support.instrument import Instrumenter

        self.instrumenter = Instrumenter(self.sites, self.functions)
        if self.script.form == "script":
            (program,) = self._parse(list(self.script.sources))
            plain = {**self._instrument(program), "text": program.source.text}
            self.send({"programs": [plain], "document": None})
        else:
            self._send_document()

    def _launch(self) -> None:
        r = find_r(self.options.r)
        if find_spec("rpy2") is None:
            raise Refusal(
                "Running R code needs rpy2, which is not installed. "
                "Install it: RPY2_CFFI_MODE=ABI pip install 'unwrangle[r]'"
            )
        environment = dict(os.environ)
        if sys.flags.utf8_mode and environment.get("LC_CTYPE") in ("C.UTF-8", "UTF-8"):
            del environment["LC_CTYPE"]  # Python set it on finding the C locale
        # In this mode rpy2 loads whichever R it is told to, not the one that it was built with.
        ours = {"RPY2_CFFI_MODE": "ABI", "PYTHONCOERCECLOCALE": "0"}
        worker = [r, "CMD", sys.executable, "-P", "-m", "unwrangle.r_support.worker"]
        self.launch(worker, {**environment, **ours, "R_HOME": ""})
        path = self.script.path
        named = path if self.folder == Path.cwd() else path.absolute()
        arguments = ["--no-echo", "--no-restore", "--file=" + str(named).replace(" ", "~+~")]
        if self.options.arguments:
            arguments += ["--args", *self.options.arguments]
        self.send(
            {
                "arguments": arguments,
                "environment": environment,
                "keeps_steps": self.keeps_steps,
                # A function that another script has saved must not find this one's taps.
                "switch_prefix": f".tap{zlib.crc32(self.script.text.encode()):x}_",
            }
        )

    def _parse(self, sources: list[Source]) -> list[Program]:
        from unwrangle.r_support.parse import parse

        return parse(sources, self.options.r)

    def _instrument(self, program: Program) -> Message:
        self.programs.append(program)
        return {**self.instrumenter.instrument(program), "number": len(self.programs) - 1}

    def _send_document(self) -> None:
        from unwrangle.r_support.parse import parse_each

        sources = [
            source for source in self.script.sources if source.runs and source.language == "r"
        ]
        chunks = []
        for source, parsed in zip(sources, parse_each(sources, self.options.r), strict=True):
            chunk: Message = {"condition": source.condition, "may_fail": source.may_fail}
            if not isinstance(parsed, Refusal):
                chunks.append(chunk | self._instrument(parsed))
            elif source.may_fail or source.condition:
                self.notes.append(f"A chunk was not run: {parsed}")
                nothing = Program(source, Block(Span(source, 0, 0), ()), ())
                chunks.append(chunk | self._instrument(nothing))
            else:
                raise parsed
        knitted = self.script.form == "markdown"
        header = _FRONT_MATTER.match(self.script.text) if knitted else None
        self.send({"programs": chunks, "document": [header[0] if header else "", knitted]})

    def answer(self, request: Message) -> object:
        try:
            if "source" in request:
                return self._sourced(Path(request["source"]))
            return self._code(request)
        except (Refusal, RecursionError) as refusal:
            if "source" in request:
                self.notes.append(f"A sourced file ran without being traced: {refusal}")
            return None

    def _sourced(self, path: Path) -> Message:
        from unwrangle.tracer.documents import read_script

        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return self._instrument(self._parse(list(read_script(shown).sources))[0])

    def _code(self, request: Message) -> Message:
        """Code that the script passed as an argument."""
        from unwrangle.r_support.instrument import needs

        source = Source("<argument>", request.get("name") or request["code"], "r")
        node: Node = Name(Span(source, 0, len(source.text)), source.text)
        if "code" in request:
            node = self._parse([source])[0].body.statements[0]
        self.nodes.append(node)
        return {"node": len(self.nodes) - 1, "needs": needs(node)}

    def column(self, message: Message) -> Column:
        from unwrangle.r_support.decoding import decode_column

        return decode_column(message, self.decoder.buffer)

    def place(self, message: Message) -> Place | None:
        from unwrangle.r_support.failure import failed_node

        if "program" not in message:
            return None
        tap = None if message["tap"] is None else self.instrumenter.taps[message["tap"]]
        program = self.programs[message["program"]]
        line = program.source.first_line + message["line"] - 1
        node = failed_node(
            program, line, tap.node if tap else None, message["calls"], self.programs
        )
        return node.span.place if node else super().place(message)
