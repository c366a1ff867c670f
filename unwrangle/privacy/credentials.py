"""Recognising a secret: by its name, by its shape, or by the code that fetched it."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from urllib.parse import unquote

from unwrangle.core.syntax import (
    Argument,
    Assignment,
    Attribute,
    Call,
    Collection,
    Constant,
    Index,
    Name,
    Node,
    Opaque,
    Operator,
    Pipe,
    Program,
    called_name,
    walk,
)

# Names are matched as lower-case words with spaces between them: `dbPassword` is `db password`.
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SURELY = re.compile(
    r"pass ?(words?|wd|phrase|code)\b|(secrets?|credentials?)\b"
    r"|\b(pwd?|creds|getpass|askpass)\b"
    r"|\b(api|access|auth|app|private|licen[cs]e|signing|encryption|bearer|refresh) ?(key|token)\b"
    r"|\b(db|database|sql|smtp|ftp|user|get) ?pass\b|\bconn(ection)? ?str(ing)?\b|\bkey get\b"
    r"|\b(db|database) ur[il]\b|\bauthorization$"
)
_SURELY_IN_ENVIRONMENT = re.compile(
    r"token\b|\b(pass|pin|pat|salt|pepper|dsn|sig|signature|cookie|webhook( url)?|conn(ection)?)$"
)
_PERHAPS = re.compile(r"\b(token|key|pass|auth|salt)$")
_ABOUT_ONE = re.compile(
    r"\b(file|path|dir|folder|col|column|field|name|user|username|host|port|type|limit|length|count"
    r"|days|ttl|expiry|enabled|required|policy|prompt|region)s?$"
)
_KEY_OF_A_TABLE = re.compile(r"\b(sort|join|merge|group|primary|foreign|partition|index|id) key$")
# Narrower than for variables: `credential` and `PWD` are everyday columns of health data.
_SECRET_COLUMN = re.compile(
    r"(?!(has|is) ).*(pass ?(word|wd|phrase)|secret|(api|secret|access) ?(key|token))$"
)
_FILE = re.compile(r"[\w./~\\ -]+\.(json|ya?ml|toml|ini|cfg|env|txt|csv|pem|rds)", re.IGNORECASE)
_FOLDER = re.compile(r"[~.]{,2}/|[A-Z]:[/\\]")
_SWITCHES = frozenset(["", "true", "false", "yes", "no", "on", "off", "none", "null", "0", "1"])
_LETTERS_AND_DIGITS = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]+")
# Unlike `eu-west-1`, `FY2024Q1`, `batch2024` and `ann@example.org`.
_RANDOM = re.compile(
    r"(?=\S{8,}$)(?=.*\d)(?=.*[a-z])(?![/.~]).*([a-z]\d+[a-z]{2}|^[^/]*[!#$%^&*]|[a-z\d]{20})",
    re.IGNORECASE,
)

_URL_PASSWORD = re.compile(r"""://[^\s/:@"']*:(?!\d+(?:[/?…]|$))([^\s"']+?)(?:@(?![^\s/"']*@)|…)""")
_URL_TOKEN = re.compile(r"://([\w.-]{16,})@")
_SETTING = re.compile(r"""(?<![\w-])(?=([\w-]{2,40})(?:=|["']: ?["'])([^\s;&"'=][^\s;&"']{3,}))""")
_TOKEN = re.compile(
    r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abpr]-|sk-|sk_live_|hf_|AKIA|eyJ)"
    r"(?=[\w.-]*[A-Za-z\d]{16})[\w.-]+"
    r"|(?<=Bearer )[\w.~+/=-]{12,}"
)
_PLACEHOLDER = re.compile(r"\{.*\}|%(\(\w+\))?s|^\$\w+$")
_HIDDEN = re.compile(r"<|\*+$")

_LOOKUPS = frozenset(
    "getenv Sys.getenv get getOption input readline config open Path readLines read_file".split()
)
_TEXT_FUNCTIONS = frozenset(
    """paste paste0 sprintf glue str_c str_glue format join str int as.character as.integer
    as.numeric strip rstrip trimws upper lower toupper tolower replace sub gsub substr split quote
    quote_plus urlencode URLencode encode decode b64encode b64decode base64encode base64_enc
    charToRaw rawToChar read read_text""".split()
)


def _words(name: str) -> str:
    return " ".join(_NAME_WORD.findall(name)).lower()


def names_a_secret(name: str) -> bool:
    """`name` is a variable, a path such as `cfg["db"]["password"]`, or `$NAME`."""
    words = _words(name)
    is_sure = _SURELY.search(words) or (name[:1] == "$" and _SURELY_IN_ENVIRONMENT.search(words))
    return bool(is_sure) and not _ABOUT_ONE.search(words)


def holds_secrets(column: str) -> bool:
    return bool(_SECRET_COLUMN.match(_words(column)))


