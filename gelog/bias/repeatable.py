"""gelog asks each question once, so a predicate must give the same answers to the same call."""

from gelog.bias.sample import Probe
from gelog.coverage.oracle import Oracle
from gelog.errors import GelogError
from gelog.logic.programs import Predicate
from gelog.prolog.session import Trouble

CALLS_REPEATED = 32  # a fair coin gives the same answers twice once in 2**32 times


def check_repeatable(oracle: Oracle, predicate: Predicate, probe: Probe) -> None:
    """Make some of the probe's calls twice more."""
    bound = [i for i, arg in enumerate(probe.args) if arg is not None]
    keys = [arg[:CALLS_REPEATED] for arg in probe.args if arg is not None]
    rows = min(len(probe.rows), CALLS_REPEATED) if keys else 1
    first, second = (oracle.ask(predicate, bound, keys, rows) for _ in range(2))
    then = probe.found.counts[:rows].tolist()
    changed = any(0 <= now != before for now, before in zip(first.counts, then))
    certain = probe.found.doubt is None or not probe.found.doubt.any()
    if (first != second and Trouble.CUT_SHORT not in first.counts) or (changed and certain):
        raise unrepeatable(str(predicate))


def unrepeatable(names: str) -> GelogError:
    return GelogError(
        f"{names} gives different answers to the same call, so no score would hold. "
        "Compute its answers once, and put them in the kb as facts."
    )
