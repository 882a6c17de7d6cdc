"""Small functions from parents and a random generator to a child, found by name."""

# Importing a module registers its operators.
from gelog.operators import (  # noqa: F401
    blind,
    edits,
    functions,
    guided,
    invention,
    one_point,
    recursion,
)
