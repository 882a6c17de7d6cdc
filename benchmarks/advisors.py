"""UW-CSE's advisedby on all pairs, in the five folds of srlearn/datasets, with weighted rules."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.timing import GELOG, succeeded


def write_part(source, part, folder):
    """Its facts and its examples, under Popper's names."""
    folder.mkdir(parents=True)

    def lines(kind):
        return (source / part / f"{part}_{kind}.txt").read_text().split()

    (folder / "bk.pl").write_text("\n".join(sorted(lines("facts"))) + "\n")
    examples = (f"{kind}({line[:-1]}).\n" for kind in ("pos", "neg") for line in lines(kind))
    (folder / "exs.pl").write_text("".join(examples))


def write_fold(data, number, folder):
    for part in ("train", "test"):
        write_part(data / f"fold{number}", part, folder / part)
    head, *body = (line[:-1] for line in (data / "background.txt").read_text().split())
    modes = [f"modeh(1, {head}).", *(f"modeb(*, {mode})." for mode in body)]
    (folder / "modes.pl").write_text(":- op(200, fy, #).\n" + "\n".join(modes) + "\n")
    (folder / "config.yaml").write_text(
        "task: {kb: [train/bk.pl, modes.pl], examples: train/exs.pl, test: test}\n"
        "model: {kind: weighted}\n"
    )
    return folder / "config.yaml"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder srlearn/uwcse/uwcse")
    parser.add_argument("--seed", type=int, default=1)
    args, precisions = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        for number in range(1, 6):
            config = write_fold(args.data, number, Path(name) / str(number))
            out = config.with_name("run")
            timed = succeeded([GELOG, "run", config, "--seed", args.seed, "--quiet", "--out", out])
            summary = json.loads((out / "summary.json").read_text())
            precisions.append(summary["test"]["average_precision"])
            print(
                f"fold {number}: average precision {precisions[-1]:.3f}, "
                f"{summary['conditions']} conditions, {timed.seconds:.1f} s",
                flush=True,
            )
    print(f"mean {statistics.fmean(precisions):.3f}")


if __name__ == "__main__":
    main()
