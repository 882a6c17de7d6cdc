"""Small functions from parents and a random generator to a child, found by name."""

from gelog.operators import blind, functions, guided, invention, one_point, recursion  # noqa: F401  (they register themselves)
