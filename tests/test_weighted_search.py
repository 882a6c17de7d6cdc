"""The search for weighted rules: its arithmetic, and planted models that it must find."""

import math
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

from gelog.config import load_settings
from gelog.fitness.confusion import Confusion
from gelog.fitness.evidence import evidence
from gelog.learning.checkpoint import Attempt, Checkpoint, Learned
from gelog.learning.fit import Fit
from gelog.learning.kinds import Kinds
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.model.metrics import r2
from gelog.model.model import Points, RuleSet
from gelog.model.predicting import predict
from gelog.scorecard import dense
from gelog.scorecard.losses import LogLoss, SquaredError, Tweedie
from gelog.scorecard.selection import Penalty, Selection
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


@pytest.mark.parametrize("kind", ["two", "three", "squared", "poisson", "tweedie"])
def test_a_loss_falls_as_its_slopes_say(kind):
    random = RANDOM(0)
    weights, amounts = random.random(30), random.poisson(1, (1, 30)) * 1.0
    loss = {
        "two": LogLoss.of(random.integers(0, 2, 30), 2, weights),
        "three": LogLoss.of(random.integers(0, 3, 30), 3, weights),
        "squared": SquaredError(amounts, weights),
        "poisson": Tweedie(amounts, weights, 1),
        "tweedie": Tweedie(amounts, weights, 1.5),
    }[kind]
    scores, step = random.normal(size=(2, *loss.targets.shape))
    fall = (loss.value(scores - 1e-6 * step) - loss.value(scores + 1e-6 * step)) / 2e-6
    assert fall == pytest.approx((loss.derivatives(scores).slopes * step).sum())
    constant = loss.constants[:, None].repeat(30, axis=1)
    assert loss.derivatives(constant).slopes.sum(axis=1) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("start", [[], [4], [3, 4, 5]])
def test_selection_reaches_the_best_terms_and_shrinks_them_as_the_lasso_does(start):
    random = RANDOM(2)
    x = random.normal(size=(6, 60))
    x[0], x[4] = 1, x[1] + x[2] + x[4]  # the best single term, which the best set lacks
    y, paying = x[1] + x[2] + random.normal(size=60) / 5, np.arange(6) > 0
    penalty = Penalty(np.arange(6), 0.5 * paying, 0.1 * paying)
    first = np.isin(np.arange(6), start) * 0.5
    points = Selection(x @ x.T, x @ y, penalty, np.zeros(6), first).improved(9, room=5)
    assert np.flatnonzero(points).tolist() == [0, 1, 2]
    assert (x @ (y - points @ x))[:3] == pytest.approx([0, 0.5, 0.5], abs=1e-9)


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
        assert rule.points.weight == pytest.approx(4.4, abs=0.9)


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
    first, *others = model.rules()
    assert columns_of(first) == ["a"]
    assert all(len(columns_of(rule)) == 1 for rule in others)
    # The light rows are real, so points may follow them a little.
    assert kind == "weighted" or all(columns_of(rule) == ["a"] for rule in others)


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
    assert points == pytest.approx({"red": 2, "heavy": -2}, abs=0.6)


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
    assert any(each.rival for each in checkpoints)
    for checkpoint in (checkpoints[0], checkpoints[1], checkpoints[-1]):
        again, resumed = fitted(source, {"stop.work": 150_000}, checkpoint=checkpoint)
        assert (again, resumed.work) == (model, summary.work)
    assert model.link == "logistic"


@pytest.mark.parametrize("seed", range(2))
def test_noise_with_a_long_tail_gets_a_constant(tmp_path, seed):
    random = RANDOM(seed)
    columns = dict(zip("abcde", random.integers(0, 100, (5, 600))))
    y = (random.lognormal(3, 2, 600) * (random.random(600) < 0.7)).round(2)
    model, summary = fitted(table(tmp_path, **columns, y=y))
    assert not model.rules() and not summary.generalises
    assert math.exp(model.rule_sets[0].intercept) == pytest.approx(y.mean(), rel=1e-3)


@pytest.mark.parametrize("start", [3, 6], ids=["even", "skewed"])
def test_no_amount_is_negative_where_training_has_none(tmp_path, start):
    rain, slope = RANDOM(1).random((2, 300)).round(2) * 10
    y = (rain + slope - 2 * start).clip(0).round(2)
    model, summary = fitted(table(tmp_path, rain=rain, slope=slope, y=y))
    new = table(tmp_path, rain=[-50, 0, 1e9], slope=[0, 0, 1e9])
    assert summary.train.r2 > 0.7
    assert all(0 <= each < 30 * y.max() for each in predict(model, new).answers)


def test_an_empty_cell_may_have_points(tmp_path):
    random = RANDOM(1)
    empty, other = random.random(400) < 0.2, random.integers(0, 50, 400)
    income = np.where(empty, "", random.integers(0, 99, 400).astype(str))
    source = table(tmp_path, income=income, other=other, y=drawn(random, 3 * empty - 2))
    rule = fitted(source, {"model.kind": "weighted"})[0].rules()[0]
    assert [(each.predicate.name, each.negated) for each in rule.clause.body] == [("income", True)]
    assert rule.points.weight == pytest.approx(3, abs=0.7)


