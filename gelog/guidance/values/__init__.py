"""Edits of values: the search for functions, and for relations that recurse over terms."""
