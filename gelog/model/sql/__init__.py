"""Models of tables as SQL: for DuckDB to answer with, and for other databases to run."""

from gelog.model.sql.export import answers, key_heading, model_sql
from gelog.model.sql.rules import points_sql, rule_numbers, sources_for, sql_rules

__all__ = [
    "answers",
    "key_heading",
    "model_sql",
    "points_sql",
    "rule_numbers",
    "sources_for",
    "sql_rules",
]
