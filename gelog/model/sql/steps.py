"""The named parts of a query."""

from collections.abc import Sequence
from typing import NamedTuple


class Step(NamedTuple):
    """One `SELECT fields FROM source` of a WITH clause."""

    name: str
    fields: list[str]
    source: str

    def sql(self) -> str:
        fields = ",\n    ".join(self.fields)
        return f"{self.name} AS MATERIALIZED (\n  SELECT\n    {fields}\n  FROM {self.source}\n)"


def with_clause(steps: Sequence[Step]) -> str:
    return f"WITH {', '.join(step.sql() for step in steps)}\n" if steps else ""
