"""Loads and saves, as calls to the helpers that read and write as R's functions do."""

from __future__ import annotations

import ast
import codecs
from collections.abc import Callable, Mapping
from typing import Any

from unwrangle.emit.context import Code, literal
from unwrangle.emit.templates import commas
from unwrangle.emit.verbs.writer import Writer
from unwrangle.plan import functions as fn
from unwrangle.plan.expression import Expression, Field, Fixed, Items
from unwrangle.plan.operation import ROW_NAMES, Compute, Load, Output, Save
from unwrangle.plan.scope import Unreadable
from unwrangle.plan.types import VARIES

_WITHOUT_EFFECT = (
    "function progress show_col_types num_threads lazy altrep verbose showProgress nThread "
    "data.table integer64 fill format_headers compress version ascii skipNul index"
).split()
_READR_KINDS = {
    "c": "character", "i": "integer", "n": "number", "d": "double", "l": "logical", "f": "factor",
    "D": "date", "T": "datetime", "t": "time", "?": "guess", "_": "skip", "-": "skip",
}  # fmt: skip
_CLASSES = {
    "character": "character", "integer": "integer", "integer64": "integer", "numeric": "double",
    "double": "double", "logical": "logical", "factor": "factor", "Date": "date", "IDate": "date",
    "NULL": "skip", None: "guess",
}  # fmt: skip


class _Arguments:
    """Turns R's arguments into a helper's. One that nothing asks for is refused."""

    def __init__(self, operation: Load | Save, writer: Writer) -> None:
        self.function = str(operation.options["function"])
        self.left = {
            name: value if isinstance(value, Expression) else Fixed(value)
            for name, value in operation.options.items()
            if name not in _WITHOUT_EFFECT and value != Items(())
        }
        self.written: dict[str, Code] = {}
        self._writer = writer

    def set(self, **values: object) -> None:
        self.written |= {name: Code(repr(value), value=value) for name, value in values.items()}

    def value_of(self, name: str) -> Any:
        """The constant that one of the helper's parameters has been given."""
        return self.written[name].value if name in self.written else VARIES

    def omit(self, **defaults: object) -> None:
        """Leaves out the helper's parameters that have these values."""
        for name, default in defaults.items():
            if self.value_of(name) == default:
                del self.written[name]

    def hand_on(self, **names: str) -> None:
        """Each of the helper's parameters takes R's argument of the name beside it."""
        for ours, theirs in names.items():
            if theirs in self.left:
                self.written[ours] = self._writer.value(self.left.pop(theirs))

    def constant(self, name: str, default: Any = None) -> Any:
        return self._writer.value(self.left.pop(name)).fixed if name in self.left else default

    def convert(self, ours: str, theirs: str, meaning: Callable[[Any], Any]) -> None:
        if theirs in self.left:
            self.set(**{ours: meaning(self.constant(theirs))})

    def only(self, name: str, *allowed: object) -> None:
        if name in self.left and self.constant(name) not in allowed:
            raise self.refusal(name)

    def refusal(self, name: str) -> Unreadable:
        return Unreadable(f"the argument {name} of {self.function}() is not supported in this form")

    def texts(self) -> list[str]:
        if self.left:
            raise Unreadable(f"the argument {min(self.left)} of {self.function}() is not supported")
        return [f"{name}={text}" for name, text in self.written.items()]


def _described(value: Expression | None) -> tuple[str, list[tuple[Any, Expression]]] | None:
    """The function and the arguments of a call such as `cols(...)`."""
    if not isinstance(value, Items) or value.keys[:1] != (Fixed("function"),):
        return None
    names = [getattr(key, "value", None) for key in value.keys[1:]]
    return getattr(value.items[0], "value", ""), list(zip(names, value.items[1:], strict=True))


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name.removesuffix("-BOM").replace("unknown", "") or "utf-8").name
    except LookupError:
        raise Unreadable(f"the encoding {name} is not known") from None


def _readr_kind(value: Expression, arguments: _Arguments) -> str:
    if isinstance(value, Fixed) and value.value in (*_READR_KINDS, *_READR_KINDS.values()):
        return _READR_KINDS.get(str(value.value), str(value.value))
    function, given = _described(value) or ("", [])
    kind = function.removeprefix("col_")
    formats = [part.value for _, part in given if isinstance(part, Fixed)]
    if kind not in _READR_KINDS.values() or len(given) > (kind in ("date", "datetime", "time")):
        raise arguments.refusal("col_types")
    if len(formats) != len(given) or (kind == "time" and any(formats)):
        raise arguments.refusal("col_types")
    return " ".join([kind, *map(str, filter(None, formats))])


