"""A model as one query over the user's own tables, for a database of their choice."""

import itertools

from msgspec.structs import replace

from gelog.logic.helpers import own_clauses
from gelog.logic.programs import helpers_in
from gelog.logic.terms import unquote
from gelog.model.model import Model
from gelog.model.reasons import HEADINGS
from gelog.model.sql.aggregates import history_columns, with_aggregates
from gelog.model.sql.conditions import Sources
from gelog.model.sql.dialects import DUCKDB, Dialect
from gelog.model.sql.histories import history_steps
from gelog.model.sql.portable import CONSTANTS
from gelog.model.sql.rules import rule_numbers
from gelog.model.sql.select import double, with_clause
from gelog.model.sql.sums import Sums
from gelog.task.tables import cells, queries, views
from gelog.task.tables.database import identifier, literal
from gelog.task.tables.queries import KEY, ROW, Query
from gelog.task.tables.schema import Column, Schema, Table


def answers(model: Model) -> list[str]:
    """The class that each rule number stands for."""
    return [str(model.default), *(str(rule.owner.label) for rule in model.rules())]


def key_heading(schema: Schema, keyed: bool = True) -> str:
    name = schema.main.key if keyed and schema.main.key else "row"
    return f"{name}_key" if name.lower() in ("prediction", "rule") else name


def model_sql(model: Model, dialect: Dialect = DUCKDB) -> str:
    """One query over tables with the names and columns that the model was learned from."""
    return _Export(model, dialect).query()


class _Export:
    """The query reads the tables, finds the rules that hold, and combines them."""

    def __init__(self, model: Model, dialect: Dialect) -> None:
        assert model.schema
        self.model, self.dialect = model, dialect
        self.schema = model.schema.narrowed(model.called())
        self._shows_cells = not (dialect.keeps_order or self.schema.main.key)
        self._taken = {table.name.lower() for table in self.schema.tables}

    def query(self) -> str:
        steps = [self._reading(table) for table in self.schema.tables]
        read = {table.name: step.name for table, step in zip(self.schema.tables, steps)}
        timing, dated = views.with_times(self.schema, read, self._name)
        copying, relations = views.as_seen(self.schema, dated, self._name)
        steps += timing + copying
        clauses = [rule.clause for rule in self.model.rules()]
        histories, main = history_columns(clauses), self.schema.main.name
        if histories:
            columns = dict(histories.values())
            steps += history_steps(columns, self.schema, dated, relations[main], self._name)
            relations[main] = steps[-1].name
        plain = Sources(self.schema, relations, {p: name for p, (_, name) in histories.items()})
        grouping, sources = with_aggregates(clauses, plain, self._name)
        steps += grouping
        if self.model.link:
            steps += Sums(self.model, self.dialect, sources, self._name).steps
        else:
            steps += self._first(sources)
        shown = [f"answer.{KEY} AS {identifier(key_heading(self.schema))}", "prediction", "rule"]
        if self.model.link or self.model.probabilities:
            shown += self._probability_columns()
        if self.model.link:
            shown += [*["score"] * self.model.scale.is_set, *HEADINGS]
        source = f"{steps[-1].name} AS answer"
        if self._shows_cells:
            shown.append("(_cells).*")
            source += f" JOIN (SELECT {ROW}, _cells FROM {steps[0].name}) AS given USING ({ROW})"
        comments = "".join(f"-- {line}\n" for line in self._comments())
        return (
            f"{comments}{with_clause([*self._constants(), *steps])}"
            f"SELECT {', '.join(shown)}\nFROM {source}\nORDER BY answer.{ROW};\n"
        )

    def _constants(self) -> list[Query]:
        texts = self.dialect.constants([c for table in self.schema.tables for c in table.spoken])
        fields = [f"{literal(text)} AS {name}" for name, text in texts.items()]
        return [Query(CONSTANTS, fields, "")] if fields else []

    def _probability_columns(self) -> list[str]:
        """In the order of `predict`."""
        known = self.model.classes
        return [
            f"{f'share_{known.index(name)}' if name in known else 0} AS {identifier(f'p_{name}')}"
            for name in self.schema.classes
        ]

    def _comments(self) -> list[str]:
        lines = [f"The rules of best.pl, for {self.dialect.name}."]
        if self.model.link:
            lines += ["The points of the rules that hold add up. `rule` spoke most for the answer."]
        else:
            lines += ["The first rule that holds gives the answer. Rule 0 is the default."]
        if self._shows_cells:
            lines += [
                "The table has no key, and its rows may not be in the order of your file.",
                "So each answer comes with its row's cells.",
            ]
        return [*lines, "An empty cell satisfies no condition.", *self.dialect.loading]

    def _name(self, stem: str) -> str:
        """A name for a step that hides no table, in databases that ignore case too."""
        options = (stem + "_" * count for count in itertools.count())
        name = next(each for each in options if each.lower() not in self._taken)
        self._taken.add(name.lower())
        return identifier(name)

    def _reading(self, table: Table) -> Query:
        dialect, columns = self.dialect, {column.name: column for column in table.columns}
        numbered = table is self.schema.main and not table.key
        number = dialect.row_number() if numbered else "row_number() OVER ()"
        any_case = {
            name for c in table.spoken if c.notation == cells.ANY_CASE for name in c.sources
        }
        for link in self.schema.incoming(table):
            if link.notation == cells.ANY_CASE:
                any_case.update(link.to or [str(table.key)])

        def key(name: str) -> str:
            cell = dialect.cell(columns.get(name) or Column(name, "key"))
            return dialect.key(name, cell, name in any_case)

        def time(column: Column) -> str:
            return dialect.ticks(column, dialect.cell(column))

        def value(column: Column) -> str:
            if column.kind == "text":
                column = replace(column, seen=self._words(column))
            return dialect.value(column, dialect.cell(column))

        fields = [f"{number} AS {ROW}", f"{key(table.key) if table.key else number} AS {KEY}"]
        fields += queries.fields(table, self.schema.incoming(table), key, value, time)
        if self._shows_cells and table is self.schema.main:
            fields.append("coalesce(given.*) AS _cells")  # the whole row, as one value
        source = f"{identifier(table.name)} AS given{dialect.scan}"
        return Query(self._name(f"{table.name}_values"), fields, source)

    def _words(self, column: Column) -> tuple[str, ...]:
        """Those that the rules look for in a column of text."""
        clauses = [rule.clause for rule in self.model.rules()]
        bodies = [clause.body for clause in clauses]
        for helper in helpers_in(clauses):
            bodies += [each.body for each in own_clauses(helper)]
            bodies += [helper.aggregate.body] if helper.aggregate else []
        calls = [
            call for body in bodies for call in body if call.predicate.name == column.predicate
        ]
        return tuple(sorted({unquote(str(call.args[-1])) for call in calls}))

    def _first(self, sources: Sources) -> list[Query]:
        clauses = [rule.clause for rule in self.model.rules()]
        numbers = rule_numbers(clauses, *sources)
        rules = Query(self._name("rules"), [ROW, KEY, f"{numbers} AS rule"], sources.rows)
        fields = ["*", f"{_by_rule(list(map(literal, answers(self.model))))} AS prediction"]
        for number, shares in enumerate(zip(*self.model.probabilities)):
            fields.append(f"{_by_rule(list(map(double, shares)))} AS share_{number}")
        return [rules, Query(self._name("answers"), fields, rules.name)]


def _by_rule(values: list[str]) -> str:
    cases = "".join(f" WHEN {number} THEN {value}" for number, value in enumerate(values))
    return f"CASE rule{cases} END"
