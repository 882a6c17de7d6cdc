"""What the tables' columns are, and the predicates that stand for them. A model keeps this."""

from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from gelog.logic.programs import Predicate, is_member
from gelog.logic.terms import atom, unquote

Kind: TypeAlias = Literal[
    "number", "date", "category", "text", "link", "key", "target", "ignore", "time"
]
AT_MOST, ABOVE, DIFFERS = Predicate("=<", 2), Predicate(">", 2), Predicate("\\=", 2)
EQUALS = Predicate("==", 2)
AFFIRMATIVE = ("true", "t", "yes", "y", "1", "1.0", "pos", "positive")


class Column(Struct, omit_defaults=True):
    """How a column is read. Training settles this, and all later data is read the same way."""

    name: str
    kind: Kind
    predicate: str = ""  # an atom; empty if no rule may speak of the column
    type: str = ""  # in the modes
    notation: str = ""  # how its cells are written: see cells.py
    unit: str = ""  # beside each number
    timed: bool = False  # a date has a time of day
    link: str = ""  # the table whose rows it names
    values: int = 0  # how many a category has
    slips: dict[str, str] = {}  # rare spellings of its values, and the usual ones
    why: str = ""  # it is ignored, or is the key
    seen: tuple[str, ...] = ()  # a category's values, unless they are too many; a text's words
    novelty: float = 1.0  # the chance that a new row has an unseen value, or no partner by a link
    zone: Literal["", "local", "UTC"] = ""  # whether times have none, or are moved to UTC
    century: int = 0  # the first of the hundred years that two digits stand for
    parts: tuple[str, ...] = ()  # the columns of a link that has several
    to: tuple[str, ...] = ()  # the columns that a link matches, unless that is the key
    complete: bool = False  # every link led to a row
    place: int = 0  # from 1, if the file's header does not spell the name exactly
    clock: str = ""  # how a number tells the time, under task.as_of: see times.py
    absolute: bool = False  # under task.as_of, rules may test this time against the calendar

    @property
    def sources(self) -> tuple[str, ...]:
        """The file's columns that this is read from."""
        return self.parts or ((self.name,) if self.name else ())

    @property
    def is_time(self) -> bool:
        return self.kind == "date" or (self.kind == "number" and bool(self.clock))

    @property
    def time(self) -> "Column":
        """The same cells in ticks. No other predicate's name has two underscores in a row."""
        return Column(self.name, "time", atom(f"{unquote(self.predicate)}__time"), "time")

    @property
    def indirect(self) -> bool:
        """Whether it is a link whose cells are not simply the other table's keys."""
        return bool(self.link and (self.to or self.notation))


class Table(Struct, omit_defaults=True):
    """A link to a lookup table is in `columns` twice: as the link, and as a value."""

    name: str
    columns: list[Column]
    key: str | None = None  # without one, rows go by their numbers
    type: str = ""  # of its rows, in the modes
    dated: str = ""  # the column that dates its rows, under task.as_of
    depth: int = 0  # links from the target's table, if task.as_of decides which rows are seen
    inherits: tuple[str, ...] = ()  # the links to dated rows, than which its own are no older

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    @property
    def spoken(self) -> list[Column]:
        """The columns that have a predicate."""
        return [column for column in self.columns if column.predicate]

    @property
    def dating_links(self) -> list[Column]:
        return [each for each in self.columns if each.link and each.name in self.inherits]

    @property
    def timing(self) -> list[Column]:
        """The dates and numbered times that task.as_of compares with the cutoff."""
        return [each for each in self.spoken if each.is_time] if self.dated or self.depth else []

    @property
    def own_time(self) -> Column | None:
        return next((each.time for each in self.timing if each.name == self.dated), None)

    @property
    def known(self) -> Column | None:
        """When each row became known. For the target's table, that is the cutoff."""
        if self.inherits:
            return Column("", "time", atom(f"{unquote(self.type)}__known"), "time")
        return self.own_time

    @property
    def times(self) -> list[Column]:
        """The further columns, all in ticks, that task.as_of gives the table."""
        known = [self.known] if self.inherits and self.known else []
        return [*(column.time for column in self.timing), *known]


