"""What the workers of all languages share.

A Python worker runs in the user's own environment, so this keeps to Python 3.8, the standard
library and relative imports.
"""
