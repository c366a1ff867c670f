# What happens first when a function's code runs, as far as one of its parameters is concerned:
#
# "forced"  the argument is evaluated;
# "late"    something with an effect may come before that, or it may be evaluated under a handler;
# "leaves"  the function may return without it;
# "fails"   the function stops with an error;
# "none"    none of these, or "forced" on some paths only.
first_event <- function(code, within) {
  if (is.symbol(code)) {
    if (as.character(code) == within$parameter) return("forced")
    if (as.character(code) %in% within$formals) within$seen$other <- TRUE
  }
  if (!is.call(code)) return("none")
  code <- without_pipe(code)
  name <- called(code)
  rest <- parts(code)[-1]
  ends_in_error <- name == "{" && called(code[[length(code)]]) %in% FAILS
  if (name %in% FAILS || (ends_in_error && !"return" %in% all.names(code))) return("fails")
  if (name %in% c(CAPTURES, EVALUATES_NOTHING)) return("none")
  if (name == "if" && identical(code[[2]], call("missing", as.symbol(within$parameter)))) {
    return(in_turn(rest[-(1:2)], within))
  }
  switch(name,
    "{" = , "(" = , "[" = , "[[" = in_turn(rest, within),
    "$" = , "@" = first_event(code[[2]], within),
    ".Internal" = in_turn(parts(code[[2]])[-1], within),
    "if" = , "&&" = , "||" = , "while" = then(
      first_event(code[[2]], within), one_of(c(rest[-1], if (length(rest) == 2) NA), within)
    ),
    "switch" = then(first_event(code[[2]], within), one_of(switch_arms(code), within)),
    "for" = then(first_event(code[[3]], within), one_of(list(code[[4]], NA), within)),
    "repeat" = one_of(list(code[[2]], NA), within),
    "return" = then(in_turn(rest, within), "leaves"),
    "<-" = , "=" = , "<<-" = then(first_event(code[[3]], within), assignment_event(code, within)),
    "UseMethod" = , "standardGeneric" = dispatch_event(within),
    "stopifnot" = in_turn(rest, within),
    call_event(code, within)
  )
}

then <- function(event, following) if (event == "none") following else event

in_turn <- function(codes, within) {
  for (code in codes) if ((event <- first_event(code, within)) != "none") return(event)
  "none"
}

# With NA for the case that none is taken.
switch_arms <- function(code) {
  arms <- parts(code)[-(1:2)]
  has_default <- !is.null(names(arms)) && names(arms)[length(arms)] == ""
  c(Filter(function(arm) !identical(arm, quote(...)), arms), if (!has_default) NA)
}

one_of <- function(arms, within) {
  events <- setdiff(vapply(arms, first_event, "", within), "fails")
  if (length(events) == 1) events else c(intersect(c("late", "leaves"), events), "none")[1]
}

assignment_event <- function(code, within) {
  target <- code[[2]]
  while (is.call(target)) target <- target[[2]]
  if (identical(as.character(target), within$parameter)) {
    if (is.call(code[[2]])) "forced" else "leaves"
  } else {
    # Another parameter may hold an environment, from which the argument reads.
    may_be_shared <- within$is_own && is.call(code[[2]]) && as.character(target) %in% within$formals
    if (may_be_shared || call_acts(code, within)) "late" else "none"
  }
}

dispatch_event <- function(within) {
  if (isTRUE(within$is_dispatched_on)) return("forced")
  within$seen$other <- TRUE
  switch(c(within$by_methods$timing, "unknown")[1], first = "forced", maybe = "leaves", "late")
}

call_event <- function(code, within) {
  if (is.call(code[[1]]) && (event <- first_event(code[[1]], within)) != "none") return(event)
  arguments <- as.list(code)[-1]
  is_about <- vapply(arguments, mentions, NA, within)
  # R's models evaluate their arguments through an altered copy of their own call.
  if (called(code) %in% c("eval", "eval.parent") && "match.call" %in% names(within$calls)) {
    within$seen$other <- TRUE
    return("forced")
  }
  for (position in which(is_about)) {
    callee <- passed_on(code, position, within)
    if (callee$timing %in% c("late", "unknown")) return("late")
    if (!callee$leads && others_event(arguments[!is_about], within) == "late") return("late")
    event <- first_event(arguments[[position]], within)
    if (event == "late" || (event != "none" && callee$timing == "first")) return(event)
  }
  then(others_event(arguments[!is_about], within), if (call_acts(code, within)) "late" else "none")
}

# Any of a call's other arguments may be evaluated first.
others_event <- function(arguments, within) {
  for (argument in parts(arguments)) {
    names <- all.names(argument)
    if (any(names %in% within$formals)) within$seen$other <- TRUE
    if (code_acts(argument, within)) return("late")
    if ("return" %in% names && !"function" %in% names) return("leaves")
  }
  "none"
}
