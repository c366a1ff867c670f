"""R's statements, values and steps as Python."""
