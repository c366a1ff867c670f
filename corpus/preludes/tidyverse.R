suppressPackageStartupMessages(library(tidyverse))
options(warn = -1, readr.show_col_types = FALSE, dplyr.summarise.inform = FALSE)
set.seed(1)
given <- function(path, types) as_tibble(read.csv(path, na.strings = "", colClasses = types))
