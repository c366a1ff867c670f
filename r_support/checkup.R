# The script that checkup.py traces.
found <- data.frame(version = paste(R.version$major, R.version$minor, sep = "."), library = .libPaths())
