"""Names as users write them, and names for Prolog."""

import functools
import re
import unicodedata
from collections.abc import Callable, Collection
from itertools import chain, count

from gelog.logic.programs import Predicate
from gelog.logic.terms import atom, unquote
from gelog.prolog.session import Prolog
from gelog.task.tables.schema import Schema

# Terms that the loader takes for declarations.
RESERVED = {"modeh", "modeb", "mode", "determination", "set", "pos", "neg", "end_of_file"}


@functools.lru_cache(1 << 15)
def words(name: str) -> str:
    """`Petal Length (cm)` and `petalLengthCm` are both `petal_length_cm`."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFC", plain))
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def find(name: str, names: Collection[str]) -> str | None:
    """The name itself, or the only one that differs from it in just case and punctuation."""
    if name in names:
        return name
    wanted = words(name).replace("_", "")
    alike = [each for each in names if wanted and words(each).replace("_", "") == wanted]
    return alike[0] if len(alike) == 1 else None


def singular(table: str) -> str:
    for ending, replacement in (
        ("ies$", "y"),
        ("(ss|x|ch|sh|tus)es$", r"\1"),
        ("([^sui])s$", r"\1"),
    ):
        name, changed = re.subn(ending, replacement, words(table))
        if changed:
            break
    return name


def without_id(column: str) -> str:
    """`customer` for `CustomerID`."""
    return re.sub(r"^id_|_?id$|_(key|code|no|nr|number|ref)$", "", words(column))


def free_name(stem: str, is_free: Callable[[str], bool]) -> str:
    """An atom for a predicate, as near to the stem as is free."""
    stem = stem if stem[:1].isalpha() else f"column_{stem}".rstrip("_")
    options = chain([stem, f"has_{stem}"], (f"{stem}_{n}" for n in count(2)))
    return atom(next(name for name in options if name not in RESERVED and is_free(name)))


def is_undefined(prolog: Prolog, name: str, *arities: int) -> bool:
    return all(prolog.definition(Predicate(atom(name), n)).kind == "undefined" for n in arities)


def name_predicates(schema: Schema, prolog: Prolog) -> None:
    """Give every usable column a predicate and a type, clear of Prolog's, the kb's and the others."""
    taken: set[str] = set()

    def claim(stem: str, *arities: int) -> str:
        name = free_name(stem, lambda own: own not in taken and is_undefined(prolog, own, *arities))
        taken.add(unquote(name))
        return name

    schema.predicate = claim(words(schema.target), 1, 2)
    types: set[str] = set()

    def new_type(stem: str) -> str:
        options = chain([stem], (f"{stem}_{n}" for n in count(2)))
        types.add(name := next(each for each in options if each not in types))
        return atom(name)

    for table in schema.tables:
        table.type = table.type or new_type(singular(table.name) if schema.tables[1:] else "row")
    for table in schema.tables:
        elsewhere = [c for t in schema.tables if t is not table for c in t.columns]
        others = {words(column.name) for column in elsewhere if column.kind not in ("key", "link")}
        for column in table.columns:
            stem = words(column.name)
            if column.kind == "link":
                own = "" if column.parts else without_id(stem)
                stem = f"{singular(table.name)}_{own or singular(column.link)}"
                column.type = schema.table(column.link).type
            elif column.kind not in ("number", "date", "category", "text"):
                continue
            elif stem in others:
                stem = f"{singular(table.name)}_{stem}"
            if column.kind == "text":
                stem = f"{stem}_word"
            column.predicate = claim(stem, 2)
            column.type = column.type or new_type(unquote(column.predicate).removeprefix("has_"))
