"""Rules over tables as SQL. NULL satisfies no condition, as an empty cell has no fact."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.logic.canonical import components
from gelog.logic.programs import Argument, Clause, Literal
from gelog.logic.terms import Variable, unquote
from gelog.model.model import Model
from gelog.task.tables import cells
from gelog.task.tables.database import identifier, literal
from gelog.task.tables.dataset import KEY, ROW, Dataset, field
from gelog.task.tables.schema import Schema

OPERATORS = {"=<": "<=", ">": ">", "\\=": "<>"}


def rule_numbers(clauses: Sequence[Clause], schema: Schema, relations: Mapping[str, str]) -> str:
    """An expression for the first clause that holds of the row `r`, or 0."""
    cases = [
        f"\n    WHEN {_Translation(schema, relations).clause(clause)} THEN {number}"
        for number, clause in enumerate(clauses, 1)
    ]
    return f"CASE{''.join(cases)}\n    ELSE 0\n  END" if cases else "0"


def answers(model: Model) -> list[str]:
    """The class that each rule number stands for."""
    return [str(model.default), *(str(rule.owner.label) for rule in model.rules())]


def key_heading(schema: Schema, keyed: bool = True) -> str:
    name = schema.main.key if keyed and schema.main.key else "row"
    return name + "_key" * (name.lower() in ("prediction", "rule"))


def model_sql(model: Model) -> str:
    """One query over tables with the names and columns that the model was learned from."""
    assert model.schema
    schema = model.schema.narrowed(model.called())
    names = [table.name for table in schema.tables]
    suffix = next(s for n in itertools.count() if not _clash(names, s := "_values" + "_" * n))
    relations = {name: identifier(name + suffix) for name in names}
    parts = []
    for table in schema.tables:
        key = cells.key(identifier(table.key)) if table.key else "row_number() OVER ()"
        fields = [f"row_number() OVER () AS {ROW}", f"{key} AS {KEY}"]
        fields += [
            f"{cells.value(c, f'given.{identifier(c.name)}')} AS {field(c)}" for c in table.spoken
        ]
        selected = ",\n    ".join(fields)
        parts.append(
            f"{relations[table.name]} AS (\n  SELECT\n    {selected}\n"
            f"  FROM {identifier(table.name)} AS given\n)"
        )
    numbers = rule_numbers([rule.clause for rule in model.rules()], schema, relations)
    return (
        "-- The rules of best.pl, for DuckDB. Each row gets the answer of the first rule that holds\n"
        "-- of it, or else the default, which is rule 0. An empty cell satisfies no condition.\n"
        "-- Load each table under its name first, a CSV file best as text:\n"
        "--   CREATE TABLE name AS FROM read_csv('file.csv', all_varchar = true);\n"
        f"WITH {', '.join(parts)}\n"
        f"SELECT\n  {KEY} AS {identifier(key_heading(schema))},\n"
        f"  [{', '.join(map(literal, answers(model)))}][rule + 1] AS prediction,\n  rule\n"
        f"FROM (\n  SELECT {ROW}, {KEY}, {numbers} AS rule\n"
        f"  FROM {relations[schema.main.name]} AS r\n)\nORDER BY {ROW};\n"
    )


def _clash(names: list[str], suffix: str) -> bool:
    return any((name + suffix).lower() in map(str.lower, names) for name in names)


class _Translation:
    """A variable for a row becomes a table's alias, and any other the cell that first binds it."""

    def __init__(self, schema: Schema, relations: Mapping[str, str]) -> None:
        self.columns, self.relations = schema.predicates(), relations
        self.bound: dict[Variable, str] = {}
        self.numeric: set[str] = set()
        self._aliases = (f"r{n}" for n in itertools.count(1))

    def clause(self, clause: Clause) -> str:
        self.bound = dict.fromkeys(clause.head.variables, "r")
        groups = list(components(clause.body, self.bound))
        found = [self._conjunction([clause.body[i] for i in group]) for group in groups]
        return "\n     AND ".join(found) or "true"

    def _conjunction(self, body: Sequence[Literal]) -> str:
        tables: list[str] = []
        tests = [test for each in body for test in self._tests(each, tables)]
        # A cell that is compared is known.
        compared = {test.rpartition(" ")[0].rpartition(" ")[0] for test in tests}
        tests = [test for test in tests if test.removesuffix(" IS NOT NULL") not in compared]
        where = " AND ".join(tests)
        return f"EXISTS (SELECT 1 FROM {', '.join(tables)} WHERE {where})" if tables else where

    def _tests(self, call: Literal, tables: list[str]) -> Iterator[str]:
        first, second = call.args
        if call.negated:
            outer = dict(self.bound)
            inner = self._conjunction([Literal(call.predicate, call.args)])
            self.bound = outer
            yield f"NOT {inner}" if inner.startswith("EXISTS") else f"({inner}) IS NOT TRUE"
        elif call.predicate not in self.columns:
            cell = self.bound[call.variables[0]]
            left, right = self._value(first, cell), self._value(second, cell)
            yield f"{left} {OPERATORS[call.predicate.name]} {right}"
        else:
            table, column = self.columns[call.predicate]
            cell = f"{self._row(first, table.name, tables)}.{field(column)}"
            if column.kind in ("number", "date"):
                self.numeric.add(cell)
            if column.link:
                yield f"{cell} = {self._row(second, column.link, tables)}.{KEY}"
            elif isinstance(second, int) and second not in self.bound:
                self.bound[second] = cell
                yield f"{cell} IS NOT NULL"
            else:
                yield f"{cell} = {self._value(second, cell)}"

    def _row(self, variable: Argument, table: str, tables: list[str]) -> str:
        assert isinstance(variable, int)  # a key is never a constant
        if variable not in self.bound:
            self.bound[variable] = next(self._aliases)
            tables.append(f"{self.relations[table]} AS {self.bound[variable]}")
        return self.bound[variable]

    def _value(self, arg: Argument, cell: str) -> str:
        if isinstance(arg, int):
            return self.bound[arg]
        if cell not in self.numeric:
            return literal(unquote(arg))
        # DuckDB reads a decimal exactly, and may round a long one to another double than Prolog.
        return arg if re.fullmatch(r"-?[\d.]{1,15}", arg) else f"{literal(arg)}::DOUBLE"


def sql_rules(dataset: Dataset, clauses: list[Clause]) -> Ids:
    """For each row of the first table, the number of the first clause that holds of it."""
    numbers = rule_numbers(clauses, dataset.schema, dataset.relations)
    query = f"SELECT {numbers} FROM {dataset.main} AS r ORDER BY {ROW}"
    return np.asarray(dataset.database.arrays(query)[0], np.intp)
