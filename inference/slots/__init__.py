"""Searches of the tables and the arguments for the parameters that no reader gave."""
