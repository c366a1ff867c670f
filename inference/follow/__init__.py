"""Where a row went, and where it came from."""
