# The script that checkup.py traces.
found <- data.frame(version = format(getRversion()), library = .libPaths())
