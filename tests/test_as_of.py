"""task.as_of: what dates a row, and that nothing after a cutoff reaches its answer."""

import datetime
import itertools
import random
from collections import defaultdict

import pytest
from msgspec.structs import replace

from gelog.bias.derived.past import Past, own_gaps
from gelog.errors import GelogError
from gelog.logic.histories import History
from gelog.logic.histories import Test as RowTest
from gelog.logic.printing import readable_names
from gelog.logic.programs import Clause, Literal, Program
from gelog.model.contributions import by_prolog, by_sql
from gelog.model.model import Model, Points, RuleSet
from gelog.model.predicting import predict
from gelog.model.sql import model_sql
from gelog.task.tables.facts import facts_text
from gelog.task.tables.histories.definitions import history_mode
from gelog.task.tables.histories.measuring import Measurer
from gelog.task.tables.histories.paths import paths
from tests.databases import database  # noqa: F401
from tests.tables import by_swipl, constants_by_type, opened, random_clause, write_csv

START = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)
TOKYO = datetime.timezone(datetime.timedelta(hours=9))
HOUR = datetime.timedelta(hours=1)
NOTATIONS = {
    "date": lambda at: f"{at:%Y-%m-%d}",
    "digits": lambda at: f"{at:%Y%m%d}",
    "time": lambda at: f"{at:%Y-%m-%d %H:%M:%S}",
    "zoned": lambda at: at.astimezone(TOKYO).isoformat(),
    "long digits": lambda at: f"{at:%Y%m%d%H%M%S}",
    "seconds": lambda at: int(at.timestamp()),
    "milliseconds": lambda at: int(at.timestamp()) * 1000,
    "cycle": lambda at: (at - START) // HOUR + 1,
}
LAST = 24 * 20  # the hour of the cutoff after which rows are changed


def seen(tmp_path, cutoff, times, **task):
    """Which of a loan's calls it sees. They are numbered from 0."""
    write_csv(
        tmp_path / "loans.csv", [["id", "week", "bad"], ["a", cutoff, "p"], ["b", cutoff, "q"]]
    )
    calls = [[f"c{number}", "a", time] for number, time in enumerate(times)]
    write_csv(tmp_path / "calls.csv", [["id", "loan_id", "week"], *calls])
    with opened(tmp_path, "bad", **{"as_of": "week"} | task) as session:
        dataset = session.task.tables.train.dataset
        rows = dataset.database.rows(f"SELECT _key FROM {dataset.relations['calls']} ORDER BY 1")
    return [int(key[1:]) for (key,) in rows]


@pytest.mark.parametrize(
    ("cutoff", "times", "expected"),
    [
        ("2020-01-05 00:00:00", ["2020-01-05 09:15:00", "2020-01-05 00:00:00"], [1]),
        ("2020-01-05 23:59:59", ["2020-01-05", "2020-01-04", "2020-01-05 10:00", ""], [1, 2]),
        ("2020-01-05", ["2020-01-05", "2020-01-05 23:59:59", "2020-01-06 00:00:00"], [0, 1]),
        ("2020-01-05 10:00:00.25", ["2020-01-05 10:00:00.7", "2020-01-05 10:00:00.125"], [1]),
        ("2020-01-05", [20200105, 20200106, 0], [0]),
        ("2020-02-28", ["2020-02", "2020-01"], [1]),
        (20200105, [1578268799, 1578268800], [0]),
        (1578268799, [1578268799001, 1578268799000], [1]),
        (17, [16.5, 17, 18], [0, 1]),
    ],
)
def test_a_row_is_seen_once_all_of_its_time_has_passed(tmp_path, cutoff, times, expected):
    assert seen(tmp_path, cutoff, times) == expected


def test_a_table_that_cannot_be_dated_is_refused_until_it_is_declared(tmp_path):
    with pytest.raises(GelogError, match=r"calls gives.*calls\.COLUMN.*task\.timeless=calls"):
        seen(tmp_path, "2020-01-05", [3, 4])
    with pytest.raises(GelogError, match=r"cannot compare calls\.week with week"):
        seen(tmp_path, "2020-01-05", [3, 4], as_of=["week", "calls.week"])
    with pytest.raises(GelogError, match="calls gives a row of loans several rows"):
        seen(tmp_path, 17, [20200105, 20200106])
    assert seen(tmp_path, "2020-01-05", ["2021-01-01", "2022-01-01"], timeless="calls") == [0, 1]


def test_a_time_that_was_saved_as_serial_numbers_is_named_as_the_cause(tmp_path):
    days, serials = ["2020-01-03", "2020-01-04"], [43833, 43834]
    with pytest.raises(GelogError, match=r"loans\.csv: .* serial numbers, such as 43835\. Format"):
        seen(tmp_path, 43835, days)
    with pytest.raises(GelogError, match="If week is a spreadsheet's serial number, format it"):
        seen(tmp_path, "2020-01-05", serials)
    with pytest.raises(GelogError, match=r"calls\.csv: .* serial numbers, such as 43833\. Format"):
        seen(tmp_path, "2020-01-05", serials, as_of=["week", "calls.week"])
    assert seen(tmp_path, 43833, serials) == [0]


