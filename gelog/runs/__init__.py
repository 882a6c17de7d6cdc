"""A run in its folder: the logs, the checkpoints, the summary and the exports."""
