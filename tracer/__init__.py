"""Tracing: what both languages share, and Python itself."""
