"""Each declaration of Aleph, Popper and their relatives is obeyed, or named in a note."""

import contextlib

import pytest

import gelog
from gelog.config import load_settings
from gelog.learning.stages import stages
from gelog.prolog.session import Prolog
from gelog.task.popper import read_popper_bias
from gelog.task.sources import open_task
from tests.tasks import labelled

slow = pytest.mark.slow
COLOURS = "".join(f"red(r{n}). big(g{n}). mark(r{n}, a).\n" for n in range(8)) + "mark(r0).\n"
MODES = ":- modeh(1, good(+item)).\n:- modeb(1, red(+item)).\n:- modeb(1, big(+item)).\n"
GOOD = {f"good({kind}{n})": kind != "b" for kind in "rgb" for n in range(8)}
POPPER = "head_pred(f,1).\nbody_pred(a,1).\n"


@pytest.fixture
def aleph(write):
    def make(background, goals=GOOD):
        write("t.f", "".join(f"{goal}.\n" for goal, label in goals.items() if label))
        write("t.n", "".join(f"{goal}.\n" for goal, label in goals.items() if not label))
        return write("t.b", background)

    return make


@pytest.fixture
def popper(write):
    def make(bias, kb, goals):
        write("task/bk.pl", kb)
        write("task/exs.pl", labelled(goals))
        return write("task/bias.pl", bias).parent

    return make


def task_of(source, **changes):
    with contextlib.closing(Prolog()) as prolog:
        return open_task(load_settings(source, changes), prolog)


def body_of(bias, number=0):
    return [str(mode) for mode in bias.body_of(bias.heads[number].predicate)]


def rules(result):
    return [line for line in result.program.splitlines() if line and not line.startswith("%")]


def test_alephs_declarations_are_obeyed_or_named(aleph):
    more = """\
:- set(clauses, 1), set(noise, 3).
:- noset(noise).
:- forall(member(M, [mark(+item), mark(+item, #grade)]), modeb(1, M)).
:- determination(good/1, mark/1), determination(good/1, red/1), determination(good/2, big/1).
:- commutative(mark/2).
:- modebb(1, big(+item)).
:- induce.
"""
    bias = task_of(aleph(MODES + more + COLOURS)).bias
    assert body_of(bias) == ["red(+item)", "mark(+item)"]
    assert (bias.limits.max_clauses, bias.limits.max_negatives) == (100, None)
    notes = " ".join(bias.notes)
    for named in ("set(clauses)", "good/2", "commutative/1 (t.b:8)", "mean modeb?", "induce/0"):
        assert named in notes


def test_every_usual_way_to_load_aleph_and_progols_question_marks(aleph, write):
    aleph("\ufeff" + MODES.replace(").\n", ")?  % as Progol ends a line\r\n") + COLOURS)
    write("aleph6.pl", "'$aleph_global'(a, b).\nthis is never read")
    loads = """\
:- use_module(library(aleph)).
:- ensure_loaded(library(aleph)), consult('../lib/aleph_swi.pl').
:- [aleph, aleph6].
:- aleph.
:- read_all(t).
:- aleph_read_all.
"""
    task = task_of(write("driver.pl", loads))
    assert (body_of(task.bias), task.bias.notes) == (["red(+item)", "big(+item)"], [])
    assert [(len(each), each.positives) for each in task.train.values()] == [(24, 16)]


def test_a_compound_in_an_inline_example_is_the_kbs(write):
    reds = "".join(f"red(sq({n},1)).\n" for n in range(8))
    text = f""":- modeh(1, good(+sq)). :- modeb(1, red(+sq)).\n{reds}
:- begin_in_pos.\n{reds.replace("red", "good")}:- end_in_pos.
:- begin_in_neg.\n{reds.replace("red", "good").replace(",1", ",2")}:- end_in_neg."""
    assert rules(gelog.learn(write("t.pl", text))) == ["good(Sq) :- red(Sq)."]


def test_a_structured_head_counts_against_no_limit(aleph):
    modes = """:- modeh(1, good(pair(+item, +item))). :- modeb(1, red(+item)).
:- determination(good/1, red/1). :- set(clauselength, 2). :- set(i, 1). :- set(newvars, 0).\n"""
    goals = {f"good(pair({a}{n}, {b}{n}))": a == "r" for a, b in ("rb", "br") for n in range(8)}
    assert rules(gelog.learn(aleph(modes + COLOURS, goals))) == [
        "good(pair(Item, _)) :- red(Item)."
    ]


