"""How R functions evaluate their arguments, as far as that decides whether a pipe can be split.

A function that is named nowhere here, and that the script does not define, counts as strict.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal

from unwrangle.core.syntax import (
    Argument,
    Assignment,
    Attribute,
    Block,
    Branch,
    Call,
    Function,
    Index,
    Loop,
    Name,
    Node,
    Operator,
    Pipe,
    Program,
    bare,
    walk,
)
from unwrangle.r_support.callees import named

# These run an argument later, more than once, or under a handler, but among the caller's variables.
WRAPPERS = named("""
    tryCatch try try_fetch suppressWarnings suppressMessages suppressPackageStartupMessages local
    withCallingHandlers system.time capture.output replicate withVisible on.exit switch isolate
    reactive eventReactive observe observeEvent test_that delayedAssign future defer catch_cnd
    withRestarts allowInterrupts suspendInterrupts
""")
_WRAPS = re.compile(r"with_(?!tz$|groups$|order$)|(with|render|suppress)[A-Z]")
# These make such a wrapper out of another function.
_ADVERBS = named("safely possibly quietly insistently slowly auto_browse failwith")
# These may leave an argument unevaluated, or show its code.
CONDITIONAL = named("""
    ifelse stopifnot assert_that expect_error expect_warning expect_message expect_snapshot
    expect_output expect_silent microbenchmark mark get0 getOption missing safely possibly
""")
QUOTING = named("""
    quote bquote substitute expression expr exprs quo quos enquo enexpr ensym alist aes aes_ vars
    funs all_vars any_vars deparse evalq curve join_by formula tar_target
""")
# All arguments but the first are evaluated among the first one's columns.
FILTERING = named("filter subset arrange slice slice_max slice_min top_n with within order_by")
MASKING = FILTERING | named("""
    mutate transmute summarise summarize reframe group_by count add_count tally distinct select
    rename relocate pull transform do add_row add_column complete expand nest_by rowwise ddply
    pivot_longer pivot_wider gather spread drop_na fill unite separate tabyl glue_data across
    mutate_at mutate_if mutate_all summarise_at summarise_if summarise_all filter_at step_mutate
""")
SELF_MASKING = named("tibble tribble data_frame lst crossing expand_grid")
# These keep the code of an argument: as a label, in a printed call, or to assign to it.
RECORDING = named("""
    lm glm nls aov anova loess lmer glmer lme gam rlm polr multinom coxph survfit rpart prcomp
    princomp factanal randomForest hclust dist density acf ecdf arima xtabs table
    hist plot qplot setDT setDF save View skim skim_without_charts lm_robust feols felm plm
    ivreg svydesign smooth.spline boot train by ftable mosaicplot pacf ccf spectrum stl HoltWinters
    auto.arima ets CrossTable freq descr dfSummary glmnet cv.glmnet agnes pam roc svm lda
""")
# These name a column after an argument that is no table and has no name.
LABELLING = named("""
    data.frame as.data.frame tibble data.table as.data.table cbind rbind lst data_frame
""")
# These act on the frame from which they are called, which in a magrittr pipe is not the script's.
FRAME_BOUND = named("""
    return assign environment parent.frame sys.call sys.function eval eval.parent rm load source
    attach list2env
""")
SEES_VARIABLES = named("ls objects save.image ls.str")
# These see the variables too, if they are given the script's own environment.
LISTING = SEES_VARIABLES | named("as.list as.list.environment eapply names length env_names")
MAKING_TABLES = (MASKING - {"with", "pull", "glue_data", "across"}) | named("""
    data.frame as.data.frame tibble tribble as_tibble data.table as.data.table fread merge ungroup
    bind_rows bind_cols aggregate clean_names melt dcast unnest slice_head slice_tail sample_n