def is_secret(name: str, value: str, *, is_named: bool = False) -> bool:
    """Whether the whole value is one. `is_named`: the code names this environment variable."""
    if name.lower() == "pwd" and _FOLDER.match(value):
        return False
    if names_a_secret(name):
        return could_be_secret(value)
    words = _words(name)
    if _ABOUT_ONE.search(words) or _KEY_OF_A_TABLE.search(words) or not could_be_secret(value):
        return False
    if not _PERHAPS.search(words):
        return is_named and bool(_RANDOM.match(value))
    if name[:1] == "$":
        return len(value) >= 6 and not re.fullmatch(r"[a-z]{,7}|[a-z]+(_[a-z]+)+", value)
    # `key` and `token` are everyday variables in data work, so the value must look the part.
    if " " in value:
        return False
    if _LETTERS_AND_DIGITS.search(value):
        return len(value) >= (16 if words == "key" else 8)
    return value.isalpha() and len(value) >= (12 if words.endswith("token") else 24)


def could_be_secret(value: str) -> bool:
    is_path = _FILE.fullmatch(value) or (os.path.isabs(value) and os.path.exists(value))
    return not is_path and value.strip().lower() not in _SWITCHES


def secrets_within(text: str, *, is_code: bool) -> Iterator[tuple[str, str]]:
    """The credentials in a URL, a connection string or a header, each with what it is."""
    found = [("password", password) for password in _URL_PASSWORD.findall(text)]
    found += [("token", token) for token in (*_URL_TOKEN.findall(text), *_TOKEN.findall(text))]
    found += [(key, value) for key, value in _SETTING.findall(text) if is_secret(f"${key}", value)]
    for name, value in found:
        if not (_HIDDEN.match(value) or (is_code and _PLACEHOLDER.search(value))):
            yield name, unquote(value.strip("{}"))


def texts_in(program: Program) -> Iterator[tuple[str, str]]:
    """The strings that are written in the code, each with the name that it is given, if any."""
    for node in walk(program.body):
        match node:
            case Argument(value=Constant(value=str(text)), name=str(name)):
                yield name, text
            case Assignment(targets=(target, *_), value=Constant(value=str(text))):
                yield target.span.text, text
            case Collection(kind="dict"):
                for key, item in zip(node.keys, node.items, strict=True):
                    if key and isinstance(item, Constant) and isinstance(item.value, str):
                        yield key.span.text, item.value
            case Constant(value=str(text)):
                yield "", text


class SecretVariables:
    """The variables that are given a secret, or a value that is computed from one."""

    def __init__(self) -> None:
        self._texts: set[str] = set()
        self._results: set[str] = set()
        """Of any other function: a hash, or a connection, and what that fetches is no secret."""

    def __contains__(self, name: str) -> bool:
        # A step's own expression, as `word[:8]` or `word.upper()`, is captured under its code.
        source = re.match(r"\w+(?=\[[^]]*:|\.\w+\()", name)
        return name in self._results or (source[0] if source else name) in self._texts

    def read(self, program: Program) -> None:
        for node in walk(program.body):
            for target, value in _assigned(node) if isinstance(node, Assignment) else ():
                if _gives_secret(value, self._texts, any_call=False):
                    self._texts.add(target.span.text)
                elif _gives_secret(value, self._texts, any_call=True):
                    self._results.add(target.span.text)


def _assigned(node: Assignment) -> list[tuple[Node, Node]]:
    if isinstance(first := node.targets[0], Collection) and isinstance(node.value, Collection):
        return list(zip(first.items, node.value.items, strict=False))
    return [(target, node.value) for target in node.targets]


def _gives_secret(node: Node, variables: Container[str], *, any_call: bool) -> bool:
    match node:
        case Name():
            return node.id in variables or names_a_secret(node.id)
        case Attribute() | Index():
            text = node.span.text
            prefix = "$" * text.startswith(("os.environ", "environ"))
            return len(text) < 80 and (
                node.owner.span.text in variables or names_a_secret(prefix + text)
            )
        case Call():
            name = called_name(node) or ""
            keys = [each.value for each in node.arguments if isinstance(each.value, Constant)]
            if name in _LOOKUPS and keys:
                return any(names_a_secret(f"${key.value}".removesuffix(".txt")) for key in keys)
            if names_a_secret(name) or not (any_call or name in _TEXT_FUNCTIONS):
                return names_a_secret(name)
            parts = [*node.function.children(), *node.arguments]
        case Pipe():
            calls = [called_name(stage.body) for stage in node.stages]
            parts = [node.head] if any_call or _TEXT_FUNCTIONS.issuperset(calls) else []
        case (
            Argument() | Operator(symbol="+" | "%" | "(" | "or") | Opaque(kind="fstring" | "format")
        ):
            parts = list(node.children())
        case _:
            return False
    return any(_gives_secret(part, variables, any_call=any_call) for part in parts)
