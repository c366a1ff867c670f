# Runs the chunks of a document as knitr does, and the cells of a notebook as Jupyter does.

document <- new.env()

begin_document <- function(header, knitted) {
  document$folder <- if (knitted) getwd()
  # Plots belong in the rendered document, not in Rplots.pdf.
  options(device = function(...) grDevices::pdf(NULL))
  has_params <- grepl("\nparams:", header, fixed = TRUE)
  if (has_params) list(as.call(list(declare_params, header))) else nothing
}

nothing <- list(quote(invisible()))

declare_params <- function(header) {
  declared <- knitr::knit_params(strsplit(header, "\r?\n")[[1L]])
  assign("params", lapply(declared, `[[`, "value"), globalenv())
  invisible()
}

# A statement, since the chunk's `eval` option is the script's own code.
begin_chunk <- function(condition) list(as.call(list(enter_chunk, condition)))

enter_chunk <- function(condition) {
  if (!is.null(document$folder)) {
    root <- if (isNamespaceLoaded("knitr")) knitr::opts_knit$get("root.dir")
    setwd(if (is.null(root)) document$folder else root)
  }
  document$chosen <- if (is.null(condition)) TRUE else eval(parsed(condition), globalenv())
  invisible()
}

in_chunk <- function(statement, position, count, may_fail) {
  chosen <- document$chosen
  if (!if (is.numeric(chosen)) position %in% seq_len(count)[chosen] else isTRUE(chosen)) {
    nothing
  } else if (may_fail) {
    list(as.call(list(attempt, call("quote", statement[[1L]]))))
  } else {
    statement
  }
}

attempt <- function(code) {
  try({
    result <- withVisible(eval(code, globalenv()))
    if (result$visible) print(result$value)
  })
  invisible()
}
