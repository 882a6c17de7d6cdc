"""A kb and a file of examples mean to gelog what they mean to consult/1."""

import contextlib
from random import Random

import pytest

import gelog
from gelog.logic.terms import atom
from gelog.prolog.flat import flat_examples
from gelog.prolog.session import Prolog
from gelog.task.examples import read_examples
from tests.conftest import swipl
from tests.tasks import labelled, own_task

CASES = 60
FILES = 4
DUMP = r"""
dump(Out, Case) :-
    forall(( member(Stem/Arity, [p/1, q/2, r/1, s/1, t/0, d/1, made/1, g/2]),
             atomic_list_concat([Stem, Case], Name),
             current_predicate(Name/Arity),
             functor(Head, Name, Arity),
             clause(Head, Body) ),
           ( ( predicate_property(Head, dynamic) -> Kind = (dynamic) ; Kind = static ),
             write_canonical(Out, Kind-Head-Body), nl(Out) )).
"""
VALUES = ["a", "b", "1", "2.5", "'A b'", '"text"', "[1,x]", "f(_)", "_", "-1", "é"]


@pytest.fixture
def prolog():
    with contextlib.closing(Prolog()) as started:
        yield started


def facts(random, stems):
    """A run of facts, in which predicates take turns."""
    lines = []
    for stem in random.choices(stems, k=random.randint(1, 5)):
        args = random.choices(VALUES, k={"q": 2, "t": 0}.get(stem, 1))
        lines.append(f"{stem}@({', '.join(args)})." if args else f"{stem}@.")
    return " ".join(lines) if random.random() < 0.2 else "\n".join(lines)


def any_file(random, number):
    """Loads only files with higher numbers. `@` stands for the case's number."""
    later = [f"f{n}" for n in range(number + 1, FILES)]
    loads = [":- [{}].", ":- ensure_loaded({}).", ":- include({}).", ":- consult('./{}.pl')."]
    others = [
        "p@(X) :- q@(X, _).",
        "g@ --> [a], g@.",
        ":- multifile p@/1.",
        ":- discontiguous q@/2.",
        ":- dynamic d@/1.\nd@(written).",
        ":- assertz(made@(1)).",
        ":- initialization(assertz(made@(late))).",
        ":- ( current_predicate(r@/1) -> forall(r@(X), assertz(made@(X))) ; true ).",
        ":- set_prolog_flag(double_quotes, atom).",
        ":- op(700, xfx, is@).\np@(a is@ b).",
        "term_expansion(s@(X), [s@(X), s@(twice(X))]).",
        f":- if(fail).\n{facts(random, 'pq')}\n:- else.\n{facts(random, 'pr')}\n:- endif.",
        "/* p@(hidden). */ % p@(hidden).",
        "user:r@(qualified).",
    ]
    parts = []
    for _ in range(random.randint(1, 7)):
        choice = random.random()
        if choice < 0.3 and later:
            parts.append(random.choice(loads).format(random.choice(later)))
        else:
            parts.append(facts(random, "pqrst") if choice < 0.65 else random.choice(others))
    return "\n".join([*parts, "end_of_file.\np@(past)." if random.random() < 0.1 else ""])


def own_file(random, number):
    """Defines a predicate that no other file does, and loads any of the others."""
    others = [n for n in range(FILES) if n != number]
    loads = [f":- ensure_loaded(f{n})." for n in random.sample(others, random.randint(0, 2))]
    if number < FILES - 1 and random.random() < 0.4:
        loads.append(f":- [f{random.randrange(number + 1, FILES)}].")
    if number == FILES - 1:
        loads = [":- module(m@, [s@/1])."]
    return "\n".join([*loads, facts(random, "pqrs"[number]), ""])


