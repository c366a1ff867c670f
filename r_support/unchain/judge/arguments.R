# How a function treats one of its arguments, as its code shows.
#
# timing  "first": it surely evaluates it, under no handler and before it has any effect;
#         "maybe": it may not evaluate it;  "late": it may act first, or wrap it;  "unknown".
# code    It may look at the argument's code.
# frame   It may look into, or change, the environment that it is called from.
# leads   It evaluates it before its other arguments.
treatment <- function(timing, code = FALSE, frame = FALSE, leads = FALSE) {
  list(timing = timing, code = code, frame = frame, leads = leads)
}

UNKNOWN <- treatment("unknown", code = TRUE, frame = TRUE)
TIMINGS <- c("first", "maybe", "late", "unknown")

worst <- function(treatments) {
  if (!length(treatments)) return(UNKNOWN)
  each <- function(field) unlist(lapply(treatments, `[[`, field))
  timing <- TIMINGS[max(match(each("timing"), TIMINGS))]
  treatment(timing, any(each("code")), any(each("frame")), all(each("leads")))
}

# `names` are those of the call's arguments, "" for none, and `position` picks the argument.
# `kind` is "table" if it is one, "formula" if the call's first argument is one, or else "".
treated_by <- function(meanings, names, position, kind = "") {
  worst(lapply(meanings, function(meaning) {
    key <- paste("treats", meaning$key, position, kind, paste(names, collapse = ","))
    once(key, treated_by_one(meaning, names, position, kind), meanwhile = treatment("first"))
  }))
}

treated_by_one <- function(meaning, names, position, kind) {
  inputs <- c(".data", ".tbl", if (!meaning$package %in% c("dplyr", "tidyr")) "data")
  is_first <- identical(position, match("", names)) && !any(names %in% inputs)
  known <- if (is_first && is_in(TAKES_INPUT, meaning)) {
    treatment("first", leads = TRUE)
  } else if (is_in(TAKES_VALUES, meaning) && names[position] != "subset") {
    treatment("first", leads = position == 1)
  } else if (is_in(LABELS, meaning)) {
    treatment("first", code = kind != "table" && names[position] == "", leads = position == 1)
  } else if (is_in(WRAPS, meaning)) {
    treatment("late")
  } else if (is.primitive(definition <- meaning$get())) {
    extracts <- any(vapply(c(`[`, `[[`, `$`, `@`), identical, NA, definition))
    is_strict <- typeof(definition) == "builtin" || (position == 1 && extracts)
    if (is_strict) treatment("first", leads = position == 1) else treatment("maybe", code = TRUE)
  } else {
    return(treated_by_closure(meaning, names, position, kind))
  }
  methods <- own_methods(meaning$name)
  if (length(methods)) known$code <- known$code || treated_by(methods, names, position)$code
  known
}

# The parameter that takes the argument, by R's own matching. NA if the call does not fit.
parameter_for <- function(definition, names, position) {
  arguments <- structure(as.list(seq_along(names)), names = names)
  matched <- tryCatch(
    as.list(match.call(definition, as.call(c(quote(f), arguments)), expand.dots = FALSE))[-1],
    error = function(error) list()
  )
  c(names(Filter(function(given) position %in% unlist(given), matched)), NA)[1]
}

