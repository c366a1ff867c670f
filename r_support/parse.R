# Parses the files 0.R, 1.R ... of a folder. Beside each it leaves the parser's complaint (.error)
# or, if asked, its own table (.table and .tokens). It needs no package, so that R starts quickly.
with_tables <- "--tables" %in% commandArgs(TRUE)
options(keep.parse.data = with_tables)

# Before R 4.3 a fault inside a token has no position. It ends the shortest text that has it.
with_position <- function(message, text) {
  if (grepl(":[0-9]+:[0-9]+|line [0-9]", message)) {
    return(message)
  }
  complaint <- function(end) tryCatch(parse(text = substr(text, 1L, end)), error = conditionMessage)
  ends <- c(0L, nchar(text))
  while (diff(ends) > 1L) {
    middle <- sum(ends) %/% 2L
    ends[1L + identical(suppressWarnings(complaint(middle)), message)] <- middle
  }
  lines <- strsplit(substr(text, 1L, ends[2L]), "\n", fixed = TRUE)[[1L]]
  sprintf("%s (code:%d:%d)", message, length(lines), nchar(lines[length(lines)]))
}

for (path in list.files(commandArgs(TRUE)[1L], "[.]R$", full.names = TRUE)) {
  record <- srcfile("code")
  tryCatch(
    {
      suppressWarnings(parse(text = readLines(path), srcfile = record, keep.source = TRUE))
      if (with_tables) {
        writeBin(as.integer(record$parseData), paste0(path, ".table"))
        writeLines(as.character(attr(record$parseData, "tokens")), paste0(path, ".tokens"))
      }
    },
    error = function(error) {
      text <- paste(readLines(path), collapse = "\n")
      writeLines(with_position(conditionMessage(error), text), paste0(path, ".error"))
      # R would put a row of this file into a later one's table, unless longer code wipes it.
      parse(text = strrep("(0);", file.size(path)), srcfile = srcfile("code"), keep.source = TRUE)
    }
  )
}
