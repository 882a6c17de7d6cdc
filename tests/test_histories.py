"""Rules relative to the cutoff: what is learned, how it reads, and how it is validated."""

import datetime
import random

import pytest

import gelog as api
from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.experiments.scoring import score
from gelog.experiments.validation import _in_time
from gelog.report.rules import rules_text
from gelog.task.sources import configured
from tests.conftest import ROOT
from tests.tables import learn, opened, settings_for, write_csv

GYM = ROOT / "datasets/gym"
AS_OF = ["cutoff", "orders.placed"]


def write_shop(folder, holds, year):
    """Each check is of two customers. `holds` gets it, and their orders, the latest first."""
    draw, start = random.Random(year), datetime.date(year, 1, 1)

    def date(day):
        return start + datetime.timedelta(day)

    customers, orders = {f"c{n}": -draw.randrange(400) for n in range(40)}, []
    for customer in customers:
        for day in draw.sample(range(400), draw.randrange(8, 40)):
            cells = (
                day + draw.randrange(40),
                draw.choice(["paid", "late", "void"]),
                draw.randrange(100),
            )
            orders.append((customer, day, *cells))
    checks = []
    for number in range(400):
        pair, now = draw.sample(list(customers), 2), draw.randrange(100, 400)
        pasts = [
            sorted(
                (now - on, ends - now, *cells)
                for who, on, ends, *cells in orders
                if who == each and on <= now
            )
            for each in pair
        ]
        label = holds(*pasts, now - customers[pair[0]])
        checks.append([f"k{number}", *pair, date(now), "yes" if label else "no"])
    header = ["id", "buyer_customer_id", "seller_customer_id", "cutoff", "y"]
    write_csv(folder / "checks.csv", [header, *checks])
    write_csv(
        folder / "customers.csv", [["id", "joined"], *([c, date(d)] for c, d in customers.items())]
    )
    rows = [[who, date(on), date(ends), *cells] for who, on, ends, *cells in orders]
    write_csv(folder / "orders.csv", [["customer_id", "placed", "ends", "status", "amount"], *rows])
    return folder


BUYER, SELLER = "by buyer_customer_id", "by seller_customer_id"
PLANTED = {
    f"days since the last of orders {BUYER}": lambda own, *_: own and own[0][0] > 20,
    f"number of orders {SELLER} in the last 90 days": (
        lambda _, other, __: sum(age < 90 for age, *_ in other) > 6
    ),
    f"number of orders {BUYER} in the last 31 days": (
        lambda own, *_: sum(age <= 30 for age, *_ in own) > 2
    ),
    f"sum of orders.amount {BUYER} (where status = paid) in the last 60 days": (
        lambda own, *_: sum(a for age, _, s, a in own if age < 60 and s == "paid") > 100
    ),
    f"number of orders {BUYER} (where amount > 70) in the last 180 days": (
        lambda own, *_: sum(age < 180 and amount > 70 for age, *_, amount in own) > 3
    ),
    f"mean of orders.amount {BUYER} in the last 3 rows": (
        lambda own, *_: sum(each[-1] for each in own[:3]) > 60 * len(own[:3])
    ),
    f"latest orders.amount {BUYER}": lambda own, *_: own and own[0][-1] > 60,
    f"latest orders.status {BUYER} = late": lambda own, *_: own and own[0][2] == "late",
    f"number of orders {BUYER} (where status = late) in force (from placed through ends)": (
        lambda own, *_: any(left >= 0 and status == "late" for _, left, status, _ in own)
    ),
    f"days between the last two of orders {BUYER}": lambda own, *_: (
        own[1:] and own[1][0] - own[0][0] > 15
    ),
    f"days since the first of orders {BUYER}": lambda own, *_: own and own[-1][0] > 250,
    f"number of orders {BUYER} (where status = paid AND amount > 60) in the last 90 days": (
        lambda own, *_: any(age < 90 and s == "paid" and a > 60 for age, _, s, a in own)
    ),
    "days since buyer_customer_id.joined": lambda _, __, age: age > 550,
}


@pytest.mark.slow
@pytest.mark.parametrize("words", PLANTED)
def test_one_condition_is_learned_in_plain_words_and_holds_years_later(tmp_path, words):
    train, later = (write_shop(tmp_path / str(y), PLANTED[words], y) for y in (2020, 2023))
    outcome = learn(train, "y", tmp_path / "run", as_of=AS_OF, test=later)
    assert f"IF {words} " in " ".join(rules_text(outcome.model, outcome.summary.covers).split())
    assert (outcome.summary.conditions, outcome.summary.train.accuracy) == (1, 1)
    assert outcome.summary.test.accuracy > 0.98


