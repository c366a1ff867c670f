# Prints the value of each line of standard input, or "error".

matched <- function(definition, call) {
  body(definition) <- quote(environment())
  frame <- eval(call, list(f = definition, a = "a", b = "b", c = "c"))
  value_of <- function(name) {
    tryCatch(get(name, frame, inherits = FALSE), error = function(e) "-")
  }
  dots <- if ("..." %in% names(formals(definition))) {
    as.list(evalq(substitute(list(...)), frame))[-1]
  }
  passed <- paste0(names(dots), "=", dots)
  paste(c(sapply(c("size", "sep", "s"), value_of), passed[!endsWith(passed, "=")]), collapse = " ")
}

for (line in readLines("stdin")) {
  writeLines(tryCatch(eval(str2lang(line)), error = function(e) "error"))
}
