"""The cost model: the counted work that each step of a search is charged.

Work is computed from what was asked, never from the clock, so a seed reproduces a run on any
machine. A unit is roughly half a microsecond on a desktop machine. Each figure is an estimate of a
step's running time: a fixed part for Python, and a part for each row, word or cell that NumPy
handles. A wrong figure makes a search wait too long or too little, and changes no score.
"""

# Scoring programs

BIRTH = 150
INHERITED_CLAUSE = 5  # its coverage is cached


def clause(literals: int, examples: int) -> float:
    return 30 + literals * (40 + examples / 100)


def doubtful_proofs(count: int) -> float:
    return 20 * count


def recursive_program(literals: int, examples: int, cut_short: bool) -> float:
    return 300 + 2 * examples * literals + (8000 if cut_short else 0)


def first_outputs(literals: int, examples: int) -> float:
    return 600 + examples * (30 + 4 * literals)


# Prefixes, and the conditions that may follow them

PREFIX_LOOKUP = 50
EXTENSION = 40
UNUSED_ASSIGNMENT = 15
INFERENCE = 0.05


def bindings(literals: int, examples: int) -> float:
    return literals * (50 + examples / 40)


def condition_table(rows: int) -> float:
    return 300.0 + rows / 5


def batch_of_calls(assignments: int, cells: int, keys: int) -> float:
    """`keys` counts the bound arguments of all the calls."""
    return 60 + 4 * assignments + cells / 150 + keys / 70


def calls_to_prolog(calls: int) -> float:
    """Of many calls, most have been answered before."""
    return min(calls, 1500)


def grouping_constants(answers: int) -> float:
    return 150 + answers / 8


def thresholds(rows: int) -> float:
    return 50 + rows / 25


def new_variables(rows: int) -> float:
    return 15 + rows / 100


def keeping_conditions(conditions: int, rows: int) -> float:
    return 15 + conditions * (3 + rows / 1000)


# The beam

BEAM_NODE = 20


def beam_level(conjunctions: int, bytes_read: int) -> float:
    return 250 + conjunctions / 10 + bytes_read / 4000


def weighted_beam_level(width: int, cells: int) -> float:
    """`cells` counts each condition on each example."""
    return 400 + cells * (10 + width) / 10_000


def weighted_sums(cells: int) -> float:
    """`cells` counts each set on each example."""
    return 30 + cells / 700


# Edits

MOVE = 300
COPYING_PARENT = 2000  # so that it can answer recursive calls


def site_pass(depth: int, rows: int, examples: int, words: int) -> float:
    return 400 + 30 * depth + words * (3 + rows / 200 + examples / 100)


def writing(size: int) -> float:
    return 40 * size


def recursive_calls(placings: int, rows: int) -> float:
    """Prolog proves each one that it has not met before."""
    return placings * (50 + rows)


def subgoals(steps: int, rows: int) -> float:
    return steps * (500 + rows / 4)


def listing_formulas(tests: int, continuations: int) -> float:
    return 100 + 5 * tests + 5 * continuations


def looking_up(tuples: int) -> float:
    return 10 + tuples / 8


def calling(literals: int, rows: int, new_to_prolog: int) -> float:
    return literals * (50 + rows / 30) + (60 + 2 * new_to_prolog if new_to_prolog else 0)


def extending(chains: int, cells: int) -> float:
    return 50 + 40 * chains + cells / 1000


def part(size: int, placings: int, rows: int) -> float:
    """It may have been solved here before."""
    return 20 * placings + size * (15 + placings * rows / 200)


def pruning(variants: int, examples: int) -> float:
    return 100 + variants * (40 + examples / 200)


# The archive

REMEMBERING = 20
CHECKING_BODY = 80


def archiving(bodies: int, examples: int) -> float:
    return 80 + bodies * (3 + examples / 500)


def listing_archive(entries: int) -> float:
    return 50 + entries / 2


# Choosing clauses


def cover_table(words: int) -> float:
    return 50 + words / 200


def cover_choice(words: int) -> float:
    return 100 + words / 100


def cover_overlap(words: int) -> float:
    return 25 + words / 400


def cover_step(candidates: int) -> float:
    return 80 + candidates / 15


# Inventing helpers

BLOCK = 40


def folding(literals: int) -> float:
    return 400 + 60 * literals


def proving_helpers(literals: int, examples: int) -> float:
    return 1000 + literals * examples / 8


def walking(visits: int) -> float:
    return 10 + visits * 0.7


def new_values(count: int, from_facts: bool) -> float:
    return 100 + count if from_facts else 700 + 15 * count


def judging_patterns(count: int) -> float:
    return 150 + 10 * count


def runaway(inferences: int) -> float:
    return 50 * inferences * INFERENCE


# Recursion


def joining_rows(literals: int, rows: int) -> float:
    return literals * (200 + 12 * rows)


def automata_on_word(automata: int, letters: int) -> float:
    return (1 + letters) * (30 + automata / 10)


def parsing(symbols: int, length: int) -> float:
    return 30 + 1.5 * symbols * length
