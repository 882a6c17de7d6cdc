"""gelog explain"""

import pytest

from gelog.errors import GelogError
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.model.explaining import explain
from gelog.model.model import Model, RuleSet
from tests.tables import learn, write_csv


def model_of(*clauses, tabled=False):
    """From clauses as lists of (name, argument, ...), with `not` in front for a negation."""

    def literal(name, *args):
        return Literal(
            Predicate(name.removeprefix("not "), len(args)), args, name.startswith("not ")
        )

    made = [
        Clause(literal(*head), tuple(literal(*each) for each in body)) for head, *body in clauses
    ]
    names = [{variable: "ABCD"[variable] for variable in clause.variables} for clause in made]
    return Model([RuleSet(made[0].head.predicate, Program(tuple(made)), names, tabled)])


PATH = model_of(
    [("path", 0, 1), ("edge", 0, 1)], [("path", 0, 1), ("edge", 0, 2), ("path", 2, 1)], tabled=True
)


def test_a_proof_goes_through_recursive_calls_and_not_round_a_cycle(write):
    kb = [write("kb.pl", "edge(a, b). edge(b, a). edge(b, c). edge(c, 'D {1}').")]
    assert explain(PATH, "path(a, 'D {1}').", kb=kb).splitlines()[:8] == [
        "path(a, 'D {1}') is true, by rule 2.",
        "",
        "Rule 2 holds:",
        "  edge(a, b)",
        "  path(b, 'D {1}'), by rule 2:",
        "    edge(b, c)",
        "    path(c, 'D {1}'), by rule 1:",
        "      edge(c, 'D {1}')",
    ]
    assert explain(PATH, "neg(path(a, z))", kb=kb).splitlines() == [
        "path(a, z) is false: no rule proves it.",
        "",
        "Rule 1 fails at literal 1:",
        "  edge(a, z)  <- fails",
        "",
        "Rule 2 fails at literal 2:",
        "  edge(a, b)",
        "  path(b, z)  <- fails",
    ]


def test_recursion_over_lists(write):
    model = model_of(
        [("len", 0, 1), ("empty", 0), ("zero", 1)],
        [("len", 0, 1), ("tail", 0, 2), ("len", 2, 3), ("succ", 3, 1)],
    )
    kb = [write("kb.pl", "empty([]). zero(0). tail([_|T], T).")]
    assert "    len([], 0), by rule 1:\n      empty([])" in explain(model, "len([a, b], 2)", kb=kb)
    assert "  succ(1, 3)  <- fails" in explain(model, "len([a, b], 3)", kb=kb)


def test_an_argument_may_be_asked_for(write):
    kb = [write("kb.pl", "edge(a, b). edge(b, a). edge(b, c). wings(tit). fur(cat).")]
    kinds = model_of([("kind", 0, "bird"), ("wings", 0)], [("kind", 0, "beast"), ("fur", 0)])
    assert explain(kinds, "kind(cat, Kind)", kb=kb) == explain(kinds, "kind(cat, beast)", kb=kb)
    assert "Rule 2 fails at literal 1:\n  fur(cod)" in explain(kinds, "kind(cod, _)", kb=kb)
    lines = explain(PATH, "path(a, X)", kb=kb).splitlines()
    assert lines[0] == "path(a, b) is true, by rule 1."
    assert lines[-1] in [f"Other answers: path(a, {x}), path(a, {y})" for x, y in ("ac", "ca")]
    assert explain(PATH, "path(c, X)", kb=kb).splitlines()[:4] == [
        "path(c, _A) is false: no rule proves it.",
        "",
        "Rule 1 fails at literal 1:",
        "  edge(c, _)  <- fails",
    ]


def test_each_way_to_fail_is_told_apart(write):
    model = model_of(
        [("p", "b")], [("p", 0), ("not has", 0, 1)], [("p", 0), ("bad", 0)], [("p", 0), ("loop", 0)]
    )
    text = explain(
        model, "p(a)", kb=[write("kb.pl", "has(a, 1). bad(X) :- X > 1. loop(X) :- loop(X).")]
    )
    assert "Rule 1 fails: its head does not match." in text
    assert "  \\+ has(a, _)  <- fails" in text
    assert "  bad(a)  <- raises an error" in text
    assert "  loop(a)  <- does not finish" in text


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ("path(a, f(X))", "has a variable"),
        ("path(Ann, Bob)", "Quote names that start with a capital"),
        ("pth(a, b)", "Did you mean path/2"),
        ("path(a,", "cannot read"),
    ],
)
def test_a_bad_example_is_refused(example, message):
    with pytest.raises(GelogError, match=message):
        explain(PATH, example)


@pytest.mark.slow
def test_a_row_is_explained_from_the_run_folder_or_from_new_data(write, gelog, tmp_path):
    rows = [[f"Item {n}", n, "big" if n > 30 else "small"] for n in range(40)]
    data = write_csv(tmp_path / "d.csv", [["id", "x", "y"], *rows])
    learn(data, "y", tmp_path / "run")
    data.unlink()
    text = gelog("explain", "run", "Item 35")
    assert text.startswith("y('Item 35') is big, by rule 1.")
    assert "  35 > 30\n" in text
    text = gelog("explain", "run", "y(n)", "--data", write("new.csv", "id,x\nn,\n"))
    assert "the default" in text
    assert "  x: unknown" in text
    assert "  x(n, _)  <- fails" in text
    assert gelog("explain", "run", "y('Item 35', Class)").startswith("y('Item 35') is big")
    assert "a variable for the row" in gelog("explain", "run", "y(Item)", fails=True)
    assert "has no row Item 99" in gelog("explain", "run", "Item 99", fails=True)
