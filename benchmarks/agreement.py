"""Whether `predict`, best.pl in plain swipl and best.sql in DuckDB agree on every test row.

    python -m benchmarks.agreement SUITE [TASK ...]

SUITE has tasks.csv, and for each task either train.csv and test.csv, or train/ and test/.
Classes and rule numbers must be equal, and probabilities and amounts equal to 9 digits.
"""

import argparse
import contextlib
import csv
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

from gelog import learn
from gelog.logic.terms import atom, unquote
from gelog.model.predicting import predict
from gelog.model.summing import named_after
from gelog.runs.folder import Folder
from gelog.task.tables.database import Database, identifier
from gelog.task.tables.dataset import KEY, ROW, Dataset, term
from gelog.task.tables.facts import facts_text
from gelog.task.tables.matching import open_tables


def by_predict(model, data):
    """For each row: its answer, its rule, and its probabilities."""
    found = predict(model, data)
    shares = found.estimates.probabilities
    shares = [[]] * len(found.rules) if shares is None else shares.tolist()
    return list(zip(found.answers.tolist(), found.rules.tolist(), shares))


def by_sql(model, query, data):
    files = sorted(data.glob("*.csv")) if data.is_dir() else [data]
    with contextlib.closing(duckdb.connect()) as connection:
        for file in files:
            name = file.stem if data.is_dir() else model.schema.main.name
            connection.read_csv(str(file), header=True, all_varchar=True).create(identifier(name))
        rows = connection.execute(query).fetchall()
    classes = len(model.schema.classes)
    return [(answer, rule, others[:classes]) for _, answer, rule, *others in rows]


def by_swipl(model, program, data):
    """best.pl names no rule, and only a weighted one states probabilities."""
    with Database() as database:
        schema, raws = open_tables(model.schema, model.called(), data, database)
        dataset = Dataset(database, schema, raws)
        keys = database.rows(f"SELECT {term(KEY)} FROM {dataset.main} ORDER BY {ROW}")
        facts = facts_text(dataset) + "".join(f"'$row'({key}).\n" for (key,) in keys)
    target = model.rule_sets[0].target
    goals = [f"once({target.name}(Row, Answer)), writeq(Answer)"]
    for number, name in enumerate(schema.classes if model.link else ()):
        probability = named_after(target, "probability", 3).name
        goals.append(f"{probability}(Row, {atom(name)}, P{number}), format('\\t~w', [P{number}])")
    main = f"'$main' :- forall('$row'(Row), ({', '.join(goals)}, nl)).\n"
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, "facts.pl")).write_text(facts + main, encoding="utf-8")
        goal = f"consult({atom(str(path))}), consult({atom(str(program))}), "
        goal += "set_stream(user_output, encoding(utf8)), '$main'"
        command = ["swipl", "-q", "-f", "none", "-g", goal, "-t", "halt"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    if done.stderr:
        raise RuntimeError(f"swipl complains of {program}:\n{done.stderr}")
    read = float if model.is_amount else unquote
    lines = (line.split("\t") for line in done.stdout.splitlines())
    return [(read(answer), None, list(map(float, shares))) for answer, *shares in lines]


def disagreements(expected, found):
    """The positions of the rows that differ in anything that both give."""

    def alike(one, other):
        if isinstance(one, str):
            return one == other
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)

    wrong = []
    for place, (ours, theirs) in enumerate(zip(expected, found, strict=True)):
        same_rule = theirs[1] in (ours[1], None)
        if not (alike(ours[0], theirs[0]) and same_rule and all(map(alike, ours[2], theirs[2]))):
            wrong.append(place)
    return wrong


def compare(run, data):
    """The rows, and those on which best.pl and best.sql differ from `predict`."""
    model = Folder.open(run).model()
    expected, query = by_predict(model, data), (run / "best.sql").read_text(encoding="utf-8")
    others = by_swipl(model, run / "best.pl", data), by_sql(model, query, data)
    return len(expected), *(disagreements(expected, each) for each in others)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", type=Path)
    parser.add_argument("tasks", nargs="*")
    args, failed = parser.parse_args(), False
    print("task,model,test rows,best.pl differs,best.sql differs")
    for task in csv.DictReader((args.suite / "tasks.csv").read_text().splitlines()):
        if args.tasks and task["name"] not in args.tasks:
            continue
        folder = args.suite / task["name"]
        suffix = "" if (folder / "train").is_dir() else ".csv"
        result = learn(folder / f"train{suffix}", target=task["target"], workers=1)
        rows, in_prolog, in_sql = compare(result.folder, folder / f"test{suffix}")
        kind = Folder(result.folder).model().link or "rules"
        print(task["name"], kind, rows, len(in_prolog), len(in_sql), sep=",", flush=True)
        failed = failed or bool(in_prolog or in_sql)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
