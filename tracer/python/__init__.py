"""Python: parsing, tracing and unchaining."""
