"""Damaged configs, biases and examples are read, or refused with a line that names the file."""

import contextlib
import re
from random import Random

import pytest

from gelog.config import dump_settings, load_settings
from gelog.errors import GelogError
from gelog.prolog.session import Prolog
from gelog.task.declarations import read_declarations
from gelog.task.examples import read_examples
from gelog.task.popper import read_popper_bias

ROUNDS = 400
CONFIG = """\
seed: 3
task:
  kb: [kb.pl, more.pl]
  examples: exs.pl
  holdout: 0.3
  columns: {born: date}
evolution: {mu: 4, lambda: 8, strategy: plus, operators: [guided]}
adaptation:
  min_prob: 0.1
language: {negation: yes, max_body: null}
stop.seconds: 10
"""
POPPER = """\
max_vars(5). max_body(4). max_clauses(2).
enable_recursion.
head_pred(f,2). body_pred(tail,2). body_pred(empty,1).
type(f,(list,list)). type(tail,(list,list)). type(empty,(list,)).
direction(f,(in,out)). direction(tail,(in,out)). direction(empty,(in,)).
body_pred(P,1) :- constant(P,_).
constant(zero,int).
:- clause(C), #count{V : var_type(C,V,list)} != 1.
"""
ALEPH = """\
:- set(clauselength, 4).
:- set(minacc, 0.5).
:- modeh(1, p(+item, [+item|+list], #kind)).
:- modeb(*, q(+item, -item)).
:- modeb(2, not(r(+item, #kind))).
:- mode(1, (+item) = (#item)).
:- determination(p/3, q/2).
modeb(1, s(+item, f(-list))).
"""
EXAMPLES = """\
pos(p(a, [1, 2.5, -3], "text")).
neg(p('B c', [], f(g(x)))).
% a comment
pos(q(0'a)).
neg(r).
"""
TOKEN = re.compile(r"\w+|\s+|.", re.S)
SPLINTERS = [
    *"()[]{}.,:;|'\"%#*+-_\\&!?~\t\n\0\ufeffé",
    *("", "X", "0", "-1", "1e999", ".nan", "²", "9" * 30, "9" * 5000, "[]", "f()", "a/b", "{}"),
    *(":-", "/*", "..", "null", "true", "end_of_file", "inf", "(a,b)", '"s"', "---\n", "!!binary "),
]


def damaged(text, seed):
    random, tokens = Random(seed), TOKEN.findall(text)
    for _ in range(random.choice((1, 1, 2, 4))):
        words = [n for n, token in enumerate(tokens) if token.isalnum()]
        at = random.choice(words) if random.random() < 0.6 else random.randrange(len(tokens))
        new = random.choice(SPLINTERS if random.random() < 0.7 else tokens)
        tokens[at : at + random.choice((0, 1, 1, 1, 3))] = [new]
    content = "".join(tokens).encode()
    return content[: random.randrange(len(content))] + b"\xff" if seed % 40 == 0 else content


def read_config(path, _):
    settings = load_settings(path, {})
    again = path.with_name("again.yaml")
    again.write_text(dump_settings(settings), encoding="utf-8")
    assert load_settings(again, {}) == settings  # `resume` depends on this


def read_popper(path, _):
    read_popper_bias(path, path.read_text(encoding="utf-8", errors="replace"))


def read_aleph(path, prolog):
    read_declarations(prolog.load([path], "aleph").declarations, set())


def read_labelled(path, prolog):
    for examples in read_examples(prolog, [(path, "none")]).values():
        prolog.forget(prolog.keep(examples.goals()))  # what was read can be sent back


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("config.yaml", CONFIG, read_config),
        ("bias.pl", POPPER, read_popper),
        ("modes.pl", ALEPH, read_aleph),
        ("exs.pl", EXAMPLES, read_labelled),
    ],
    ids=["config", "popper", "aleph", "examples"],
)
def test_a_damaged_file_is_read_or_clearly_refused(write, name, text, read):
    path, refused, unclear = write(name, text), 0, {}
    with contextlib.closing(Prolog()) as prolog:
        read(path, prolog)
        for seed in range(ROUNDS):
            path.write_bytes(damaged(text, seed))
            try:
                read(path, prolog)
            except GelogError as error:
                refused += 1
                if name not in str(error) or "\n" in str(error):
                    unclear.setdefault(str(error)[:200], seed)
            except Exception as error:
                unclear.setdefault(repr(error)[:200], seed)
    assert not unclear
    assert 0 < refused < ROUNDS


@pytest.mark.parametrize("rule", ["n(0). n(X+1) :- n(X).", "n(1..2000000000)."])
@pytest.mark.slow
def test_a_popper_bias_that_expands_without_end_is_refused(write, rule):
    with pytest.raises(GelogError, match="expands to over"):
        read_popper(write("bias.pl", POPPER + rule), None)
