"""The process in which an R script runs: R, embedded through rpy2, with taps in the script."""
