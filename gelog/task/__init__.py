"""One `Task` from any source."""