def test_the_date_of_its_owner_does_not_date_a_history(write, tmp_path):
    write("loans.csv", "id,customer_id,granted,bad\n1,c1,2020-02-01,p\n2,c2,2020-04-01,q\n")
    write("customers.csv", "id,joined\nc1,2019-01-01\nc2,2019-01-02\n")
    write("calls.csv", "customer_id,minutes\nc1,3\nc1,4\n")
    with pytest.raises(GelogError, match="calls gives a row of loans several rows"):
        opened(tmp_path, "bad", as_of="granted")


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.slow
def test_a_table_that_is_looked_up_is_gathered_only_if_it_is_dated(write, tmp_path, dated):
    write(
        "entries.csv", "id,driver_id,result_id,at,y\n1,d1,r2,2020-02-01,p\n2,d2,r3,2020-04-01,q\n"
    )
    write("drivers.csv", "id,born\nd1,1990-01-01\nd2,1991-01-01\n" if dated else "id\nd1\nd2\n")
    results = [
        ["id", "driver_id", "points", "on"],
        *([f"r{n}", f"d{n // 3 + 1}", n * n, f"2020-0{n}-15"] for n in range(1, 6)),
    ]
    write_csv(tmp_path / "results.csv", [row[: 3 + dated] for row in results])
    with opened(tmp_path, "y", as_of="at") as session:
        task, dataset = session.task, session.task.tables.train.dataset
        language, _ = session.language(task.bias, task.bias.heads[0], *task.train.values())
        counts = [
            dataset.history(History("count", each, 1)).tolist() for each in paths(dataset.schema)
        ]
    assert counts == ([[1, 1]] if dated else [])
    assert not any(mode.marks == "-+" for mode in language.body)


@pytest.mark.parametrize("times", [("2020-01-05", 20200106), (17, 18)])
@pytest.mark.slow
def test_a_run_without_a_cutoff_points_out_later_rows(tmp_path, times):
    seen(tmp_path, times[0], times[1:])
    with opened(tmp_path, "bad") as session:
        assert "--set 'task.as_of=week'" in "\n".join(session.task.bias.notes)


def write_bank(folder, seed, notations, future):
    """Loans, with rows that have a time of their own and rows that are dated through one or two links.

    Rows after the hour LAST are `kept`, `deleted` or `changed`. Returns which loans are up to it.
    """
    draw, other = random.Random(seed), random.Random(-1)
    own, of_orders, of_periods = (NOTATIONS[name] for name in notations)

    def hour():
        return draw.choice([LAST + draw.randrange(-30, 30), draw.randrange(2 * LAST)])

    def ends(hour, name):
        return hour // 24 * 24 + 23.99 if name in ("date", "digits") else hour

    limit = ends(LAST, notations[0])

    def rows(late, fixed, *cells):
        drawn = list(map(draw.choice, cells))
        if late and future == "changed":
            drawn = list(map(other.choice, cells))
        return [] if late and future == "deleted" else [[*fixed, *drawn]]

    accounts, amounts, kinds = [f"a{n}" for n in range(8)], [0.5, 3, 7.25, 20, ""], ["cash", "card"]
    cutoffs = [LAST if number % 2 else hour() for number in range(40)]
    tables = {
        "loans": [["id", "account_id", "cycle", "y"]],
        "accounts": [["id", "size", "cycle"]],
        "orders": [["id", "account_id", "start_cycle", "end_cycle", "amount", "kind"]],
        "items": [["order_id", "weight"]],
        "calls": [["loan_id", "cycle", "minutes"]],
        "periods": [["id", "cycle"]],
        "batches": [["id", "period_id"]],
        "statements": [["account_id", "batch_id", "late"]],
    }
    for account, at in zip(accounts, [LAST + 26, *range(7)]):
        late = ends(at, notations[2]) > limit
        tables["accounts"] += rows(late, [account], range(3), [of_periods(START + at * HOUR)])
    for number, at in enumerate(cutoffs):
        loan = [f"l{number}", draw.choice(accounts), own(START + at * HOUR), draw.random()]
        tables["loans"].append(loan)
    for number in range(70):
        at, account = hour(), draw.choice(accounts)
        late, until = ends(at, notations[1]) > limit, at + draw.randrange(200)
        if ends(until, notations[1]) > limit and future != "kept":  # it has not ended yet
            until = until + 300 if future == "changed" else None
        times = [of_orders(START + each * HOUR) if each else "" for each in (at, until)]
        tables["orders"] += rows(late, [f"o{number}", account, *times], amounts, kinds)
        for _ in range(draw.randrange(3)):
            tables["items"] += rows(late, [f"o{number}"], range(9))
        tables["calls"] += rows(late, [f"l{draw.randrange(40)}", times[0]], range(9))
    for number in range(12):
        late = ends(at := hour(), notations[2]) > limit
        tables["periods"] += rows(late, [f"p{number}", of_periods(START + at * HOUR)])
        tables["batches"] += rows(late, [f"b{number}", f"p{number}"])
        for account in draw.sample(accounts, 3):
            tables["statements"] += rows(late, [account, f"b{number}"], range(9))
    for name, table in tables.items():
        write_csv(folder / f"{name}.csv", table)
    return [ends(at, notations[0]) <= limit for at in cutoffs]


