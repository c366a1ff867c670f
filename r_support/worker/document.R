# Runs the code of a chunk or a cell, statement by statement. See document.py for the other side.

document <- new.env()

has_knitr <- function() nzchar(system.file(package = "knitr"))

as_statement <- function(name, ...) list(call("invisible", as.call(list(get(name), ...))))

# `on_error` is as in the evaluate package: 0 goes on, 1 leaves the chunk, 2 ends the run.
# Gives whether the last statement went well.
run_code <- function(lines, labels, envir, on_error = 2L, show = print_value) {
  attempt <- function(code) {
    if (on_error < 2L) return(!inherits(try(code), "try-error"))
    code
    TRUE
  }
  fault <- .External2(code_begins, lines, labels, as.character(on_error < 2L))
  if (!is.null(fault)) attempt(stop(fault, call. = FALSE))
  went_well <- TRUE
  while (!is.null(statement <- .External2(next_statement, as.character(!went_well)))) {
    ei <- statement[[1L]]
    went_well <- attempt(withCallingHandlers(warning = warn_at_once, {
      result <- withVisible(eval(ei, envir))
      show(result, envir)
    }))
    if (!went_well && on_error == 1L) break
  }
  flush(stdout())
  went_well
}

print_value <- function(result, envir) {
  # data.table cannot see from here that this stands for R's own printing, which `:=` turns off.
  is_quiet <- inherits(result$value, "data.table") && isNamespaceLoaded("data.table") &&
    !data.table::shouldPrint(result$value)
  if (result$visible && !is_quiet) eval(quote(base::print(x)), list(x = result$value), envir)
}

# R would hold every warning back until the whole document is done.
warn_at_once <- function(warning) {
  if (getOption("warn") %in% 0:1 && !is.null(findRestart("muffleWarning"))) {
    call <- without_taps(conditionCall(warning))
    where <- if (is.call(call)) deparse(call, nlines = 1L)
    where <- if (length(where) && where != "eval(ei, envir)") paste(" in", trimws(where))
    cat("Warning", where, ": ", conditionMessage(warning), "\n", sep = "", file = stderr())
    invokeRestart("muffleWarning")
  }
}

run_python <- function(lines, labels, may_fail) {
  flush(stdout())
  .External2(python_turn, lines, labels, as.character(may_fail))
}

# What follows runs notebooks, and plain documents where R has no knitr.

begin_listed <- function(returns_home) {
  document$folder <- if (returns_home) getwd()
  # Plots belong in the rendered document, not in Rplots.pdf.
  options(device = function(...) grDevices::pdf(NULL))
}

run_listed <- function(condition, language, may_fail, obstacle) {
  if (!is.null(document$folder)) setwd(document$folder)
  chosen <- if (is.null(condition)) TRUE else unname(eval(parsed(condition), globalenv()))
  if (isFALSE(chosen)) return()
  if (!isTRUE(chosen)) obstacle <- "its option `eval` is neither true nor false"
  if (!is.null(obstacle)) needs_knitr(obstacle)
  if (language == "python") return(run_python("", "", may_fail))
  # Jupyter leaves a cell at its error, and knitr goes on within the chunk.
  run_code("", "", globalenv(), if (!may_fail) 2L else if (is.null(document$folder)) 1L else 0L)
}

needs_knitr <- function(why) {
  stop(
    "this needs knitr, since ", why, ". Install it in this R: install.packages(\"knitr\")",
    call. = FALSE
  )
}
