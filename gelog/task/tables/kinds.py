"""Tells from its cells whether a column holds numbers, dates or categories, and in what notation."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Literal

from msgspec.structs import replace

from gelog.errors import GelogError
from gelog.task.tables import cells, moments
from gelog.task.tables.counting import SAMPLE, Counted, count_cells
from gelog.task.tables.database import Database, QueryError
from gelog.task.tables.dates import DATES, first_year
from gelog.task.tables.keys import is_wordy
from gelog.task.tables.names import words
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column
from gelog.task.tables.spellings import slips

MOSTLY = 0.85  # with this share of numbers or dates, the other cells are mistakes
FEW = 8  # so few numbers beside a word are categories, as in 1, 2, 3, many
ROWS_PER_VALUE = 10  # with as many on average, an id or a phrase names a group: it is a category
MIN_WORD_ROWS, MAX_WORDS = 3, 1000  # a rarer word could only single out its rows
AMOUNT = re.compile(
    r"[-−+(]?([$€£¥₹]?) ?[-−]?\d[\d.,'’\s]*?(\s?[%$€£¥₹]|\s?[^\d\s.,()-]{1,5})?[-)]?"
)
DATED = re.compile(r"\d+[-/.]\w+[-/.]\d+.*|\d{4}-\d\d|\w+ \w+,? \d{4}.*")
SERIAL = re.compile(r"\d{5}([.,]\d+)?")  # a spreadsheet's count of days, from 1927 to 2173
_CLOCKED = re.compile(f"(?=.*:){cells.SPAN}")
_BLANK = re.compile(cells.NO_NUMBER)
_CODE_NAME = re.compile(
    r".*(zip|postal|postcode|plz|code|phone|fips|sku|isbn|account).*|(.*_)?(no|nr|number|ref)"
)


class Sample:
    """A column's distinct values, or as many as it takes to tell what they are."""

    def __init__(
        self, database: Database, raw: Raw, name: str, counted: Counted | None = None
    ) -> None:
        self.database, self.raw, self.name = database, raw, name
        counted = counted or next(count_cells(database, raw, [name]))
        self.table, self.whole = counted.relation, counted.distinct <= SAMPLE
        self.written, self.counts = Counter[str](), Counter[str]()  # the second has no blanks
        for text, count in counted.cells:
            if text:
                self.written[text] += count
            if not _BLANK.fullmatch(text):
                self.counts[text] += count
        self.texts, self.cells = list(self.counts), self.counts.total()
        self.tidy = self.whole and counted.trimmed and len(self.counts) == len(counted.cells)
        self.distinct = len(self.written) if self.whole else counted.distinct

    @property
    def repeats(self) -> bool:
        """Whether its values name groups of rows."""
        return self.whole and self.cells >= ROWS_PER_VALUE * len(self.texts) > 0

    @property
    def padded(self) -> bool:
        return any(re.fullmatch(r"0\d+", text) for text in self.texts)

    def odd_cell(self) -> str | None:
        """A cell that is no number, among cells that mostly are."""
        number = r"[-+]?(0|[1-9][0-9]*)(\.[0-9]+)?"
        odd = (text for text in self.texts if not re.fullmatch(f"{number}|[0-9_]+", text))
        return next(odd, None) if self._many(number) else None

    @property
    def is_prose(self) -> bool:
        return len(self.texts) > 2 * FEW and not self.repeats and is_wordy(self.texts)

    def column(self) -> Column:
        """What the cells suggest."""
        for guess in (self._number, self._date):
            found, share = guess()
            if share == 1 or (share >= MOSTLY and len(self.texts) > FEW):
                return self._dated(found.notation) if found.kind == "date" else found
        return self.category()

    def as_kind(self, kind: str) -> Column:
        """The column as that kind, in the notation that fits best."""
        if kind == "number":
            return self._number(told=True)[0]
        if kind == "date":
            return self._dated(self._date(told=True)[0].notation)
        if kind == "code":
            column = Column(self.name, "category", notation=cells.CODES, values=self.distinct)
            return self._having(column, self.written)
        return self.prose() if kind == "text" else self.category()

    def as_date(self, told: str) -> Column:
        """The column in a format such as `%d/%m/%Y`, or `%d/%m/%y from 1930`."""
        notation, century = re.findall(r"(?s)^(.*?)(?: from (\d{4}))?$", told)[0]
        try:
            return self._dated(notation, int(century or 0))
        except QueryError:
            raise GelogError(f"{notation} is not a date format. Write one like %d/%m/%Y.") from None

    def prose(self) -> Column:
        """The column as free text, with the words that enough rows have."""
        own = f"list_distinct(string_split({cells.words(self.raw.cell(self.name))}, ' '))"
        found = self.database.rows(
            f"SELECT word FROM (SELECT unnest({own}) AS word FROM {self.raw.relation}) "
            f"WHERE word <> '' GROUP BY word HAVING count(*) >= {MIN_WORD_ROWS} "
            f"ORDER BY count(*) DESC, word LIMIT {MAX_WORDS}"
        )
        return Column(self.name, "text", seen=tuple(word for (word,) in found))

    def category(self) -> Column:
        column = Column(self.name, "category", values=self.distinct)
        if self._all(_CLOCKED.pattern):
            return replace(column, notation=cells.DURATION)
        spelt = {text.lower(): text for text in reversed(self.texts)}
        for pair in zip(cells.TRUE, cells.FALSE):
            if spelt and set(spelt) <= set(pair):
                both = [spelt.get(word, word) for word in pair]
                return self._having(replace(column, notation="/".join(both), values=2), both)
        if self._all(r"-?\d+(\.0)?"):
            whole = [text.removesuffix(".0") for text in self.written]
            return self._having(replace(column, notation=cells.WHOLE), whole)
        if self._all("[A-Z]{2,5}"):  # among which NA is one
            return self._having(replace(column, notation=cells.CODES), self.written)
        column.slips = slips(self.counts)
        column.values -= len(column.slips)
        return self._having(column, [text for text in self.written if text not in column.slips])

    def _having(self, column: Column, values: Collection[str]) -> Column:
        if not self.whole:
            return column
        # Good and Turing: a new value is about as likely as one that was seen just once.
        once = sum(count == 1 for count in self.written.values())
        novelty = (once + 1) / (self.written.total() + 1)
        seen = tuple(each for each in dict.fromkeys(values) if each not in cells.unknown(column))
        return replace(column, seen=seen, values=len(seen), novelty=float(f"{novelty:.2g}"))

    def _number(self, told: bool = False) -> tuple[Column, float]:
        plain = Column(self.name, "number")
        if not told and (not self._many(r".*\d.*") or self._is_code()):
            return plain, 0
        amounts = filter(None, map(AMOUNT.fullmatch, self.texts))
        units = [unit for match in amounts if (unit := unit_of(match))]
        alike = len(set(units)) == 1 and (not units[0].isalpha() or len(units) > FEW or told)
        if not alike and self._many(r"[^\W\d]{2}.*(?<![Ii]nf)"):  # as in `item 12`
            return plain, 0
        marks = (cells.COMMA, cells.POINT) if self.raw.semicolons else (cells.POINT, cells.COMMA)
        options = [
            plain,
            *(replace(plain, notation=m, unit=units[0] if alike else "") for m in marks),
        ]
        if any(re.fullmatch(r"[-+]?\d{16,}", text) for text in self.texts):
            options.insert(0, replace(plain, notation=cells.WHOLE))
        if any(map(_CLOCKED.fullmatch, self.texts)):
            options.append(replace(plain, notation=cells.DURATION, unit="in seconds"))
        shares = self._shares(options)
        return options[shares.index(max(shares))], max(shares)

    def _is_code(self) -> bool:
        """Digits padded with zeros are codes if they are few, are named so, or `07` is beside `7`."""
        if any(re.fullmatch(r"\d+_[\d_]+", text) for text in self.texts):
            return True
        if not self.padded:
            return False
        merged = len({text.lstrip("0") for text in self.texts}) < len(self.texts)
        return merged or len(self.texts) <= FEW or bool(_CODE_NAME.fullmatch(words(self.name)))

    def _date(self, told: bool = False) -> tuple[Column, float]:
        """Serial numbers among dates count as dates, so that they are refused and not passed over."""
        dated = any(map(DATED.fullmatch, self.texts))
        if not (told or (dated and self._many(f"{DATED.pattern}|{SERIAL.pattern}"))):
            return Column(self.name, "date"), 0
        formats = [*DATES, "%Y%m%d"] if told else DATES
        # Each format costs a query's planning, so only those with the cells' separators are tried.
        marks = {mark for text in self.texts for mark in "/-., " if mark in text}
        formats = [each for each in formats if set(each) & set("/-., ") <= marks]
        options = [Column(self.name, "date", notation=each) for each in formats]
        shares = self._shares(options[:1])
        if shares[0] == 1:
            return options[0], 1
        shares += self._shares(options[1:]) if options[1:] else []
        best, *rivals = (each for each, share in zip(options, shares) if share == max(shares))
        for rival in rivals if max(shares) >= MOSTLY else ():
            one, other = (moments.moment(each, "cell", "VARCHAR") for each in (best, rival))
            query = f"SELECT cell FROM {self.table} WHERE {one} <> {other} ORDER BY rank LIMIT 1"
            for (cell,) in self.database.rows(query):
                raise GelogError(
                    f"{self.raw.place}: in {self.name}, {cell} may be {best.notation} or "
                    f"{rival.notation}. Write dates as 2024-12-31, or say which with "
                    f"--set 'task.columns.{self.name}={best.notation}'."
                )
        serials = sum(count for text, count in self.counts.items() if SERIAL.fullmatch(text))
        share = (round(max(shares) * self.cells) + serials) / self.cells if max(shares) else 0
        return best, share

    def _dated(self, notation: str, century: int = 0) -> Column:
        """The column as dates: with their zone, their century and whether they have times."""
        zoned = any(re.fullmatch(moments.OFFSET, text) for text in self.texts)
        zone: Literal["UTC", "local"] = "UTC" if zoned else "local"
        column = Column(self.name, "date", notation=notation, zone=zone, century=century)
        moment = moments.moment(column, "cell", "VARCHAR")
        timed, years = self.database.rows(
            "SELECT bool_or(moment::TIME > '0:00'), list(DISTINCT year(moment) % 100) "
            f"FROM (SELECT {moment} AS moment FROM {self.table}) WHERE moment IS NOT NULL"
        )[0]
        if "%y" in notation and years and not century:
            column.century = first_year(self.raw.place, self.name, notation, sorted(years))
        return replace(column, timed=bool(timed))

    def _all(self, pattern: str) -> bool:
        return bool(self.texts) and all(re.fullmatch(pattern, text) for text in self.texts)

    def _many(self, pattern: str) -> bool:
        return sum(bool(re.fullmatch(pattern, text)) for text in self.texts) * 2 > len(self.texts)

    def _shares(self, options: list[Column]) -> list[float]:
        counts = [
            f"sum(n) FILTER ({cells.parsed(each, 'cell', 'VARCHAR')} IS NOT NULL)"
            for each in options
        ]
        query = f"SELECT {', '.join(counts)} FROM {self.table} WHERE NOT {cells.blank('cell')}"
        return [(count or 0) / max(self.cells, 1) for count in self.database.rows(query)[0]]


def unit_of(amount: re.Match[str]) -> str:
    return amount[1] or (amount[2] or "").strip()
