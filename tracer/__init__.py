"""Tracing: what every language shares. Python's own part is in `python` and `read`."""
