"""Keeping data out of what is not written by us: computed code, errors and the names of files."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache

from unwrangle.core.event import Failure, FileUse, StepRan
from unwrangle.core.explanation import Explanation
from unwrangle.core.expression import Fixed, Quoted, Term, rewrite
from unwrangle.core.source import Source
from unwrangle.emit.phrases import constant_phrase
from unwrangle.inference.proposal import Proposal

_WORD = re.compile(r"[^\W_]+")
_ERROR_CLASS = re.compile(r"[\w.]+(Error|Exception)\b")


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text))


def _masked(text: str, secrets: Collection[str]) -> str:
    return _WORD.sub(lambda word: "*" if word[0] in secrets else word[0], text)


def without_computed_code(proposal: Proposal, ran: StepRan) -> Proposal:
    """A text that is run as code, as in `query(f"shop == '{top}'")`, may have data put into it."""
    texts = " ".join(value for value in ran.values.values() if isinstance(value, str))
    written = words_of(ran.site.span.source.text) if texts else set()
    if not (secrets := words_of(texts) - written):
        return proposal
    has_numbers = any(word[0].isdigit() for word in secrets)

    def mark(term: Term) -> Term | None:
        if isinstance(term, Quoted):
            return replace(term, code=_masked(term.code, secrets))
        if not isinstance(term, Fixed) or term.variable or isinstance(term.value, bool | None):
            return None
        # A number is not always shown with the digits that it was written with.
        unwritten = words_of(constant_phrase(term.value)) - written
        is_data = unwritten & secrets if isinstance(term.value, str) else unwritten and has_numbers
        return replace(term, variable="a value") if is_data else None

    plan, bound, obstacle = proposal
    return Proposal(plan, rewrite(bound, mark), obstacle and _masked(obstacle, secrets))


def without_message(failure: Failure) -> Failure:
    """Any word of a script's own error may be a value. How its process ended is ours to say."""
    if failure.place is None and failure.message.startswith("The script"):
        return failure
    kind = _ERROR_CLASS.match(failure.message)
    message = f"{kind[0] if kind else 'An error'}, whose message may quote the data and is left out"
    return replace(failure, message=message)


def masked_path(path: str, sources: Iterable[Source]) -> str:
    """A file may be named after a value, so the words that the code lacks become `*`."""
    return _masked(path, _unwritten(path, sources))


def _unwritten(path: str, sources: Iterable[Source]) -> set[str]:
    stem, dot, suffix = path.rpartition(".")
    words = words_of(stem if dot and suffix.isalpha() else path)
    return words.difference(*(_words_in(source) for source in sources))


@lru_cache(maxsize=64)
def _words_in(source: Source) -> set[str]:
    return words_of(source.text)


def with_masked_paths(explanation: Explanation) -> Explanation:
    def masked(file: FileUse) -> FileUse:
        secrets = _unwritten(file.path, explanation.sources)
        old = file.old_version and _masked(file.old_version, secrets)
        return replace(file, path=_masked(file.path, secrets), old_version=old)

    return replace(explanation, files=tuple(dict.fromkeys(map(masked, explanation.files))))
