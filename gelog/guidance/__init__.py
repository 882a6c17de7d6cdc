"""What guided operators know of the data: conditions, their conjunctions, and covers."""
