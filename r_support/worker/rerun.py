"""Keeping each step's values, and running steps again once the script has ended."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from unwrangle.r_support.worker import api, variables
from unwrangle.r_support.worker.api import Kept, Sexp, rlib
from unwrangle.r_support.worker.hooks import Hooks
from unwrangle.r_support.worker.tables import Tables
from unwrangle.r_support.worker.values import Capture
from unwrangle.tracer.worker.files import Files
from unwrangle.tracer.worker.link import Link

Message = dict[str, Any]


class KeptStep(NamedTuple):
    variables: Kept
    """An environment with the step's variables as they were."""
    given: Kept
    """A named list of its tables, and of the lists that hold some."""
    tables: dict[int, tuple[Kept, Kept]]
    """By number, each table as the script held it, and as it was at the time."""


class Reruns:
    def __init__(self, link: Link, hooks: Hooks, tables: Tables) -> None:
        self._link, self._hooks, self._tables = link, hooks, tables
        self._steps: list[KeptStep] = []
        self._status: int | None = None
        tables.keeps_copies = True
        api.load("rerun.R")
        api.expose("same", lambda pair, _: api.to_r(api.car(pair) == api.car(api.cdr(pair))))
        api.expose("quitting", self._quitting)
        api.call("watch_quit")

    def _quitting(self, arguments: Sexp, _: Sexp) -> Sexp:
        self._status = rlib.INTEGER_ELT(api.car(arguments), 0)
        return rlib.R_NilValue

    def keep(self, capture: Capture, environment: Sexp) -> Message:
        """What the step's message has to say for it to be run again."""
        frozen = api.call("new.env", True, environment)
        for name in capture.values:
            if (
                name not in capture.holders
                and (value := variables.find(name, environment)) is not None
            ):
                api.define(frozen.value, name, value)
        tables = {
            table.number: (table.kept[0], table.copy or table.kept[0]) for table in capture.inputs
        }
        self._steps.append(KeptStep(frozen, _to_r(capture.holders), tables))
        return {"kept": len(self._steps) - 1, "given": list(capture.holders)}

    def serve(self, failed: bool) -> None:
        api.call("end_script")
        quiet = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(quiet, stream)
        self._hooks.files = Files(self._link)
        self._hooks.files.sandbox = self._link.new_file()
        self._link.send(
            {"kind": "ended", "status": int(failed) if self._status is None else self._status}
        )
        while request := self._link.receive():
            self._tables.sweep((), ())
            try:
                answer = self._rerun(request)
            except api.RError as error:
                answer = {"error": str(error).partition(": ")[2] or str(error)}
            self._link.send({"kind": "rerun", **answer})

    def _rerun(self, request: Message) -> Message:
        step, changes = self._steps[request["step"]], dict(request["altered"])
        new = {}
        for number, (_, then) in step.tables.items():
            table = then
            if change := changes.get(number):
                parts = [_to_r(change[part]) for part in ("rows", "sources", "cells")]
                table = api.call("altered", then.value, *(part.value for part in parts))
            new[number] = api.call("own_copy", table.value)
        altered = [
            self._tables.snapshot(new[number].value, exposed=True).number for number in changes
        ]
        old_list, new_list = _to_r([old for old, _ in step.tables.values()]), _to_r([*new.values()])
        uses = len(self._hooks.files.used)
        results = api.call(
            "rerun",
            request["code"],
            step.variables.value,
            step.given.value,
            old_list.value,
            new_list.value,
        )
        files = [
            [self._hooks.files.stand_in(path), use]
            for path, use in self._hooks.files.used[uses:]
            if use == "write"
        ]
        tables = [
            table
            for table in api.items(results.value)
            if self._tables.is_table(table) or api.is_matrix(table)
        ]
        outputs = [] if files else [self._tables.snapshot(table).number for table in tables]
        return {"altered": altered, "outputs": outputs, "files": files}


def _to_r(value: Any) -> Kept:
    """JSON as R has it: a list of numbers, flags or strings is a vector, in which None is NA."""
    if isinstance(value, Kept):
        return value
    if not isinstance(value, list | dict):
        return Kept(api.to_r(value))
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(value, list) and all(
        item is None or type(item) in (int, float) for item in items
    ):
        vector = Kept(rlib.Rf_allocVector(api.DOUBLE, len(items)))
        rlib.REAL(vector.value)[0 : len(items)] = [
            rlib.R_NaReal if item is None else item for item in items
        ]
        return vector
    listed = Kept(rlib.Rf_allocVector(api.LIST, len(items)))
    for position, item in enumerate(items):
        rlib.SET_VECTOR_ELT(listed.value, position, _to_r(item).value)
    if isinstance(value, dict):
        return api.call("names<-", listed.value, _to_r(list(value)).value)
    scalars = all(isinstance(item, str | bool) for item in items)
    return api.call("unlist", listed.value) if scalars else listed
