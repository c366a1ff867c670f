# The functions through which a script reads, writes and removes files, and the hooks for them.
#
# A use is "read", "write" (a save), "change" (a file or a whole folder is at risk), "match" (the
# same, with wildcards), "draw" (a device's file), "connect" or "query" (see databases.py), or a
# connection's mode.

# A note gives NULL, unless the file must not be touched.
noting <- function(paths, use) {
  note <- call(".External2", using, paths, use)
  bquote(if (!is.null(.(note))) stop(.(call(".External2", refusal)), call. = FALSE))
}

file_classes <- c("file", "gzfile", "bzfile", "xzfile", "zstdfile")

# For an argument that is a path or a connection.
watching <- function(argument, use, unless_missing = TRUE) {
  argument <- as.name(argument)
  names_file <- bquote(
    is.character(.(argument)) || inherits(.(argument), .(file_classes)) && !isOpen(.(argument))
  )
  code <- call("if", names_file, noting(argument, use))
  if (unless_missing) bquote(if (!missing(.(argument))) .(code)) else code
}

# The path of a file connection that is yet to be opened.
unopened_path <- function(connection) summary.connection(connection)$description

# The connections have a mode, or else are opened by one of the functions that follow them here.
base_uses <- list(
  list(file_classes, "description", quote(open)),
  list("open.connection", "con", quote(open)),
  list(c("readLines", "readBin", "readChar"), "con", "read"),
  list(c("writeLines", "writeBin", "writeChar"), "con", "write"),
  list(c("load", "readRDS", "scan"), "file", "read"),
  list(c("cat", "dput", "sink", "save", "saveRDS"), "file", "write"),
  list("file.append", "file1", "write"),
  list("file.copy", "from", "read"),
  list("unlink", "x", "match")
)

watch_base_files <- function() {
  for (row in base_uses) {
    code <- watching(row[[2L]], row[[3L]])
    for (name in row[[1L]]) {
      if (name == "zstdfile" && !exists(name, baseenv())) next # new in R 4.5
      hook_files(name, code, baseenv(), c(row[[2L]], all.vars(row[[3L]])), row[[3L]])
    }
  }
  hook_files("save.image", watching("file", "write", unless_missing = FALSE), baseenv(), "file")
  hook_files("file.remove", noting(quote(c(...)), "change"), baseenv(), "...")
  hook_files("file.create", noting(quote(c(...)), "write"), baseenv(), "...")
  watch_listed("base", baseenv())
}

hook_files <- function(name, code, home, parameters, use = "write") {
  if (!hook(name, code, home, parameters)) {
    lost <- if (identical(use, "read")) {
      "The files that %s::%s() reads are not listed"
    } else {
      "No copies are kept of the files that %s::%s() overwrites or removes"
    }
    package <- environmentName(home)
    release <- if (package == "base") this_r() else paste(package, getNamespaceVersion(home))
    lose(sprintf(lost, package, name), ", because ", release, " has changed that function.")
  }
}

# Functions whose files are not simply one of their arguments. `paths` has some of a function's
# parameters, and gives the files that are at risk.
risk <- function(package, names, paths, use = "change") {
  list(package = package, names = names, paths = paths, use = use)
}

risks <- list(
  risk("base", "file.copy", function(from, to, overwrite, recursive) {
    if (overwrite) copies(from, to, recursive)
  }),
  risk("base", "file.rename", function(from, to) c(from, to[!dir.exists(to)])),
  risk("base", "system2", function(stdout, stderr) Filter(is.character, list(stdout, stderr))),
  risk("utils", "zip", function(zipfile) paste0(zipfile, c("", ".zip"))),
  risk("utils", "tar", function(tarfile) tarfile),
  risk("utils", "unzip", function(zipfile, list, junkpaths, exdir) {
    if (!list) unpacked_to(exdir, utils::unzip(zipfile, list = TRUE)$Name, junkpaths)
  }),
  risk("utils", "untar", function(tarfile, list, exdir) {
    if (!list && is.character(tarfile)) unpacked_to(exdir, utils::untar(tarfile, list = TRUE))
  }),
  risk("zip", c("zip", "zipr", "zip_append", "zipr_append"), function(zipfile, root) {
    c(zipfile, file.path(root, zipfile))
  }),
  risk("zip", "unzip", function(zipfile, junkpaths, exdir) {
    unpacked_to(exdir, zip::zip_list(zipfile)$filename, junkpaths)
  }),
  # dir_copy() and link_copy() call these.
  risk("fs", c("file_delete", "dir_delete", "link_delete", "file_create"), function(path) path),
  risk("fs", "file_copy", function(path, new_path) copies(path, new_path)),
  risk("fs", "file_move", function(path, new_path) c(path, copies(path, new_path))),
  risk("arrow", "write_dataset", function(path) path),
  risk("arrow", "io___FileOutputStream__Open", function(path) path),
  risk("sf", c("st_write", "st_delete"), use = "match", function(dsn) {
    parts <- c("shp", "shx", "dbf", "prj", "cpg")
    stem <- if (dir.exists(dsn)) file.path(dsn, "*") else sub("[.]shp$", "", dsn)
    c(dsn[!dir.exists(dsn)], paste(stem, parts, sep = "."))
  }),
  risk("rmarkdown", "pandoc_convert", function(input, output, wd) {
    c(output, file.path(if (is.null(wd)) dirname(input) else wd, output))
  }),
  risk("curl", "curl_download", function(destfile) paste0(destfile, c("", ".curltmp"))),
  risk("curl", "curl_fetch_disk", function(path) path),
  # DBI's functions are S4 generics, so the hooks are in the drivers, just above their C code.
  risk("RSQLite", "connection_connect", use = "connect", function(path) {
    sub("^file:([^?]*).*", "\\1", path)
  }),
  risk("RSQLite", "result_create", function(sql) sql, "query"),
  risk("RSQLite", "sqliteCopyDatabase", function(to) if (is.character(to)) to else to@dbname),
  risk("duckdb", "rapi_startup", function(dbdir) dbdir, "connect"),
  risk("duckdb", "rapi_prepare", function(query) query, "query")
)

