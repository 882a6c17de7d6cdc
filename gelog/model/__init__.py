"""A learned model, and all that uses one: predicting, explaining, Prolog and SQL."""
