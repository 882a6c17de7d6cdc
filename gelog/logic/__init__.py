"""Terms, clauses, programs and modes: immutable object graphs."""
