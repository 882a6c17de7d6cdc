"""First looks at many columns at once: which hold plain numbers, and what the others hold."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gelog.task.tables import cells
from gelog.task.tables.database import Database, batches
from gelog.task.tables.raw import Raw

SAMPLE = 2000  # distinct values
_WORD = re.compile(r"(?i)(?!nan|inf)[^\W\d]")


def plain_numbers(database: Database, raw: Raw) -> set[str]:
    """The columns in which every cell is empty or a plain number, short and not padded."""
    head = database.rows(f"SELECT COLUMNS(*)::VARCHAR FROM {raw.relation} LIMIT 20")
    # Casts that fail are slow, so the columns that begin with a word are not tried.
    tried = [
        n for place, n in enumerate(raw.names) if not any(_WORD.match(r[place] or "") for r in head)
    ]
    code = "cell >= '00' AND cell < '0:' OR contains(cell, '_')"
    short = "abs(TRY_CAST(cell AS DOUBLE)) NOT BETWEEN 1e15 AND 1e38"
    plain = set()
    for types, cast, test in (
        ("VARCHAR", "", f"{short} AND NOT ({code})"),
        (r"\w*INT(EGER)?|DECIMAL\([\d,]+\)", "::DOUBLE", short),
        ("DOUBLE|FLOAT", "::DOUBLE", "true"),
    ):
        for batch in batches([name for name in tried if re.fullmatch(types, raw.type(name))]):
            found = database.rows(
                f"SELECT place FROM ({_unpivoted(raw, batch, cast)}) WHERE cell IS NOT NULL "
                f"GROUP BY place HAVING bool_and(coalesce({test}, false))"
            )
            plain |= {batch[place] for (place,) in found}
    return plain


def _unpivoted(raw: Raw, names: Sequence[str], cast: str) -> str:
    """A query with a row for each cell: one test of it is planned sooner than one for each column."""
    listed = ", ".join(raw.cell(name) + cast for name in names)
    return (
        f"SELECT unnest(range({len(names)})) AS place, unnest([{listed}]) AS cell "
        f"FROM {raw.relation}"
    )


class Counted(NamedTuple):
    """A column's commonest cells: as a relation of `cell` and `n`, and fetched."""

    relation: str
    cells: list[tuple[str, int]]
    distinct: int  # in the whole column
    trimmed: bool  # they are written just as they are given here


def count_cells(database: Database, raw: Raw, names: Sequence[str]) -> Iterator[Counted]:
    for batch in batches(names):
        table = database.store(
            f"SELECT place, {cells.text('written')} AS cell, written, n, total, rank FROM ("
            "SELECT place, written, count(*) AS n, count(*) OVER (PARTITION BY place) AS total, "
            "row_number() OVER (PARTITION BY place ORDER BY n DESC, hash(written)) AS rank "
            f"FROM ({_unpivoted(raw, batch, '::VARCHAR')}) AS cells(place, written) "
            "WHERE written IS NOT NULL GROUP BY place, written) "
            f"WHERE rank <= {SAMPLE}"
        )
        rows = database.rows(
            f"SELECT place, cell, n, total, cell = written FROM {table} ORDER BY place, rank"
        )
        groups = {place: list(own) for place, own in itertools.groupby(rows, lambda row: row[0])}
        for place in range(len(batch)):
            own, relation = groups.get(place, []), f"(FROM {table} WHERE place = {place})"
            yield Counted(
                relation,
                [row[1:3] for row in own],
                own[0][3] if own else 0,
                all(row[4] for row in own),
            )
