# Knits a document with knitr itself, which so decides what runs. Only the evaluation is ours.
#
# knitr has public hooks for evaluation, but none for where it is or for a chunk's final options.
# For those, three of its internal functions are wrapped.

knit_document <- function(path, text, settings, shown_only) {
  Encoding(text) <- Encoding(settings) <- "UTF-8"
  lines <- strsplit(text, "\n", fixed = TRUE)[[1L]]
  document$shown_only <- strsplit(shown_only, " ", fixed = TRUE)[[1L]]
  document$depth <- 0L
  document$is_ours <- TRUE
  document$hooks <- knitr::knit_hooks$get(c("evaluate", "evaluate.inline"))
  wrap("process_file", processing_file)
  wrap("process_group", processing_group)
  wrap("fix_options", fixing_options)
  hook("readLines", bquote(if (is.character(con)) .(noting_code)(con)), parameters = "con")

  # As rmarkdown::render() and Quarto prepare a knit.
  settings <- yaml::yaml.load(settings, eval.expr = TRUE)
  document$folder <- getwd()
  setwd(dirname(path))
  path <- file.path(getwd(), basename(path))
  if (getwd() != document$folder) knitr::opts_knit$set(root.dir = document$folder)
  knitr::opts_knit$set(settings$opts_knit)
  knitr::opts_knit$set(warn.uncached.dep = FALSE)
  knitr::opts_chunk$set(settings$opts_chunk)
  knitr::opts_chunk$set(screenshot.force = FALSE)
  knitr::knit_engines$set(unwrangle = other_engine)
  declare_params(lines)
  setHook(packageEvent("rmarkdown", "onLoad"), function(...) {
    rebind("metadata", rmarkdown:::parse_yaml_front_matter(lines), asNamespace("rmarkdown"))
  })

  knitr::knit(path, nullfile(), text = lines, quiet = TRUE, envir = globalenv())
  # Steps that are run again, for a port, must find their files.
  if (dir.exists(document$folder)) setwd(document$folder)
}

wrap <- function(name, wrapper) {
  home <- asNamespace("knitr")
  if (!is.function(home[[name]])) {
    stop("unwrangle cannot follow this version of knitr, which has no ", name, "()", call. = FALSE)
  }
  rebind(name, wrapper(home[[name]]), home)
}

noting_code <- function(paths) {
  .External2(code_read, grep("[.]([rR]|py)$", paths, value = TRUE, useBytes = TRUE))
}

declare_params <- function(lines) {
  if (!length(declared <- knitr::knit_params(lines))) {
    return()
  }
  assign("params", lapply(declared, `[[`, "value"), globalenv())
  values <- lapply(declared, function(one) if (is.null(one$expr)) one$value else parsed(one$expr))
  code <- call("<-", quote(params), as.call(c(quote(list), values)))
  .External2(parameters_are, deparse(code, control = c("keepNA", "niceNames", "showAttributes")))
}

processing_file <- function(original) {
  force(original)
  function(text, output, ...) {
    knit <- parent.frame()
    is_child <- document$depth > 0L
    was <- mget(c("depth", "is_ours"), document)
    hooks <- knitr::knit_hooks$get(names(document$hooks))
    on.exit({
      list2env(was, document)
      knitr::knit_hooks$set(hooks)
    })
    document$depth <- was$depth + 1L
    # A document may render another, whose output is then wanted.
    if (is_child && !(was$is_ours && isTRUE(knitr::opts_knit$get("child")))) {
      if (was$is_ours && !isTRUE(knitr::opts_knit$get("tangle"))) {
        .External2(not_examined, "This code renders another document, which was not traced.")
      }
      document$is_ours <- FALSE
      knitr::knit_hooks$set(document$hooks)
      return(original(text, output, ...))
    }
    if (is_child) {
      .External2(child_begins, if (isTRUE(knit$in.file)) normalizePath(knit$input), text)
      on.exit(.External2(child_ends), add = TRUE)
    }
    original(text, nullfile(), ...)
  }
}

