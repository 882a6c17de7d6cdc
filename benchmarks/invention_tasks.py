"""Writes twelve made-up tasks that need helpers or recursion:  python -m benchmarks.invention_tasks OUT

The search was not developed on them. Test examples are larger than training ones, and a negative is
a near miss. The limits of each bias are those of a known solution, with a literal to spare.
"""

import itertools
import math
import re
import sys
from pathlib import Path
from random import Random

NOISE = 0.1
CHAINS = {
    "front(+chain,-num)": "front([H|_],H).",
    "back(+chain,-chain)": "back([_|T],T).",
    "bare(-chain)": "bare([]).",
    "link(+num,+chain,-chain)": "link(H,T,[H|T]).",
}
SUMS = {
    "nought(-num)": "nought(0).",
    "unit(-num)": "unit(1).",
    "sum(+num,+num,-num)": "sum(A,B,C) :- C is A+B.",
}
TASKS = {}


def task(target, body, limits, declarations, noisy=False):
    """Registers `make(random, large, name)`, which gives arguments, a label and facts."""

    def register(make):
        TASKS[make.__name__.replace("_", "-")] = make, target, body, limits, declarations, noisy
        return make

    return register


def facts_of(*modes):
    return dict.fromkeys(modes, "")


def near(random, right):
    """A right output or one close to it, and whether it is right."""
    if random.random() < 0.5:
        return right, True
    if isinstance(right, int):
        return right + random.choice([-2, -1, 1, 2]), False
    place = random.randrange(len(right) + 1)
    wrong = random.choice([right[:place] + right[place + 1 :], [*right[:place], 3, *right[place:]]])
    return wrong, wrong == right


def digits(random, large, least=0):
    return [
        random.randint(0, 9)
        for _ in range(random.randint(6, 9) if large else random.randint(least, 4))
    ]


@task(
    "f(+town,-town)",
    facts_of("bus(+town,-town)", "ferry(+town,-town)", "twin(+town,-town)"),
    (4, 3, 4),
    "pi",
)
def six_legs(random, _, name):
    layers = [[f"{name}_{depth}_{n}" for n in range(3)] for depth in range(8)]
    legs = [
        (random.choice(["bus", "ferry"]), town, onward)
        for here, there in itertools.pairwise(layers)
        for town in here
        for onward in random.sample(there, random.randint(1, 2))
    ]
    reached = [{layers[0][0]}]
    for _ in range(7):
        reached.append({b for _, a, b in legs if a in reached[-1]})
    depth = random.choice([6, 6, 5, 7])
    twins = [("twin", town, random.choice(own)) for own in layers for town in own]
    return [layers[0][0], random.choice(sorted(reached[depth]))], depth == 6, legs + twins


MOVES = {
    "climb(+spot,-spot)": "climb(s(X,Z),s(X,W)) :- W is Z+1.",
    "sink(+spot,-spot)": "sink(s(X,Z),s(X,W)) :- W is Z-1.",
    "stride(+spot,-spot)": "stride(s(X,Z),s(Y,Z)) :- Y is X+1.",
}


@task("f(+spot,-spot)", MOVES, (4, 4, 3), "pi")
def six_stairs(random, large, _):
    x, z = (random.randint(50, 99) if large else random.randint(0, 20) for _ in range(2))
    dx, dz = random.choice([(0, 0), (0, 0), (0, 0), (1, 0), (0, -1), (2, 1), (-2, -1)])
    return [f"s({x},{z})", f"s({x + 12 + dx},{z + 6 + dz})"], (dx, dz) == (0, 0), []


@task(
    "f(+student)",
    facts_of(
        "takes(+student,-course)", "passed(+student,+course)", "core(+course)", "evening(+course)"
    ),
    (4, 4, 2),
    "nepi",
)
def graduates(random, large, name):
    courses = random.sample(range(20), 9 if large else 5)
    failed = random.sample(courses, random.randint(1, 2))
    facts = [("takes", name, f"c{n}") for n in courses]
    facts += [("passed", name, f"c{n}") for n in courses if n not in failed]
    facts += [("core" if n % 2 else "evening", f"c{n}") for n in range(20) if n % 2 or n % 3]
    return [name], not any(n % 2 for n in failed), facts


