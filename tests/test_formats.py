"""Popper's and Aleph's files, as their users write them."""

import pytest

import gelog
from tests.tasks import labelled

FACTS = "".join(f"parent(p{n // 2}, p{n}).\n" for n in range(2, 32))
FACTS += "".join(f"{'male' if n % 3 else 'female'}(p{n}).\n" for n in range(1, 32))
PAIRS = [(a, b) for a in range(1, 8) for b in range(4, 32) if b // 4 == a or (a + b) % 5 == 0]
GOALS = {f"grandpa(p{a}, p{b})": b // 4 == a and a % 3 > 0 for a, b in PAIRS}
POPPER = """
head_pred(grandpa, 2). body_pred(parent, 2).
sex(male). sex(female).
body_pred(P, 1) :- sex(P).   % derived, as an answer-set program may
type(P, (person,)) :- sex(P).
"""
MODES = """
:- modeh(1, grandpa(+person, +person)).
:- modeb(*, parent(+person, -person)).
:- modeb(1, male(+person)).
:- modeb(1, female(+person)).
"""


def facts(label):
    return "".join(f"{goal}.\n" for goal, own in GOALS.items() if own == label)


@pytest.fixture
def popper(write):
    write("task/bk.pl", FACTS)
    write("task/exs.pl", "# a title\n" + labelled(GOALS))
    return lambda more="": write("task/bias.pl", POPPER + more).parent


@pytest.fixture
def aleph(write):
    write("facts.pl", FACTS)
    write("gp.f", facts(True))
    write("gp.n", facts(False))
    return lambda more="": write("gp.b", f"{MODES}:- [facts].\n{more}\n")


def exact(result):
    return result.train.accuracy == 1 and result.summary.literals == 4


def notes(result):
    return " ".join(result.summary.notes)


def test_a_popper_folder(popper):
    result = gelog.learn(popper("enable_pi.\n:- body_literal(_, male, _, _).\n"))
    assert exact(result)
    assert "the constraint at bias.pl:7" in notes(result)


@pytest.mark.parametrize(
    "limit",
    [
        "max_body(2).",
        "max_vars(2).",
        "type(grandpa, (a, b)). type(parent, (a, b)).",
    ],
)
def test_poppers_limits_are_obeyed(popper, limit):
    assert gelog.learn(popper(limit), patience=0.2).train.accuracy < 1


@pytest.mark.slow
def test_one_variable_of_a_type(write):
    write(
        "t/bk.pl",
        "".join(f"next(s{n}, s{n + 1}). " for n in range(30))
        + "".join(f"hot(s{n}). " for n in (3, 4, 9, 15, 20, 22)),
    )
    write("t/exs.pl", labelled({f"f(s{n})": n + 1 in (3, 4, 9, 15, 20, 22) for n in range(30)}))
    bias = "head_pred(f,1). body_pred(next,2). body_pred(hot,1). type(f,(s,)). type(next,(s,s)).\n"
    assert "next" in gelog.learn(write("t/bias.pl", bias).parent).program
    one = ":- clause(C), #count{V : var_type(C,V,s)} != 1."
    assert "next" not in gelog.learn(write("t/bias.pl", bias + one).parent, patience=0.2).program


def test_a_declared_predicate_without_clauses_is_left_out(popper):
    result = gelog.learn(popper("body_pred(parnet, 2)."))
    assert exact(result)
    assert "parnet/2 is not defined, so it is left out. Did you mean parent/2?" in notes(result)


@pytest.mark.parametrize("suffix", ["", ".b", ".f"])
def test_alephs_three_files(aleph, suffix):
    result = gelog.learn(aleph(":- set(nodes, 100).").with_suffix(suffix))
    assert exact(result)
    assert "set(nodes)" in notes(result)
    assert (result.folder / "inputs/facts.pl").exists()
    assert result.predict(["grandpa(p1, p4)", "grandpa(p3, p12)"]) == [True, False]


@pytest.mark.parametrize("name", ["gp.b", "facts.pl", "gp.n"])
def test_lines_may_end_in_crlf_but_not_in_cr_alone(aleph, name):
    file = aleph().with_name(name)
    content = b"% a comment\n" + file.read_bytes()
    file.write_bytes(content.replace(b"\n", b"\r\n"))
    assert exact(gelog.learn(file.with_name("gp.b")))
    file.write_bytes(content.replace(b"\n", b"\r"))
    with pytest.raises(gelog.GelogError, match=f"{name}:1: this line ends in CR alone"):
        gelog.learn(file.with_name("gp.b"))


def test_a_consulted_file_that_defines_nothing_is_an_input_too(aleph, write):
    write("modes.pl", MODES)
    write("empty.pl", "")
    result = gelog.learn(write(aleph().name, ":- [modes, empty, facts]."))
    assert {"modes.pl", "empty.pl"} <= {file.name for file in (result.folder / "inputs").iterdir()}
    assert result.predict(["grandpa(p1, p4)"]) == [True]


def test_alephs_one_file(write):
    text = f"""
:- use_module(library(aleph)).
:- if(current_predicate(use_rendering/1)).
:- use_rendering(prolog).
:- endif.
:- aleph.
{MODES}:- aleph_set(i, 2).
:- begin_bg.\n{FACTS}:- end_bg.
:- begin_in_pos.\n{facts(True)}:- end_in_pos.
:- begin_in_neg.\n{facts(False)}:- end_in_neg.
"""
    assert exact(gelog.learn(write("one.pl", text)))


def test_either_bias_and_a_test_file(popper, aleph, write):
    test = write("test.pl", "pos(grandpa(p1, p5)). neg(grandpa(p1, p2)). neg(grandpa(p3, p13)).")
    result = gelog.learn(popper("max_body(1)."), bias=write("modes.pl", MODES), test=test)
    assert exact(result)
    assert (result.test.tp, result.test.tn) == (1, 2)
    assert exact(gelog.learn(aleph(), bias=popper() / "bias.pl"))


@pytest.mark.parametrize(
    "restriction",
    [
        ":- determination(grandpa/2, parent/2).",
        "prune((_ :- Body)) :- sub_term(T, Body), nonvar(T), T = male(_).",
        "false :- hypothesis(_, Body, _), sub_term(T, Body), nonvar(T), T = male(_).",
    ],
)
def test_determinations_and_hooks_keep_a_predicate_out(aleph, restriction):
    program = gelog.learn(aleph(restriction), patience=0.2).program
    assert "parent(" in program
    assert " male(" not in program
    assert "\\+" not in program


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "holds"),
    [
        (":- set(clauselength, 3).", lambda r: r.train.accuracy < 1),
        (":- set(clauselength, 3). :- set(noise, 0).", lambda r: r.train.fp == 0),
        (":- set(clauselength, 3). :- set(minacc, 0.99).", lambda r: r.train.fp == 0),
        (":- set(minpos, 21).", lambda r: r.summary.literals != 4),
        (":- set(i, 1).", lambda r: r.train.accuracy < 1),
    ],
)
def test_alephs_settings_are_obeyed(aleph, setting, holds):
    assert holds(gelog.learn(aleph(setting), patience=0.2))