@pytest.mark.slow
def test_noisy_labels_get_a_short_card_of_the_windows_that_matter(tmp_path):
    draw = random.Random(0)

    def holds(own, other, _):
        lead = sum(age < 90 for age, *_ in own) - sum(age < 90 for age, *_ in other)
        return lead + draw.gauss(0, 4) > 0

    outcome = learn(write_shop(tmp_path / "db", holds, 2020), "y", tmp_path / "run", as_of=AS_OF)
    text = rules_text(outcome.model, outcome.summary.covers)
    assert all(f"number of orders {side} in the last 90 days" in text for side in (BUYER, SELLER))
    assert outcome.summary.conditions <= 6


@pytest.mark.slow
def test_an_aggregate_with_no_cutoff_says_which_side_it_is_of(tmp_path):
    write_shop(tmp_path / "db", lambda own, *_: False, 2020)
    orders = (tmp_path / "db/orders.csv").read_text()
    pairs = [(f"c{n}", f"c{(n * 7 + k) % 40}") for n in range(40) for k in range(4)]
    checks = [[*pair, orders.count(f"{pair[1]},") > 22] for pair in pairs]
    write_csv(
        tmp_path / "db/checks.csv", [["buyer_customer_id", "seller_customer_id", "y"], *checks]
    )
    outcome = learn(tmp_path / "db", "y", tmp_path / "run")
    assert f"number of orders rows {SELLER} " in rules_text(outcome.model, outcome.summary.covers)


@pytest.mark.parametrize("asked", [[], ["cutoff", "buyer_customer_id"]])
@pytest.mark.slow
def test_no_rule_names_a_date_or_an_entity_unless_it_is_asked_for(tmp_path, asked):
    write_shop(tmp_path, lambda own, *_: len(own) % 2, 2020)
    with opened(tmp_path, "y", as_of=AS_OF, absolute=asked) as session:
        tested = {mode.types[-1] for mode in session.task.bias.body if "#" in mode.marks}
    assert tested == {"status", "amount", *asked}


def test_the_latest_rows_are_held_out_and_each_fold_follows_its_training():
    settings = settings_for(GYM, "left", as_of="reviewed", holdout=0.25)
    with opened(GYM, "left", as_of="reviewed") as session:
        tables = session.task.tables

        def parts(task):
            return [tables.values("reviewed", *part.values()) for part in (task.train, task.test)]

        past, held = parts(configured(session.task, settings))
        assert (max(past) < min(held), len(held)) == (True, pytest.approx(120, abs=2))
        at_random = settings_for(GYM, "left", as_of="reviewed", holdout=0.25, split="random")
        past, held = parts(configured(session.task, at_random))
        assert max(past) > min(held)
        sizes = []
        for split in _in_time(session.task, 3, settings):
            past, held = parts(
                split.task(session.task, settings_for(GYM, "left", as_of="reviewed"))
            )
            assert max(past) < min(held)
            sizes += [len(past), len(held)]
        assert sizes == pytest.approx([120, 120, 240, 120, 360, 120], abs=4)
    with opened(GYM, "left") as session, pytest.raises(GelogError, match=r"task\.split is time"):
        configured(session.task, settings_for(GYM, "left", split="time"))


@pytest.mark.slow
def test_a_run_on_a_long_history_can_be_used_in_every_way(tmp_path, gelog, monkeypatch):
    result = api.learn(GYM, target="left", as_of="reviewed", out=tmp_path / "run")
    assert "number of visits in the last 30 days <= 2" in str(result)
    assert "@" not in (result.folder / "facts.pl").read_text()  # no row was copied
    labels = [line.split(",")[-1] for line in (GYM / "reviews.csv").read_text().split()[1:]]
    assert result.predict(GYM) == labels
    row = f"r{labels.index('yes') + 1}"
    assert result.explain(row) == result.explain(row, GYM)
    assert "number of visits in the last 30 days: " in result.explain(row)
    settings = load_settings(GYM, {"task.target": "left", "task.as_of": "reviewed"})
    assert score(result.folder / "best.pl", settings)["training"].accuracy == 1
    again = api.learn(GYM, target="left", as_of="reviewed", start=result.folder / "best.pl")
    assert again.program == result.program
    assert (again.folder / "best.sql").exists()
    folds = gelog("cv", GYM, "--target", "left", "--set", "task.as_of=reviewed", "--folds", 2)
    assert folds.splitlines()[-2].split()[:2] == ["mean", "100.00%"]


@pytest.mark.slow
def test_a_theory_of_the_users_sees_no_later_row(write):
    """The reviews begin on the 91st day, and the visits go on after every one of them."""
    theory = write(
        "peek.pl",
        """
        left(R, yes) :- review_member(R, M), visit_member(V, M), came(V, Day),
            reviewed(R, Now), Day > Now, !.
        left(_, no).
        """,
    )
    scores = score(theory, settings_for(GYM, "left", as_of="reviewed"))["training"]
    assert scores.classes["yes"].get("yes", 0) == scores.classes["no"].get("yes", 0) == 0
