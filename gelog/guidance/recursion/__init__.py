"""Recursive programs. A base case and a step score nothing apart, so they are found together."""
