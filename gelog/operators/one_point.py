"""Poli and Langdon's operators: one-point crossover and point mutation."""
