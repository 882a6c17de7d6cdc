"""Which rules SQL can answer, so that they need no Prolog."""

from collections.abc import Sequence

from gelog.logic.programs import Clause, background_of, definitions_in
from gelog.task.tables.schema import Schema


def in_sql(clauses: Sequence[Clause], schema: Schema) -> bool:
    """Whether they speak only of columns, through helpers that can be written out in full."""
    definitions = definitions_in(clauses)
    heads = [clause.head for definition in definitions for clause in definition.clauses]
    return (
        schema.expresses(background_of(clauses))
        and not any(definition.recursive for definition in definitions)
        and all(len(set(head.variables)) == len(head.args) for head in heads)
    )