""")
_MAKES_TABLE = re.compile(r"^read[._](csv|tsv|table|delim|excel|xls)|_join$|^map2?_df")
_TAKES_LAMBDA = re.compile(r"^(p|i|group_)?(map|walk|modify)2?(_\w+)?$|^(keep|discard|reduce)$")
_CHANGES_TABLE = re.compile(r"^set(DT|DF|names|key|keyv|order|orderv|colorder|attr|nafill|index)?$")
_ACTS = re.compile(
    r"^(print|cat|message|warning|stop|str|glimpse|assign|library|require|source|readline|"
    r"readLines|scan|sink|set\.seed|sample(_n|_frac|\.int)?|slice_sample|r(unif|norm|binom|pois|exp)|"
    r"write.*|fwrite|save.*|file\.(copy|remove|rename)|unlink|setwd|options|plot|Sys\..*)$"
)

Touch = Literal["touches", "acts", "neither"]


def function_name(node: Node) -> str:
    """The function that a call, or a stage without parentheses, names."""
    node = node.function if isinstance(node, Call) else node
    return node.id if isinstance(node, Name) else ""


def as_call(node: Operator) -> Call:
    arguments = tuple(Argument(operand.span, operand) for operand in node.operands)
    return Call(node.span, Name(node.span, node.symbol), arguments)


def takes_lambda(name: str) -> bool:
    return bool(_TAKES_LAMBDA.match(name))


def records(name: str) -> bool:
    return name in RECORDING or name.endswith(".test")


def changes_table(node: Node) -> bool:
    """Whether this very node changes something that other code can see."""
    if isinstance(node, Assignment):
        return node.operator in ("<<-", "->>")
    if isinstance(node, Index):
        return any(_is_update(argument.value) for argument in node.arguments)
    return isinstance(node, Call) and bool(_CHANGES_TABLE.match(function_name(node)))


class Definitions:
    """What a script assigns to its names."""

    def __init__(self, programs: Sequence[Program]) -> None:
        self.values: dict[str, list[Node]] = {}
        self.parameters: set[str] = set()
        self._acts: dict[Node, bool] = {}
        for node in (node for program in programs for node in walk(program.body)):
            if isinstance(node, Assignment) and isinstance(target := node.targets[0], Name):
                self.values.setdefault(target.id, []).append(bare(node.value))
            elif isinstance(node, Function):
                self.parameters.update(p.name for p in node.parameters if p.name)
            elif isinstance(node, Loop) and isinstance(node.target, Name):
                self.parameters.add(node.target.id)

    def __contains__(self, name: str) -> bool:
        return name in self.values or name in self.parameters

    def functions(self, called: Node) -> list[Function]:
        """The script's own definitions of what a call or a stage calls."""
        return [node for node in self._meanings(called) if isinstance(node, Function)]

    def is_wrapper(self, called: Node) -> bool:
        """Whether it is one of the `WRAPPERS`, by whatever name, or made by an adverb."""
        return any(
            name in _ADVERBS if isinstance(node, Call) else name in WRAPPERS or _WRAPS.match(name)
            for node in self._meanings(called)
            if (name := function_name(node)) not in self.values
        )

    def _meanings(self, called: Node) -> list[Node]:
        """The function as it is written, and all that the script assigns to it through aliases."""
        found = [bare(called.function if isinstance(called, Call) else called)]
        followed = set()
        for node in found:
            if isinstance(node, Name) and node.id not in followed:
                followed.add(node.id)
                found += self.values.get(node.id, [])
        return found

    def is_table(self, node: Node, depth: int = 3) -> bool:
        node = bare(node)
        if isinstance(node, Pipe):
            node = node.stages[-1].body
        elif isinstance(node, Name) and node.id in self.values:
            return depth > 0 and all(self.is_table(v, depth - 1) for v in self.values[node.id])
        name = function_name(node)
        return name in MAKING_TABLES or bool(_MAKES_TABLE.search(name))

    def acts(self, node: Node) -> bool:
        """Whether evaluating this may print, draw a random number, assign or touch a file."""
        if node not in self._acts:
            self._acts[node] = False  # for functions that call themselves
            self._acts[node] = any(map(self.acts_itself, walk(node)))
        return self._acts[node]

    def acts_itself(self, node: Node) -> bool:
        if isinstance(node, Pipe):
            return any(self._call_acts(stage.body) for stage in node.stages)
        if isinstance(node, Operator) and node.symbol in self.values:
            return self._call_acts(as_call(node))
        return changes_table(node) or (isinstance(node, Call) and self._call_acts(node))

    def _call_acts(self, call: Node) -> bool:
        own = self.functions(call)
        if own:
            return any(self.acts(function.body) for function in own)
        # `lapply(files, load_one)` does what `load_one` does.
        given = (argument.value for argument in getattr(call, "arguments", ()))
        handed = (f for value in given if isinstance(value, Name) for f in self.functions(value))
        return bool(_ACTS.match(function_name(call))) or any(self.acts(f.body) for f in handed)

    def is_lazy_in(self, call: Node, arguments: Sequence[Argument], argument: Argument) -> bool:
        """Whether an own function may act, or return, before it evaluates this argument."""
        for function in self.functions(call):
            parameter = _parameter_for(function, arguments, argument)
            if _quotes(function, parameter) or self._first(function.body, parameter) != "touches":
                return True
        return False

    def _first(self, node: Node, parameter: str, depth: int = 4) -> Touch:
        """What happens first when the node is evaluated."""
        if isinstance(node, Name):
            return "touches" if node.id == parameter else "neither"
        if isinstance(node, Function):
            return "neither"
        for part in self._surely_evaluated(node, depth):
            if (
                first := self._first(part, parameter, depth - isinstance(part, Block))
            ) != "neither":
                return first
        if isinstance(node, Branch) and node.otherwise:
            arms = {self._first(arm, parameter, depth) for arm in (node.then, node.otherwise)}
            if arms == {"touches"}:
                return "touches"
        leaves = any(function_name(n) == "return" for n in walk(node) if isinstance(n, Call))
        return "acts" if leaves or self.acts(node) else "neither"

    def _surely_evaluated(self, node: Node, depth: int) -> Iterator[Node]:
        if isinstance(node, Call):
            name = function_name(node)
            if name in CONDITIONAL or name in QUOTING or self.is_wrapper(node):
                arguments = node.arguments[: name in ("switch", "ifelse", "stopifnot")]
            else:
                arguments = node.arguments[:1] if name in MASKING else node.arguments
            for argument in arguments if depth > 0 else ():
                if all(
                    self._first(f.body, _parameter_for(f, node.arguments, argument), depth - 1)
                    == "touches"
                    for f in self.functions(node)
                ):
                    yield argument
        elif isinstance(node, Pipe):
            if not any(self._is_lazy_stage(stage.body) for stage in node.stages):
                yield node.head
        elif isinstance(node, Branch):
            yield node.test
        elif isinstance(node, Loop):
            yield from filter(None, [node.over])
        elif isinstance(node, Operator) and node.symbol in ("&&", "||", "%||%", "~"):
            yield from node.operands[: node.symbol != "~"]
        elif isinstance(node, Operator) and node.symbol in self.values:
            yield from self._surely_evaluated(as_call(node), depth)
        elif isinstance(node, Assignment):
            yield node.value
            yield from (t for t in node.targets if isinstance(t, Attribute | Index | Call))
        else:
            yield from node.children()

    def _is_lazy_stage(self, body: Node) -> bool:
        own = self.functions(body)
        return self.is_wrapper(body) or any(self.acts(f.body) for f in own)


def _is_update(node: Node | None) -> bool:
    if isinstance(node, Operator):
        return node.symbol == ":="
    return isinstance(node, Call) and function_name(node) in (":=", "let")


def _parameter_for(function: Function, arguments: Sequence[Argument], argument: Argument) -> str:
    names = [parameter.name or "" for parameter in function.parameters]
    before_dots = list(takewhile("...".__ne__, names))

    def matched(given: str) -> str:
        abbreviated = (name for name in before_dots if name.startswith(given))
        return given if given in names else next(abbreviated, "...")

    if argument.name:
        return matched(argument.name)
    taken = {matched(other.name) for other in arguments if other.name} - {"..."}
    free = [name for name in names if name not in taken]
    place = [other for other in arguments if not other.name].index(argument)
    return free[place] if place < len(free) and "..." not in free[:place] else "..."


def _quotes(function: Function, parameter: str) -> bool:
    for call in (node for node in walk(function.body) if isinstance(node, Call)):
        name = function_name(call)
        if name in ("match.call", "sys.call"):
            return True
        if name in ("substitute", "enquo", "enexpr", "ensym", "caller_arg") and any(
            isinstance(node, Name) and node.id == parameter for node in walk(call)
        ):
            return True
    return False
