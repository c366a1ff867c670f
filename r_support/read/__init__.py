"""R code as operations and expressions. `reader` is the way in."""