@pytest.mark.parametrize("make", [any_file, pytest.param(own_file, marks=pytest.mark.slow)])
def test_the_kb_is_the_database_that_consult_gives(write, prolog, make):
    dump, goals, ours = write("dump.pl", DUMP), [], []
    prolog.load([dump])
    for case in range(CASES):
        random = Random(case)
        texts = [make(random, number).replace("@", str(case)) for number in range(FILES)]
        files = [write(f"{case}/f{number}.pl", text) for number, text in enumerate(texts)]
        listed = files[:1] if make is any_file else random.choices(files, k=3)
        prolog.load(listed)
        ours.append(prolog.process.ask(f"user:dump(reply, {case})", "listing"))
        goals += [f"consult({atom(str(file))})" for file in listed]
        goals.append(f"dump(user_output, {case}), writeln(end)")
    quiet = "set_prolog_flag(encoding, utf8), set_stream(user_output, encoding(utf8)), "
    quiet += "asserta(user:message_hook(_, warning, _))"
    theirs = swipl(", ".join([quiet, *goals]), dump).split("end\n")[:-1]
    assert sum(map(len, theirs)) > 100 * CASES
    for case, (own, reference) in enumerate(zip(ours, theirs, strict=True)):
        assert own == reference, f"case {case}"


def examples_file(random, number):
    later = [f"e{n}" for n in range(number + 1, FILES)]
    others = [
        "neg(f(X)) :- between(1, 3, X), \\+ pos(f(X)).",
        ":- forall(member(X, [u, v]), assertz(pos(f(X)))).",
        ":- if(1 > 2).\npos(f(no)).\n:- elif(true).\npos(f(yes)).\n:- else.\nneg(f(no)).\n:- endif.",
        ":- op(700, xfx, of).\npos(f(a of b)).",
        "pos(f(X)) :- item(X).\nitem(i).",
        *(f":- include({name})." for name in later),
    ]
    parts = [":- dynamic pos/1, neg/1."] if number == 0 else []
    for _ in range(random.randint(1, 6)):
        fact = f"{random.choice(['pos', 'neg'])}(f({random.choice(VALUES[:7])}))."
        parts.append(fact if random.random() < 0.6 else random.choice(others))
    return "\n".join(parts) + "\n"


