"""Patterns that tell some rows from the others (Golab and Srivastava's three families)."""
