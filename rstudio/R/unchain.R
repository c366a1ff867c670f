unchain_pipe <- function() {
  document <- rstudioapi::getSourceEditorContext()
  unchain_in_editor(document, document$selection[[1]]$range$start[["row"]])
}

unchain_document <- function() {
  unchain_in_editor(rstudioapi::getSourceEditorContext())
}

unchain_in_editor <- function(document, line = NULL) {
  name <- if (nzchar(document$path)) document$path else "untitled.R"
  lines <- unchain_lines(document$contents, name, line)
  if (!identical(lines, document$contents)) {
    rstudioapi::setDocumentContents(paste(lines, collapse = "\n"), document$id)
  }
  invisible()
}

# The editor's text goes through stdin, so that unsaved changes count and no file is touched.
unchain_lines <- function(lines, name, line = NULL) {
  command <- getOption("unwrangle.command", "unwrangle")
  if (!nzchar(Sys.which(command))) {
    stop("unwrangle is not on PATH. Name it with options(unwrangle.command = ...).", call. = FALSE)
  }
  files <- tempfile(c("old", "new", "messages"))
  on.exit(unlink(files))
  writeLines(enc2utf8(lines), files[1], useBytes = TRUE)
  words <- c("unchain", "-", "--stdin-name", name, "--r", R.home(), if (!is.null(line)) c("--line", line))
  status <- system2(command, shQuote(words), stdin = files[1], stdout = files[2], stderr = files[3])
  messages <- paste(readLines(files[3], encoding = "UTF-8"), collapse = "\n")
  if (status != 0) stop(messages, call. = FALSE)
  if (nzchar(messages)) message(messages)
  readLines(files[2], encoding = "UTF-8")
}