processing_group <- function(original) {
  force(original)
  function(x, ...) {
    if (!document$is_ours) {
      return(original(x, ...))
    }
    lengths <- knitr:::knit_concord$get("inlines")[seq_len(knitr:::knit_concord$get("block"))]
    lines <- c(sum(lengths) - lengths[length(lengths)] + 1L, sum(lengths))
    computed <- Filter(is.language, x[["params"]][intersect(names(x[["params"]]), deciding())])
    .External2(
      block_begins, sprintf("%d", c(lines, inherits(x, "block"))),
      names(computed), vapply(computed, deparse1, "", collapse = "\n")
    )
    take_over_evaluation()
    # A document often travels without the files that only dress it up.
    if (!is.null(files <- x[["params"]][["file"]])) {
      x$params$file <- files <- eval(files, knitr::knit_global())
      absent <- knitr:::in_input_dir(!file.exists(as.character(files)) & !grepl("://", files))
      if (any(absent)) {
        .External2(not_examined, "This chunk was not run, since the `file` that it names is missing.")
        return("")
      }
    }
    original(x, ...)
  }
}

# Before each chunk, since the document may have reset knitr's hooks, or set its own.
take_over_evaluation <- function() {
  ours <- list(evaluate = evaluate_chunk, evaluate.inline = evaluate_inline)
  for (name in names(ours)) {
    hook <- knitr::knit_hooks$get(name)
    if (identical(hook, document$hooks[[name]])) {
      knitr::knit_hooks$set(ours[name])
    } else if (!identical(hook, ours[[name]]) && is.null(document$has_own_hook)) {
      document$has_own_hook <- TRUE
      .External2(not_examined, "From here on, the document's own knitr hook evaluates its code.")
    }
  }
}

# The options that can decide what a chunk runs.
deciding <- function() {
  own <- c(names(knitr::opts_hooks$get()), names(knitr::opts_knit$get("aliases")))
  c("eval", "child", "code", "file", "ref.label", "opts.label", "engine", own)
}

fixing_options <- function(original) {
  force(original)
  function(options) {
    options <- original(options)
    if (!document$is_ours) {
      return(options)
    }
    # A cache would hide steps. The rest only serves the page, and may need other software.
    options[c("cache", "tidy", "dev", "fig.keep")] <- list(0, FALSE, "pdf", "none")
    options[c("dev.args", "fig.showtext")] <- list(NULL)
    if (options$engine != "R") {
      options[c("own.engine", "engine")] <- list(options$engine, "unwrangle")
    }
    options
  }
}

chunk_labels <- function(options) {
  as.character(c(options$label, trimws(unlist(strsplit(c("", options[["ref.label"]]), "[,;]")))))
}

evaluate_chunk <- function(code, envir, ..., stop_on_error = 2L) {
  document$folder <- getwd()
  run_code(code, chunk_labels(knitr::opts_current$get()), envir, stop_on_error)
  list()
}

evaluate_inline <- function(code, envir = knitr::knit_global()) {
  last <- NULL
  keep <- function(result, envir) last <<- result
  # Prose often calls a function of the output format's, or of a file that only dresses it up.
  on_error <- if (calls_absent_function(str2expression(code), envir)) 1L else 2L
  if (!run_code(code, character(), envir, on_error, keep)) {
    .External2(not_examined, "This inline code failed: it calls a function that is not there.")
  }
  if (isTRUE(last$visible)) {
    knitr::knit_print(last$value, inline = TRUE, options = knitr::opts_chunk$get())
  }
}

calls_absent_function <- function(code, envir) {
  if (!is.call(code) && !is.expression(code)) {
    return(FALSE)
  }
  if (is.call(code) && identical(code[[1L]], quote(`::`))) {
    return(!nzchar(system.file(package = as.character(code[[2L]]))))
  }
  is_named <- is.call(code) && is.name(code[[1L]])
  is_named && !exists(as.character(code[[1L]]), envir, mode = "function") ||
    any(vapply(Filter(is.call, as.list(code)), calls_absent_function, NA, envir))
}

other_engine <- function(options) {
  name <- options$engine <- options$own.engine
  engine <- knitr::knit_engines$get(name)
  if (isFALSE(options$eval) || name %in% document$shown_only) {
    return("")
  }
  say <- function(text) .External2(not_examined, sprintf(text, name))
  if (name == "python" && is.numeric(options$eval)) {
    stop("knitr's python engine takes no numbers for `eval`", call. = FALSE)
  } else if (name == "python") {
    code <- as.character(options$code)
    if (!run_python(code, chunk_labels(options), isTRUE(options$error))) knitr::knit_exit()
  } else if (is.function(engine)) {
    say("This chunk is in %s. knitr ran it, and it was not traced.")
    return(engine(options))
  } else {
    say("This chunk was not run, since knitr has no engine for %s.")
  }
  ""
}