# Where files will be once they have been copied or moved, perhaps into a folder.
copies <- function(from, to, recursive = FALSE) {
  to <- rep_len(to, length(from))
  into <- dir.exists(to)
  to[into] <- file.path(to[into], basename(from[into]))
  whole <- dir.exists(from)
  within <- function(from, to) file.path(to, list.files(from, all.files = TRUE, recursive = TRUE))
  c(to[!whole], if (recursive) Map(within, from[whole], to[whole]))
}

unpacked_to <- function(folder, names, flat = FALSE) {
  names <- names[!endsWith(names, "/")]
  file.path(folder, if (flat) basename(names) else names)
}

# Arguments that make no sense are the function's own business, and it will say so itself.
paths_at_risk <- function(paths, arguments) {
  force(arguments)
  tryCatch(
    suppressWarnings(as.character(unlist(do.call(paths, arguments, quote = TRUE)))),
    error = function(error) NULL
  )
}

watch_listed <- function(package, home) {
  for (risk in risks) {
    if (risk$package != package) next
    parameters <- names(formals(risk$paths))
    arguments <- as.call(c(list, lapply(parameters, as.name)))
    note <- noting(as.call(list(paths_at_risk, risk$paths, arguments)), risk$use)
    for (name in risk$names) {
      defaults <- formals(args(get0(name, home, inherits = FALSE)))
      required <- intersect(parameters, names(Filter(has_no_default, defaults)))
      guard <- function(name, code) bquote(if (!missing(.(as.name(name)))) .(code))
      hook_files(name, Reduce(guard, required, note, right = TRUE), home, parameters)
    }
  }
}

has_no_default <- function(default) is.name(default) && !nzchar(default)

# Many packages open files from C, so their functions are known by their names and arguments.
uses_by_name <- c(
  read = "^(read|import)|^(fread|vroom(_fwf|_lines)?|loadWorkbook|st_read|open_dataset|qread)$",
  write = "^(write|save|export|append_|vroom_write)|_(write|save)$|^(fwrite|qsave|download.file)$",
  draw = "^(agg_|cairo_)?(pdf|ps|png|jpeg|tiff|bmp|webp|svg|svglite|postscript|xfig|bitmap)$"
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

watch_package <- function(package) {
  if (package %in% unwatched) {
    return()
  }
  home <- asNamespace(package)
  exported <- names(getNamespaceInfo(home, "exports"))
  if (package == "utils") exported <- "download.file"
  is_default_device <- package == "grDevices" && identical(.Options$device, home$pdf)
  watch_listed(package, home)
  for (use in names(uses_by_name)) {
    for (name in grep(uses_by_name[[use]], exported, value = TRUE)) watch_function(name, home, use)
  }
  if (is_default_device) options(device = home$pdf)
}

watch_function <- function(name, home, use) {
  fn <- get0(name, home, inherits = FALSE)
  defaults <- if (typeof(fn) == "closure") formals(fn)
  notes <- lapply(intersect(names(defaults), path_arguments), function(argument) {
    note <- watching(argument, use)
    # A device's default is spelt out in its signature: if (onefile) "Rplots.pdf" else ...
    spelt <- if (use == "draw") unlist(Filter(is.character, as.list(defaults[[argument]])))
    if (length(spelt)) note[[4L]] <- noting(spelt, use)
    note
  })
  # The table may come from the very file that it is written to, so it is evaluated first.
  first <- lapply(intersect(names(defaults)[1L], table_arguments), as.name)
  forcing <- lapply(first, function(table) bquote(if (!missing(.(table))) .(table)))
  if (length(notes)) hook_files(name, as.call(c(quote(`{`), forcing, notes)), home, NULL, use)
}
