"""`unwrangle completion`."""

from __future__ import annotations

import argparse
from pathlib import Path


def define(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh"))


def run(options: argparse.Namespace) -> int:

    import shtab

    from unwrangle.cli import build_parser

    parser = build_parser()
    commands = next(a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    for action in (a for command in commands.choices.values() for a in command._actions):
        if action.type is Path or action.metavar == "EXE":
            vars(action)["complete"] = shtab.FILE
    print(shtab.complete(parser, options.shell))
    return 0