def _readr_types(arguments: _Arguments) -> None:
    value = arguments.left.pop("col_types")
    if isinstance(value, Fixed):
        arguments.set(col_types=[_readr_kind(Fixed(c), arguments) for c in str(value.value)])
        return
    if (described := _described(value)) is None:
        if not (isinstance(value, Items) and value.keys):
            raise arguments.refusal("col_types")
        names = (getattr(key, "value", None) for key in value.keys)
        described = "cols", list(zip(names, value.items, strict=True))
    kinds = [(name, _readr_kind(part, arguments)) for name, part in described[1]]
    named = {name: kind for name, kind in kinds if name}
    if default := named.pop(".default", "skip" if described[0] == "cols_only" else None):
        arguments.set(other_types=default)
    if chosen := named or [kind for name, kind in kinds if not name]:
        arguments.set(col_types=chosen)


def _classes(arguments: _Arguments) -> None:
    def kind(name: Any) -> str:
        if name not in _CLASSES:
            raise arguments.refusal("colClasses")
        return _CLASSES[name]

    if described := _described(arguments.left.get("colClasses")):
        kinds: dict[str, str] = {}
        for name, columns in described[1]:
            arguments.left["colClasses"] = columns
            named = arguments.constant("colClasses")
            named = named if isinstance(named, list) else [named]
            if not all(isinstance(column, str) for column in named):
                raise arguments.refusal("colClasses")
            kinds |= dict.fromkeys(named, kind(name))
        arguments.set(col_types=kinds)
    elif isinstance(given := arguments.constant("colClasses"), dict):
        arguments.set(col_types={column: kind(name) for column, name in given.items()})
    elif given is not None:
        arguments.set(col_types=list(map(kind, given)) if isinstance(given, list) else kind(given))


def _readr(arguments: _Arguments) -> str:
    presets: Mapping[str, dict[str, Any]] = {
        "read_csv2": {"sep": ";", "decimal": ","},
        "read_tsv": {"sep": "\t"},
        "read_table": {"sep": "", "na": "NA"},
        "read_delim": {"sep": None, "trim_ws": False},
        "vroom": {"sep": None, "guess_max": 100},
    }
    arguments.set(**presets.get(arguments.function, {}))
    same = "col_names na trim_ws n_max guess_max skip quote comment".split()
    arguments.hand_on(sep="delim", skip_blank_lines="skip_empty_rows", **{n: n for n in same})
    arguments.only("escape_double", True, False)
    arguments.only("escape_backslash", False)
    arguments.only("name_repair", "unique", "unique_quiet")
    if "col_types" in arguments.left:
        _readr_types(arguments)
    if described := _described(arguments.left.get("locale")):
        del arguments.left["locale"]
        arguments.left |= {f"locale({name})": value for name, value in described[1]}
        arguments.convert("encoding", "locale(encoding)", _encoding)
        arguments.hand_on(decimal="locale(decimal_mark)")
        is_comma = arguments.value_of("decimal") == ","
        arguments.only("locale(grouping_mark)", "." if is_comma else ",")
        arguments.only("locale(tz)", "UTC")
    return "read_delimited"


def _like_base(arguments: _Arguments) -> None:
    arguments.hand_on(
        sep="sep", header="header", col_names="col.names", na="na.strings", trim_ws="strip.white",
        check_names="check.names", factors="stringsAsFactors", n_max="nrows", decimal="dec",
        skip="skip", skip_blank_lines="blank.lines.skip",
    )  # fmt: skip
    arguments.convert("quote", "quote", lambda marks: "".join(sorted(marks)))
    arguments.convert("encoding", "encoding", _encoding)
    _classes(arguments)


def _base(arguments: _Arguments) -> str:
    presets: Mapping[str, dict[str, Any]] = {
        "read.csv2": {"sep": ";", "decimal": ","},
        "read.delim": {"sep": "\t"},
        "read.delim2": {"sep": "\t", "decimal": ","},
        "read.table": {"sep": "", "header": None, "quote": "\"'", "comment": "#"},
    }
    arguments.set(**presets.get(arguments.function, {}))
    _like_base(arguments)
    arguments.hand_on(comment="comment.char", row_names="row.names")
    arguments.convert("encoding", "fileEncoding", _encoding)
    if not isinstance(keeps_text := arguments.constant("as.is", True), bool):
        raise arguments.refusal("as.is")
    if not keeps_text:
        arguments.set(factors=True)
    arguments.omit(header=True, factors=False, sep=",")
    return "read_table"


def _fread(arguments: _Arguments) -> str:
    _like_base(arguments)
    arguments.hand_on(select="select", drop="drop", keep_zeros="keepLeadingZeros")
    arguments.only("logical01", False)
    arguments.only("tz", "UTC")
    arguments.omit(**dict.fromkeys(arguments.written, "auto"))
    return "fread"


def _excel(arguments: _Arguments) -> str:
    arguments.hand_on(**{n: n for n in "sheet col_names na trim_ws skip n_max guess_max".split()})
    arguments.only(".name_repair", "unique", "unique_quiet")
    arguments.convert("col_types", "col_types", lambda kinds: kinds)
    kinds = arguments.value_of("col_types")
    if kinds == "list" or (isinstance(kinds, list) and "list" in kinds):
        raise arguments.refusal("col_types")
    if described := _described(arguments.left.get("range")):
        arguments.left["range"] = Items(tuple(part for _, part in described[1]))
        ends = arguments.constant("range")
        if described[0] == "cell_rows" and None not in ends:
            arguments.set(range=f"{min(ends):.0f}:{max(ends):.0f}")
        elif described[0] == "cell_cols" and len(ends) == 1 and ":" in str(ends[0]):
            arguments.set(range=ends[0])
        else:
            raise arguments.refusal("range")
    arguments.hand_on(range="range")
    return "read_excel"


