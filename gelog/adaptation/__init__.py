"""How the operators' probabilities follow their results."""

from gelog.adaptation import fitness, history, pursuit, success  # noqa: F401  (they register)
