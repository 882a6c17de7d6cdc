"""Whether `--seconds` holds: the wall time of a run on each task, and whether it was scored.

    python -m benchmarks.limits FOLDER... [--seconds 5] [--slack 1] [--also "TABLE --target y"]...

Every Popper task, Aleph task and config under the folders is run. Tables need a target, so they
are given with --also, as the words after `gelog run`. It fails if a run takes more than its slack,
ends in a traceback, or runs out of time for its held-out score. Use an idle machine.
"""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import GELOG, timed


def commands(folder):
    """The words after `gelog run` for each task under a folder."""
    for bias in sorted(folder.rglob("bias.pl")):
        test = bias.with_name("test.pl")
        yield [bias.parent, *(["--test", test] if test.exists() else [])]
    for source in sorted([*folder.rglob("*.b"), *folder.rglob("*.yaml")]):
        yield [source]


def run(words, seconds, slack):
    """The run's time, how it ended, and its faults."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        command = [GELOG, "run", *words, "--seconds", seconds, "--quiet", "--out", out]
        done = timed(command, limit=seconds * 10)
        written = out / "summary.json"
        summary = json.loads(written.read_text()) if written.exists() else {}
    checks = {
        "late": done.seconds > seconds + slack,
        "traceback": "Traceback" in done.output,
        "not scored": "no time to score" in done.output,
    }
    ending = summary.get("stop_reason") or done.output.strip()[-100:]
    return done.seconds, ending, [fault for fault, found in checks.items() if found]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--slack", type=float, default=1)
    parser.add_argument("--also", action="append", default=[], type=shlex.split)
    args = parser.parse_args()
    tasks = [*(words for folder in args.folders for words in commands(folder)), *args.also]
    if not tasks:
        parser.error("found no tasks")
    slowest, faulty = 0.0, 0
    for words in tasks:
        seconds, ending, faults = run(words, args.seconds, args.slack)
        slowest = max(slowest, seconds)
        if faults:
            faulty += 1
        print(f"{seconds:5.2f} s  {words[0]}  {ending}  {', '.join(faults).upper()}", flush=True)
    print(f"{len(tasks)} tasks, the slowest in {slowest:.2f} s; {faulty} with faults")
    return min(faulty, 1)


if __name__ == "__main__":
    sys.exit(main())
