"""What may be wrong with a task, and why a run fell short."""
