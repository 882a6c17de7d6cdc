"""Whole runs: learning a model, the run folder, checkpoints, workers, studies and reports."""
