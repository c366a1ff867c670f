# Parses the files 0.R, 1.R ... of a folder. Beside each it leaves the parser's complaint (.error)
# or, if asked, its own table (.table and .tokens). It needs no package, so that R starts quickly.
with_tables <- "--tables" %in% commandArgs(TRUE)
options(keep.parse.data = with_tables)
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
      writeLines(conditionMessage(error), paste0(path, ".error"))
      # R would put a row of this file into a later one's table, unless longer code wipes it.
      parse(text = strrep("(0);", file.size(path)), srcfile = srcfile("code"), keep.source = TRUE)
    }
  )
}
