"""Runs an installed Popper or Aleph on a task folder, on one core.

POPPER holds the command that starts Popper 5; ALEPH, the path of Aleph 5's `aleph_orig.pl`.
"""

import os
import re
import shlex
from pathlib import Path

from benchmarks.timing import timed

# Popper assembles its program after its own timeout, so it needs the rest of the limit.
POPPER_SHARE = 0.85


def popper(task, limit, program, *, noisy):
    command = [*shlex.split(os.environ["POPPER"]), task, "--timeout", limit * POPPER_SHARE]
    done = timed(command + ["--noisy"] * noisy, limit=limit, one_core=True)
    lines = re.sub(r"(?m)^[\d.]+s ", "", done.output)
    blocks = re.findall(r"(?:New best hypothesis:|SOLUTION \*+)\n(.*?)^\*{5}", lines, re.S | re.M)
    rules = [line for line in "".join(blocks[-1:]).splitlines() if ":-" in line]
    program.write_text("".join(rule.replace(":- .", ".") + "\n" for rule in rules))
    return done.seconds


def write_aleph(task, stem):
    """The task as Aleph's three files."""
    parts = [(task / name).read_text() for name in ("modes.pl", "bk.pl")]
    stem.with_suffix(".b").write_text("\n".join([":- set(verbosity,0).", *parts]))
    examples = (task / "exs.pl").read_text()
    for suffix, label in ((".f", "pos"), (".n", "neg")):
        atoms = re.findall(rf"(?m)^{label}\((.*)\)\.", examples)
        stem.with_suffix(suffix).write_text("".join(f"{atom}.\n" for atom in atoms))
    return stem


def aleph(task, limit, program, *, noisy):
    del noisy  # Aleph's noise settings are in modes.pl
    stem = write_aleph(task, program.with_name("task"))
    program.write_text("")
    driver = Path(__file__).with_name("aleph.pl")
    command = ["swipl", "-q", "-f", "none", driver, "--", os.environ["ALEPH"], stem, limit, program]
    return timed(command, limit=limit + 3, one_core=True).seconds


PEERS = {"popper": popper, "aleph": aleph}


def installed():
    return [name for name in PEERS if name.upper() in os.environ]
