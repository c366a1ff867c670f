"""From a Python step's syntax to its plan, with one reader for each library."""
