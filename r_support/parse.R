# Parses the files 1.R, 2.R ... of a folder. Beside each it leaves the parser's own table
# (.table and .tokens), or its complaint (.error). It needs no package, so that R starts quickly.
for (path in list.files(commandArgs(TRUE), "[.]R$", full.names = TRUE)) {
  record <- srcfile("code")
  options(keep.parse.data = TRUE)
  tryCatch(
    {
      suppressWarnings(parse(text = readLines(path), srcfile = record, keep.source = TRUE))
      writeBin(as.integer(record$parseData), paste0(path, ".table"))
      writeLines(as.character(attr(record$parseData, "tokens")), paste0(path, ".tokens"))
    },
    error = function(error) writeLines(conditionMessage(error), paste0(path, ".error"))
  )
}