treated_by_closure <- function(meaning, names, position, kind) {
  within <- read_function(meaning)
  parameter <- parameter_for(within$definition, names, position)
  if (is.na(parameter)) return(if (isTRUE(meaning$is_method)) treatment("first") else UNKNOWN)
  within$parameter <- parameter
  within$given_as <- names[position]
  within$kind <- kind
  within$seen <- new.env()
  within$by_methods <- if (dispatches(within) && !isTRUE(meaning$is_method)) {
    dispatch <- within$calls[names(within$calls) %in% c("UseMethod", "standardGeneric")][[1]]
    dispatch <- c(as.list(dispatch), list(NULL, NULL))
    generic <- if (is.character(dispatch[[2]])) dispatch[[2]] else meaning$name
    object <- if (is.null(dispatch[[3]])) within$formals[1] else deparse(dispatch[[3]])[1]
    within$is_dispatched_on <- parameter == object && (parameter != "..." || position == 1)
    class <- if (kind == "formula" || within$is_dispatched_on) kind else ""
    methods <- methods_of(generic, within$definition, class)
    treated_by(lapply(methods, c, is_method = TRUE), names, position, kind)
  }
  timing <- switch(first_event(within$body, within), forced = "first", late = "late", "maybe")
  for (default in if (!within$is_trusted) within$defaults) {
    if (mentions(default, within) && first_event(default, within) == "late") timing <- "late"
  }
  frame <- reaches_caller(within)
  # What is to happen when the caller returns, as with local_options(), needs the very same caller.
  if (frame && any(grepl("^(defer|local_)", names(within$calls)))) timing <- "late"
  # An argument that the code never names is reached in some way that we cannot follow, as in aes().
  is_hidden <- timing != "first" && !isTRUE(meaning$is_method) && !mentions(within$body, within)
  treatment(
    timing,
    code = is_hidden || sees_code(within) || isTRUE(within$by_methods$code),
    frame = frame || isTRUE(within$by_methods$frame),
    leads = is.null(within$seen$other) && (parameter != "..." || position == 1)
  )
}

mentions <- function(code, within) {
  names <- all.names(code)
  within$parameter %in% names ||
    (within$parameter == "..." && any(grepl("^[.][.]([0-9]+|[.]elt)$", names))) ||
    (any(c("eval", "eval.parent") %in% names) && "match.call" %in% names(within$calls))
}

# How the callee treats the argument at `position` of a call inside a function.
passed_on <- function(code, position, within) {
  arguments <- as.list(code)[-1]
  names <- if (is.null(names(arguments))) character(length(arguments)) else names(arguments)
  is_dots <- vapply(arguments, identical, NA, quote(...))
  if (is_dots[position]) names[position] <- within$given_as
  is_itself <- identical(arguments[[position]], as.symbol(within$parameter))
  stays <- !is_dots | seq_along(names) == position
  kind <- if (is_itself && within$kind == "table") "table" else ""
  treated_by(callees(code, within), names[stays], sum(stays[seq_len(position)]), kind)
}

sees_code <- function(within) {
  parameter <- as.symbol(within$parameter)
  sees <- function(code) {
    name <- called(code)
    given <- which(vapply(as.list(code)[-1], identical, NA, parameter))
    if (name %in% CAPTURES) {
      taken <- all.names(if (name == "substitute" && length(code) > 1) code[[2]] else code)
      any(c(within$parameter, "!") %in% taken)
    } else if (name %in% c("call", "call2", "do.call", "exec") && names_capture(code)) {
      TRUE
    } else if (within$parameter == "..." && length(given)) {  # dots carry their code along
      name != "NextMethod" && passed_on(code, given[1], within)$code
    } else {
      name %in% CAPTURES_CALL || identical(code, call("{", call("{", parameter)))
    }
  }
  sees_callers_code <- function(code) {
    inside <- all.names(code)[-1]
    switch(called(code),
      caller_call = TRUE,
      sys.call = , match.call = any(c("-", "sys.parent") %in% inside),
      call = , call2 = , do.call = , exec = names_capture(code),
      called(code) %in% CAPTURES && any(c("substitute", "!", REACHES_CALLER) %in% inside)
    )
  }
  !is.null(Find(sees, within$calls)) || !is.null(Find(sees_callers_code, helpers_calls(within)))
}

names_capture <- function(code) length(code) > 1 && any(as.character(code[[2]]) %in% CAPTURES)

reaches_caller <- function(within) {
  if (within$is_trusted && within$package != "rlang") return(FALSE)
  further <- helpers_calls(within)
  any(names(within$calls) %in% REACHES_CALLER) ||
    any(lengths(further[names(further) %in% REACHES_CALLER]) > 1)
}

# The calls in the functions of its own package that a function calls. Those can look up past it.
helpers_calls <- function(within) once(paste("helpers", within$key), {
  distinct <- if (!within$is_trusted) within$calls[!duplicated(names(within$calls))]
  found <- unlist(lapply(unname(distinct), callees, within), recursive = FALSE)
  helpers <- Filter(function(helper) helper$package == within$package, found)
  unlist(lapply(helpers, function(helper) read_function(helper)$calls), recursive = FALSE)
})
