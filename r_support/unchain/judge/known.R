# What is known of functions without reading them. These lists only ever allow a split, or describe
# R's own closed set of functions: whatever they leave out is judged by its code.

words <- function(text) strsplit(trimws(text), "\\s+")[[1]]

BASE_PACKAGES <- words("base methods datasets utils grDevices graphics stats")
TIDYVERSE <- words("dplyr tidyr tibble readr purrr stringr forcats ggplot2 lubridate")
# Their compiled code and their checks of arguments have no effects and leave the caller's
# variables alone, so those of their functions that do have effects can be told by name.
TRUSTED <- c(
  BASE_PACKAGES, TIDYVERSE,
  words("tools rlang vctrs tidyselect lifecycle cli glue magrittr pillar stringi scales generics")
)

# These evaluate their first argument before any other, and never look at its code.
TAKES_INPUT <- lapply(list(
  base = "subset transform with within switch ifelse summary unique rev sort split t mean as.list
    as.matrix lapply sapply vapply as.Date as.POSIXct cut droplevels",
  stats = "na.omit median quantile predict residuals coef reshape",
  utils = "head tail str",
  dplyr = "filter mutate transmute summarise summarize reframe select rename rename_with relocate
    arrange group_by ungroup rowwise count add_count tally add_tally distinct pull slice slice_head
    slice_tail slice_min slice_max slice_sample sample_n sample_frac top_n do glimpse collect
    group_split group_map group_modify nest_by as_tibble mutate_at mutate_if mutate_all
    summarise_at summarise_if summarise_all summarize_at summarize_if summarize_all select_if
    select_at rename_at rename_all filter_at group_by_at",
  tidyr = "pivot_longer pivot_wider gather spread drop_na fill replace_na separate separate_rows
    unite nest unnest complete expand extract uncount as_tibble",
  tibble = "as_tibble glimpse add_row add_column",
  ggplot2 = "ggplot",
  purrr = "map_at map_depth modify_at modify_depth keep_at discard_at",
  data.table = "fwrite dcast melt frank nafill rleid",
  reshape2 = "acast dcast melt",
  janitor = "clean_names make_clean_names remove_empty",
  tidytext = "unnest_tokens",
  knitr = "kable",
  kableExtra = "kbl kable",
  DT = "datatable"
), words)

# These evaluate every argument at once, and look at the code of none but one named `subset`.
TAKES_VALUES <- lapply(list(
  base = "cat print format paste paste0 sprintf message warning stop writeLines merge return rep
    round signif log max min do.call nchar saveRDS order Reduce",
  stats = "aggregate",
  utils = "write.csv write.csv2 write.table",
  dplyr = "bind_rows bind_cols left_join right_join inner_join full_join semi_join anti_join
    cross_join if_else coalesce n_distinct ntile row_number",
  stringr = "str_replace_all str_remove_all",
  rlang = "list2",
  vctrs = "vec_c vec_rbind vec_cbind vec_size_common vec_recycle_common vec_cast_common"
), words)

# These evaluate every argument at once, and may label a column with its code.
LABELS <- lapply(list(
  base = "data.frame cbind rbind table",
  utils = "View",
  tibble = "tibble lst",
  dplyr = "tibble lst",
  tidyr = "tibble",
  data.table = "data.table"
), words)

# These run an argument later, again or under a handler. They keep none of its code.
WRAPS <- lapply(list(
  base = "tryCatch try withCallingHandlers withRestarts suppressWarnings suppressMessages
    suppressPackageStartupMessages system.time local replicate on.exit switch delayedAssign",
  utils = "capture.output",
  rlang = "try_fetch catch_cnd",
  testthat = "test_that",
  shiny = "reactive eventReactive observe observeEvent isolate renderPlot renderTable renderText
    renderPrint renderUI renderDataTable"
), words)

# The means by which a function gets at the code of the arguments that it names ...
CAPTURES <- words("
  substitute enquo enquos enexpr enexprs ensym ensyms enquo0 enquos0 quos exprs caller_arg
  lazy lazy_dots expr_find expr_text expr_label
")
# ... at its whole call ...
CAPTURES_CALL <- words("match.call sys.call sys.calls call_match current_call frame_call")
# ... and at its caller's variables.
REACHES_CALLER <- words("parent.frame caller_env eval.parent sys.frame sys.frames pos.to.env")

FAILS <- words("stop stopf abort cli_abort .Defunct stop_input_type deprecate_stop")
# What these are given goes only into a complaint.
COMPLAINS <- c(FAILS, words("
  warning warningf warn cli_warn stopifnot .Deprecated deprecate_warn deprecate_soft
"))
EVALUATES_NOTHING <- words("function quote missing ~ on.exit :: :::")
COMPILED <- words(".Call .External .External2 .C .Fortran .Call.graphics .External.graphics")

# The functions of trusted packages that print, draw, use the random stream, the clock or the disk,
# or change a setting or a variable.
ACTS <- paste0("^(", paste(collapse = "|", words("
  print.* cat message packageStartupMessage str glimpse [vV]iew dput dump show flush.* inform
  cli_(alert.*|inform|text|h[123]|bullets|progress.*) cat_line txtProgressBar setTxtProgressBar
  assign delayedAssign makeActiveBinding rm remove (un)?lock(Binding|Environment) list2env attach
  detach library require source sys[.]source load data eval eval[.]parent evalq
  env_(bind|poke|unbind).*
  set[.]seed RNGkind RNGversion sample.* slice_sample fct_(shuffle|anon) jitter simulate kmeans
  r(beta|binom|cauchy|chisq|exp|f|gamma|geom|hyper|lnorm|logis|multinom|nbinom|norm|pois|signrank)
  r(t|unif|weibull|wilcox|Wishart|2dtable|dunif|bernoulli) arima[.]sim stri_rand.*
  write.* save.* ggsave sink unlink dir[.]create download[.]file un(zip|tar) zip tar system2? shell
  file[.](append|copy|create|link|remove|rename|symlink) open close seek pushBack
  readline readLines readBin readChar scan Sys[.](time|sleep|set.*|unsetenv|chmod|umask)
  proc[.]time date now gc q quit
  setwd options [.]libPaths setTimeLimit (local|with|push|poke)_(options|bindings|interactive)
  theme_(set|update|replace) (set|update)_(theme|geom_defaults) set(Class|Generic|Method|Hook)
  dev[.].* pdf png jpeg svg tiff bmp postscript cairo_pdf palette heatmap biplot qq(norm|line|plot)
")), ")$")
