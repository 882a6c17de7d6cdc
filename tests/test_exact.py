"""Puzzles with clean labels: getting past a patchwork, and choosing the general rule."""

from random import Random

import pytest

import gelog

WIDTH = 18
POSITIONS, COLOURS = range(WIDTH), range(1, 7)


def puzzle(write, rows, change):
    """A Popper folder on rows of coloured cells, with arithmetic on their positions."""
    facts = [f"cell({n},{x},{c})." for n, row in enumerate(rows) for x, c in row.items()]
    facts += [f"gap({n},{x})." for n, row in enumerate(rows) for x in POSITIONS if x not in row]
    facts += [f"before({x},{y})." for x in POSITIONS for y in POSITIONS if x < y]
    facts += [f"step({x},{x + 1})." for x in POSITIONS[:-1]]
    facts += [f"sum({x},{y},{x + y})." for x in POSITIONS for y in POSITIONS if x + y < WIDTH]
    facts += [f"x{x}({x})." for x in range(10)] + [f"colour{c}({c})." for c in COLOURS]
    types = {"cell": "r,x,c", "gap": "r,x", "before": "x,x", "step": "x,x", "sum": "x,x,x"}
    types |= {f"x{x}": "x," for x in range(10)} | {f"colour{c}": "c," for c in COLOURS}
    bias = [
        "max_vars(7). max_body(12). head_pred(new,3). type(new,(r,x,c)).",
        ":- clause(C), #count{V : var_type(C,V,r)} != 1.",
        *(
            f"body_pred({p},{len(t.strip(',').split(','))}). type({p},({t}))."
            for p, t in types.items()
        ),
    ]
    cells = [(n, x, c) for n in range(len(rows)) for x in POSITIONS for c in COLOURS]
    examples = [
        f"{'pos' if change(rows[n]).get(x) == c else 'neg'}(new({n},{x},{c}))." for n, x, c in cells
    ]
    write("task/bk.pl", "\n".join(facts))
    write("task/bias.pl", "\n".join(bias))
    return write("task/exs.pl", "\n".join(examples)).parent


def block(start, length, colour, pivot):
    return dict.fromkeys(range(start, start + length), colour) | {pivot: 6}


def mirrored(row):
    return {2 * max(row) - x: colour for x, colour in row.items()}


MIRRORS = [block(3, 4, 1, 8), block(1, 4, 2, 7), block(4, 5, 3, 10)]


@pytest.mark.slow
def test_of_two_exact_rules_of_one_size_the_one_without_a_constant_wins(write):
    """Every block happens to hold position 4, and every pivot to lie beyond it."""

    def without_pivot(row):
        return {x: colour for x, colour in row.items() if colour != 6}

    task = puzzle(write, MIRRORS, without_pivot)
    result = gelog.learn(task, seed=1, early=False, work=3_000_000)
    assert result.train.fn == result.train.fp == 0
    assert "x4" not in result.program


def test_a_variable_is_used_again_to_bring_a_long_clause_within_max_vars(write):
    """With a colour variable of its own for each of three cells, the clause would have eight."""

    def before_three(row):
        return {x: 1 for x in row if all(x + n in row for n in (1, 2))}

    random = Random(2)
    rows = [{x: 2 for x in POSITIONS if random.random() < 0.7} for _ in range(5)]
    task = puzzle(write, rows, before_three)
    bias = task / "bias.pl"
    bias.write_text(bias.read_text().replace("max_vars(7)", "max_vars(6)"))
    result = gelog.learn(task, seed=1)
    assert result.train.fn == result.train.fp == 0
    assert result.program.count(":-") == 1


@pytest.mark.slow
def test_one_rule_with_arithmetic_replaces_a_patch_for_each_row(write):
    result = gelog.learn(puzzle(write, MIRRORS, mirrored), seed=1)
    assert result.train.fn == result.train.fp == 0
    assert result.program.count(":-") == 1
