"""The search for helpers: negated groups, repeated steps, disjunctions and folded blocks."""
