"""Writes krk.csv and krk.pl: every King-Rook vs. King position with Black to move, solved.

A position's class is `draw`, or the number of moves in which White mates against the best defence.
They are found by retrograde analysis: the mates first, then what is one move from those, and so on.
Of positions that are mirror images of each other, one is kept.
"""

import itertools
import sys
from pathlib import Path

NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen"
)
SQUARES = list(itertools.product(range(8), repeat=2))  # file and rank, from 0
STEPS = [step for step in itertools.product((-1, 0, 1), repeat=2) if any(step)]
LINES = [step for step in STEPS if not all(step)]


def shifted(square, step):
    file, rank = square[0] + step[0], square[1] + step[1]
    return (file, rank) if 0 <= file < 8 and 0 <= rank < 8 else None


AROUND = {s: [n for step in STEPS if (n := shifted(s, step))] for s in SQUARES}


def rook_reach(rook, blockers):
    for step in LINES:
        square = rook
        while (square := shifted(square, step)) and square not in blockers:
            yield square


def canonical(position):
    """The mirror image with the white king on a1-d1-d4, and the first piece off a1-h8 below it."""
    if position[0][0] > 3:
        position = tuple((7 - file, rank) for file, rank in position)
    if position[0][1] > 3:
        position = tuple((file, 7 - rank) for file, rank in position)
    white, rook, black = position
    if [rank - file for file, rank in (white, black, rook)] > [0, 0, 0]:
        position = tuple((rank, file) for file, rank in position)
    return position


def positions():
    for white, rook, black in itertools.product(SQUARES, repeat=3):
        legal = len({white, rook, black}) == 3 and black not in AROUND[white]
        if legal and canonical((white, rook, black)) == (white, rook, black):
            yield white, rook, black


def white_moves(white, rook, black):
    kings = [(to, rook, black) for to in AROUND[white] if to != rook and to not in AROUND[black]]
    return kings + [(white, to, black) for to in rook_reach(rook, (white, black))]


def solve():
    """Each position's depth to mate. Those that are left out are draws."""
    depths, replies = {}, {}
    for position in positions():
        white, rook, black = position
        attacked = {*AROUND[white], *rook_reach(rook, (white,))}
        escapes = [to for to in AROUND[black] if to not in attacked]
        if not escapes and black in attacked:
            depths[position] = 0
        elif escapes and rook not in escapes:
            replies[position] = [
                set(map(canonical, white_moves(white, rook, to))) for to in escapes
            ]
    for depth in itertools.count(1):
        won = set(depths)
        lost = [p for p, options in replies.items() if not any(map(won.isdisjoint, options))]
        if not lost:
            return depths
        for position in lost:
            depths[position] = depth
            del replies[position]
    return depths


def main(folder):
    depths, names = solve(), NUMBERS.split()
    table, facts = ["white_king,white_rook,black_king,outcome"], []
    for position in sorted(positions(), key=lambda p: (depths.get(p, -1), p)):
        squares = ",".join(f"{'abcdefgh'[file]}{rank + 1}" for file, rank in position)
        outcome = names[depths[position]] if position in depths else "draw"
        table.append(f"{squares},{outcome}")
        label = "pos" if outcome in ("draw", "zero") else "neg"
        facts.append(f"{label}(forbidden({squares})). % {outcome}")
    heading = [
        "% Made by make_krk.py. Positions that are drawn or already mate are positive.",
        ":- discontiguous pos/1, neg/1.",
    ]
    (folder / "krk.csv").write_text("\n".join(table) + "\n")
    (folder / "krk.pl").write_text("\n".join(heading + facts) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
