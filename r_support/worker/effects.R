# Finds out, without running it, whether code does nothing but give a value.

# A function with one of these parameters may be given a function by its name.
takes_function_by_name <- c("FUN", "what", "f", ".f", ".fn", ".fns", ".funs", "fun.aggregate")

# What in the code may have an effect, as a name, or NULL. `harmless` names the library functions
# that have none, and `columns` the symbols that are no variables. The script's own functions are
# judged by their code.
first_effect <- function(code, scope, harmless, columns) {
  seen <- list()
  found <- NULL

  is_new <- function(value) {
    new <- !any(vapply(seen, identical, NA, value))
    if (new) seen[[length(seen) + 1L]] <<- value
    new
  }

  judge_value <- function(value, name, scope, by_name) {
    if (is_own(value)) {
      definition <- call("function", formals(value), without_taps(body(value)))
      if (is_new(value)) judge(definition, environment(value))
    } else if (is.function(value)) {
      if (!name %in% harmless) found <<- c(found, name)
    } else if (is.language(value)) {
      if (is_new(value)) judge(without_taps(value), scope, by_name = by_name)
    } else if (is.list(value) && !is.data.frame(value)) {
      for (i in seq_along(value)) {
        if (!is_empty(value, i)) judge_value(.subset2(value, i), name, scope, by_name)
      }
    } else if (is.character(value) && by_name && length(value) <= 10L) {
      for (each in setdiff(value, columns)) {
        fn <- Find(is.function, bindings_of(each, scope))
        judge_value(fn, each, scope, FALSE)
      }
    }
  }

  judge_name <- function(name, scope, locals, by_name) {
    if (name %in% locals) {
      return()
    }
    for (value in bindings_of(name, scope)) {
      if (!name %in% columns || is_own(value) || is.language(value)) {
        judge_value(value, name, scope, by_name)
      }
      if (!identical(value, as.name(name))) break # `f(x = x)` hands on an outer variable
    }
  }

  judge_call <- function(code, scope, locals) {
    head <- code[[1L]]
    symbol <- if (is_qualified(head)) head[[3L]] else head
    name <- if (is.name(symbol)) as.character(symbol)
    fn <- NULL
    if (is.null(name)) {
      is_literal <- calls(head, c("(", "function", "Negate"))
      if (is_literal) judge(head, scope, locals) else found <<- c(found, deparse(head)[1L])
    } else if (is_qualified(head)) {
      if (!name %in% harmless && !only_prints(code, name)) found <<- c(found, deparse(head))
    } else {
      values <- bindings_of(name, scope)
      fn <- Find(is.function, values)
      for (promised in Filter(is.language, values)) judge_value(promised, name, scope, FALSE)
      # A function that is a parameter was judged where it was passed.
      if (!name %in% locals && !only_prints(code, name)) {
        judge_value(if (is.null(fn)) identity else fn, name, scope, FALSE)
      }
    }
    parts <- as.list(code)[-1L]
    if (any(name == c("$", "@"))) parts <- parts[1L]
    if (any(name == c("glue", "str_glue"))) parts <- c(parts, glued_code(parts))
    by_name <- any(name == c("get", "match.fun")) ||
      is.function(fn) && any(names(formals(fn)) %in% takes_function_by_name)
    for (i in seq_along(parts)) if (!is_empty(parts, i)) judge(parts[[i]], scope, locals, by_name)
  }

  judge <- function(code, scope, locals = NULL, by_name = FALSE) {
    if (is.name(code)) {
      judge_name(as.character(code), scope, locals, by_name)
    } else if (!is.call(code)) {
      judge_value(code, "a function", scope, by_name)
    } else if (is_qualified(code)) {
      is_data <- !as.character(code[[3L]]) %in% getNamespaceExports(as.character(code[[2L]]))
      if (!is_data && !as.character(code[[3L]]) %in% harmless) found <<- c(found, deparse(code))
    } else if (calls(code, "function")) {
      inner <- c(locals, names(code[[2L]]), assigned_names(code[[3L]]))
      parts <- c(as.list(code[[2L]]), list(code[[3L]]))
      for (i in seq_along(parts)) if (!is_empty(parts, i)) judge(parts[[i]], scope, inner)
    } else {
      judge_call(code, scope, locals)
    }
  }

  # Code that cannot be judged is not known to be harmless.
  tryCatch(judge(code, scope, assigned_names(code)), error = function(e) found <<- c(found, "eval"))
  found[1L]
}

is_own <- function(value) typeof(value) == "closure" && !isNamespace(topenv(environment(value)))

calls <- function(code, names) {
  is.call(code) && is.name(code[[1L]]) && as.character(code[[1L]]) %in% names
}

is_qualified <- function(code) calls(code, c("::", ":::"))

is_empty <- function(items, i) identical(.subset2(items, i), quote(expr = ))

only_prints <- function(code, name) {
  name == "cat" && !"file" %in% names(code) && !"..." %in% as.character(code) ||
    name == "writeLines" && length(code) == 2L
}

assigned_names <- function(code) {
  if (!is.call(code) || calls(code, "function")) {
    return(NULL)
  }
  parts <- as.list(code)
  assigns <- calls(code, c("<-", "=", "for")) && is.name(parts[[2L]])
  c(if (assigns) as.character(parts[[2L]]), unlist(lapply(Filter(is.call, parts), assigned_names)))
}

glued_code <- function(parts) {
  text <- unlist(Filter(is.character, parts))
  pieces <- unlist(regmatches(text, gregexpr("(?<=\\{)[^{}]+(?=\\})", text, perl = TRUE)))
  lapply(pieces, function(piece) tryCatch(str2lang(piece), error = function(e) NULL))
}

# Each value of a name, innermost first. An argument gives its code, which must not be run.
bindings_of <- function(name, scope) {
  values <- list()
  can_be_name <- !is.na(name) && nchar(name, "bytes") %in% 1:255
  while (can_be_name && !identical(scope, emptyenv())) {
    if (exists(name, scope, inherits = FALSE)) {
      values <- c(values, if (bindingIsActive(name, scope)) {
        list(activeBindingFunction(name, scope))
      } else if (identical(topenv(scope, NULL), scope)) {
        mget(name, scope)
      } else {
        as.list(do.call(substitute, list(call("list", as.name(name)), scope)))[-1L]
      })
    }
    scope <- parent.env(scope)
  }
  values[!vapply(seq_along(values), is_empty, NA, items = values)]
}
