"""Samples of many examples, and what is decided from them."""

from random import Random

import numpy as np
import pytest

import gelog
from gelog.guidance.archive import Archive
from gelog.guidance.guide import Guide
from gelog.learning.fit import Fit
from gelog.learning.probing import probed
from gelog.logic.programs import Predicate, Program
from gelog.session import Session
from gelog.task.examples import Examples
from tests.conftest import swipl
from tests.tables import settings_for, write_csv


@pytest.mark.parametrize("size", [2, 20, 300, 6000])
def test_a_sample_is_the_start_of_each_shuffled_class(size):
    labels = np.array(Random(size).choices([0, 1, 3, 4], [900, 90, 9, 1], k=5000))
    examples = Examples(Predicate("f", 1), np.zeros((len(labels), 1), object), labels)
    chosen = examples.sample(size, 7)
    assert len(chosen) == min(size, len(labels))
    for members in examples.shuffled_classes(7):
        own = chosen[labels[chosen] == labels[members[0]]]
        assert own.tolist() == sorted(members[: len(own)].tolist())


def loans(path, count):
    random, rows = Random(1), [["age", "income", "region", "home", "granted"]]
    for _ in range(count):
        age, income = random.randint(18, 90), random.randrange(10, 200)
        region, home = random.choice("nsew"), random.choice(["owns", "rents"])
        granted = (income >= 120 and home == "owns") or (age >= 60 and region == "n")
        rows.append([age, income, region, home, "yes" if granted else "no"])
    return write_csv(path, rows)


def test_a_probe_does_not_take_a_rule_that_is_too_wide_for_noise(tmp_path):
    settings = settings_for(loans(tmp_path / "loans.csv", 3000), "granted")
    with Session(settings) as session:
        bias, (examples,) = session.task.bias, session.task.train.values()
        for seed in range(4):
            sample = examples[examples.sample(1000, seed)]
            language, _ = session.language(bias, bias.heads[0], sample)
            guide = Guide(session.problem(language, sample, (1, 1), settings), Archive())
            assert probed(guide, Program(), guide.next_prefix())[1] < 20, seed


def test_a_fit_does_not_inherit_the_rows_of_the_last(tmp_path, monkeypatch):
    monkeypatch.setattr("gelog.task.tables.rows.MAX_EAGER_CELLS", 0)
    settings = settings_for(loans(tmp_path / "loans.csv", 100), "granted")
    with Session(settings) as session:
        (examples,) = session.task.train.values()
        for part in (examples[:10], examples[5:8]):
            Fit(session, settings)
            session.admit(part)
            assert len(session.oracle.facts(Predicate("age", 2))) == len(part)


def test_categories_may_be_prologs_prefix_operators(tmp_path):
    kinds = ["public", "table", "dynamic", "a", "b", "c"]
    rows = [
        [kind, n % 2, "public" if kind == "public" or n % 2 else "table"]
        for kind in kinds
        for n in range(12)
    ]
    table = write_csv(tmp_path / "t.csv", [["kind", "odd", "y"], *rows])
    result = gelog.learn(table, target="y", out=tmp_path / "run", **{"model.kind": "rules"})
    assert result.train.accuracy == 1
    files = (result.folder / name for name in ("facts.pl", "best.pl"))
    assert swipl("forall(between(1, 72, R), (y(R, Y), writeln(Y)))", *files).split() == [
        row[2] for row in rows
    ]
