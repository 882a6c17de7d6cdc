"""--plugin, with the operator that docs/architecture.md shows."""

import re

import pytest

from tests.conftest import ROOT, summary
from tests.studies import results, rows, write_task

GUIDE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
OPERATOR = re.findall(r"(?s)cat > mine.py <<'END'\n(.*?)END\n", GUIDE)[0]
METHOD = """
@gelog.register_adaptation
def favourite(standing, children, settings):
    standing.values = {name: float(name == "refill_literal") for name in standing.values}
"""
CONFIG = """
    task: {kb: task/kb.pl, examples: task/examples.pl}
    evolution: {operators: [grow, refill_literal], generations: 3}
    adaptation.method: favourite
    stop.early: false
    """
PLUGIN = ("--plugin", "mine.py")


@pytest.fixture
def project(write):
    write_task(write)
    write("mine.py", OPERATOR + METHOD)
    write("c.yaml", CONFIG)


def test_the_guides_operator_mends_a_wrong_literal(gelog, write, tmp_path):
    write("mine.py", OPERATOR)
    write("wrong.pl", "grandmother(A, B) :- sex(A, male), parent(A, C), parent(C, B).")
    alone = ("--set", "evolution.operators=[refill_literal]", "--set", "evolution.mu=1")
    gelog("run", ROOT / "configs/family.yaml", *PLUGIN, *alone, "--start", "wrong.pl", "--out", "r")
    assert summary(tmp_path / "r")["train"]["accuracy"] == 1
    assert sum(int(row["successes"]) for row in rows(tmp_path / "r/operators.csv")) > 0


@pytest.mark.slow
def test_a_plugin_reaches_islands_folds_and_a_studys_workers(project, gelog, write, tmp_path):
    write("study.yaml", "task: c.yaml\nseeds: 2\nfolds: 2")
    seen = []
    for count in ("1", "2"):
        options = (*PLUGIN, "--workers", count)
        gelog("run", "c.yaml", *options, "--islands", 2, "--out", f"run{count}")
        gelog("study", "study.yaml", *options, "--out", f"study{count}")
        log = rows(tmp_path / f"run{count}/operators.csv")
        seen.append((log, gelog("cv", "c.yaml", *options), results(tmp_path / f"study{count}")))
    assert seen[0] == seen[1]
    last = {row["operator"]: float(row["probability"]) for row in log}
    assert last == pytest.approx({"grow": 0.2, "refill_literal": 0.8})
    write("mine.py", OPERATOR + METHOD + "# changed")
    assert "mine.py has changed" in gelog(
        "study", "study.yaml", *PLUGIN, "--out", "study1", fails=True
    )


@pytest.mark.slow
def test_a_stored_run_asks_for_its_plugin_and_never_loads_it(project, gelog, write, tmp_path):
    text = OPERATOR + METHOD + "open('loaded', 'w').close()"
    write("mine.py", text)
    gelog("run", "c.yaml", *PLUGIN, "--out", "whole", "--set", "evolution.generations=5")
    gelog("run", "c.yaml", *PLUGIN, "--out", "r")
    (tmp_path / "loaded").unlink()
    assert f"Add --plugin {tmp_path / 'mine.py'}" in gelog("resume", "r", fails=True)
    assert "--plugin FILE" in gelog("run", "r/config.yaml", fails=True)
    assert "true" in gelog("predict", "r", "good(6)")
    gelog("report", "r")
    assert not (tmp_path / "loaded").exists()
    write("mine.py", text + " # changed")
    assert "Undo the change" in gelog("resume", "r", *PLUGIN, fails=True)
    gelog("resume", "r", "--plugin", write("moved.py", text), "--generations", 2)
    assert rows(tmp_path / "r/operators.csv") == rows(tmp_path / "whole/operators.csv")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, "mine.py"),
        ("import gelog\ndef f(:", "mine.py:2: the plugin did not load. SyntaxError"),
        ("\n\nimport no_such_module", "mine.py:3: the plugin did not load. ModuleNotFoundError"),
        (OPERATOR.replace("refill_literal", "grow"), "an operator called grow already"),
        ("import gelog", "mine.py registers nothing"),
        (
            "import gelog, threading\nlock = threading.Lock()\n"
            "@gelog.register_adaptation\ndef locked(*_): lock.locked()",
            "cannot be sent to a worker",
        ),
    ],
)
def test_a_faulty_plugin_gets_one_line(gelog, write, text, expected):
    if text:
        write("mine.py", text)
    error = gelog("run", ROOT / "configs/family.yaml", *PLUGIN, fails=True)
    assert expected in error
    assert error.count("\n") == 1
