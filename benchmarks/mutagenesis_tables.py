"""Writes the mutagenesis task as linked CSV files, with no modes.

    python -m benchmarks.mutagenesis_tables TASK_FOLDER OUT
    gelog cv OUT --target drugs.active

TASK_FOLDER holds bk.pl and exs.pl. The drugs are those of exs.pl, in its order.
"""

import argparse
import contextlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from gelog.files import csv_text
from gelog.logic.programs import Predicate
from gelog.prolog.session import Prolog

GROUPS = (
    *("benzene", "carbon_5_aromatic_ring", "carbon_6_ring", "hetero_aromatic_6_ring"),
    *("hetero_aromatic_5_ring", "ring_size_6", "ring_size_5", "nitro", "methyl"),
    *("anthracene", "phenanthrene", "ball3"),
)


def write_tables(task: Path, out: Path) -> None:
    with contextlib.closing(Prolog()) as prolog:
        prolog.load([task / "bk.pl"])
        lines = [line.split("\t") for line in prolog.read_examples(task / "exs.pl").splitlines()]
        labels = {drug: "yes" if label == "pos" else "no" for label, _, drug, _ in lines}

        def facts(name: str, arity: int) -> list[list[str]]:
            cells = prolog.all_facts(Predicate(name, arity))
            rows = (cells[start : start + arity] for start in range(0, len(cells), arity))
            return [row for row in rows if row[0] in labels]

        def write(name: str, header: str, rows: Iterable[Sequence[str]]) -> None:
            (out / f"{name}.csv").write_text(csv_text([header.split(), *rows]), encoding="utf-8")

        out.mkdir(parents=True, exist_ok=True)
        lumo, logp = (dict(facts(name, 2)) for name in ("lumo", "logp"))
        drugs = ([drug, lumo[drug], logp[drug], label] for drug, label in labels.items())
        write("drugs", "drug_id lumo logp active", drugs)
        write("atoms", "drug_id atom_id element type charge", facts("atm", 5))
        write("bonds", "drug_id atom1 atom2 type", facts("bond", 4))
        groups = ([drug, kind] for kind in GROUPS for drug, _ in facts(kind, 2))
        write("groups", "drug_id kind", groups)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path)
    parser.add_argument("out", type=Path)
    write_tables(**vars(parser.parse_args()))
