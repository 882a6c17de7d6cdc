"""A run folder answers from its own copies, and a killed run leaves no data outside it."""

import tempfile

import pandas as pd
import pytest

import gelog as api
from tests.tables import facts, opened


@pytest.mark.parametrize(
    "directive",
    [
        "consult('{folder}/sub/more')",
        pytest.param("include('{folder}/sub/more.pl')", marks=pytest.mark.slow),
        "csv_read_file('sub/more.csv', Rows, [functor(p)]), maplist(assertz, Rows)",
        pytest.param(
            "prolog_load_context(directory, D), directory_file_path(D, 'sub/more.pl', F), "
            "read_file_to_terms(F, Rows, []), maplist(assertz, Rows)",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_answers_do_not_change_with_the_files_that_the_kb_read(
    write, tmp_path, monkeypatch, directive
):
    files = [
        write("task/sub/more.pl", "p(a). p(b). p(c)."),
        write("task/sub/more.csv", "a\nb\nc\n"),
    ]
    monkeypatch.chdir(folder := tmp_path / "task")
    kb = write(
        "task/kb.pl", f"modeh(1, t(+o)). modeb(1, p(+o)).\n:- {directive.format(folder=folder)}."
    )
    examples = {"positives": ["t(a)", "t(b)", "t(c)"], "negatives": ["t(x)", "t(y)", "t(z)"]}
    api.learn(bk=kb, out=tmp_path / "run", patience=0.1, **examples)
    monkeypatch.chdir(tmp_path)
    result = api.load((tmp_path / "run").rename(tmp_path / "moved"))
    write("task/sub/more.pl", "p(x).")
    files[1].unlink()
    assert result.predict(["t(a)", "t(x)"]) == [True, False]
    if "consult" in directive:  # a file that is given now is read as it is now
        assert result.predict(["t(x)"], bk=files[0]) == [True]


def test_tables_pass_through_no_named_file(write, tmp_path, monkeypatch):
    untidy = write("d.csv", "A title\n\nx,y\n1,p\n2,q\n")
    monkeypatch.setattr(tempfile, "mkdtemp", None)
    monkeypatch.setattr(tempfile, "mkstemp", None)
    with opened(untidy, "y") as session:
        assert facts(session) == {"x": {"1": "1", "2": "2"}}


@pytest.mark.slow
def test_an_export_goes_when_the_model_that_it_was_made_from_does(write, gelog, tmp_path):
    rows = [f"{n},{'yes' if all(n % k for k in range(2, n)) else 'no'}\n" for n in range(2, 90)]
    kb = write(
        "kb.pl",
        "modeb(1, prime(+n)).\nprime(N) :- M is N - 1, \\+ (between(2, M, K), 0 is N mod K).",
    )
    gelog(
        "run", write("d.csv", "n,y\n" + "".join(rows)), "--target", "y", "--bk", kb, "--out", "run"
    )
    write("run/best.sql", "-- of an earlier model, which called no Prolog")
    gelog("resume", "run", "--generations", 1)
    assert "prime(" in (tmp_path / "run/best.pl").read_text()
    assert not list((tmp_path / "run").glob("*.sql"))


@pytest.mark.slow
def test_a_run_on_a_frame_has_it_in_its_folder_and_nowhere_else(gelog, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "mkdtemp", None)
    frame = pd.DataFrame({"x": range(40), "y": [n > 20 for n in range(40)]})
    api.learn(frame, target="y", out=tmp_path / "run", patience=0.1)
    assert "x > 20" in gelog("resume", "run", "--generations", 1)