@pytest.mark.parametrize("seed", range(3))
def test_a_monotone_column_is_monotone_in_every_row(tmp_path, seed):
    """The true effects wave, and interact with each other and with a third column."""
    random = RANDOM(seed)
    a, b, c = random.normal(size=(3, 800)).round(2)
    score = a + 2 * np.sin(3 * a) - b + 2 * a * (c > 0) - 2 * b * a + 2 * (b > 0) * (c < 0)
    y = score.round(2) if seed else drawn(random, score)
    source = table(tmp_path, a=a, b=b, c=c, y=y)
    model, _ = fitted(
        source, {"model.kind": "weighted", "model.monotone": {"a": "rising", "b": "falling"}}
    )
    assert not seed or any(len(columns_of(rule)) > 1 for rule in model.rules())
    grid = np.meshgrid(*[np.linspace(-3, 3, 15)] * 3, indexing="ij")
    found = predict(model, table(tmp_path, **{n: g.ravel() for n, g in zip("abc", grid)}))
    answers = (
        found.answers if seed else found.estimates.probabilities[:, found.classes.index("yes")]
    )
    cube = answers.reshape(15, 15, 15)
    assert np.diff(cube, axis=0).min() >= -1e-12 and np.diff(cube, axis=1).max() <= 1e-12


def test_an_edited_card_is_refitted_with_just_its_rules(tmp_path):
    random = RANDOM(3)
    a, b, c = random.integers(0, 100, (3, 800))
    source = table(
        tmp_path, a=a, b=b, c=c, y=drawn(random, a / 20 - 2 * (b > 60) + 2 * (c > 30) - 3)
    )
    model, _ = fitted(source)
    kept = [rule.text() for rule in model.rules() if columns_of(rule) == ["a"]]
    start, label = tmp_path / "best.pl", model.rule_sets[0].label
    start.write_text("\n".join([*kept, f"y_points(T, {label}, 9, 0) :- b(T, B), B > 50.\n"]))
    again, _ = fitted(source, {"task.start": str(start)})
    assert {tuple(columns_of(rule)) for rule in again.rules()} == {("a",), ("b",)}
    assert "B > 50" in again.text()
    assert {r.points.high for r in again.rules()} >= {model.rules()[0].points.high}


@pytest.mark.parametrize("amount", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_faint_signal_gets_its_rule_and_few_on_noise(tmp_path, amount):
    random = RANDOM(11)
    x = random.normal(size=(12, 600)).round(2)
    y = (0.3 * x[0] + random.normal(size=600)).round(2) if amount else drawn(random, 0.6 * x[0])
    source = table(tmp_path, **dict(zip("abcdefghijkl", x)), y=y)
    rules = fitted(source, {"stop.work": 150_000})[0].rules()
    assert "a" in columns_of(rules[0])
    assert len(rules) <= 3


@pytest.mark.filterwarnings("error")
def test_a_column_with_infinite_cells_gets_a_slope_that_ends(tmp_path):
    a, b = RANDOM(12).normal(size=(2, 200)).round(2)
    y = a + b
    a[[a.argmin(), a.argmax()]] = -np.inf, np.inf
    model, summary = fitted(table(tmp_path, a=a, b=b, y=y), {"stop.work": 100_000})
    slopes = [columns_of(rule) for rule in model.rules() if rule.points.variable is not None]
    assert ["a"] in slopes and ["b"] in slopes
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


@pytest.mark.parametrize("classes", [2, 3])
def test_the_dense_model_is_the_ridge_regression_on_all_terms(classes):
    random = RANDOM(11)
    rows = random.normal(size=(6, 80)).astype(np.float32)
    labels = (rows[:classes] + random.gumbel(size=(classes, 80))).argmax(axis=0)
    loss, sizes = LogLoss.of(labels, classes, np.ones(80)), np.array([1, 2, 3])
    start = loss.constants[:, None].repeat(80, axis=1)
    problem = SimpleNamespace(charge=lambda work: None)
    noise = dense.noise_in(problem, loss, start, [dense.Families(rows, sizes)])

    # The same model by plain gradient descent on its points, whose prior is then the identity.
    scaled = rows * np.sqrt(dense.VARIANCE / len(sizes) / sizes.repeat(sizes))[:, None]
    design = np.vstack([np.ones(80), scaled])
    points = np.zeros((len(start), len(design)))
    for _ in range(2000):
        slopes = loss.derivatives(start + points @ design).slopes
        points += 0.01 * (slopes @ design.T - points)
    assert noise == pytest.approx(slopes - slopes.mean(axis=1, keepdims=True), abs=0.05)


def test_few_labels_spread_their_points_over_like_columns_and_not_over_noise(tmp_path):
    random = RANDOM(12)
    cause = random.normal(size=120)
    like = {f"like{n}": (cause + random.normal(size=120)).round(2) for n in range(4)}
    noise = {f"noise{n}": random.normal(size=120).round(2) for n in range(4)}
    source = table(tmp_path, **like, **noise, y=drawn(random, 2 * cause))
    model, _ = fitted(source, {"model.kind": "weighted"})
    used = {name for rule in model.rules() for name in columns_of(rule)}
    assert used >= set(like)
    assert all(name in like for rule in model.rules()[:3] for name in columns_of(rule))


def test_a_rule_gets_a_slope_that_holds_only_within_it(tmp_path):
    random = RANDOM(13)
    x, kind = random.integers(0, 100, 400), random.choice(["p", "q"], 400)
    y = (kind == "p") * (200 + x) + random.normal(size=400)
    model, summary = fitted(table(tmp_path, x=x, kind=kind, y=y.round(2)))
    sloped = [rule for rule in model.rules() if columns_of(rule) == ["kind", "x"]]
    assert sloped
    assert all(rule.points.variable is not None for rule in sloped)
    assert summary.train.r2 > 0.999


def test_easy_classes_share_their_patience_and_stay_exact(tmp_path):
    x = RANDOM(14).integers(0, 120, 600)
    source = table(tmp_path, x=x, y=[f"band{each // 10}" for each in x])
    model, summary = fitted(source)
    assert (model.link, len(model.rules()), summary.train.accuracy) == (None, 11, 1)
    assert summary.generations <= 2 * 11
