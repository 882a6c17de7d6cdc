"""The search for weighted rules: its arithmetic, and planted models that it must find."""

import itertools
import math

import msgspec
import numpy as np
import pytest

from gelog.config import load_settings
from gelog.fitness.confusion import Confusion
from gelog.fitness.evidence import evidence
from gelog.fitness.fitting import fit_classes, fit_odds, fit_points
from gelog.fitness.losses import LogLoss, PoissonDeviance, SquaredError
from gelog.fitness.terms import middle, slope_feature
from gelog.guidance import stepwise
from gelog.guidance.terms import splits_soundly
from gelog.learning.checkpoint import Attempt, Checkpoint, Learned
from gelog.learning.fit import Fit
from gelog.learning.kinds import Kinds
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.model.metrics import r2
from gelog.model.model import Points, RuleSet
from gelog.session import Session
from gelog.task.sources import configured
from tests.tables import write_csv
from tests.tasks import FAMILY, own_task

RANDOM = np.random.default_rng


def table(tmp_path, **columns):
    cells = zip(*(np.asarray(column).tolist() for column in columns.values()))
    return write_csv(tmp_path / "t.csv", [list(columns), *cells])


def fitted(source, changes=(), recorder=None, checkpoint=None):
    target = {"task.target": "y"} if source.suffix == ".csv" else {}
    settings = load_settings(source, target | dict(changes))
    with Session(settings) as session:
        fit = Fit(session, settings, recorder=recorder, checkpoint=checkpoint)
        fit.learn()
        return fit.model, fit.summary()


def columns_of(rule):
    return sorted(each.predicate.name for each in rule.clause.body if each.args[0] == 0)


def drawn(random, scores):
    return np.where(random.random(len(scores)) < 1 / (1 + np.exp(-scores)), "yes", "no")


def rare_class(tmp_path, **more):
    random = RANDOM(1)
    score, noise = random.integers(0, 100, (2, 2000))
    y = drawn(random, np.where(score >= 90, -0.6, -5))
    return table(tmp_path, score=score, noise=noise, y=y, **more)


@pytest.mark.parametrize("kind", [LogLoss, SquaredError, PoissonDeviance])
def test_no_nearby_points_do_better_than_the_fitted_ones(kind):
    random = RANDOM(0)
    features = np.vstack([np.ones(80), random.normal(size=80), random.random(80) < 0.3])
    y, weights = np.exp(features[1] / 2 + random.normal(size=80) / 3), random.random(80)
    y = (y > 1) * 1.0 if kind is LogLoss else y
    ridge, knee = kind(y, weights).penalty
    loss = {
        LogLoss: lambda s: np.log(1 + np.exp(s)) - y * s,
        SquaredError: lambda s: (y - s) ** 2 / 2,
        PoissonDeviance: lambda s: y * np.log(y / np.exp(s)) - y + np.exp(s),
    }[kind]

    def total(points):
        penalty = sum(ridge * knee * (math.hypot(knee, b) - knee) for b in points[1:])
        return weights @ loss(points @ features) + penalty

    points, deviance, _ = fit_points(kind(y, weights), features)
    assert deviance == pytest.approx(total(points))
    for step in itertools.product((-0.01, 0, 0.01), repeat=3):
        assert total(points + step) >= deviance - 1e-9


def test_intercepts_alone_give_each_class_its_share_of_the_weight():
    labels, weights = np.array([0, 0, 1, 2, 2]), np.array([10.0, 10, 50, 20, 10])
    ones = [np.ones((1, 5))] * 3
    scores = np.concatenate(fit_classes(ones, labels, weights, LogLoss.penalty, lambda: None))
    assert np.exp(scores) / np.exp(scores).sum() == pytest.approx([0.2, 0.5, 0.3], abs=1e-3)


