"""Tells from its cells whether a column holds numbers, dates or categories, and in what notation."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from gelog.errors import GelogError
from gelog.task.tables import cells, moments
from gelog.task.tables.database import Database, QueryError, batches
from gelog.task.tables.keys import is_wordy
from gelog.task.tables.names import words
from gelog.task.tables.raw import Raw
from gelog.task.tables.schema import Column
from gelog.task.tables.spellings import slips

SAMPLE = 2000  # distinct values
MOSTLY = 0.85  # with this share of numbers or dates, the other cells are mistakes
FEW = 8  # so few numbers beside a word are categories, as in 1, 2, 3, many
ROWS_PER_VALUE = 10  # with as many on average, an id or a phrase names a group: it is a category
MIN_WORD_ROWS, MAX_WORDS = 3, 1000  # a rarer word could only single out its rows
USUAL_YEAR, USUAL_BIRTH = 1995, 1970  # years of two digits are put as near to this as they can be
MIN_YEAR_GAP = 10  # years in a row that no cell has, where the hundred can be taken to begin
DATES = (
    moments.ISO,
    *(
        mark.join([*order, year])
        for year in ("%Y", "%y")
        for mark in "/-"
        for order in (("%d", "%m"), ("%m", "%d"))
    ),
    *moments.UNAMBIGUOUS,
    *("%d.%m.%y", "%Y-%m", "%d-%b-%y"),
)
AMOUNT = re.compile(
    r"[-−+(]?([$€£¥₹]?) ?[-−]?\d[\d.,'’\s]*?(\s?[%$€£¥₹]|\s?[^\d\s.,()-]{1,5})?[-)]?"
)
DATED = re.compile(r"\d+[-/.]\w+[-/.]\d+.*|\d{4}-\d\d|\w+ \w+,? \d{4}.*")
_WORD = re.compile(r"(?i)(?!nan|inf)[^\W\d]")
SERIAL = re.compile(r"\d{5}([.,]\d+)?")  # a spreadsheet's count of days, from 1927 to 2173
_CLOCKED = re.compile(f"(?=.*:){cells.SPAN}")
_BLANK = re.compile(cells.NO_NUMBER)
_CODE_NAME = re.compile(
    r".*(zip|postal|postcode|plz|code|phone|fips|sku|isbn|account).*|(.*_)?(no|nr|number|ref)"
)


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
        return replace(column, seen=tuple(dict.fromkeys(values)), novelty=float(f"{novelty:.2g}"))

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
            column.century = self._century(notation, sorted(years))
        return replace(column, timed=bool(timed))

    def _century(self, notation: str, years: list[int]) -> int:
        """The first of the hundred years that these are in, which begin within a gap between them."""
        following = [*years[1:], years[0] + 100]
        gaps = [(low, high) for low, high in zip(years, following) if high - low > MIN_YEAR_GAP]
        if not gaps:
            raise GelogError(
                f"{self.raw.place}: the years in {self.name} have two digits, and may be of either "
                "century. Write them in full, or name the earliest year that they can be, as in "
                f"--set 'task.columns.{self.name}={notation} from 1930'."
            )
        usual = USUAL_BIRTH if re.search("birth|born|dob", words(self.name)) else USUAL_YEAR
        starts = [base + (low + high + 1) // 2 for low, high in gaps for base in (1800, 1900, 2000)]
        return min(
            starts, key=lambda start: sum(abs(start + (y - start) % 100 - usual) for y in years)
        )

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
