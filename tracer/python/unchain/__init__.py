"""Rewriting pandas chains as one operation per statement."""