@pytest.mark.parametrize("start", [[], [4], [3, 4, 5]])
def test_stepwise_selection_reaches_the_best_of_all_subsets(start):
    random = RANDOM(2)
    x = random.normal(size=(6, 60))
    x[0], x[4] = 1, x[1] + x[2] + x[4] / 2  # the best single term, which the best set lacks
    y, sizes = x[1] + x[2] + random.normal(size=60) / 5, np.array([0, 1, 2, 1, 2, 1])

    def cost(chosen):
        own = x[[0, *chosen]].T
        return np.linalg.lstsq(own, y)[1][0] / 2 + sizes[list(chosen)].sum()

    best = min((c for n in range(6) for c in itertools.combinations(range(1, 6), n)), key=cost)
    model = stepwise.Quadratic(x @ x.T, x @ y, sizes, lambda size: size)
    assert tuple(sorted(stepwise.improve(model, start, room=5, steps=9))) == best == (1, 2)


def test_no_row_counts_for_more_than_one():
    labels, weights = np.arange(200) % 2, np.ones(200)
    weights[0] = 1000
    assert evidence(weights, labels) is None
    weights[1::2] = 4
    assert evidence(weights, labels).tolist() == [0.25, 1] * 100


@pytest.mark.parametrize("balance", [False, True])
def test_a_rare_class_gets_its_one_rule_whatever_its_weight(tmp_path, balance):
    model, _ = fitted(rare_class(tmp_path), {"task.balance": balance, "stop.work": 100_000})
    (rule,) = model.rules()
    assert (columns_of(rule), rule.clause.body[-1].args[-1]) == (["score"], "89")
    if not balance:
        start = rule.owner.intercept
        assert (start, start + rule.points.weight) == pytest.approx((-5, -0.6), abs=0.4)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["rules", "weighted"])
def test_heavy_rows_are_not_memorised_and_many_of_them_decide(tmp_path, kind):
    random = RANDOM(3)
    a, b = random.integers(0, 100, (2, 1000))
    heavy = np.arange(1000) < 300
    y, weights = np.where(heavy, a >= 50, b >= 50), np.where(heavy, 100, 1)
    y[:3], weights[:3] = ~y[:3], 2000
    source = table(tmp_path, a=a, b=b, w=weights, y=np.where(y, "yes", "no"))
    model, _ = fitted(source, {"task.weight": "w", "model.kind": kind, "stop.work": 300_000})
    assert {tuple(columns_of(rule)) for rule in model.rules()} == {("a",)}


def test_an_amount_gets_its_line_and_its_step(tmp_path):
    random = RANDOM(4)
    x, kind = random.integers(0, 1000, 600) / 10, random.choice(["p", "q"], 600)
    y = 5 + 2 * x + 30 * (kind == "p") + random.normal(size=600)
    model, summary = fitted(table(tmp_path, x=x, kind=kind, y=y.round(2)))
    line, step = model.rules()
    assert (model.link, columns_of(line), columns_of(step)) == ("identity", ["x"], ["kind"])
    assert (line.points.weight, abs(step.points.weight)) == pytest.approx((2, 30), rel=0.03)
    assert summary.train.r2 > 0.999


@pytest.mark.slow
@pytest.mark.parametrize("link", ["log", "identity"])
def test_a_skewed_amount_gets_the_logarithm_only_if_its_causes_multiply(tmp_path, link):
    random = RANDOM(5)
    flags = random.random((4, 800)) < 0.08
    score = flags.sum(axis=0) + random.normal(size=800) / 20
    y = np.exp(score) if link == "log" else 1 + 3 * score
    columns = dict(zip("abcd", np.where(flags, "on", "off")))
    model, summary = fitted(table(tmp_path, **columns, y=y.round(3)))
    assert model.link == link
    assert summary.train.r2 > 0.95


