"""Made-up tasks of every kind and size that `benchmarks.interfaces` times, each from a seed."""

import contextlib
import math
import re
import sqlite3
import string
from pathlib import Path
from random import Random
from typing import NamedTuple

import pandas as pd

from benchmarks import peers
from benchmarks.scale import write_table, write_trains
from benchmarks.timing import GELOG, succeeded
from gelog.files import csv_text

KB = Path(__file__).parent.parent / "kb"
DISHES = """modeh(1, vegan(+dish)).
modeb(*, ingredient(+dish, -food)).
modeb(1, plant(+food)).
modeb(1, sweet(+food)).
"""


class Source(NamedTuple):
    """A task on disk."""

    path: Path
    files: list[Path]  # that its floor reads
    data: Path | None = None  # for `predict`; without it, only `run` is timed
    example: str = ""  # for `explain`
    target: str = ""  # of tables, unless a config names it
    shows: str = ""  # a pattern in the best.pl of the kind of model that the task is here for


def example(name, folder, count, seed):
    """One of gelog's own, which no seed or size changes."""
    succeeded([GELOG, "init", folder, "--example", name])
    if name == "shop":
        tables = folder / "datasets/shop"
        return Source(folder / "config.yaml", sorted(tables.iterdir()), tables, "c1")
    files = sorted(folder.glob("*/*.pl"))
    read = [] if name == "family" else files  # it is so small that its floor is just the start
    return Source(folder / "config.yaml", read, files[0], _first_positive(files[0]))


def popper(folder, count, seed):
    write_trains(folder, count, seed)
    examples = folder / "exs.pl"
    return Source(folder, [folder / "bk.pl", examples], examples, _first_positive(examples))


def aleph(folder, count, seed):
    files = popper(folder, count, seed).files
    return Source(peers.write_aleph(folder, folder / "task"), files)


def helper(folder, count, seed):
    """A dish is vegan if every ingredient is a plant."""
    random, foods = Random(seed), range(20 + count // 50)
    plants = set(random.sample(foods, len(foods) * 3 // 4))
    dishes = [random.sample(foods, random.randint(1, 4)) for _ in range(count)]
    facts = [f"ingredient(d{n}, f{food})." for n, dish in enumerate(dishes) for food in dish]
    facts += [f"plant(f{food})." for food in sorted(plants)]
    facts += [f"sweet(f{food})." for food in random.sample(foods, len(foods) // 3)]
    goals = [(f"vegan(d{n})", plants.issuperset(dish)) for n, dish in enumerate(dishes)]
    return _prolog_task(folder, DISHES + "\n".join(facts), goals, shows=r"\\\+ has_")


def recursion(folder, count, seed):
    """Lists, each with its reverse."""
    random, goals = Random(seed), []
    for n in range(count):
        items = random.choices(string.ascii_lowercase, k=1 + n % 8)
        goals.append((f"reversed([{','.join(items)}], [{','.join(items[::-1])}])", True))
    kb = "".join((KB / name).read_text() for name in ("lists.pl", "reverse.pl"))
    return _prolog_task(folder, kb, goals, shows=r"(?m)^(\w+)\(.*:-[^.]*\b\1\(")


def function(folder, count, seed):
    """From "ada lovelace" to "Lovelace, A."."""
    random, goals = Random(seed), []
    for n in range(count):
        lengths = [random.randint(3, 9) for _ in range(2 + n % 2)]
        words = ["".join(random.choices(string.ascii_lowercase, k=k)) for k in lengths]
        short = f"{words[-1].capitalize()}, {words[0][0].upper()}."
        goals.append((f'transform("{" ".join(words)}", "{short}")', True))
    kb = (KB / "strings.pl").read_text()
    return _prolog_task(folder, kb, goals, shows="transform", more="  function: true\n")


def table(suffix, folder, count, seed):
    """The table of `benchmarks.scale`, which has exact rules."""
    plain = write_table(folder, count, seed)[0]
    path = plain.with_suffix(suffix)
    if suffix == ".sqlite":
        with contextlib.closing(sqlite3.connect(path)) as database:
            pd.read_csv(plain).to_sql("loans", database, index=False)
    elif suffix == ".xlsx":
        pd.read_csv(plain).to_excel(path, index=False)
    elif suffix == ".parquet":
        import duckdb

        duckdb.read_csv(plain).write_parquet(str(path))
    if suffix in (".sqlite", ".xlsx"):
        return Source(path, [plain], target="granted")
    return Source(path, [path], path, "1", "granted")


def weighted(folder, count, seed):
    """Labels that are drawn with the probability that a sum of points gives."""

    def label(score, random):
        return "yes" if random.random() < 1 / (1 + math.exp(-score)) else "no"

    return _scored_table(folder, count, seed, label)


def amount(folder, count, seed):
    """The same sum as a number, with noise."""
    return _scored_table(
        folder, count, seed, lambda score, random: round(100 + 10 * score + random.gauss(0, 5), 2)
    )


def aggregates(folder, count, seed):
    """A customer is loyal with over three orders, or with over 250 spent."""
    random = Random(seed)
    customers = [["customer_id", "region", "age", "loyal"]]
    orders = [["order_id", "customer_id", "amount", "status"]]
    for n in range(1, count + 1):
        amounts = [random.randrange(5, 200) for _ in range(random.randrange(6))]
        loyal = "yes" if len(amounts) > 3 or sum(amounts) > 250 else "no"
        customers.append([f"c{n}", random.choice("nsew"), random.randint(18, 90), loyal])
        for each in amounts:
            orders.append([f"o{len(orders)}", f"c{n}", each, random.choice(["paid", "open"])])
    folder.mkdir()
    for name, rows in (("customers", customers), ("orders", orders)):
        (folder / f"{name}.csv").write_text(csv_text(rows))
    files = sorted(folder.iterdir())
    return Source(folder, files, folder, "c1", "customers.loyal", "aggregate_all")


def _prolog_task(folder, kb, goals, shows, more=""):
    folder.mkdir()
    files = [folder / "kb.pl", folder / "exs.pl"]
    files[0].write_text(f":- op(200, fy, #).\n{kb}\n")
    files[1].write_text("".join(f"{'pos' if true else 'neg'}({goal}).\n" for goal, true in goals))
    (folder / "config.yaml").write_text(f"task:\n  kb: kb.pl\n  examples: exs.pl\n{more}")
    return Source(folder / "config.yaml", files, files[1], _first_positive(files[1]), shows=shows)


def _scored_table(folder, count, seed, outcome):
    random, rows = Random(seed), [["age", "income", "debt", "region", "home", "plan", "outcome"]]
    for _ in range(count):
        age, income = random.randint(18, 90), random.randrange(10, 200)
        debt, region = random.randrange(10_000) / 100, random.choice("nsew")
        home, plan = random.choice(("owns", "rents")), random.choice("abcde")
        score = 1.5 * (income > 120) + (home == "owns") - 0.03 * debt
        score += 2 * (age > 60 and region == "n")
        rows.append([age, income, debt, region, home, plan, outcome(score, random)])
    folder.mkdir()
    path = folder / "people.csv"
    path.write_text(csv_text(rows))
    return Source(path, [path], path, "1", "outcome", "[Pp]oints")


def _first_positive(examples):
    return re.search(r"(?m)^pos\((.*?)\)\.( *%.*)?$", examples.read_text())[1]
