"""Aggregates as further columns of the target's table.

A subquery for each row would take PostgreSQL a pass over the related table each time. Here all
the aggregates along one path of links share one GROUP BY.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from gelog.logic.helpers import signature_of
from gelog.logic.histories import History
from gelog.logic.programs import Clause, Predicate, helpers_in
from gelog.logic.terms import unquote
from gelog.model.sql.conditions import Sources, Translator, reduced
from gelog.model.sql.select import Row, conjunction
from gelog.task.tables.database import identifier
from gelog.task.tables.dataset import ROW
from gelog.task.tables.queries import Query


def history_columns(clauses: Sequence[Clause]) -> dict[Predicate, tuple[History, str]]:
    """Each history that the clauses call, with the name of a column for it."""
    found: dict[Predicate, tuple[History, str]] = {}
    for predicate in helpers_in(clauses):
        if predicate.aggregate and predicate.aggregate.history:
            found[predicate] = predicate.aggregate.history, _name(len(found), predicate)
    return found


def _name(place: int, aggregate: Predicate) -> str:
    """The number comes first, since PostgreSQL cuts a long name short."""
    return identifier(f"_{place + 1}_{unquote(signature_of(aggregate).label)}")


def with_aggregates(
    clauses: Sequence[Clause], sources: Sources, new_name: Callable[[str], str]
) -> tuple[list[Query], Sources]:
    """The steps that compute the aggregates that the sources lack, and the sources then."""
    columns = dict(sources.aggregates)
    by_path: dict[str, dict[Predicate, str]] = defaultdict(dict)
    for predicate in helpers_in(clauses):
        if (aggregate := predicate.aggregate) and predicate not in columns:
            columns[predicate] = _name(len(columns), predicate)
            select = Translator(sources).select(aggregate.body, {0: Row("r")})
            path = f"{', '.join([sources.rows, *select.tables])}\n"
            path += f"  WHERE {conjunction(list(map(str, select.links)))}\n  GROUP BY r.{ROW}"
            if aggregate.value is not None:  # SQL's aggregates pass over NULL anyway
                select.rely_on(select.cell(aggregate.value))
            by_path[path][predicate] = reduced(aggregate, select, select.filters())
    if not by_path:
        return [], sources

    steps, fields, joins = [], ["r.*"], [sources.rows]
    for number, (path, values) in enumerate(by_path.items(), 1):
        named = [f"{value} AS {columns[predicate]}" for predicate, value in values.items()]
        steps.append(Query(new_name(f"related_{number}"), [f"r.{ROW}", *named], path))
        joins.append(f"LEFT JOIN {steps[-1].name} AS g{number} ON g{number}.{ROW} = r.{ROW}")
        for predicate in values:
            value = f"g{number}.{columns[predicate]}"
            if predicate.aggregate and predicate.aggregate.reducer in ("count", "sum"):
                value = f"coalesce({value}, 0)"
            fields.append(f"{value} AS {columns[predicate]}")
    steps.append(Query(new_name("aggregates"), fields, "\n  ".join(joins)))
    relations = {**sources.relations, sources.schema.main.name: steps[-1].name}
    return steps, Sources(sources.schema, relations, columns)
