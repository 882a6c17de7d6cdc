"""Numbers about each target row's past, from rows that are sorted by time and never copied."""
