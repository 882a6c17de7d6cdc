"""Writes 15 tasks that each compose two simpler ones:  python -m benchmarks.compositions OUT

The search was not developed on them. A function has 30 pairs, and a test 40 examples of each label.
Test examples are larger than training ones. All tasks have the same limits.
"""

import itertools
import re
import sys
from pathlib import Path
from random import Random

LISTS = {
    "head(+list,-num)": "head([H|_],H).",
    "tail(+list,-list)": "tail([_|T],T).",
    "empty(-list)": "empty([]).",
    "cons(+num,+list,-list)": "cons(H,T,[H|T]).",
    "zero(-num)": "zero(0).",
    "one(-num)": "one(1).",
    "add(+num,+num,-num)": "add(A,B,C) :- C is A+B.",
    "even(+num)": "even(A) :- A mod 2 =:= 0.",
    "odd(+num)": "odd(A) :- A mod 2 =:= 1.",
    "less(+num,+num)": "less(A,B) :- A < B.",
    "at_most(+num,+num)": "at_most(A,B) :- A =< B.",
}
ROWS = LISTS | {
    "first_row(+rows,-list)": "first_row([H|_],H).",
    "other_rows(+rows,-rows)": "other_rows([_|T],T).",
    "no_rows(+rows)": "no_rows([]).",
}
TREES = LISTS | {
    "leaf(-tree)": "leaf(l).",
    "left(+tree,-tree)": "left(t(L,_,_),L).",
    "right(+tree,-tree)": "right(t(_,_,R),R).",
    "label(+tree,-num)": "label(t(_,V,_),V).",
    "node(+tree,+num,+tree,-tree)": "node(L,V,R,t(L,V,R)).",
}
MAPS = dict.fromkeys(
    ["road(+town,-town)", "rail(+town,-town)", "port(+town)", "safe(+town)", "large(+town)"], ""
)


def numbers(random, large):
    size = random.randint(6, 9) if large else random.randint(0, 5)
    return [random.randint(0, 9) for _ in range(size)]


def some_numbers(random, large):
    return [random.randint(0, 9), *numbers(random, large)]


def rows(random, large):
    count = random.randint(3, 5) if large else random.randint(0, 3)
    own = (numbers(random, False) for _ in range(count))
    return [sorted(each) if random.random() < 0.7 else each for each in own]


def tree(random, large):
    def of_size(size):
        if not size:
            return "l"
        left = random.randrange(size)
        return of_size(left), random.randint(0, 9), of_size(size - 1 - left)

    return of_size(random.randint(7, 12) if large else random.randint(0, 5))


def labels(tree):
    return [] if tree == "l" else [*labels(tree[0]), tree[1], *labels(tree[2])]


def doubled_mirror(tree):
    return "l" if tree == "l" else (doubled_mirror(tree[2]), 2 * tree[1], doubled_mirror(tree[0]))


class Map:
    """Towns on one-way roads without cycles. The example is the first of them."""

    def __init__(self, random, large):
        name, count = random.getrandbits(40), random.randint(8, 12) if large else 7
        self.towns = towns = [f"t{name}_{n}" for n in range(count)]
        self.facts = {
            (kind, town)
            for kind, share in {"port": 0.2, "safe": 0.85, "large": 0.5}.items()
            for town in towns
            if random.random() < share
        }
        for kind, (n, town) in itertools.product(["road", "rail"], enumerate(towns)):
            self.facts |= {(kind, town, to) for to in towns[n + 1 : n + 4] if random.random() < 0.4}

    def after(self, town, kind="road"):
        return [each for each in self.towns if (kind, town, each) in self.facts]

    def reached(self, town=None, kind="road"):
        onward = self.after(town or self.towns[0], kind)
        return {*onward, *(far for each in onward for far in self.reached(each, kind))}

    def any(self, kind, towns):
        return any((kind, each) in self.facts for each in towns)

    def all(self, kind, towns):
        return all((kind, each) in self.facts for each in towns)


