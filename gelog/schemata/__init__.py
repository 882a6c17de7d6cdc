"""Poli and Langdon's schemata and theorem, observing generations."""
