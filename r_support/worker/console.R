# What happens around the script's statements.

# The first statement. A handler for errors that nothing catches can only be set at top level.
opening <- function() {
  reg.finalizer(parent.env(environment()), function(ours) .External2(finished), onexit = TRUE)
  handling <- call("globalCallingHandlers", error = noting_error, warning = untapping_warning)
  list(call("invisible", handling))
}

noting_error <- function(error) {
  # There is no room to look. Builtins take none, and console.py reads the message at the end.
  if (.Internal(inherits(error, "stackOverflowError", FALSE))) {
    return()
  }
  call <- conditionCall(error)
  # R is about to print this very object.
  if (shows_taps(call)) .External2(replace_parts, call, without_taps(call))
  calls <- c(list(call), rev(as.list(sys.calls())))
  .External2(failed, error, calls[vapply(calls, is.call, NA)])
}

untapping_warning <- function(warning) {
  if (shows_taps(conditionCall(warning)) && !is.null(findRestart("muffleWarning"))) {
    warning$call <- without_taps(conditionCall(warning))
    warning(warning)
    invokeRestart("muffleWarning")
  }
}

shows_taps <- function(call) {
  is.call(call) && callee_of(call) %in% c(syntax, recallers) && !identical(call, without_taps(call))
}

error_text <- function(error) {
  call <- conditionCall(error)
  where <- if (is.call(call)) deparse(call, nlines = 1L)
  if (!length(where) || where == "eval(ei, envir)") {
    return(paste("Error:", conditionMessage(error)))
  }
  if (inherits(error, "rlang_error")) {
    return(sprintf("Error in `%s()`:\n%s", callee_of(call), conditionMessage(error)))
  }
  paste0("Error in ", trimws(where), ": ", conditionMessage(error))
}

first_lines <- function(calls) {
  vapply(calls, function(call) deparse(call, width.cutoff = 500L, nlines = 1L), "")
}

failing <- function(message) list(call("stop", message, call. = FALSE))

prompts <- function() c(getOption("prompt"), getOption("continue"))
