"""Learns a function from its inputs and outputs: forward from the ones, backward from the others."""