@slow
@pytest.mark.parametrize("limit", ["clauselength, 2", "language, 1"])
def test_the_room_for_a_structured_head_is_not_for_other_literals(aleph, limit):
    modes = f":- modeh(1, good(pair(+item, +item))). :- modeb(1, red(+item)). :- set({limit}).\n"
    goals = {
        f"good(pair({a}{n}, {b}{7 - n}))": a == b == "r"
        for a in "rb"
        for b in "rb"
        for n in range(8)
    }
    assert gelog.learn(aleph(modes + COLOURS, goals), patience=0.2).train.accuracy < 1


@pytest.mark.parametrize("marks", ["+#", pytest.param("#+", marks=slow)])
def test_every_modeh_counts(aleph, marks):
    modes = "".join(f":- modeh(*, lucky({mark}num)).\n" for mark in marks)
    modes += """:- modeb(*, lucky(+num)). :- modeb(*, divs(+num, #num, -num)).
divs(A, B, C) :- member(B, [2, 3, 5, 7]), A > 1, 0 is A mod B, C is A // B.\n"""
    goals = {f"lucky({11 * 3**n})": True for n in range(8)}
    goals |= {f"lucky({n})": False for n in (1, 3, 9, 22, 66, 55, 77, 27, 13, 39, 121, 363, 198)}
    result = gelog.learn(aleph(modes, goals))
    assert "lucky(11)." in rules(result)
    assert result.predict(["lucky(216513)", "lucky(243)", "lucky(594)"]) == [True, False, False]


def test_a_target_comes_after_those_that_it_calls(aleph):
    modes = "".join(f":- mode(1, {name}(+item)).\n" for name in ("top", "middle", "low", "red"))
    chain = [("top", "middle"), ("middle", "low"), ("low", "red")]
    modes += "".join(f":- determination({a}/1, {b}/1).\n" for a, b in chain)
    task = task_of(aleph(modes + COLOURS, {f"{name}(r0)": True for name, _ in chain}))
    assert [stage.head.predicate.name for stage in stages(task)] == ["low", "middle", "top"]


@slow
def test_later_targets_call_earlier_ones(popper):
    kb = "".join(f"{'dad' if n % 3 else 'mum'}({n // 2}, {n}).\n" for n in range(2, 64))
    bias = "".join(f"head_pred(up{n},2). " for n in (1, 2, 3))
    bias += "".join(f"body_pred({name},2). " for name in ("dad", "mum", "up1", "up2"))
    goals = {
        f"up{up}({(n >> up) + off}, {n})": not off
        for up in (1, 2, 3)
        for n in range(17, 64, 2)
        for off in (0, 1)
    }
    result = gelog.learn(popper(bias, kb, goals), patience=4)
    assert (result.train.accuracy, result.summary.literals) == (1, 10)
    assert result.predict(["up3(4, 32)", "up3(4, 16)"]) == [True, False]


def test_a_lone_target_as_body_pred_means_recursion(tmp_path):
    bias = read_popper_bias(tmp_path / "bias.pl", POPPER + "body_pred(f,1).")
    assert body_of(bias) == ["a(+any)", "f(+any)"]
    assert "enable_recursion" in bias.notes[0]


def test_poppers_block_comments_nest(tmp_path):
    text = POPPER + "%* old\n%* inner *%\nbody_pred(b,1).\n% *%\n*% body_pred(c,1). % é"
    assert body_of(read_popper_bias(tmp_path / "bias.pl", text)) == ["a(+any)", "c(+any)"]


def test_invention_and_negation_are_as_declared(tmp_path):
    def limits(more):
        own = read_popper_bias(tmp_path / "bias.pl", POPPER + more).limits
        return own.invention, own.negated_invention, own.recursive_invention, set(own.negatable)

    assert limits("") == (False, False, False, set())
    assert limits("enable_pi. enable_recursion.") == (True, False, True, set())
    assert limits("enable_nepi. neg_bk((a,)).") == (True, True, False, {"a"})


