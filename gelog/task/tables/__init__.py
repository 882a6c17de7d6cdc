"""Tasks from tables. Only `database` imports DuckDB, and only when one is opened."""
