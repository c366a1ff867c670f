# Puts hooks at the start of R's and packages' functions. They print and deparse as before.

hook <- function(fn, code) {
  if (typeof(fn) == "closure") {
    .External2(replace_body, fn, disguised(body(fn), call("{", code, .Internal(bodyCode(fn)))))
  }
}

# `use` is "read" or "write", or code that gives a connection's mode.
watching <- function(argument, use, unless_missing = TRUE) {
  argument <- as.name(argument)
  note <- call(".External2", using, as.character(argument), argument, use)
  names_file <- bquote(
    is.character(.(argument)) ||
      inherits(.(argument), "connection") && !.Internal(isOpen(.(argument), 0L))
  )
  code <- call("if", names_file, stopping(note))
  if (unless_missing) bquote(if (!missing(.(argument))) .(code)) else code
}

# A note gives NULL, unless the file must not be written.
stopping <- function(note) {
  bquote(if (!is.null(.(note))) stop(.(call(".External2", refusal)), call. = FALSE))
}

watch_base <- function() {
  base <- baseenv()
  for (name in c("file", "gzfile", "bzfile", "xzfile", "zstdfile")) {
    hook(base[[name]], watching("description", quote(open)))
  }
  hook(base$open.connection, watching("con", quote(open)))
  # These open a connection that was made without a mode.
  for (name in c("readLines", "readBin", "readChar")) hook(base[[name]], watching("con", "read"))
  for (name in c("writeLines", "writeBin", "writeChar")) hook(base[[name]], watching("con", "write"))
  for (name in c("load", "readRDS", "scan")) hook(base[[name]], watching("file", "read"))
  for (name in c("cat", "dput", "sink", "saveRDS")) hook(base[[name]], watching("file", "write"))
  hook(base$save, watching("file", "write"))
  hook(base$save.image, watching("file", "write", unless_missing = FALSE))
  hook(base$file.rename, call("{", watching("from", "remove"), watching("to", "write")))
  hook(base$file.append, watching("file1", "write"))
  hook(base$file.copy, bquote({
    .(watching("from", "read"))
    if (!missing(to) && isTRUE(overwrite) || .(call(".External2", sandboxed))) {
      if (!missing(to) && length(to) == 1L && dir.exists(to) && !recursive) to <- file.path(to, basename(from))
      .(watching("to", "write"))
    }
  }))
  hook(base$unlink, watching("x", "remove"))
  for (name in c("file.remove", "file.create")) {
    note <- call(".External2", using, NULL, quote(c(...)), if (name == "file.remove") "remove" else "write")
    pretence <- quote(return(rep(TRUE, length(c(...)))))
    hook(base[[name]], call("{", stopping(note), call("if", call(".External2", sandboxed), pretence)))
  }
  hook(base$set.seed, call(".External2", seeded))
  hook(base$getHook, call(".External2", loaded, quote(hookName)))
  for (package in loadedNamespaces()) watch_package(package)
  watch_source()
}

readers <- "^(read|fread$|vroom$|vroom_(fwf|lines)$|import|loadWorkbook$|st_read$|open_dataset$|q[sd]?_?read$)"
writers <- "^(write|fwrite$|vroom_write|save|export|st_write$|ggsave$|q[sd]?_?save$|download.file$)"
devices <- c("pdf", "png", "jpeg", "tiff", "bmp", "svg", "cairo_pdf", "postscript", "agg_png")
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
  reading <- grepl(readers, exported)
  for (name in exported[reading | grepl(writers, exported) | exported %in% devices]) {
    fn <- get0(name, home, inherits = FALSE)
    if (typeof(fn) != "closure") next
    parameters <- names(formals(fn))
    use <- if (name %in% exported[reading]) "read" else "write"
    notes <- lapply(intersect(parameters, path_arguments), watching, use)
    if (name == "pdf") notes <- list(quote(if (missing(file) && missing(onefile)) file <- "Rplots.pdf"), watching("file", use))
    # The table may come from the very file that it is written to, so it is evaluated first.
    first <- lapply(intersect(parameters[1L], table_arguments), as.name)
    forcing <- lapply(first, function(table) bquote(if (!missing(.(table))) .(table)))
    if (length(notes)) hook(fn, as.call(c(quote(`{`), forcing, notes)))
  }
}

# source() reads and parses a file as ever, and then evaluates our form of each statement.
watch_source <- function() {
  swap <- function(fn, old, new) {
    replaced <- function(code) {
      if (identical(code, old)) {
        return(new)
      }
      for (i in seq_along(code)) if (is.call(code[[i]])) code[[i]] <- replaced(code[[i]])
      code
    }
    .External2(replace_body, fn, disguised(body(fn), replaced(body(fn))))
  }
  statement <- function(code) call(".External2", sourced, code, quote(i), quote(length(exprs)), quote(envir))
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
