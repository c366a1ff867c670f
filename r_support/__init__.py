"""R: parsing, tracing through rpy2, reading its verbs as operations, unchaining."""
