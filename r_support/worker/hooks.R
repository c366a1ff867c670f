# Puts hooks at the start of R's and packages' functions. They print and deparse as before.

hook <- function(fn, code) {
  if (typeof(fn) == "closure") {
    .External2(replace_body, fn, disguised(body(fn), call("{", code, .Internal(bodyCode(fn)))))
  }
}

# `change` gives the new code for a call in the body, or NULL. This comes before any hook.
rewrite <- function(fn, change) {
  changed <- function(code) {
    if (!is.null(new <- change(code))) {
      return(new)
    }
    for (i in seq_along(code)) if (is.call(code[[i]])) code[[i]] <- changed(code[[i]])
    code
  }
  .External2(replace_body, fn, disguised(body(fn), changed(body(fn))))
}

# `use` is "read", "write", "draw" or "remove", or code that gives a connection's mode.
watching <- function(argument, use, unless_missing = TRUE) {
  argument <- as.name(argument)
  note <- call(".External2", using, argument, use)
  names_file <- bquote(
    is.character(.(argument)) ||
      inherits(.(argument), "connection") && !.Internal(isOpen(.(argument), 0L))
  )
  code <- call("if", names_file, stopping(note))
  if (unless_missing) bquote(if (!missing(.(argument))) .(code)) else code
}

noting <- function(paths, use) stopping(call(".External2", using, paths, use))

# The files that a copy of whole folders will write.
copies_of <- function(from, to) {
  inside <- lapply(from, function(source) {
    within <- list.files(source, all.files = TRUE, recursive = TRUE)
    if (dir.exists(source)) file.path(basename(source), within) else basename(source)
  })
  file.path(to, unlist(inside))
}

# A note gives NULL, unless the file must not be written.
stopping <- function(note) {
  bquote(if (!is.null(.(note))) stop(.(call(".External2", refusal)), call. = FALSE))
}

# The connections have a mode, or else are opened by one of the functions that follow them here.
base_uses <- list(
  list(c("file", "gzfile", "bzfile", "xzfile", "zstdfile"), "description", quote(open)),
  list("open.connection", "con", quote(open)),
  list(c("readLines", "readBin", "readChar"), "con", "read"),
  list(c("writeLines", "writeBin", "writeChar"), "con", "write"),
  list(c("load", "readRDS", "scan"), "file", "read"),
  list(c("cat", "dput", "sink", "save", "saveRDS"), "file", "write"),
  list("file.append", "file1", "write"),
  list("file.rename", "to", "write"),
  list("file.rename", "from", "remove"),
  list("unlink", "x", "remove")
)

watch_base <- function() {
  for (row in base_uses) {
    for (name in row[[1L]]) hook(baseenv()[[name]], watching(row[[2L]], row[[3L]]))
  }
  hook(save.image, watching("file", "write", unless_missing = FALSE))
  hook(file.copy, bquote({
    .(watching("from", "read"))
    if (!missing(to) && isTRUE(overwrite)) {
      if (!recursive && isTRUE(dir.exists(to))) to <- file.path(to, basename(from))
      if (recursive) .(noting(as.call(list(copies_of, quote(from), quote(to))), "write"))
      .(watching("to", "write"))
    }
  }))
  hook(file.remove, noting(quote(c(...)), "remove"))
  hook(file.create, noting(quote(c(...)), "write"))
  for (fn in c(save, saveRDS)) hook(fn, call(".External2", saving))
  hook(set.seed, call(".External2", seeded))
  hook(getHook, call(".External2", loaded, quote(hookName)))
  for (package in loadedNamespaces()) watch_package(package)
  watch_source()
}

uses_by_name <- c(
  read = "^(read|import)|^(fread|vroom(_fwf|_lines)?|loadWorkbook|st_read|open_dataset|qread)$",
  write = "^(write|save|export|vroom_write)|^(fwrite|st_write|qsave|download.file)$",
  draw = "^(agg_|cairo_)?(pdf|png|jpeg|tiff|bmp|svg|svglite|postscript)$"
)
path_arguments <- c(
  "file", "path", "filename", "sink", "dsn", "xlsxFile", "destfile", "data_file", "input"
)
table_arguments <- c("x", "data", "obj", "object", "df")
# R's own functions use connections, and the others here have nothing to do with tables.
unwatched <- c(
  "base", "stats", "methods", "graphics", "tools", "compiler", "datasets", "rlang", "cli", "vctrs",
  "renv", "knitr", "withr", "reticulate", "pillar", "lifecycle"
)

has_loaded <- function(package) {
  isNamespaceLoaded(package) && environmentIsLocked(asNamespace(package))
}

# Many packages open files from C, so their functions are known by their names and arguments.
watch_package <- function(package) {
  if (package %in% unwatched) {
    return()
  }
  home <- asNamespace(package)
  exported <- names(getNamespaceInfo(home, "exports"))
  if (package == "utils") exported <- "download.file"
  # The default device is a copy of pdf(), which is called with no arguments.
  if (package == "grDevices" && identical(.Options$device, home$pdf)) {
    naming <- quote(if (!nargs()) file <- "Rplots.pdf")
    hook(.Options$device, call("{", naming, watching("file", "draw")))
  }
  for (use in names(uses_by_name)) {
    for (name in grep(uses_by_name[[use]], exported, value = TRUE)) {
      fn <- get0(name, home, inherits = FALSE)
      if (typeof(fn) == "closure") watch_function(fn, use)
    }
  }
}

watch_function <- function(fn, use) {
  parameters <- names(formals(fn))
  notes <- lapply(intersect(parameters, path_arguments), watching, use)
  # The table may come from the very file that it is written to, so it is evaluated first.
  first <- lapply(intersect(parameters[1L], table_arguments), as.name)
  forcing <- lapply(first, function(table) bquote(if (!missing(.(table))) .(table)))
  if (length(notes)) hook(fn, as.call(c(quote(`{`), forcing, notes)))
}

# source() reads and parses a file as ever, and then evaluates our form of each statement.
watch_source <- function() {
  swap <- function(fn, old, new) rewrite(fn, function(code) if (identical(code, old)) new)
  statement <- function(code) {
    call(".External2", sourced, code, quote(i), quote(length(exprs)), quote(envir))
  }
  evaluation <- quote(withVisible(eval(ei, envir)))
  swap(source, evaluation, bquote({
    ei <- .(statement(quote(ei)))
    .(evaluation)
  }))
  swap(sys.source, quote(eval(exprs[i], envir)), bquote(eval(.(statement(quote(exprs[i]))), envir)))
  for (fn in c(source, sys.source)) {
    hook(fn, bquote(if (!missing(file)) .(call(".External2", sourcing, quote(file)))))
  }
}

is_library_code <- function(path, environment) {
  isNamespace(topenv(environment)) || any(startsWith(path, paste0(library_folders(), "/")))
}

library_folders <- function() c(R.home(), .libPaths())

as_expression <- function(text) as.expression(prepared(text))

# The path of a file connection that is yet to be opened.
unopened_path <- function(connection) {
  about <- summary.connection(connection)
  if (grepl("file$", about$class)) about$description
}
