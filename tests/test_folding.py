"""Folding and inlining on programs that are given, and the price of a shared helper."""

import pytest

from gelog.config import load_settings
from gelog.guidance.archive import Archive
from gelog.guidance.guide import Guide
from gelog.guidance.invention.defining import call_of
from gelog.guidance.invention.folding import Folder
from gelog.logic.helpers import own_clauses
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.session import Session

NAMES = "pqrxyz"
HEAD = Literal(Predicate("f", 1), (0,))


def body(names):
    return tuple(Literal(Predicate(name, 1), (0,)) for name in names)


def rules(*bodies):
    return Program(tuple(Clause(HEAD, body(each)) for each in bodies))


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Each number has the properties of its bits. The positives are p, q, r and one more."""
    folder = tmp_path_factory.mktemp("bits")
    facts = [f"{name}({n})." for bit, name in enumerate(NAMES) for n in range(64) if n >> bit & 1]
    (folder / "bk.pl").write_text("\n".join(facts))
    labels = [f"{'pos' if n % 8 == 7 and n > 7 else 'neg'}(f({n}))." for n in range(64)]
    (folder / "exs.pl").write_text("\n".join(labels))
    bias = "".join(f"body_pred({name},1). " for name in NAMES)
    (folder / "bias.pl").write_text(f"head_pred(f,1). enable_pi. max_clauses(4). {bias}")
    settings = load_settings(str(folder), {})
    with Session(settings) as session:
        head, examples = session.task.bias.heads[0], session.task.train[HEAD.predicate]
        language = session.language(session.task.bias, head, examples)[0]
        yield session.problem(language, examples, (1.0, 1.0), settings), settings


def test_a_recurring_block_is_folded_and_priced_once(opened):
    problem, flat = opened[0], rules("pqrx", "pyqr", "zrqp")
    folded = Folder(problem).shortest(flat)
    (helper,) = folded.helpers
    assert own_clauses(helper)[0].body == body("pqr")
    assert problem.prover.coverage(folded) == problem.prover.coverage(flat)
    saved = problem.bits(flat) - problem.bits(folded)
    assert saved == pytest.approx((15 - 13) * problem.length.literal_bits)


def test_a_helper_that_does_not_pay_is_unfolded(opened):
    call = call_of([body("pqr")], [0], [], {})
    program = Program((Clause(HEAD, (call, *body("x"))),))
    assert Folder(opened[0]).shortest(program) == rules("pqrx")
    assert Guide(opened[0], Archive()).cover(program.clauses) == rules("pqrx")


def test_the_cover_counts_the_clauses_of_a_shared_helper_once(opened):
    problem, call = opened[0], call_of([body("x"), body("y")], [0], [], {})
    fitting = [Clause(HEAD, (call, *body("pqr"))), *rules("pqrz").clauses]
    assert problem.score(Guide(problem, Archive()).cover(fitting)).counts.errors == 0
    other = call_of([body("y"), body("z")], [0], [], {})
    too_many = [fitting[0], Clause(HEAD, (other, *body("pqr")))]
    assert len(Guide(problem, Archive()).cover(too_many).all_clauses) == 3
