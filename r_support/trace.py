"""Running an R script or document in a worker, as a stream of events."""

from __future__ import annotations

import os
import sys
import zlib
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unwrangle.core.errors import Refusal
from unwrangle.core.event import RunOptions
from unwrangle.core.source import Place, Script, Source, Span
from unwrangle.core.syntax import Name, Node, Program
from unwrangle.r_support.installation import find_r, require_rpy2
from unwrangle.tracer.channel import Trace
from unwrangle.tracer.documents import markdown, read_script

if TYPE_CHECKING:
    from unwrangle.core.table import Column

Message = dict[str, Any]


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
        require_rpy2()
        environment = dict(os.environ)
        if sys.flags.utf8_mode and environment.get("LC_CTYPE") in ("C.UTF-8", "UTF-8"):
            del environment["LC_CTYPE"]  # Python set it on finding the C locale
        worker = [r, "CMD", sys.executable, "-P", "-m", "unwrangle.r_support.worker"]
        self.launch(worker, {**environment, "PYTHONCOERCECLOCALE": "0", "R_HOME": ""})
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
        plan, number = self.instrumenter.instrument(program), len(self.programs)
        self.programs.append(program)
        for statement in plan["statements"]:
            statement["program"] = number
        return {**plan, "number": number}

    def _send_document(self) -> None:
        from unwrangle.r_support.parse import parse_each, tolerated

        knitted = self.script.form == "markdown"
        self.notes += markdown.not_run(self.script.text) if knitted else []
        references = markdown.references(self.script.text) if knitted else {}
        included = markdown.included_files(self.script.text) if knitted else {}
        borrowed = {first_line for found in references.values() for _, first_line in found}
        sources = [
            source
            for source in self.script.sources
            if source.language == "r" and (source.runs or source.first_line in borrowed)
        ]
        parsed = dict(zip(sources, parse_each(sources, self.options.r), strict=True))
        faults = (fault for fault in parsed.values() if isinstance(fault, Refusal))
        self.notes += [f"A chunk was not run: {fault}" for fault in faults]
        by_line = {source.first_line: source for source in sources}

        def with_references(source: Source, around: tuple[Source, ...] = ()) -> Message:
            plan = self._instrument(tolerated(source, parsed[source]))
            if files := included.get(source.first_line):
                # A document often travels without the files that only dress it up.
                absent = "warning(f, ' is missing, so its chunk was not run', call. = FALSE)"
                run = f"function(f) if (file.exists(f)) source(f, print.eval = TRUE) else {absent}"
                code = f"invisible(lapply({files}, {run}))"
                at = {"program": plan["number"], "line": 1}
                return plan | {"statements": [{"code": code, "original": code, **at}]}
            placed = [(statement["line"], statement) for statement in plan["statements"]]
            for line, first_line in references.get(source.first_line, ()):
                if (other := by_line.get(first_line)) and other not in around:
                    inner = with_references(other, (*around, source))
                    placed += [(line, statement) for statement in inner["statements"]]
                    plan["taps"] += inner["taps"]
                    plan["functions"] |= inner["functions"]
            return plan | {"statements": [code for _, code in sorted(placed, key=itemgetter(0))]}

        chunks = [
            {"condition": source.condition, "may_fail": source.may_fail, **with_references(source)}
            for source in sources
            if source.runs
        ]
        header = markdown.front_matter(self.script.text) if knitted else ""
        self.send({"programs": chunks, "document": [header, knitted]})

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
