"""Writes the tasks of NOPI (Cerna and Cropper) as folders that invention.py can run.

    python -m benchmarks.nopi NOPI OUT
    python -m benchmarks.invention OUT

NOPI is a clone of github.com/Ermine516/NOPI. Each task is trained on its folder in Nopi/examples,
and tested on its folder in testing, which has background knowledge of its own.
"""

import argparse
import re
import shutil
from pathlib import Path

TESTS = {  # the two folders of a task have different names
    "Failure_Generalization_Not": "gen_fail",
    "Failure_Specialization_Not": "spe_fail",
    "RedGreenNeighbor": "redgreenneighbor",
    "at_least_an_even": "oneOftwo",
    "distinctSets": "distinct_set",
    "divlist": "divlist",
    "dominating": "dominating",
    "independent": "independent_set",
    "leapyear": "leapyear",
    "maxWeightNode": "maxweightnode",
    "max_independent": "max_independent",
    "mutualdistinct": "mutualdistinct",
    "properSubGraph": "propersubgraph",
    "setdiff": "setdiff",
    "star": "star",
    "subset": "subset",
    "subsetdecom": "subsetde",
    "symmetricdiff": "symdiff",
    "unconnected": "unconnected",
    "zendo-all_blue_or_small": "zendo_all_blue_or_small",
    "zendo-all_red": "zendo_all_red",
    "zendo-all_same_size": "zendo_all_same_size",
    "zendo-exactly_a_blue": "zendo_exactlyblue",
    "zendo-largest_one_is_red": "zendo_large_red",
    "zendo-nothing_is_upright": "zendo_upright",
}
UNIT_TEST = re.compile(r"^\s*test\(\w+\)\s*:-\s*(\\\+)?\s*(.*\))\s*\.\s*$", re.MULTILINE)


def write_task(training: Path, testing: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("bias.pl", "bk.pl", "exs.pl"):
        shutil.copy(training / name, folder)
    shutil.copy(testing / "nopi.pl", folder / "answer.pl")
    shutil.copy(testing / "bk.pl", folder / "test-bk.pl")
    tests = UNIT_TEST.findall((testing / "tests.pl").read_text())
    examples = [f"{'neg' if negated else 'pos'}({goal}).\n" for negated, goal in tests]
    (folder / "test.pl").write_text("".join(examples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nopi", type=Path, metavar="NOPI")
    parser.add_argument("out", type=Path, metavar="OUT")
    options = parser.parse_args()
    for name, tests in TESTS.items():
        training = options.nopi / "Nopi" / "examples" / name
        write_task(training, options.nopi / "testing" / tests, options.out / name)


if __name__ == "__main__":
    main()
