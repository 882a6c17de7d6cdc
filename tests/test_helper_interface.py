"""What users see of helpers: their names, `explain`, and carrying them to the next task."""

import pytest

import gelog
from gelog.logic.helpers import definitions_from
from gelog.logic.modes import Mode
from gelog.logic.naming import helper_names
from gelog.logic.programs import Clause, Literal, Predicate
from tests.conftest import ROOT, swipl

CONFIGS = ROOT / "configs"


def clause(text):
    """From a form such as `h:01 piece:02 !red:2`, with a digit for each variable."""
    head, *body = (
        Literal(Predicate(name.lstrip("!"), len(args)), tuple(map(int, args)), name[0] == "!")
        for name, args in (each.split(":") for each in text.split())
    )
    return Clause(head, tuple(body))


@pytest.mark.parametrize(
    ("clauses", "names"),
    [
        (["f:0 !h:0", "h:0 piece:01 large:1 blue:1"], ["has_large_blue_piece"]),
        (
            ["f:0 !h:0", "h:0 piece:01 red:1 !g:1", "g:0 contact:01 small:1"],
            ["has_red_piece_without_small_contact", "has_small_contact"],
        ),
        (["f:01 h:02 h:21", "h:01 mother:01", "h:01 father:01"], ["mother_or_father"]),
        (["f:01 h:02 h:21", "h:01 g:02 g:21", "g:01 up:02 up:21"], ["up_4_times", "up_twice"]),
        (["f:0 h:00", "h:01 edge:01", "h:01 edge:02 h:21"], ["edge_chain"]),
    ],
)
def test_a_name_says_what_the_helper_does(clauses, names):
    clauses = list(map(clause, clauses))
    heads = {each.head.predicate for each in clauses}
    modes = {each: Mode(each, "+" * each.arity, ("t",) * each.arity) for each in heads}
    program = definitions_from(clauses, clauses[0].head.predicate, modes)
    assert list(helper_names(program.helpers).values()) == names


@pytest.fixture(scope="module")
def vegan():
    return gelog.learn(CONFIGS / "vegan.yaml")


def test_a_theory_with_a_helper_runs_in_plain_swipl(vegan):
    assert "vegan(Dish) :- \\+ has_non_plant_ingredient(Dish)." in vegan.program
    goal = "forall(member(D, [dal, pizza, sorbet]), (vegan(D) -> write(yes) ; write(no)))"
    assert swipl(goal, ROOT / "kb/dishes.pl", vegan.folder / "best.pl") == "yesnoyes"
    assert gelog.load(vegan.folder).predict(["vegan(dal)", "vegan(mash)"]) == [True, False]


def test_explain_shows_why_a_negated_helper_holds(vegan):
    lines = [line.strip() for line in vegan.explain("vegan(pizza)").splitlines()]
    assert lines[-4:] == [
        "\\+ has_non_plant_ingredient(pizza)  <- fails",
        "has_non_plant_ingredient(pizza) holds:",
        "ingredient(pizza, cheese)",
        "\\+ plant(cheese)",
    ]


def test_a_helper_does_not_take_a_name_of_the_kb():
    result = gelog.learn(CONFIGS / "vegan.yaml", bk="has_non_plant_ingredient(dal).\n")
    assert "\\+ has_non_plant_ingredient_2(Dish)" in result.program


@pytest.mark.slow
def test_without_invention_there_is_no_helper():
    result = gelog.learn(CONFIGS / "vegan.yaml", invention=False)
    assert result.train.accuracy < 1
    assert not (result.folder / "helpers.pl").exists()


@pytest.mark.slow
def test_an_earlier_runs_helpers_solve_a_task_that_fails_alone():
    assert gelog.learn(CONFIGS / "palindrome.yaml").train.accuracy < 1
    earlier = gelog.learn(CONFIGS / "reverse.yaml")
    result = gelog.learn(CONFIGS / "palindrome.yaml", bk=earlier.folder / "helpers.pl")
    assert result.predict(["palindrome([1,2,3,2,1])", "palindrome([1,2,3,1])"]) == [True, False]
