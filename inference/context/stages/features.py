"""Turn R or Python into terms without parsing it, since cells hold magics and broken code."""

import re
from itertools import pairwise
from zlib import crc32

LONGEST_CODE = 20_000

_TEXT_OR_COMMENT = re.compile(r'"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.)*\'|#.*')
_TOKEN = re.compile(r"\w+|[=!<>]=|[^\w\s]")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NUMBER = re.compile(r"\b\d[\w.]*")
_CALL = re.compile(r"\b(\w+)\s*\(")
_PIPE = re.compile(r"(?:%>%|\|>)\s*")


def term_families(code: str) -> list[list[int]]:
    """The code's hashed terms, in families that are each weighted to unit length."""
    comments: list[str] = []
    texts: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found[0].startswith(("#", '"""')):
            comments.append(found[0])
            return ""
        texts.append(found[0])
        return "S"

    bare = _TEXT_OR_COMMENT.sub(set_aside, code[:LONGEST_CODE])
    # Spelling R's arrows and pipes as Python does lets each language learn from the other.
    bare = _PIPE.sub(".", _NUMBER.sub("0", bare)).replace("<-", "=").replace("::", ".")
    statements = _statements(bare)
    last = statements[-1] if statements else ["nothing"]
    tokens = [token for statement in statements for token in ("^", *statement)]
    calls = _CALL.findall(bare.lower())
    words = set(_words(bare))
    families = {
        "token": tokens + _pairs(tokens),
        "call": calls,
        "word": words,
        "spelling": [f"<{word}>"[i : i + 4] for word in words for i in range(len(word) - 1)],
        "last": last + _pairs(["^", *last, "$"]),
        "outline": [
            *(_outline(statement) for statement in statements),
            f"last {_outline(last)}",
            f"length {len(statements).bit_length()}",
        ],
        "assignment": [term for statement in statements for term in _assignment(statement)],
        "prose": _words(" ".join(comments + texts)),
    }
    return [
        list({crc32(f"{family} {term}".encode(errors="replace")) for term in terms})
        for family, terms in families.items()
    ]


def _statements(code: str) -> list[list[str]]:
    statements: list[list[str]] = []
    depth = 0
    for line in code.lower().splitlines():
        if not (tokens := _TOKEN.findall(line)):
            continue
        if statements and (depth > 0 or tokens[0] == "." or statements[-1][-1] in "+\\"):
            statements[-1] += tokens
        else:
            statements.append(tokens)
        depth = max(depth + sum(map(line.count, "([")) - sum(map(line.count, ")]")), 0)
    return statements


def _outline(statement: list[str]) -> str:
    """The statement's punctuation outside brackets: `a.b(c, d)` is `.(`."""
    marks, depth = "", 0
    for token in statement:
        if depth == 0 and not token.isidentifier():
            marks += token
        depth += (token in ("(", "[")) - (token in (")", "]"))
    return marks[:4]


def _assignment(statement: list[str]) -> list[str]:
    """The words of the target, and the functions and attributes that make its value."""
    if "=" not in statement or "=" not in _outline(statement):
        return []
    target = _words(" ".join(statement[: statement.index("=")]))
    calls = [name for name, after in pairwise(statement) if after == "("]
    attributes = [name for before, name in pairwise(statement) if before == "."]
    return [f"{word} =" for word in target] + calls + attributes


def _pairs(tokens: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(tokens)]


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]
