"""Fits weighted models: finds their terms, and gives those points under one penalty."""
