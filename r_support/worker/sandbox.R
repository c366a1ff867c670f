# In a sandbox, R's questions about files are answered from the script's own changes as well.

# The paths to use in place of these. `way` is one of those in hooks.py.
leading <- function(paths, way) call(".External2", led, paths, way)

# The paths go to R's C code as its first argument.
lead <- function(fn, name, way, around = identity) {
  rewrite(fn, function(code) {
    if (callee_of(code) != ".Internal" || callee_of(code[[2L]]) != name) {
      return(NULL)
    }
    code[[2L]][[2L]] <- leading(code[[2L]][[2L]], way)
    around(code)
  })
}

watch_sandbox <- function() {
  for (name in c("file.exists", "dir.exists", "file.info", "file.access")) {
    lead(baseenv()[[name]], name, "existing")
  }
  for (name in c("file.create", "Sys.chmod")) lead(baseenv()[[name]], name, "write")
  lead(Sys.setFileTime, "setFileTime", "write")
  lead(file.remove, "file.remove", "remove")
  lead(dir.create, "dir.create", quote(if (isTRUE(recursive)) "made with parents" else "made"))
  lead(normalizePath, "normalizePath", "real if any", function(code) {
    as.call(list(normalised, code, quote(path)))
  })
  lead(setwd, "setwd", "real if any", function(code) call("invisible", leading(code, "known")))
  rewrite(getwd, function(code) leading(code, "known"))
  in_sandbox <- call(".External2", sandboxed)
  for (fn in c(list.files, dir, list.dirs)) {
    rewrite(fn, function(code) {
      lister <- call("function", as.pairlist(alist(path = , full.names = FALSE)), code)
      call("if", in_sandbox, as.call(list(listing, quote(path), quote(full.names), lister)), code)
    })
  }
  rewrite(Sys.glob, function(code) {
    lister <- call("function", as.pairlist(alist(paths = )), code)
    call("if", in_sandbox, as.call(list(matching, quote(paths), lister)), code)
  })
}

# A writer that we have led into the sandbox must not find its way out again.
normalised <- function(actual, given) {
  own <- .External2(led, given, "known") == given & !is.na(given)
  replace(actual, own, .External2(led, actual[own], "known"))
}

listing <- function(folders, full, names_in) {
  found <- lapply(path.expand(folders), function(folder) {
    places <- c(.External2(led, folder, "real if any"), .External2(led, folder, "existing"))
    names <- unique(names_in(unique(places)))
    paths <- replace(file.path(folder, names), !nzchar(names), folder)
    (if (full) paths else names)[file.exists(paths)]
  })
  sort(as.character(unlist(found)))
}

matching <- function(patterns, matches_of) {
  found <- lapply(path.expand(patterns), function(pattern) {
    start <- if (startsWith(pattern, "/")) "/" else "."
    root <- .External2(led, start, "existing")
    if (start == ".") root <- paste0(root, "/")
    made <- substring(matches_of(paste0(root, pattern)), nchar(root) + 1L)
    paths <- sort(union(matches_of(pattern), made))
    paths[file.exists(paths)]
  })
  as.character(unlist(found))
}