@pytest.mark.slow
def test_several_classes_come_close_to_their_true_log_loss(tmp_path):
    random = RANDOM(6)
    a, b = random.normal(size=(2, 3000)).round(2)
    scores = np.array([1.5 * a, 2.0 * (b > 0.5), -a])
    y = (scores + random.gumbel(size=scores.shape)).argmax(axis=0)
    true_loss = np.mean(np.log(np.exp(scores).sum(axis=0)) - scores[y, np.arange(3000)])
    source = table(tmp_path, a=a, b=b, y=np.array(list("pqr"))[y])
    model, summary = fitted(source, {"task.holdout": 0.5})
    assert (model.link, len(model.rule_sets)) == ("logistic", 3)
    assert summary.test.log_loss == pytest.approx(true_loss, rel=0.04)


def test_a_handful_of_examples_can_pay_for_an_exact_rule():
    model, summary = fitted(FAMILY, {"model.kind": "weighted"})
    assert (len(model.rules()), summary.train.accuracy) == (1, 1)


def test_a_date_gets_steps_and_no_slope(tmp_path):
    days = RANDOM(10).integers(0, 2000, 200)
    model, _ = fitted(table(tmp_path, day=np.datetime64("2015-01-01") + days, y=days))
    assert model.rules()
    assert all(rule.points.variable is None for rule in model.rules())


@pytest.mark.parametrize(
    "noise", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (0.01, 0.05))]
)
def test_auto_keeps_plain_rules_that_explain_the_labels(tmp_path, noise):
    random = RANDOM(7)
    a, b, c = random.integers(0, 10, (3, 1000))
    y = ((a > 5) & (b > 3) | (c > 7)) != (random.random(1000) < noise)
    model, _ = fitted(table(tmp_path, a=a, b=b, c=c, y=np.where(y, "yes", "no")))
    assert model.link is None
    assert sorted(map(columns_of, model.rules())) == [["a", "b"], ["c"]]


@pytest.mark.slow
def test_a_prolog_task_gets_points_for_and_against_through_related_objects(write):
    random = RANDOM(8)
    red, heavy = random.random((2, 600, 2)) < 0.3
    kb = ":- modeh(1, t(+box)).\n:- modeb(*, in(+box, -item)).\n"
    kb += ":- modeb(1, red(+item)).\n:- modeb(1, heavy(+item)).\n"
    kb += "".join(f"in({n}, i{n}_{k}).\n" for n in range(600) for k in range(2))
    for name, flags in (("red", red), ("heavy", heavy)):
        kb += "".join(f"{name}(i{n}_{k}).\n" for n, k in np.argwhere(flags))
    labels = drawn(random, 2.0 * red.any(axis=1) - 2.0 * heavy.any(axis=1))
    task = own_task(write, kb, {f"t({n})": label == "yes" for n, label in enumerate(labels)})
    model, _ = fitted(task, {"model.kind": "weighted", "language.negation": False})
    points = {r.clause.body[-1].predicate.name: r.points.weight for r in model.rules()}
    assert points == pytest.approx({"red": 2, "heavy": -2}, abs=0.5)


@pytest.mark.slow
def test_a_run_resumes_to_the_same_model_from_either_kinds_search(tmp_path):
    stored = []

    class Keeper:
        def record(self, *_):
            pass

        def due(self):
            return True

        def save(self, checkpoint):
            stored.append(msgspec.msgpack.encode(checkpoint))

    random = RANDOM(9)
    a, b = random.normal(size=(2, 500)).round(2)
    source = table(tmp_path, a=a, b=b, y=drawn(random, 40 * a + 20 * b))
    model, summary = fitted(source, {"stop.work": 150_000}, Keeper())
    checkpoints = [msgspec.msgpack.decode(each, type=Checkpoint) for each in stored]
    second = next(each for each in checkpoints if each.rival)
    for checkpoint in (checkpoints[0], checkpoints[1], second):
        again, resumed = fitted(source, {"stop.work": 150_000}, checkpoint=checkpoint)
        assert (again, resumed.work) == (model, summary.work)
    assert model.link == "logistic"


