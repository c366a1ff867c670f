"""Replaying a plan on a step's real tables, and holding the result against the real output."""
