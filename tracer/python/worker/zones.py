"""Where an expression stands, which decides whether a table that it gives makes it a step."""

STEP = 0
"""The value of a statement, or a stage of the chain that gives it."""
ARGUMENT = 1
"""Picking columns and computing with them is no step here. Any other table call is."""
EXPRESSION = 2
"""A condition, or the values for a column or row. Nothing is a step here."""