@pytest.mark.parametrize(
    ("declaration", "name"),
    [
        (":- abducible(parent/2).", "abducible/1"),
        (":- lazy_evaluate(male/1).", "lazy_evaluate/1"),
        (":- set(evalfn, user). cost(_, _, 1).", "cost/3"),
        (":- set(tree_type, regression).", "regression"),
    ],
)
def test_what_gelog_does_not_do_is_refused_by_name(aleph, declaration, name):
    with pytest.raises(gelog.GelogError, match=name):
        gelog.learn(aleph(declaration))


def test_a_task_without_examples_is_refused(write):
    with pytest.raises(gelog.GelogError, match="has no examples"):
        gelog.learn(write("none.b", MODES + FACTS))


def test_structured_modes(write):
    lists = [[1], [2, 1], [3, 2], [4, 2, 3], [5, 4, 1, 2], [1, 3, 5]]
    write("mem.f", "".join(f"mem({x}, {xs}).\n" for xs in lists for x in xs))
    write(
        "mem.n", "".join(f"mem({x}, {xs}).\n" for xs in lists for x in range(1, 6) if x not in xs)
    )
    result = gelog.learn(
        write("mem.b", ":- mode(*, mem(+any, +list)). :- mode(1, (+list) = ([-any|-list])).")
    )
    assert result.predict(["mem(g, [a,b,c,d,e,f,g])", "mem(z, [a,b])"]) == [True, False]


