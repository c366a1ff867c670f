"""The shared vocabulary: source, syntax, expression, operation, table, event, explanation."""
