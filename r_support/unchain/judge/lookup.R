# Which functions a name may stand for. A meaning is a name, a package ("" for the script) and a way
# to get the function, so that a package is loaded only when its code has to be read.

SCRIPT <- new.env(parent = emptyenv())  # the environment of the script's own functions
script <- new.env()
script$packages <- character()
script$values <- list()
remembered <- new.env()

# `meanwhile` is the answer for a function that calls itself.
once <- function(key, value, meanwhile = NULL) {
  if (is.null(remembered[[key]])) {
    remembered[[key]] <- list(meanwhile)
    is_done <- FALSE
    on.exit(if (!is_done) remembered[[key]] <- NULL)
    remembered[[key]] <- list(value)
    is_done <- TRUE
  }
  remembered[[key]][[1]]
}

meaning <- function(name, package, get, key = paste0(package, "::", name)) {
  list(name = name, package = package, get = get, key = key)
}

is_in <- function(table, meaning) meaning$name %in% table[[meaning$package]]

called <- function(code) {
  if (!is.call(code)) return("")
  head <- code[[1]]
  if (is_qualified(head)) head <- head[[3]]
  if (is.symbol(head) || is.character(head)) as.character(head) else ""
}

is_qualified <- function(code) {
  is.call(code) && is.symbol(code[[1]]) && as.character(code[[1]]) %in% c("::", ":::")
}

metadata <- function(package, file) once(paste(package, file), {
  paths <- file.path(.libPaths(), package, "Meta", file)
  if (any(file.exists(paths))) readRDS(paths[file.exists(paths)][1])
})

attach_package <- function(package) {
  if (package %in% c(script$packages, BASE_PACKAGES)) return()
  script$packages <- c(script$packages, package)
  along <- names(metadata(package, "package.rds")$Depends)
  for (other in c(along, if (package == "tidyverse") TIDYVERSE)) attach_package(other)
}

exports <- function(package, name) {
  if (package == "base") return(exists(name, baseenv(), mode = "function", inherits = FALSE))
  declared <- metadata(package, "nsInfo.rds")
  if (is.null(declared)) {
    return(any(vapply(list(TAKES_INPUT, TAKES_VALUES, LABELS, WRAPS), function(table) {
      name %in% table[[package]]
    }, NA)))
  }
  name %in% c(declared$exports, declared$exportMethods) ||
    (length(declared$exportPatterns) && name %in% getNamespaceExports(package))
}

installed <- function(name, package) {
  meaning(name, package, function() get(name, asNamespace(package), mode = "function"))
}

# Which package masks which depends on the run, so all that the script attaches count. A file that
# attaches nothing for a name is most likely sourced by one that attaches the tidyverse.
on_search_path <- function(name) once(paste("search", name), {
  for (packages in list(script$packages, BASE_PACKAGES, c(TIDYVERSE, "magrittr"))) {
    having <- Filter(function(package) exports(package, name), packages)
    if (length(having)) break
  }
  lapply(having, installed, name = name)
})

written_out <- function(code, name = "", home = SCRIPT) {
  definition <- as.function(c(as.list(code[[2]]), list(code[[3]])), home)
  key <- paste(deparse(code[1:3]), collapse = "\n")
  script$written <- union(script$written, key)
  meaning(name, "", function() definition, paste("own", name, match(key, script$written)))
}

# No meaning at all says that the function cannot be known.
in_script <- function(name, followed) {
  found <- list()
  for (value in if (!name %in% followed) script$values[[name]]) {
    if (called(value) == "function") {
      found <- c(found, list(written_out(value, name)))
    } else if (is.symbol(value) || is_qualified(value)) {
      found <- c(found, meanings(value, SCRIPT, c(followed, name)))
    } else {
      return(list())
    }
  }
  # A function of the script's may be local, or be defined only further down.
  is_alias <- length(found) && all(vapply(found, `[[`, "", "package") != "")
  if (is_alias) found else c(found, on_search_path(name))
}

meanings <- function(code, home, followed = character()) {
  if (is_qualified(code)) {
    package <- as.character(code[[2]])
    name <- as.character(code[[3]])
    is_there <- !is.null(metadata(package, "package.rds")) || exports(package, name)
    return(if (is_there) list(installed(name, package)) else list())
  }
  if (called(code) == "(") return(meanings(code[[2]], home, followed))
  if (called(code) == "function") return(list(written_out(code, home = home)))
  if (!is.symbol(code) && !is.character(code)) return(list())
  name <- as.character(code)
  found <- if (!identical(home, SCRIPT)) get0(name, home, mode = "function")
  if (is.null(found)) in_script(name, followed) else list(loaded(name, found))
}

loaded <- function(name, definition) {
  home <- if (is.primitive(definition)) baseenv() else topenv(environment(definition))
  meaning(name, environmentName(home), function() definition)
}

own_methods <- function(generic) {
  names <- as.character(names(script$values))
  found <- lapply(names[startsWith(names, paste0(generic, "."))], in_script, character())
  Filter(function(method) method$package == "", unlist(found, recursive = FALSE))
}

CLASSES <- list(
  table = words("data.frame tbl tbl_df grouped_df rowwise_df data.table sf"), formula = "formula"
)

# The S3 and S4 methods that a call of the generic may come to, given the `kind` of its object.
methods_of <- function(generic, definition, kind = "") {
  home <- environment(definition)
  if (identical(home, SCRIPT)) return(own_methods(generic))
  for (package in script$packages) {
    if (generic %in% metadata(package, "nsInfo.rds")$S3methods[, 1]) loadNamespace(package)
  }
  found <- as.list(home$.MTable)
  names(found) <- sprintf("%s.%s", generic, names(found))
  for (place in c(topenv(home), topenv(home)[[".__S3MethodsTable__."]])) {
    names <- names(place)[startsWith(names(place), paste0(generic, "."))]
    found[names] <- mget(names, place)
  }
  found <- Filter(is.function, found)
  if (kind != "") {
    classes <- sub("#.*", "", substring(names(found), nchar(generic) + 2))
    fallbacks <- if (!CLASSES[[kind]][1] %in% classes) c("default", "ANY")
    found <- found[classes %in% c(CLASSES[[kind]], fallbacks)]
  }
  c(Map(loaded, names(found), found), own_methods(generic))
}