def test_several_targets_make_one_program(aleph, write):
    source = aleph(":- modeh(1, dad(+person, +person)). :- modeb(*, dad(+person, -person)).")
    dads = {
        f"dad(p{n // 2}, p{n + off})": not off and n // 2 % 3 > 0
        for n in range(2, 28)
        for off in (0, 2)
    }
    write("gp.f", facts(True) + "".join(f"{goal}.\n" for goal, label in dads.items() if label))
    write("gp.n", facts(False) + "".join(f"{goal}.\n" for goal, label in dads.items() if not label))
    result = gelog.learn(source)
    assert result.train.accuracy == 1
    assert result.program.count("dad(") == 2
    assert result.predict(["dad(p1, p2)", "grandpa(p1, p4)"]) == [True, True]


def test_a_classification_tree_is_learned_as_rules(write):
    write("t.f", "".join(f"sex(p{n}, {'m' if n % 3 else 'f'}).\n" for n in range(1, 32)))
    modes = ":- modeh(1, sex(+p, -sex)). :- modeb(1, male(+p)). :- modeb(1, not(male(+p))).\n"
    result = gelog.learn(write("t.b", f"{modes}:- set(dependent, 2).\n{FACTS}"))
    assert result.predict(["sex(p3, f)", "sex(p3, m)", "sex(p4, m)"]) == [True, False, True]


def test_determinations_stand_in_for_missing_modes(aleph, write):
    aleph()
    names = ":- determination(grandpa/2, parent/2). :- determination(grandpa/2, male/1).\n"
    assert exact(gelog.learn(write("gp.b", names + FACTS)))


def test_a_refusal_comes_before_a_load_error(aleph):
    with pytest.raises(gelog.GelogError, match="lazy_evaluate"):
        gelog.learn(aleph(":- [absent]. :- lazy_evaluate(male/1)."))


def test_a_misspelt_declaration(popper):
    assert "enable_recusion is not a declaration. Did you mean enable_recursion?" in notes(
        gelog.learn(popper("enable_recusion."))
    )


@pytest.mark.parametrize("length", ["2 + 2", "max(4, 2)", "8 / 2.0", "+inf"])
@pytest.mark.slow
def test_a_setting_may_be_arithmetic(aleph, length):
    assert exact(gelog.learn(aleph(f":- set(clauselength, {length}).")))


@pytest.mark.slow
def test_a_predicate_with_only_an_output_and_many_answers_is_a_test(write):
    things = range(600)
    kb = "".join(f"weight(x{n}, {n % 2}).\n" for n in things)
    kb += "".join(f"rests_on(y{n}, x{n}).\n" for n in things)
    write("t/bk.pl", kb + "soft(X) :- weight(X, W), W < 1.\n")
    write("t/exs.pl", labelled({f"wobbly(y{n})": n % 2 == 0 for n in range(40)}))
    bias = "head_pred(wobbly,1). body_pred(rests_on,2). body_pred(soft,1). direction(soft,(out,))."
    task = write(
        "t/bias.pl", bias + "direction(wobbly,(in,)). direction(rests_on,(in,out))."
    ).parent
    result = gelog.learn(task)
    assert (result.train.accuracy, notes(result)) == (1, "")


@pytest.mark.parametrize("unbound", ["fail", "C is A * B"])
@pytest.mark.slow
def test_a_magic_constant_is_solved_for(write, unbound):
    write("t/bk.pl", f"times(A,B,C) :- nonvar(B) -> C is A*B ; nonvar(C) -> B is C/A ; {unbound}.")
    goals = {f"f({n}, {n * (37 if n % 2 else n + 40)})": n % 2 == 1 for n in range(2, 22)}
    write("t/exs.pl", labelled(goals))
    bias = """
        head_pred(f,2). body_pred(times,3). magic_value_type(factor). max_body(1).
        type(f,(number,number)). type(times,(number,factor,number)).
        direction(f,(in,out)). direction(times,(in,out,out)).
    """
    result = gelog.learn(write("t/bias.pl", bias).parent)
    assert ", 37, " in result.program
    assert notes(result) == ""


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.las", "plant(fern).\n", "format of ILASP"),
        ("t.lp", "plant(fern).\n#modeh(thrives(var(plant))).\n", "format of ILASP"),
        ("t.pl", "plant(fern).\n0.3::shaded(fern).\n", r"t\.pl:2: this line is of ProbLog"),
        ("t.lp", "plant(fern).\n#show plant/1.\n", "2: this line is of an answer-set program"),
    ],
)
def test_another_tools_format_is_named(write, name, text, cause):
    with pytest.raises(gelog.GelogError, match=cause):
        gelog.learn(write(name, text))