# For each task: its head, its vocabulary, how an input is drawn, and the output or the label.
TASKS = {
    "sum-of-evens": ("+list,-num", LISTS, numbers, lambda x: sum(n for n in x if n % 2 == 0)),
    "doubled-reverse": ("+list,-list", LISTS, numbers, lambda x: [2 * n for n in x[::-1]]),
    "sorted-odds": ("+list,-list", LISTS, numbers, lambda x: sorted(n for n in x if n % 2)),
    "count-above-head": ("+list,-num", LISTS, some_numbers, lambda x: sum(n > x[0] for n in x)),
    "add-length-to-each": ("+list,-list", LISTS, numbers, lambda x: [n + len(x) for n in x]),
    "greatest-is-even": ("+list", LISTS, some_numbers, lambda x: max(x) % 2 == 0),
    "longest-row": ("+rows,-num", ROWS, rows, lambda x: max(map(len, x), default=0)),
    "sums-of-rows": ("+rows,-list", ROWS, rows, lambda x: list(map(sum, x))),
    "all-rows-sorted": ("+rows", ROWS, rows, lambda x: all(row == sorted(row) for row in x)),
    "tree-sum-is-even": ("+tree", TREES, tree, lambda x: sum(labels(x)) % 2 == 0),
    "odd-labels": ("+tree,-list", TREES, tree, lambda x: [n for n in labels(x) if n % 2]),
    "doubled-mirror": ("+tree,-tree", TREES, tree, doubled_mirror),
    "reaches-only-safe": ("+town", MAPS, Map, lambda m: m.all("safe", m.reached())),
    "roads-then-rails": (
        "+town",
        MAPS,
        Map,
        lambda m: any(m.any("port", m.reached(each, "rail")) for each in m.reached()),
    ),
    "every-train-leads-to-a-port": (
        "+town",
        MAPS,
        Map,
        lambda m: all(m.any("port", m.reached(each)) for each in m.after(m.towns[0], "rail")),
    ),
}


def text(term):
    if isinstance(term, list):
        return f"[{','.join(map(text, term))}]"
    if isinstance(term, tuple):
        return f"t({','.join(map(text, term))})"
    return term.towns[0] if isinstance(term, Map) else str(term)


def examples(draw, answer, random, large, facts):
    """Different ones, whose facts are added to `facts`."""
    found = {"pos": set(), "neg": set()}
    for _ in range(2000):
        given = draw(random, large)
        result = answer(given)
        is_test = isinstance(result, bool)
        own = found["neg" if result is False else "pos"]
        if len(own) < (100 if large else 40 if is_test else 30):
            own.add(f"f({text(given)})" if is_test else f"f({text(given)},{text(result)})")
            if isinstance(given, Map):
                facts.update(f"{name}({','.join(rest)})." for name, *rest in given.facts)
    return [f"{label}({goal})." for label, goals in found.items() for goal in sorted(goals)]


def bias(head, body):
    lines = ["max_vars(8).", "max_body(7).", "max_clauses(8).", "enable_pi.", "enable_recursion."]
    if body is MAPS:
        lines += ["enable_nepi.", f"neg_bk(({','.join(each.split('(')[0] for each in body)}))."]
    for kind, mode in [("head", f"f({head})"), *(("body", each) for each in body)]:
        name, *places = re.findall(r"[+-]?\w+", mode)
        types = "".join(f"{each[1:]}," for each in places)
        directions = "".join("in," if each[0] == "+" else "out," for each in places)
        lines.append(f"{kind}_pred({name},{len(places)}).")
        lines += [f"type({name},({types})).", f"direction({name},({directions}))."]
    return lines


def write(folder, head, body, draw, answer):
    random, facts = Random(folder.name), set()
    files = {
        "exs.pl": examples(draw, answer, random, False, facts),
        "test.pl": examples(draw, answer, random, True, facts),
        "bk.pl": [*filter(None, body.values()), *sorted(facts)],
        "bias.pl": bias(head, body),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    for task_name, parts in TASKS.items():
        write(Path(sys.argv[1], task_name), *parts)