@task(
    "f(+fleet)",
    facts_of(
        "ship(+fleet,-ship)", "crew(+ship,-sailor)", "medic(+sailor)", "cook(+sailor)", "old(+ship)"
    ),
    (4, 3, 3),
    "nepi",
)
def medic_on_every_ship(random, large, name):
    facts, label = [], True
    for ship in (f"{name}_{n}" for n in range(6 if large else random.randint(2, 4))):
        roles = random.choices(["medic", "cook", "hand"], [3, 2, 2], k=3)
        facts += [("ship", name, ship), (random.choice(["old", "new"]), ship)]
        for number, role in enumerate(roles):
            facts += [("crew", ship, f"{ship}_{number}"), (role, f"{ship}_{number}")]
        label &= "medic" in roles
    return [name], label, facts


@task(
    "f(+market,+offer)",
    facts_of("offer(+market,-offer)", "price(+offer,-num)", "used(+offer)")
    | {"below(+num,+num)": "below(A,B) :- A < B."},
    (5, 4, 2),
    "nepi",
    noisy=True,
)
def cheapest_offer(random, large, name):
    prices = sorted(random.sample(range(40), 8 if large else 4))
    facts = [("used", f"{name}_{n}") for n in range(len(prices)) if random.random() < 0.5]
    for number, price in enumerate(prices):
        facts += [("offer", name, f"{name}_{number}"), ("price", f"{name}_{number}", price)]
    chosen = random.randint(0, 1)
    return [name, f"{name}_{chosen}"], chosen == 0, facts


BAGS = {
    "first_bag(+bags,-chain)": "first_bag([H|_],H).",
    "other_bags(+bags,-bags)": "other_bags([_|T],T).",
    "no_bags(+bags)": "no_bags([]).",
    "product(+num,+num,-num)": "product(A,B,C) :- C is A*B.",
}


@task("f(+bags,-num)", BAGS | CHAINS | SUMS, (7, 6, 4), "pi recursion")
def product_of_sums(random, large, _):
    bags = [digits(random, False, 1) for _ in range(5 if large else random.randint(0, 3))]
    output, label = near(random, math.prod(map(sum, bags)))
    return [bags, output], label, []


@task(
    "f(+chain,-num)",
    CHAINS | SUMS | {"tenfold(+num,-num)": "tenfold(A,B) :- B is 10*A."},
    (7, 6, 3),
    "pi recursion",
)
def digits_to_number(random, large, _):
    given = digits(random, large)
    output, label = near(random, int("".join(map(str, [0, *given]))))
    return [given, output], label, []


EVENTS = {f"{each}(+log,-log)": f"{each}([{each}|T],T)." for each in ("lock", "unlock", "edit")}


@task("f(+log)", EVENTS | {"ended(+log)": "ended([])."}, (4, 3, 4), "pi recursion")
def edits_under_lock(random, large, _):
    log = []
    for _ in range(random.randint(3, 5) if large else random.randint(0, 3)):
        log += ["lock", *["edit"] * random.randint(0, 2), "unlock"]
    if log and random.random() < 0.5:
        log[random.randrange(len(log))] = random.choice(["lock", "unlock", "edit"])
    return [log], bool(re.fullmatch("(lock (edit )*unlock )*", "".join(f"{e} " for e in log))), []


MOBILES = {
    "hook(-mobile)": "hook(h).",
    "port(+mobile,-mobile)": "port(m(L,_,_),L).",
    "starboard(+mobile,-mobile)": "starboard(m(_,_,R),R).",
    "charm(+mobile,-num)": "charm(m(_,C,_),C).",
    "hang(+mobile,+num,+mobile,-mobile)": "hang(L,C,R,m(L,C,R)).",
}


@task("f(+mobile,-mobile)", MOBILES, (7, 7, 2), "recursion")
def mirror(random, large, _):
    def mobile(size):
        """It, its mirror image, and the image with only the top turned."""
        if not size:
            return "h", "h", "h"
        left, charm = random.randrange(size), random.randint(0, 9)
        (a, turned_a, _), (b, turned_b, _) = mobile(left), mobile(size - 1 - left)
        return f"m({a},{charm},{b})", f"m({turned_b},{charm},{turned_a})", f"m({b},{charm},{a})"

    given, right, shallow = mobile(random.randint(7, 12) if large else random.randint(0, 5))
    output = random.choice([right, right, given, shallow])
    return [given, output], output == right, []


