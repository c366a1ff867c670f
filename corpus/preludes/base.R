options(warn = -1)
set.seed(1)
given <- function(path, types) read.csv(path, na.strings = "", colClasses = types)
