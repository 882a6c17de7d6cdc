"""Turns a declared bias into the language that can be searched."""
