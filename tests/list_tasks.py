"""Small recursive tasks made from a seed, as Popper folders with a test.pl."""

from random import Random

BK = """
head([H|_], H).  tail([_|T], T).  empty([]).  zero(0).  one(1).
cons(H, T, [H|T]).  snoc(L, X, M) :- append(L, [X], M).
sum(A, B, C) :- C is A + B.  times(A, B, C) :- C is A * B.
inc(A, B) :- B is A + 1.  dec(A, B) :- B is A - 1.  positive(A) :- A > 0.
geq(A, B) :- A >= B.  even(A) :- 0 is A mod 2.  odd(A) :- 1 is A mod 2.
left(node(L, _, _), L).  right(node(_, _, R), R).  label(node(_, X, _), X).  leaf(nil).
"""
MODES = {
    "head": "+list -int",
    "tail": "+list -list",
    "empty": "-list",
    "zero": "-int",
    "one": "-int",
    "cons": "+int +list -list",
    "snoc": "+list +int -list",
    "sum": "+int +int -int",
    "times": "+int +int -int",
    "inc": "+int -int",
    "dec": "+int -int",
    "positive": "+int",
    "geq": "+int +int",
    "even": "+int",
    "odd": "+int",
    "left": "+tree -tree",
    "right": "+tree -tree",
    "label": "+tree -int",
    "leaf": "+tree",
    "edge": "+node -node",
}
LISTS = "head tail empty zero one geq even odd"


def numbers(random, least=0):
    return [random.randint(1, 30) for _ in range(random.randint(least, 7))]


def tree(random, depth=3):
    if not depth or random.random() < 0.25:
        return None
    return tree(random, depth - 1), random.randint(1, 30), tree(random, depth - 1)


def labels(node):
    return [*labels(node[0]), node[1], *labels(node[2])] if node else []


def text(value):
    if isinstance(value, tuple):
        return f"node({','.join(map(text, value))})"
    return "nil" if value is None else str(value)


def factorial(n):
    return n * factorial(n - 1) if n else 1


def function(draw, answer):
    """A wrong output is a near miss: the output for a slightly or wholly different input."""

    def example(random, wanted):
        given = draw(random)
        right = answer(given)
        if wanted:
            return (given, right), True
        near = [draw(random)]
        if isinstance(given, list) and len(given) > 1:
            near += [given[1:], given[:-1], given[:1], given[::-1], [random.choice(given)]]
        wrong = answer(random.choice(near))
        return (given, wrong), wrong == right

    return example


def all_even(random, wanted):
    items = [2 * n for n in numbers(random, 1)]
    items[random.randrange(len(items))] += not wanted
    return (items,), wanted


def in_tree(random, _):
    node = tree(random)
    item = random.choice([*labels(node), random.randint(1, 30)][-random.choice([1, 99]) :])
    return (node, item), item in labels(node)


def _edges():
    random = Random(0)
    return sorted(
        {
            (f"n{g}_{random.randrange(7)}", f"n{g}_{random.randrange(7)}")
            for g in range(40)
            for _ in range(8)
        }
    )


EDGES = _edges()


def reachable(random, _):
    graph = random.randrange(40)
    start, goal = (f"n{graph}_{n}" for n in random.sample(range(7), 2))
    seen = {start}
    for _ in range(7):
        seen |= {to for source, to in EDGES if source in seen}
    return (start, goal), goal in seen


def nonempty(random):
    return numbers(random, 1)


TASKS = {
    "maximum": ("+list -int", LISTS, function(nonempty, max)),
    "last": ("+list -int", LISTS, function(nonempty, lambda items: items[-1])),
    "total": ("+list -int", f"{LISTS} sum inc", function(numbers, sum)),
    "count_even": (
        "+list -int",
        f"{LISTS} inc",
        function(numbers, lambda xs: sum(x % 2 == 0 for x in xs)),
    ),
    "reverse": ("+list -list", f"{LISTS} cons snoc", function(numbers, lambda items: items[::-1])),
    "add_one": (
        "+list -list",
        f"{LISTS} cons inc",
        function(numbers, lambda xs: [x + 1 for x in xs]),
    ),
    "keep_odd": (
        "+list -list",
        f"{LISTS} cons",
        function(numbers, lambda xs: [x for x in xs if x % 2]),
    ),
    "all_even": ("+list", LISTS, all_even),
    "factorial": (
        "+int -int",
        "zero one dec inc times positive",
        function(lambda r: r.randint(0, 9), factorial),
    ),
    "tree_size": (
        "+tree -int",
        "left right label leaf zero one sum inc",
        function(tree, lambda t: len(labels(t))),
    ),
    "in_tree": ("+tree -int", "left right label leaf zero one", in_tree),
    "cyclic_graph": ("+node -node", "edge", reachable),
}


def make(name, folder, seed=0, size=15):
    head, body, draw = TASKS[name]
    random, bias = Random(seed), ["enable_recursion.", f"head_pred(f, {len(head.split())})."]
    bias += [f"body_pred({each}, {len(MODES[each].split())})." for each in body.split()]
    for predicate, mode in [("f", head), *((each, MODES[each]) for each in body.split())]:
        types = "".join(f"{word[1:]}," for word in mode.split())
        directions = "".join("in," if word[0] == "+" else "out," for word in mode.split())
        bias.append(f"type({predicate}, ({types})). direction({predicate}, ({directions})).")
    folder.mkdir(parents=True)
    (folder / "bias.pl").write_text("\n".join(bias) + "\n")
    facts = "".join(f"edge({a}, {b}).\n" for a, b in EDGES) * (body == "edge")
    (folder / "bk.pl").write_text(BK + facts)
    for file, count in (("exs.pl", size), ("test.pl", 100)):
        lines = []
        for wanted in [True] * count + [False] * count:
            args, label = draw(random, wanted)
            while label != wanted:
                args, label = draw(random, wanted)
            lines.append(f"{'pos' if label else 'neg'}(f({','.join(map(text, args))})).\n")
        (folder / file).write_text("".join(lines))
    return folder
