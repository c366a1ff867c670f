# Answers questions about the functions that a script calls, by reading their code. The script is
# parsed and never evaluated. A request is a line of fields, each an x and then hexadecimal digits.

local({
  folder <- commandArgs(TRUE)[1]
  for (file in c("known.R", "lookup.R", "effects.R", "arguments.R", "order.R")) {
    sys.source(file.path(folder, file), environment())
  }

  decoded <- function(field) {
    if (field == "x") return("")
    starts <- seq_len(nchar(field) %/% 2) * 2
    text <- rawToChar(as.raw(strtoi(substring(field, starts, starts + 1), 16L)))
    `Encoding<-`(text, "UTF-8")
  }
  parsed <- function(text) str2lang(paste0("(", text, "\n)"))[[2]]

  requests <- list(
    attach = function(...) for (package in c(...)) attach_package(package),
    define = function(name, ...) {
      script$values[[name]] <- lapply(c(...), function(text) {
        tryCatch(parsed(text), error = function(error) NA)
      })
      NULL
    },
    acts = function(call) call_acts(parsed(call), list(home = SCRIPT, is_trusted = FALSE)),
    packages = function(callee) {
      sub("^$", ".", vapply(meanings(parsed(callee), SCRIPT), `[[`, "", "package"))
    },
    treats = function(callee, position, kind, ...) {
      found <- meanings(parsed(callee), SCRIPT)
      unlist(treated_by(found, c(...), as.integer(position), kind))
    }
  )

  input <- file("stdin", "r")
  while (length(line <- readLines(input, 1))) {
    fields <- lapply(strsplit(line, " ")[[1]], decoded)
    answer <- tryCatch(do.call(requests[[fields[[1]]]], fields[-1]), error = function(error) NULL)
    # A package may print while it loads.
    cat("\nunwrangle:", answer, "\n")
    flush(stdout())
  }
}, new.env(parent = baseenv()))
