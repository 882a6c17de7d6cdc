"""A program's worth, from its coverage and size. It is positive, and higher is better."""