@pytest.mark.parametrize(("left_out", "sound"), [(2, False), (300, True), (998, False)])
def test_a_condition_on_a_slope_must_leave_rows_on_each_side(left_out, sound):
    slope = slope_feature(RANDOM(2).normal(size=1000))
    assert splits_soundly(slope, np.arange(1000) >= left_out) == sound


@pytest.mark.parametrize(
    ("values", "origin"),
    [([10, 100 / 3, 60], 33.3), ([0.001, 0.01 / 3, 0.006], 0.00333), ([1, 123456, 10**7], 123456)],
)
def test_a_slopes_origin_has_no_idle_decimals(values, origin):
    assert middle(np.array(values, float)) == origin


@pytest.mark.slow
def test_an_amount_of_pure_noise_gets_at_most_a_rule_or_two(tmp_path):
    a, b, c, d, y = RANDOM(3).normal(size=(5, 200)).round(2)
    model, _ = fitted(table(tmp_path, a=a, b=b, c=c, d=d, y=y))
    assert len(list(model.rules())) <= 2


@pytest.mark.parametrize("amount", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_faint_signal_gets_its_rule_and_few_on_noise(tmp_path, amount):
    random = RANDOM(11)
    x = random.normal(size=(12, 600)).round(2)
    y = (0.3 * x[0] + random.normal(size=600)).round(2) if amount else drawn(random, 0.6 * x[0])
    source = table(tmp_path, **dict(zip("abcdefghijkl", x)), y=y)
    rules = fitted(source, {"stop.work": 150_000})[0].rules()
    assert "a" in columns_of(rules[0])
    assert len(rules) <= 3


def test_a_decisive_rule_gets_its_due_and_a_near_copy_gets_nothing():
    rows = np.arange(200)
    features = np.array([np.ones(200), rows < 50, rows < 45])
    loss = LogLoss((rows < 50) * 1.0, np.ones(200))
    assert fit_points(loss, features)[0][2] > 1  # under the search's penalty they share
    start, rule, copy = fit_odds(loss, features)
    assert copy == 0
    assert start < -4 < 4 < start + rule


@pytest.mark.filterwarnings("error")
def test_a_column_with_infinite_cells_gets_steps_and_no_slope(tmp_path):
    a, b = RANDOM(12).normal(size=(2, 200)).round(2)
    y = a + b
    a[[a.argmin(), a.argmax()]] = -np.inf, np.inf
    model, summary = fitted(table(tmp_path, a=a, b=b, y=y), {"stop.work": 100_000})
    slopes = [columns_of(rule) for rule in model.rules() if rule.points.variable is not None]
    assert ["b"] in slopes
    assert ["a"] not in slopes
    assert summary.train.r2 > 0.9


@pytest.mark.filterwarnings("error")
def test_a_slope_on_an_infinite_held_out_cell_errs_infinitely():
    assert r2(np.array([1e200, 1]), np.array([0.0, 1])) == -math.inf


def test_fewer_errors_beat_better_probabilities_only_if_plain_rules_came_first(tmp_path):
    yes = np.concatenate([np.arange(300) < count for count in (210, 3, 120)])
    source = table(tmp_path, desk=np.repeat(list("abc"), 300), y=np.where(yes, "yes", "no"))
    settings = load_settings(source, {"task.target": "y"})
    with Session(settings) as session:
        task = configured(session.task, settings)
        head = Literal(task.bias.heads[0].predicate, (0,))

        def attempt(link, desk, **points):
            program = Program((Clause(head, (Literal(Predicate("desk", 2), (0, desk)),)),))
            rules = RuleSet(head.predicate, program, [], label="yes", **points)
            return Attempt(link, (), [Learned(rules, "work", Confusion(fn=1), None, [], True)])

        plain = attempt(None, "a")  # 213 errors
        weighted = attempt("logistic", "b", intercept=0.2, points=[Points(-4.8)])  # 273
        kinds = Kinds(session, task, settings)
        assert kinds.better(plain, weighted) is plain
        assert kinds.better(weighted, plain) is weighted
