"""How long unwrangle takes, as a ratio to running the script. `make bench` runs it."""
