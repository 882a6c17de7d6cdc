"""What the tables' columns are, and the predicates that stand for them. A model keeps this."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from gelog.logic.programs import Predicate

Kind: TypeAlias = Literal["number", "date", "category", "link", "key", "target", "ignore"]
AT_MOST, ABOVE, DIFFERS = Predicate("=<", 2), Predicate(">", 2), Predicate("\\=", 2)
AFFIRMATIVE = ("true", "t", "yes", "y", "1", "1.0", "pos", "positive")


class Column(Struct, omit_defaults=True):
    name: str
    kind: Kind
    predicate: str = ""  # an atom; empty if no rule may speak of the column
    type: str = ""  # in the modes
    notation: str = ""  # how its cells are written: see cells.py
    unit: str = ""  # beside each number
    timed: bool = False  # a date has a time of day
    link: str = ""  # the table whose key it holds
    values: int = 0  # how many a category has
    slips: dict[str, str] = {}  # rare spellings of its values, and the usual ones
    why: str = ""  # it is ignored


class Table(Struct, omit_defaults=True):
    name: str
    columns: list[Column]
    key: str | None = None  # without one, rows go by their numbers
    type: str = ""  # of its rows, in the modes

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    @property
    def spoken(self) -> list[Column]:
        """The columns that have a predicate."""
        return [column for column in self.columns if column.predicate]


class Schema(Struct, omit_defaults=True):
    tables: list[Table]  # the target's comes first
    target: str
    predicate: str = ""
    classes: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()  # if set, the values of the first class; the second has the rest
    kb_compares: bool = False  # the kb has modes of its own for these predicates
    amount: Column | None = None  # how the target is read, if it is an amount and has no classes

    @property
    def main(self) -> Table:
        return self.tables[0]

    def table(self, name: str) -> Table:
        return next(table for table in self.tables if table.name == name)

    def predicates(self) -> dict[Predicate, tuple[Table, Column]]:
        return {Predicate(c.predicate, 2): (t, c) for t in self.tables for c in t.spoken}

    def expresses(self, called: set[Predicate]) -> bool:
        """Whether these are all columns and comparisons, and none is the kb's."""
        return called <= {*self.predicates(), AT_MOST, ABOVE, DIFFERS} and not self.kb_compares

    @property
    def first_class(self) -> int | None:
        """Which of two classes gets the rules, if that does not go by their sizes.

        Rules can say that some related row is so and so, but not that none is: so it is the `yes`.
        """
        if self.positive:
            return 0
        affirmed = [n for n, name in enumerate(self.classes) if name.lower() in AFFIRMATIVE]
        return affirmed[0] if self.linked and len(self.classes) == 2 and affirmed else None

    @property
    def linked(self) -> bool:
        return any(column.link for table in self.tables for column in table.spoken)

    def narrowed(self, called: set[Predicate]) -> "Schema":
        """Just the tables and columns behind these predicates."""
        used = [pair for predicate, pair in self.predicates().items() if predicate in called]
        needed = {self.main.name, *(name for t, c in used for name in (t.name, c.link))}
        tables = []
        for table in self.tables:
            kept = [column for own, column in used if own is table]
            if table.key is not None and table.column(table.key) not in kept:
                kept.append(Column(table.key, "key"))
            tables += [Table(table.name, kept, table.key, table.type)] * (table.name in needed)
        return replace(self, tables=tables, kb_compares=False)

    def text(self) -> str:
        """A line for each column: what it was taken for, and its predicate."""
        return "\n".join(line for table in self.tables for line in self._lines(table))

    def _lines(self, table: Table) -> Iterator[str]:
        yield f"Table {table.name}, with rows by {table.key or 'number'}:"
        rows = [(" ".join(c.name.split()), self._meaning(c), c) for c in table.columns]
        names, meanings = (max(len(row[n]) for row in rows) for n in (0, 1))  # type: ignore[arg-type]
        for name, meaning, column in rows:
            call = f"{column.predicate}({table.type}, {column.type})" * bool(column.predicate)
            yield f"  {name:{names}}  {meaning:{meanings}}  {call}".rstrip()

    def _meaning(self, column: Column) -> str:
        written = " ".join(filter(None, [column.notation, column.unit]))
        return {
            "category": f"category, {column.values:,} value{'s' * (column.values != 1)}",
            "link": f"link to {column.link}",
            "target": "target, " + ("an amount" if self.amount else f"{len(self.classes)} classes"),
            "ignore": f"ignored: {column.why}",
        }.get(column.kind, column.kind + f" ({written})" * bool(written))