def test_the_examples_are_those_that_consult_gives(write, prolog):
    ours, goals = [], ["asserta(user:message_hook(_, warning, _))"]
    for case in range(CASES // 2):
        random = Random(case)
        files = [write(f"{case}/e{n}.pl", examples_file(random, n)) for n in range(FILES)]
        lines = prolog.read_examples(files[0]).splitlines()
        ours.append(sorted(lines, key=lambda line: line.startswith("neg")))
        goals.append(
            f"load_files(m{case}:{atom(str(files[0]))}, []), forall(( member(L, [pos, neg]), "
            f"call(m{case}:L, f(X)) ), format('~w\\tf\\t~k\\t~n', [L, X])), writeln(end)"
        )
    theirs = swipl(", ".join(goals)).split("end\n")[:-1]
    assert ours == [each.splitlines() for each in theirs]


@pytest.mark.parametrize("default", ["none", "neg"])
def test_flat_examples_are_scanned_as_prolog_reads_them(write, prolog, default):
    values, scanned = ["a", "a_B1", "dynamic", "mod", "0", "-12", "1" * 30] * 9, 0
    values += ["007", "-0", "'a'", "1.50", "- 1", "1 000"]
    for case in range(CASES):
        random = Random(case)
        text = random.choice(["", "% A heading.\n:- discontiguous pos/1, neg/1.\n\n"])
        for _ in range(random.randint(0, 4)):
            goal = f"f({random.choice([',', ', ']).join(random.sample(values, 1 + case % 3))})"
            labels = ["pos({}).", "neg({})."] if default == "none" else ["{}."] * 9 + ["pos({})."]
            ends = ["\n", "\n\n", "\r\n", " % pos(f(a)).\n", "%\n"]
            text += random.choice(labels).format(goal) + random.choice(ends)
        lines = flat_examples(text.encode(), default)
        assert lines in (None, prolog.read_examples(write("exs.pl", text), default)), text
        scanned += bool(lines)
    assert scanned > CASES / 3


def test_a_listed_file_that_another_loads_counts_once(write):
    write("facts.pl", "".join(f"child(p{n}, c{k}).\n" for n in range(16) for k in range(1 + n % 2)))
    kb = """
        :- ensure_loaded(facts).
        modeh(1, f(+p)). modeb(1, has_two(+p)).
        has_two(P) :- aggregate_all(count, child(P, _), 2).
    """
    own_task(write, kb, {f"f(p{n})": n % 2 for n in range(16)})
    result = gelog.learn(write("c.yaml", "task: {kb: [facts.pl, kb.pl], examples: exs.pl}"))
    assert "f(P) :- has_two(P)." in result.program


def count(prolog, goal):
    return int(prolog.process.ask(f"user:aggregate_all(count, {goal}, N), write(reply, N)", ""))


def test_listed_files_add_to_each_other_and_are_read_once(write, prolog):
    first = write("first.pl", "p(1). q(X) :- p(X).")
    second = write("second.pl", ":- include(first).\np(2). q(3).")
    prolog.load([first, second, first])
    prolog.load([write("later.pl", "p(4).")])
    assert (count(prolog, "p(_)"), count(prolog, "q(_)"), prolog.notes) == (3, 4, [])


@pytest.mark.parametrize(
    ("kb", "note"),
    [
        ("number(0).\nnumber(1).", "kb.pl:1: number/1 is built into Prolog"),
        ("p(0).\n:- [other].", "other.pl:1: this replaces the clauses for p/1"),
        (":- initialization(fail).", "kb.pl:1: this directive failed"),
        (":- fail.", "kb.pl:1: this directive failed"),
    ],
)
def test_what_swipl_passes_over_is_noted(write, prolog, kb, note):
    write("other.pl", "p(1).")
    prolog.load([write("kb.pl", f"{kb}\nlast(1).")])
    assert [note in each for each in prolog.notes] == [True]
    assert count(prolog, "last(_)") == 1


def test_bad_files_get_one_clear_error(write, prolog):
    for text, message in [
        ("a.\nIsVan(a).", r"kb.pl:2: IsVan starts with a capital"),
        ("a :- b.\nc, d.", r"kb.pl:2: .* full stop that should be a comma"),
        (":- [aleph_facts].", r"kb.pl:1: .*aleph_facts"),
        (":- begin_in_pos.\nf(X, _).", r"kb.pl:2: f\(X,_\) is not an example"),
    ]:
        with pytest.raises(gelog.GelogError, match=message):
            prolog.load([write("kb.pl", text)])
    for text, message in [
        ("pos(f(a)).\nneg(f([put(_,b)])).", r"exs.pl:2: neg\(f\(\[put\(_,b\)\]\)\) .* a variable"),
        ("poss(f(a)).", r"exs.pl:1: poss\(f\(a\)\) is not an example"),
        (":- include(exs).", r"exs.pl:1: .* would include itself"),
        (":- [absent].", r"exs.pl:1: there is no file absent"),
        ("pos(f(X)) :- shell(X).", r"exs.pl:1: .* may not call shell"),
    ]:
        with pytest.raises(gelog.GelogError, match=message):
            prolog.read_examples(write("exs.pl", text))


def test_examples_may_come_from_other_files_and_from_the_kb(write, prolog):
    prolog.load([write("kb.pl", "item(7). item(8).")])
    more = write("more.pl", labelled({"f(1)": False, "f(2)": False}))
    first = write("exs.pl", "pos(f(0)).\n:- include(more).\nneg(f(X)) :- item(X).\n:- tell(trap).")
    (examples,) = read_examples(prolog, [(more, "none"), (first, "none")]).values()
    assert examples.goals() == ["f(0)", "f(1)", "f(2)", "f(7)", "f(8)"]
    assert prolog.files_of_examples[first] == [more]
    assert "exs.pl:4: this directive was not run" in prolog.notes[0]


def test_an_answer_that_is_partly_bound_works_as_a_test(write):
    rows = {n: (n % 5, n % 5 if n % 2 else (n + 1) % 5) for n in range(30)}
    kb = """modeh(1, together(+booking)). modeb(1, same_row(+seat, -seat)).
modeb(1, adult(+booking, -seat)). modeb(1, child(+booking, -seat)).
same_row(seat(Row, _), seat(Row, _)).
"""
    kb += "".join(
        f"adult({n}, seat({a}, 1)). child({n}, seat({c}, 2)).\n" for n, (a, c) in rows.items()
    )
    result = gelog.learn(own_task(write, kb, {f"together({n})": n % 2 for n in rows}))
    assert "same_row(" in result.program
    assert (result.train.accuracy, result.summary.notes) == (1, [])


def test_gelogs_own_code_leaves_the_compilers_flags_as_they_were(prolog):
    assert count(prolog, "current_prolog_flag(optimise, false)") == 1
