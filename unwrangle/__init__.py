"""Explain, unchain and port data-wrangling scripts, checked against the real tables."""
