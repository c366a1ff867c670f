"""Each file lists its kinds of finding in its docstring, and has a function `detectors`."""
