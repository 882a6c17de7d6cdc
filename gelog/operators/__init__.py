"""Small functions from parents and a random generator to a child, found by name."""

# Importing a module registers its operators.
from gelog.operators import (  # noqa: F401
    blind,
    functions,
    guided,
    invention,
    links,
    one_point,
    recursion,
)