ALIKE = {
    "alike(+num,+num)": "alike(A,B) :- A =:= B.",
    "unlike(+num,+num)": "unlike(A,B) :- A =\\= B.",
}


@task("f(+chain,-chain)", CHAINS | ALIKE, (7, 7, 4), "recursion")
def drop_repeats(random, large, _):
    given = [each % 3 for each in digits(random, large) + digits(random, False)]
    output, label = near(random, [each for each, _ in itertools.groupby(given)])
    return [given, output], label, []


@task(
    "f(+num,-num)",
    SUMS | {"less_one(+num,-num)": "less_one(A,B) :- A > 0, B is A-1."},
    (6, 6, 3),
    "recursion",
)
def fibonacci(random, large, _):
    given, pair = random.randint(13, 18) if large else random.randint(0, 12), (0, 1)
    for _ in range(given):
        pair = pair[1], sum(pair)
    output, label = near(random, pair[0])
    return [given, output], label, []


@task(
    "f(+post)",
    facts_of("boss(+post,-post)", "mentor(+post,-post)", "chief(+post)", "remote(+post)"),
    (4, 3, 3),
    "pi recursion",
    noisy=True,
)
def every_fourth_rank(random, large, name):
    depth = 4 * random.randint(*((4, 7) if large else (0, 3))) + random.choice([0, 0, 0, 1, 2, 3])
    posts = [f"{name}_{n}" for n in range(depth + 1)]
    facts = [("chief", posts[0]), *(("boss", b, a) for a, b in itertools.pairwise(posts))]
    facts += [("mentor", post, random.choice(posts)) for post in posts]
    facts += [("remote", post) for post in posts if random.random() < 0.4]
    return [posts[-1]], depth % 4 == 0, facts


def text(term):
    return f"[{','.join(map(text, term))}]" if isinstance(term, list) else str(term)


def examples(make, random, large, count, facts):
    """Up to `count` different ones of each label, whose facts are added to `facts`."""
    found = {True: set(), False: set()}
    for number in range(50 * count):
        args, label, own = make(random, large, f"{'t' if large else 'e'}{number}")
        if len(found[label]) < count:
            found[label].add(f"f({','.join(map(text, args))})")
            facts.update(f"{name}({','.join(map(text, rest))})." for name, *rest in own)
    return [(goal, label) for label, goals in found.items() for goal in sorted(goals)]


def bias(target, body, limits, declarations):
    lines = [f"max_{name}({n})." for name, n in zip(("vars", "body", "clauses"), limits)]
    lines += [f"enable_{each}." for each in declarations.split()]
    if "nepi" in declarations:
        lines += ["enable_pi.", f"neg_bk(({','.join(each.split('(')[0] for each in body)}))."]
    for mode in (target, *body):
        name, *places = re.findall(r"[+-]?\w+", mode)
        types = "".join(f"{each[1:]}," for each in places)
        directions = "".join("in," if each[0] == "+" else "out," for each in places)
        lines.append(f"{'head' if mode == target else 'body'}_pred({name},{len(places)}).")
        lines += [f"type({name},({types})).", f"direction({name},({directions}))."]
    return lines


def write(folder, make, target, body, limits, declarations, noisy):
    random, facts = Random(folder.name), set()
    train = examples(make, random, False, 100 if noisy else 40, facts)
    train = [(goal, label != (noisy and random.random() < NOISE)) for goal, label in train]
    random.shuffle(train)
    files = {"exs.pl": train, "test.pl": examples(make, random, True, 100, facts)}
    files = {
        name: [f"{'pos' if label else 'neg'}({goal})." for goal, label in own]
        for name, own in files.items()
    }
    files["bk.pl"] = [*filter(None, body.values()), *sorted(facts)]
    files["bias.pl"] = bias(target, body, limits, declarations)
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    for task_name, parts in TASKS.items():
        write(Path(sys.argv[1], task_name), *parts)