def test_the_early_popper_format(tmp_path):
    text = (
        "modeh(f,1). modeb(p,2). type(p,0,a). type(p,1,b). direction(p,0,in). direction(p,1,out)."
    )
    assert body_of(read_popper_bias(tmp_path / "bias.pl", text)) == ["p(+a, -b)"]


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("functional.", "functional (bias.pl:3)"),
        ("bad_body(a,V) :- vars(1,V).", "bad_body (bias.pl:3)"),
        (":- body_literal(_,a,_,_).", "the constraint at bias.pl:3"),
        ("body_pred(b).", "body_pred/1"),
        ("{ body_pred(b,1) }.", "the choice of body_pred"),
        ("type(a,(x,y)).", "types or directions of a/2"),
        ("max_vars(3). max_vars(4).", "max_vars is set twice"),
        ("neg_bk((b,)).", "neg_bk names b"),
        ("magic_type(colour).", "magic values are declared for colour"),
        ("bounds(geq,1,(0,9)).", "bounds(geq,1,(0,9)) has no effect"),
        ("#minimize { 1 : enable_pi }.", "#minimize"),
    ],
)
def test_no_statement_of_a_popper_bias_is_dropped_in_silence(tmp_path, statement, named):
    derived = "\ncolour(red). body_pred(C,1) :- colour(C). #show."
    (note,) = read_popper_bias(tmp_path / "bias.pl", POPPER + statement + derived).notes
    assert named in note
    assert "colour (" not in note


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("body_pred(leaf-form,2).", "bias.pl:3: the name leaf-form has a hyphen"),
        ("body_pred(IsVan,1).", "bias.pl:3: the name IsVan starts with a capital"),
        ("%* body_pred(b,1).", "bias.pl:3: this `%\\*` opens a comment"),
    ],
)
def test_a_bias_that_cannot_mean_what_it_says_is_refused(tmp_path, statement, message):
    with pytest.raises(gelog.GelogError, match=message):
        read_popper_bias(tmp_path / "bias.pl", POPPER + statement)


@pytest.mark.parametrize(
    "magic",
    [
        "magic_type(int).",
        pytest.param("magic_value(hits,1).", marks=slow),
        pytest.param("magic_value_all. max_magic(1).", marks=slow),
    ],
)
def test_magic_values(popper, magic):
    bias = "head_pred(good,1). body_pred(hits,2). type(good,(doc,)). type(hits,(doc,int)). "
    kb = "".join(f"hits(t{n}, {n % 5}).\n" for n in range(40))
    result = gelog.learn(popper(bias + magic, kb, {f"good(t{n})": n % 5 == 3 for n in range(40)}))
    assert (rules(result), result.summary.notes) == (["good(Doc) :- hits(Doc, 3)."], [])


@pytest.mark.parametrize(
    ("kb", "rule"),
    [
        ("geq(A, B) :- A >= B.", "f(Int) :- geq(Int, 20)."),
        pytest.param("", "f(Int) :- Int >= 20.", marks=slow),
    ],
)
def test_numerical_predicates(popper, kb, rule):
    bias = "head_pred(f,1). type(f,(int,)). numerical_pred(geq,2). type(geq,(int,int))."
    result = gelog.learn(popper(bias, kb, {f"f({n})": n >= 20 for n in range(40)}))
    assert (rules(result), result.summary.notes) == ([rule], [])


@slow
@pytest.mark.parametrize("limit", ["bounds(geq,1,(0,15)).", "max_numeric(0)."])
def test_numsynths_limits_are_obeyed(popper, limit):
    bias = f"head_pred(f,1). type(f,(int,)). numerical_pred(geq,2). type(geq,(int,int)). {limit}"
    source = popper(bias, "", {f"f({n})": n >= 20 for n in range(40)})
    assert gelog.learn(source, patience=0.2).train.accuracy < 1


def test_modes_in_a_further_kb_file_add_to_the_bias(aleph, write):
    source = aleph(MODES + ":- determination(good/1, red/1).\n" + COLOURS)
    more = write("helpers.pl", "modeb(*, odd(+any)).\nodd(r1).")
    bias = task_of(source, **{"task.kb": [str(more)]}).bias
    assert body_of(bias) == ["red(+item)", "odd(+any)"]
    assert bias.body[-1].types == ("",)