class Step(NamedTuple):
    """A way along a link: from the row that holds it to the row that it names, or `backward`."""

    table: Table
    column: Column
    backward: bool

    @property
    def start(self) -> str:
        return self.column.link if self.backward else self.table.name

    @property
    def end(self) -> str:
        return self.table.name if self.backward else self.column.link


class Schema(Struct, omit_defaults=True):
    """The reading of all tables of a task."""

    tables: list[Table]  # the target's comes first
    target: str
    predicate: str = ""
    classes: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()  # if set, the values of the first class; the second has the rest
    kb_compares: bool = False  # the kb has modes of its own for these predicates
    amount: Column | None = None  # how the target is read, if it is an amount and has no classes
    copies: bool = True  # under task.as_of, each target row has its own copy of the rows it sees

    @property
    def main(self) -> Table:
        return self.tables[0]

    def table(self, name: str) -> Table:
        return next(table for table in self.tables if table.name == name)

    def predicates(self) -> dict[Predicate, tuple[Table, Column]]:
        pairs = ((table, each) for table in self.tables for each in (*table.spoken, *table.times))
        return {Predicate(column.predicate, 2): (table, column) for table, column in pairs}

    def expresses(self, called: set[Predicate]) -> bool:
        """Whether these are all columns and comparisons, and none is the kb's."""
        others = called - {*self.predicates(), AT_MOST, ABOVE, DIFFERS, EQUALS}
        return all(map(is_member, others)) and not self.kb_compares

    @property
    def first_class(self) -> int | None:
        """Which of two classes gets the rules, if that does not go by their sizes.

        That some related row is so and so is shorter to say than that none is: so it is the `yes`.
        """
        if self.positive:
            return 0
        affirmed = [n for n, name in enumerate(self.classes) if name.lower() in AFFIRMATIVE]
        return affirmed[0] if self.linked and len(self.classes) == 2 and affirmed else None

    @property
    def linked(self) -> bool:
        return any(column.link for table in self.tables for column in table.spoken)

    def links(self) -> list[tuple[Table, Column]]:
        return [(t, column) for t in self.tables for column in t.columns if column.link]

    def incoming(self, table: Table) -> list[Column]:
        return [column for _, column in self.links() if column.link == table.name]

    def all_steps(self) -> list[Step]:
        return [Step(*link, backward) for link in self.links() for backward in (False, True)]

    def reached(self, backward: bool) -> set[str]:
        """The target's table, and those that links lead to from it when all are taken one way.

        Backward, these hold the rows that belong to a target row, as orders do to a customer.
        """
        found, steps = [self.main.name], self.all_steps()
        for name in found:
            ends = {step.end for step in steps if step.start == name and step.backward == backward}
            found += ends - set(found)
        return set(found)

    def names_peer(self, table: Table, column: Column) -> bool:
        """Whether a link can lead from one target row to another, such as its manager."""
        twice = sum(each.link == self.main.name for each in table.columns) > 1
        return column.link == self.main.name and (twice or table.name in self.reached(False))

    def steps(self) -> list[Step]:
        """The steps that rules may take.

        None collects other target rows, or rows that belong to them: which of those are there
        depends on the batch that is being predicted.
        """
        owned, depths = self.reached(backward=True), self.depths() if self.main.dated else {}

        def allowed(step: Step) -> bool:
            if step.end == self.main.name:
                peer = not step.backward and self.names_peer(step.table, step.column)
                return peer and not self.main.dated
            shared = step.start != self.main.name and not self.table(step.start).depth
            if shared and self.table(step.end).depth:  # a shared row has no as-of date
                return False
            looked_up = depths and depths[step.end] <= depths[step.start]
            if step.backward and looked_up and not self.table(step.end).known:
                return False  # it needed no date to be looked up, but would to be gathered
            return not step.backward or step.start in owned or step.end not in owned

        return list(filter(allowed, self.all_steps()))

    def stays_in_time(self, step: Step) -> bool:
        """Whether a step from a row that is known leads only to such rows, even with no copies."""
        if step.end == self.main.name:
            return False
        masked = step.start == self.main.name or step.column.name in step.table.inherits
        return not self.table(step.end).known or (masked and not step.backward)

    def open_steps(self) -> list[Step]:
        """The `steps` that rules may take one row at a time. Only histories take the others."""
        if self.copies or not self.main.dated:
            return self.steps()
        safe, reached = list(filter(self.stays_in_time, self.steps())), [self.main.name]
        for name in reached:
            reached += {step.end for step in safe if step.start == name} - set(reached)
        return [step for step in safe if step.start in reached]

    def open_predicates(self) -> set[Predicate]:
        """Those that rules may call themselves, and not only within a history."""
        if self.copies or not self.main.dated:
            return set(self.predicates())
        steps = self.open_steps()
        names = {step.column.predicate for step in steps}
        for table in {self.main.name, *(step.end for step in steps)}:
            columns = self.table(table).spoken
            own = table == self.main.name
            names |= {c.predicate for c in columns if not c.link and (own or not c.is_time)}
        return {Predicate(name, 2) for name in names}

    def depths(self) -> dict[str, int]:
        """The fewest links from the target's table to each."""
        depths, waiting, steps = {self.main.name: 0}, [self.main.name], self.all_steps()
        for start in waiting:
            for step in steps:
                if step.start == start and step.end not in depths:
                    depths[step.end] = depths[start] + 1
                    waiting.append(step.end)
        return depths

    def is_collected(self, table: Table) -> bool:
        """Under task.as_of, whether its rows are gathered by their links, and not looked up."""
        return any(step.backward for step in self.approaches(table))

    def parent_links(self, table: Table) -> list[Column]:
        """The links by which its rows belong to dated rows of a history, as items do to orders."""
        return [
            step.column
            for step in self.approaches(table)
            if step.backward
            and step.column.name in table.inherits
            and self.is_collected(self.table(step.start))
        ]

    def approaches(self, table: Table) -> list[Step]:
        """Under task.as_of, the steps by which a table's rows are reached from a target row."""
        nearer = {each.name for each in self.tables if 0 < each.depth < table.depth}
        starts = {self.main.name, *nearer} if table.depth else set()
        return [
            step for step in self.all_steps() if step.end == table.name and step.start in starts
        ]

    def narrowed(self, called: set[Predicate]) -> "Schema":
        """Just the tables and columns behind these predicates."""
        wanted = {predicate.name for predicate in called if predicate.arity == 2}
        needed, dated = {self.main.name}, False
        for table, column in self.predicates().values():
            if column.predicate in wanted:
                needed |= {table.name, column.link or table.name}
                dated |= column.kind == "time"
        dated |= any(self.table(name).depth for name in needed)
        waiting = list(needed) if dated else []
        for table in map(self.table, waiting):  # which grows meanwhile
            for column in table.timing:
                if column.name == table.dated or column.time.predicate in wanted:
                    wanted.add(column.predicate)
            approaches = self.approaches(table)
            links = [*(step.column for step in approaches), *table.dating_links]
            wanted |= {link.predicate for link in links}
            others = {step.start for step in approaches} | {link.link for link in links}
            waiting += others - needed
            needed |= others
        used = [column for _, column in self.links() if column.predicate in wanted]
        tables = []
        for table in (each for each in self.tables if each.name in needed):
            kept = [column for column in table.spoken if column.predicate in wanted]
            matched = [name for column in used if column.link == table.name for name in column.to]
            for name in dict.fromkeys(filter(None, [table.key, *matched])):
                if not any(column.name == name for column in kept):
                    kept.append(Column(name, "key", place=table.column(name).place))
            tables.append(replace(table, columns=kept, dated=table.dated if dated else ""))
        return replace(self, tables=tables, kb_compares=False)


class StoredReading(NamedTuple):
    """A model's schema, and the predicates for which new tables must have columns."""

    schema: Schema
    called: set[Predicate]