def all_histories(session):
    """By their kind, those that screening could try."""
    dataset, found = session.task.tables.train.dataset, defaultdict(list)
    measurer = Measurer(dataset.arrays, dataset.row_numbers)
    columns = {each.name for each in dataset.schema.predicates()}
    found["gap"] += own_gaps(measurer, columns)
    for past in (Past(measurer, path, columns) for path in paths(dataset.schema)):
        tests = [*past.categories, *(RowTest(each, ">", "3") for each in past.numbers)]
        plain = [
            replace(past.count, reducer=r)
            for r in ("count", "since_last", "since_first", "between_last")
        ]
        plain += [replace(past.count, reducer="share", share=test) for test in past.categories]
        plain += [each for number in past.numbers for each in past.reductions(number)]
        for history in [
            *plain,
            *(replace(each, where=(test,)) for each in plain for test in tests),
        ]:
            for each in itertools.chain([history], *past.spans(history)):
                found[each.reducer, not each.within, not each.last, not each.force].append(each)
    return list(found.values())


def random_model(session, draw):
    """A slope on each of many histories, and some random rules: any change moves the answer."""
    task = session.task
    language, _ = session.language(task.bias, task.bias.heads[0], *task.train.values())
    head, clauses, points = Literal(language.target, (0,)), [], []
    for kind in all_histories(session):
        history = history_mode(draw.choice(kind), task.tables.schema).predicate
        clauses.append(Clause(head, (Literal(history, (0, 1)),)))
        points.append(Points(draw.uniform(1, 2), 1, -7.0))
    constants = constants_by_type(session, language)
    clauses += [random_clause(draw, language, constants, 4) for _ in range(4)]
    points += [Points(draw.uniform(1, 2)) for _ in range(4)]
    program = Program(tuple(clauses))
    names = [readable_names(each, language, ()) for each in program.all_clauses]
    rules = RuleSet(language.target, program, names, points=points)
    return Model([rules], schema=task.tables.schema, link="identity")


def answers(session, model, folder, database):  # noqa: F811
    """Those of training, which all the other ways of answering must give too."""
    (examples,), dataset = session.task.train.values(), session.task.tables.train.dataset
    found = sum(each.points for each in by_sql(dataset, model).by_rule).tolist()
    expected = pytest.approx(found, rel=1e-12)
    database.load_folder(folder)
    quicker = "SET jit = off;" if database.dialect.name == "PostgreSQL" else ""
    rows = database.query(quicker + model_sql(model, database.dialect))
    assert [float(row[1]) for row in rows] == expected
    if database.dialect.name == "DuckDB":
        proved = by_prolog(session.admit(examples), model, examples)
        assert sum(each.points for each in proved.by_rule).tolist() == expected
        assert predict(model, folder).answers.tolist() == expected
        (facts := folder / "facts.pl").write_text(facts_text(dataset))
        (best := folder / "best.pl").write_text(model.text())
        assert list(map(float, by_swipl("y", examples.args[:, 0], facts, best))) == expected
    return found


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(9))
def test_no_row_after_a_cutoff_changes_its_answer(tmp_path, monkeypatch, database, seed):  # noqa: F811
    copies = seed % 3 == 1  # of the rows that each loan sees, as short histories have
    monkeypatch.setattr("gelog.task.tables.reader.COPIES_A_ROW", 1000 if copies else 0)
    draw, names = random.Random(seed), list(NOTATIONS)
    notations = [names[seed % len(names)], *draw.choices(names[:-1], k=2)]
    if notations[0] == "cycle":
        notations = ["cycle"] * 3
    found, model = {}, None
    for future in ("kept", draw.choice(["deleted", "changed"])):
        early = write_bank(folder := tmp_path / future, seed, notations, future)
        with opened(folder, "y", as_of=["cycle", "orders.start_cycle"]) as session:
            model = model or random_model(session, draw)
            found[future] = answers(session, model, folder, database)
    same = [one == other for one, other in zip(*found.values())]
    assert all(alike for alike, is_early in zip(same, early) if is_early)
    assert not all(same)
