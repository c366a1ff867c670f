# Whether code may do more than compute a value.

# Without the empty arguments, as in `x[, 1]`.
parts <- function(code) {
  code <- as.list(code)
  code[!vapply(code, identical, NA, quote(expr = ))]
}

# A function's body and defaults, and the names that are its own variables.
read_function <- function(meaning) once(paste("read", meaning$key), {
  definition <- meaning$get()
  formals <- as.list(formals(definition))
  # Packages quote their arguments' code in errors all the time, by rlang's convention through
  # parameters of these names. That is passed over, though not in the script's own functions.
  is_own <- meaning$package == ""
  defaults <- parts(formals[is_own | !grepl("(^|[._])(arg|call)$", names(formals))])
  code <- c(defaults, list(body(definition)))
  calls <- as.list(unlist(lapply(code, calls_in, if (!is_own) COMPLAINS), recursive = FALSE))
  names(calls) <- vapply(calls, called, "")
  assigned <- lapply(calls[names(calls) %in% c("<-", "=", "for")], `[[`, 2)
  inner <- lapply(calls[names(calls) == "function"], function(code) names(code[[2]]))
  list(
    definition = definition, formals = names(formals), body = body(definition), calls = calls,
    defaults = defaults, is_own = is_own,
    home = environment(definition), key = meaning$key, package = meaning$package,
    is_trusted = meaning$package %in% TRUSTED,
    locals = c(names(formals), as.character(Filter(is.symbol, assigned)), unlist(inner)),
    helpers = unlist(lapply(calls[names(calls) %in% c("<-", "=")], function(code) {
      if (called(code[[3]]) == "function") as.character(code[[2]])
    }))
  )
})

calls_in <- function(code, except = COMPLAINS) {
  if (!is.call(code) || called(code) %in% except) return(list())
  code <- without_pipe(code)
  inside <- if (is_qualified(code[[1]])) parts(code)[-1] else parts(code)
  c(list(code), unlist(lapply(inside[vapply(inside, is.call, NA)], calls_in, except), recursive = FALSE))
}

# magrittr's pipe is as lazy as the nested call that it stands for.
without_pipe <- function(code) {
  if (!called(code) %in% c("%>%", "%<>%")) return(code)
  stage <- code[[3]]
  if (!is.call(stage) || is_qualified(stage) || called(stage) == "(") stage <- as.call(list(stage))
  if (called(stage) != "{" && !any(vapply(as.list(stage)[-1], identical, NA, quote(.)))) {
    return(as.call(append(as.list(stage), list(code[[2]]), 1)))
  }
  do.call(substitute, list(stage, list(. = code[[2]])))
}

# The functions that a call inside `within` may come to. In packages, a variable that shares its
# name with a function, as `c` and `names` often do, holds data and does not hide it.
callees <- function(code, within) {
  unknown <- c(within$helpers, if (isTRUE(within$is_own)) within$formals)
  if (is.symbol(code[[1]]) && called(code) %in% unknown) list() else meanings(code[[1]], within$home)
}

function_acts <- function(meaning) once(paste("acts", meaning$key), meanwhile = FALSE, {
  if (meaning$package %in% TRUSTED) {
    meaning$package == "graphics" || grepl(ACTS, meaning$name) ||
      any(vapply(own_methods(meaning$name), function_acts, NA))
  } else {
    within <- read_function(meaning)
    methods <- if (dispatches(within)) methods_of(meaning$name, within$definition)
    any_acts(within$calls, within) || !is.null(Find(function_acts, methods))
  }
})

dispatches <- function(within) any(c("UseMethod", "standardGeneric") %in% names(within$calls))

any_acts <- function(calls, within) !is.null(Find(function(code) call_acts(code, within), calls))

code_acts <- function(code, within) any_acts(calls_in(code), within)

# Whether the call itself may have an effect, whatever its arguments do.
call_acts <- function(code, within) {
  if (called(code[[1]]) == "(") code[[1]] <- code[[1]][[2]]
  name <- called(code)
  if (name %in% c("<<-", ":=", COMPILED)) return(!within$is_trusted)
  if (name %in% c("<-", "=")) {  # a part of something that is not local may be an environment's
    return(is.call(code[[2]]) && !within$is_trusted && !all.vars(code[[2]])[1] %in% within$locals)
  }
  if (name == ".") return(FALSE)  # data.table's list()
  if (name == "options" && length(code) == 2 && is.character(code[[2]]) && is.null(names(code))) {
    return(FALSE)
  }
  found <- callees(code, within)
  if (!length(found)) return(!within$is_trusted)
  # `lapply(files, unlink)` does what `unlink` does.
  handed <- if (grepl("apply$|^(do.call|Map|Reduce|exec)$|^[ip]?(map|walk)", name)) {
    Filter(function(part) is_qualified(part) || !is.call(part), parts(code)[-1])
  }
  for (part in handed) {
    is_name <- !is.atomic(part) || (is.character(part) && name == "do.call")
    if (!is_name || all(as.character(part) %in% within$locals)) next
    found <- c(found, meanings(part, within$home))
  }
  !is.null(Find(function_acts, found))
}
