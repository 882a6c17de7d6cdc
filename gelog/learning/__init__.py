"""Learns a whole model from a task: its stages, their searches, and the checkpoint."""