def _path(path: Expression | None, writer: Writer) -> Code:
    if described := _described(path):
        path = fn.join_text(described[1][0][1], "\n")
    code = literal("") if path is None else writer.value(path)
    if code.shape != "scalar" or code.type not in ("text", "other"):
        raise Unreadable("a file must be named by one text")
    return code


def parquet_for(path: Code) -> str:
    from unwrangle.emit.runtime.files_writing import parquet_path

    return repr(parquet_path(path.value)) if path.is_fixed else f"parquet_path({path})"


def load(operation: Load, writer: Writer) -> str:
    arguments = _Arguments(operation, writer)
    function, source = arguments.function, operation.path
    if "text" in arguments.left:
        source = fn.join_text(arguments.left.pop("text"), "\n")
    path = _path(source, writer)
    text = parquet_for(path) if operation.format == "rds" else path
    if operation.format in ("rds", "parquet"):
        helper = "read_parquet"
    elif operation.format == "excel":
        helper = _excel(arguments)
    elif operation.format != "delimited":
        raise Unreadable(f"{function}() reads a kind of file that is not supported")
    else:
        helper = (_fread if function == "fread" else _base if "." in function else _readr)(
            arguments
        )
    return f"{helper}({commas([text, *arguments.texts()])})"


def _write_base(arguments: _Arguments) -> str:
    if arguments.function == "write.table":
        arguments.set(sep=" ", corner=False, escape="\\")
        arguments.hand_on(sep="sep", decimal="dec", append="append")
        arguments.convert("escape", "qmethod", lambda way: '"' if way == "double" else "\\")
        if (header := arguments.constant("col.names", True)) is None:
            del arguments.written["corner"]
        elif header is False:
            arguments.set(col_names=False)
        elif header is not True:
            raise arguments.refusal("col.names")
    elif arguments.function == "write.csv2":
        arguments.set(sep=";", decimal=",")
    # write.csv warns of these and does as it would without them.
    for name in ("sep", "dec", "append", "qmethod", "col.names"):
        arguments.left.pop(name, None)
    arguments.hand_on(row_names="row.names", quote="quote", na="na", eol="eol")
    for ours, theirs in (("row_names", "row.names"), ("quote", "quote")):
        if ours in arguments.written and arguments.written[ours].shape == "list":
            raise arguments.refusal(theirs)
    arguments.only("fileEncoding", "", "UTF-8", "utf-8", "utf8")
    return "write_table"


def _write_readr(arguments: _Arguments) -> str:
    presets: Mapping[str, dict[str, Any]] = {
        "write_csv2": {"sep": ";", "decimal": ","},
        "write_tsv": {"sep": "\t", "quote": "none"},
        "write_delim": {"sep": " "},
        "write_excel_csv": {"quote": "all", "bom": True},
    }
    arguments.set(**presets.get(arguments.function, {}))
    arguments.hand_on(sep="delim", **{n: n for n in "na append col_names quote eol".split()})
    arguments.only("escape", "double")
    return "write_delimited"


def _fwrite(arguments: _Arguments) -> str:
    same = "sep na append quote eol".split()
    arguments.hand_on(col_names="col.names", decimal="dec", **{name: name for name in same})
    for name, allowed in (("row.names", False), ("logical01", False), ("dateTimeAs", "ISO")):
        arguments.only(name, allowed)
    arguments.omit(**dict.fromkeys(arguments.written, "auto"))
    return "fwrite"


def save(operation: Save, writer: Writer) -> str:
    arguments, schema, table = _Arguments(operation, writer), writer.schema, writer.frame.code
    function, path = arguments.function, _path(operation.path, writer)
    text = parquet_for(path) if operation.format == "rds" else path
    if operation.format in ("rds", "parquet"):
        helper = "write_parquet"
    elif operation.format == "excel":
        helper = "write_excel"
        arguments.hand_on(col_names="col_names")
    elif "." in function:
        helper = _write_base(arguments)
    else:
        helper = (_fwrite if function == "fwrite" else _write_readr)(arguments)
        if times := [name for name, type in schema.columns.items() if type == "datetime"]:
            arguments.set(times=times)
    spans = [name for name, type in schema.columns.items() if type == "duration"]
    if spans and helper != "write_parquet":
        numbers = (Output(name, fn.to_number(Field(name))) for name in spans)
        table = writer.code_after(Compute(tuple(numbers)))
    if schema.index and helper not in ("write_table", "write_parquet"):
        table = Code(f"{table}.drop(columns={ROW_NAMES!r})")
    if isinstance(table.node, ast.Name):
        return f"{helper}({commas([table, text, *arguments.texts()])})"
    return str(table) + writer.helper(helper, text, *arguments.texts())
