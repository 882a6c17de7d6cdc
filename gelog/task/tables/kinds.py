"""Tells from its cells whether a column holds numbers, dates or categories, and in what notation."""

import re
import unicodedata
from collections import Counter

from msgspec.structs import replace

from gelog.errors import GelogError
from gelog.task.tables import cells
from gelog.task.tables.database import Database, QueryError, batches
from gelog.task.tables.files import Raw
from gelog.task.tables.schema import Column

SAMPLE = 2000  # distinct values
MOSTLY = 0.85  # with this share of numbers or dates, the other cells are mistakes
FEW = 8  # so few numbers beside a word are categories, as in 1, 2, 3, many
SLIP = 0.25  # a spelling at most this common, beside the usual one, is the same value
DATES = (
    cells.ISO,
    *(
        mark.join(order)
        for year in ("%Y", "%y")
        for mark in "/-."
        for order in (("%d", "%m", year), ("%m", "%d", year))[: 1 if mark == "." else 2]
    ),
    *("%Y.%m.%d", "%Y-%m", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y"),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)
_AMOUNT = re.compile(
    r"[-−+(]?([$€£¥₹]?) ?[-−]?\d[\d.,'’\s]*?(\s?[%$€£¥₹]|\s?[^\d\s.,()-]{1,5})?[-)]?"
)
_DATED = re.compile(r"\d+[-/.]\w+[-/.]\d+.*|\d{4}-\d\d|\w+ \w+,? \d{4}.*")
_WORD = re.compile(r"(?i)(?!nan|inf)[^\W\d]")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")  # a spreadsheet's count of days, from 1927 to 2173
_CLOCKED = re.compile(f"(?=.*:){cells.SPAN}")


def plain_numbers(database: Database, raw: Raw) -> set[str]:
    """The columns in which every cell is empty or a plain number. `007` is a code."""
    tests, head = [], database.rows(f"SELECT COLUMNS(*)::VARCHAR FROM {raw.relation} LIMIT 20")
    for place, name in enumerate(raw.names):
        cell = raw.cell(name)
        if any(_WORD.match(row[place] or "") for row in head):  # casts that fail are slow
            tests.append("false AND count(*) > 0")
        elif raw.type(name) == "VARCHAR":
            code = f"{cell} >= '00' AND {cell} < '0:' OR contains({cell}, '_')"
            tests.append(
                f"bool_and(TRY_CAST({cell} AS DOUBLE) IS NOT NULL AND NOT ({code}) "
                f"OR {cell} IS NULL) AND count({cell}) > 0"
            )
        else:
            numeric = re.fullmatch(r"\w*INT(EGER)?|DOUBLE|FLOAT|DECIMAL\([\d,]+\)", raw.type(name))
            tests.append(f"{bool(numeric)} AND count({cell}) > 0")
    queries = (f"SELECT {', '.join(batch)} FROM {raw.relation}" for batch in batches(tests))
    found = (plain for query in queries for plain in database.rows(query)[0])
    return {name for name, plain in zip(raw.names, found) if plain}


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold().removesuffix(".")


class Sample:
    """A column's distinct values, or as many as it takes to tell what they are."""

    def __init__(self, database: Database, raw: Raw, name: str) -> None:
        self.database, self.raw, self.name = database, raw, name
        self.table = database.store(
            f"SELECT {cells.text('cell')} AS cell, n, total FROM (SELECT {raw.cell(name)}::VARCHAR "
            f"AS cell, count(*) AS n, count(*) OVER () AS total FROM {raw.relation} "
            f"WHERE cell IS NOT NULL GROUP BY cell ORDER BY n DESC, hash(cell) LIMIT {SAMPLE})"
        )
        rows = database.rows(f"SELECT cell, n, total, {cells.blank('cell')} FROM {self.table}")
        self.counts = Counter[str]()
        for text, count, *_ in (row for row in rows if not row[3]):
            self.counts[text] += count
        self.texts, self.cells = list(self.counts), self.counts.total()
        self.distinct = rows[0][2] if len(rows) == SAMPLE else len({row[0] for row in rows} - {""})

    def column(self) -> Column:
        """What the cells suggest."""
        for found, share in (self._number(), self._date()):
            if share == 1 or (share >= MOSTLY and len(self.texts) > FEW):
                return found
        return self.category()

    def as_kind(self, kind: str) -> Column:
        """The column as a `number`, a `date` or a `category`, in the notation that fits best."""
        if kind == "category":
            return self.category()
        return (self._number(told=True) if kind == "number" else self._date(told=True))[0]

    def as_date(self, notation: str) -> Column:
        moment = cells.moment(notation, "cell")
        try:
            timed = self.database.rows(f"SELECT bool_or({moment}::TIME > '0:00') FROM {self.table}")
        except QueryError:
            raise GelogError(f"{notation} is not a date format. Write one like %d/%m/%Y.") from None
        return Column(self.name, "date", notation=notation, timed=bool(timed[0][0]))

    def category(self) -> Column:
        column = Column(self.name, "category", values=self.distinct)
        if self.texts and all(map(_CLOCKED.fullmatch, self.texts)):
            return replace(column, notation=cells.DURATION)
        for pair in zip(cells.TRUE, cells.FALSE):
            spelt = {text.lower(): text for text in reversed(self.texts)}
            if spelt and set(spelt) <= set(pair):
                return replace(column, notation="/".join(spelt.get(w, w) for w in pair), values=2)
        if self.texts and all(re.fullmatch(r"-?\d+(\.0)?", text) for text in self.texts):
            return replace(column, notation=cells.WHOLE)
        if self.texts and all(re.fullmatch("[A-Z]{2,5}", text) for text in self.texts):
            return replace(column, notation=cells.CODES)  # among which NA is one
        usual: dict[str, str] = {}
        for text, count in self.counts.most_common():
            first = usual.setdefault(folded(text), text)
            # In short codes, such as the genotypes AA and Aa, case has a meaning.
            if text != first and len(first) > 2 and count <= SLIP * self.counts[first]:
                column.slips[text] = first
        return replace(column, values=column.values - len(column.slips))

    def _number(self, told: bool = False) -> tuple[Column, float]:
        plain = Column(self.name, "number")
        coded = any(re.fullmatch(r"0\d+|\d+_[\d_]+", text) for text in self.texts)
        if not told and (coded or not self._many(r".*\d.*")):
            return plain, 0
        amounts = filter(None, map(_AMOUNT.fullmatch, self.texts))
        units = [unit for match in amounts if (unit := _unit(match))]
        alike = len(set(units)) == 1 and (not units[0].isalpha() or len(units) > FEW or told)
        marks = (cells.COMMA, cells.POINT) if self.raw.semicolons else (cells.POINT, cells.COMMA)
        options = [
            plain,
            *(replace(plain, notation=m, unit=units[0] if alike else "") for m in marks),
        ]
        if any(map(_CLOCKED.fullmatch, self.texts)):
            options.append(replace(plain, notation=cells.DURATION, unit="in seconds"))
        shares = self._shares(options)
        return options[shares.index(max(shares))], max(shares)

    def _date(self, told: bool = False) -> tuple[Column, float]:
        """Serial numbers among dates count as dates, so that they are refused and not passed over."""
        dated = any(map(_DATED.fullmatch, self.texts))
        if not (told or (dated and self._many(f"{_DATED.pattern}|{_SERIAL.pattern}"))):
            return Column(self.name, "date"), 0
        formats = [*DATES, *["%Y%m%d"] * told]
        shares = self._shares([Column(self.name, "date", notation=each) for each in formats])
        best, *rivals = (each for each, share in zip(formats, shares) if share == max(shares))
        for rival in rivals if max(shares) >= MOSTLY else ():
            one, other = (cells.moment(each, "cell") for each in (best, rival))
            for (cell,) in self.database.rows(
                f"SELECT cell FROM {self.table} WHERE {one} <> {other}"
            ):
                raise GelogError(
                    f"{self.raw.place}: in {self.name}, {cell} may be {best} or {rival}. Write "
                    f"dates as 2024-12-31, or say which with --set 'task.columns.{self.name}={best}'."
                )
        serials = sum(count for text, count in self.counts.items() if _SERIAL.fullmatch(text))
        share = (round(max(shares) * self.cells) + serials) / self.cells if max(shares) else 0
        return self.as_date(best), share

    def _many(self, pattern: str) -> bool:
        return sum(bool(re.fullmatch(pattern, text)) for text in self.texts) * 2 > len(self.texts)

    def _shares(self, options: list[Column]) -> list[float]:
        counts = [f"sum(n) FILTER ({cells.parsed(each, 'cell')} IS NOT NULL)" for each in options]
        query = f"SELECT {', '.join(counts)} FROM {self.table} WHERE NOT {cells.blank('cell')}"
        return [(count or 0) / max(self.cells, 1) for count in self.database.rows(query)[0]]


def _unit(amount: re.Match[str]) -> str:
    return amount[1] or (amount[2] or "").strip()


def misfit(database: Database, raw: Raw, name: str, column: Column) -> tuple[int, str] | None:
    """The number and text of the first cell that is not the number or date that it should be."""
    cell = raw.cell(name)
    found = database.rows(
        f"SELECT rowid + 1, {cell}::VARCHAR FROM {raw.relation} WHERE NOT {cells.blank(cell)} "
        f"AND {cells.parsed(column, cell, raw.type(name))} IS NULL ORDER BY rowid LIMIT 1"
    )
    return found[0] if found else None


def complaint(column: Column, name: str, text: str) -> str:
    """Why a cell does not fit its column, and what to do."""
    bare = re.fullmatch(r"[-+]?[\d.,]+", text := text.strip())
    if column.kind == "date" and _SERIAL.fullmatch(text):
        return (
            "a spreadsheet's serial number and not a date. Format the cells as dates, or write "
            "them as 2024-12-31."
        )
    if column.kind == "number" and _DATED.fullmatch(text) and not _AMOUNT.fullmatch(text):
        return (
            "a date where numbers are expected. If those are a spreadsheet's serial numbers, "
            "format them as dates and learn from that. Otherwise correct the cell."
        )
    if column.notation == cells.DURATION and bare:
        return "a bare number where durations are expected. Write it like 26:30:00 or 2 days."
    if column.unit == "%" and bare:
        return "which may be a fraction or a percentage. Write it with %, as the others are."
    amount = _AMOUNT.fullmatch(text) if column.kind == "number" else None
    if amount and (unit := _unit(amount)) not in ("", column.unit):
        expected = f"are in {column.unit.removeprefix('in ')}" if column.unit else "have no unit"
        return (
            f"which is not a number like the others: it has {unit}, and they {expected}. "
            "Write it as they are."
        )
    return (
        f"which is not a {column.kind} like the others. Correct or empty the cell, or learn with "
        f"--set 'task.columns.{name}=category'."
    )
