"""Writes made-up molecules that are active if they hold a planted chain of four bonds.

    python -m benchmarks.molecules OUT && python -m benchmarks.invention OUT --noisy 0.97 --programs

Each task has 1,000 molecules to train on, of which 5% have the wrong label, and 1,000 with true labels.
Every inactive one holds the chain with one atom or bond changed, so that counts of atoms say little.
"""

import argparse
from pathlib import Path
from random import Random

ELEMENTS = {"carbon": 6, "nitrogen": 2, "oxygen": 2, "sulfur": 1, "chlorine": 1}
BONDS = {"single": 6, "double": 2, "aromatic": 2}
CHAIN, NOISE, MOLECULES = 4, 0.05, 1000


def drawn(random, odds, count):
    return random.choices(list(odds), list(odds.values()), k=count)


def molecule(random, chain):
    """Its elements and its bonds, both ways: the chain, or a near miss, and a tree of more atoms."""
    elements, kinds = map(list, chain)
    if random.random() < 0.5:
        own, odds = random.choice([(elements, ELEMENTS), (kinds, BONDS)])
        place = random.randrange(len(own))
        own[place] = random.choice([each for each in odds if each != own[place]])
    bonds = [(kind, n, n + 1) for n, kind in enumerate(kinds)]
    for element in drawn(random, ELEMENTS, random.randint(8, 20)):
        bonds.append((*drawn(random, BONDS, 1), random.randrange(len(elements)), len(elements)))
        elements.append(element)
    return elements, bonds + [(kind, b, a) for kind, a, b in bonds]


def holds(chain, elements, bonds):
    ends = {n for n, element in enumerate(elements) if element == chain[0][0]}
    for element, wanted in zip(chain[0][1:], chain[1]):
        ends = {
            b for kind, a, b in bonds if kind == wanted and a in ends and elements[b] == element
        }
    return bool(ends)


def bias():
    modes = {"has_atom": ("molecule,atom", "in,out")}
    modes |= dict.fromkeys(ELEMENTS, ("atom,", "in,"))
    modes |= dict.fromkeys(BONDS, ("atom,atom", "in,out"))
    lines = ["head_pred(active,1). type(active,(molecule,)). direction(active,(in,))."]
    for name, (types, directions) in modes.items():
        arity = 1 if name in ELEMENTS else 2
        lines.append(f"body_pred({name},{arity}).")
        lines.append(f"type({name},({types})). direction({name},({directions})).")
    return [*lines, "max_vars(7). max_body(12)."]


def write(folder, random):
    chain = drawn(random, ELEMENTS, CHAIN + 1), drawn(random, BONDS, CHAIN)
    files = {"bias.pl": bias(), "bk.pl": [], "exs.pl": [], "test.pl": []}
    for number in range(2 * MOLECULES):
        name, (elements, bonds) = f"m{number}", molecule(random, chain)
        for n, element in enumerate(elements):
            files["bk.pl"] += [f"has_atom({name},{name}_{n}).", f"{element}({name}_{n})."]
        files["bk.pl"] += [f"{kind}({name}_{a},{name}_{b})." for kind, a, b in bonds]
        training = number < MOLECULES
        active = holds(chain, elements, bonds) != (training and random.random() < NOISE)
        label = "pos" if active else "neg"
        files["exs.pl" if training else "test.pl"].append(f"{label}(active({name})).")
    files["bk.pl"].sort()
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    print(folder.name, *chain)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=5)
    args = parser.parse_args()
    random = Random(args.seed)
    for number in range(args.count):
        write(args.out / f"noisy-molecules-{number}", random)


if __name__ == "__main__":
    main()
