"""A table's column of text, computed from the other cells of its row."""

import csv
import io
import re
import shutil

import pandas as pd
import pytest

import gelog
from gelog.config import load_settings
from gelog.errors import GelogError
from gelog.logic.terms import string, unquote
from gelog.session import Session
from gelog.task.pairs import VOCABULARY
from tests.conftest import ROOT, swipl

BADGES = ROOT / "datasets" / "badges.csv"
STEMS = "file,stem\nmenu.pdf,menu\nbudget.xlsx,budget\nposter.png,poster\nrota.csv,rota\n"
QUICK = {"work": 200_000, "workers": 1}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def task_of(table, target="y", **changes):
    changes = {f"task.{key}": value for key, value in (changes | {"target": target}).items()}
    with Session(load_settings(table, changes)) as session:
        return session.task


def pairs_of(task):
    (examples,) = task.train.values()
    return [tuple(map(unquote, row)) for row in examples.args.tolist()]


@pytest.fixture(scope="module")
def stems(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stems")
    (folder / "pairs.csv").write_text(STEMS + "lease.docx,\n,\nnotes.old.txt,\nREADME,\n")
    return gelog.learn(folder / "pairs.csv", target="stem", out=folder / "run", **QUICK)


def test_predict_fills_the_empty_rows_and_marks_those_that_the_pairs_do_not_settle(stems, gelog):
    rows = rows_of(gelog("predict", stems.folder, stems.folder.parent / "pairs.csv"))
    assert [row["row"] for row in rows] == list("12345678")
    assert [row["prediction"] for row in rows[:6]] == [
        *("menu", "budget", "poster", "rota", "lease", "")
    ]
    assert [row["unsure"] for row in rows] == [""] * 6 + ["yes"] * 2
    assert {rows[6]["prediction"], rows[6]["alternative"]} == {"notes", "notes.old"}


def test_adding_the_marked_row_settles_it(write):
    table = write("pairs.csv", STEMS + "notes.old.txt,notes.old\n")
    result, new = gelog.learn(table, target="stem", **QUICK), write("new.csv", "file\na.b.c.d\n")
    assert result.predict(new) == ["a.b.c"]
    assert "a" not in result.alternatives(new)[0]


def test_a_fixed_word_that_every_input_holds_may_be_a_copy(write):
    table = write("pairs.csv", "day,n,y\n24/3,7,Q 24-7\n24/11,8,Q 24-8\n24/5,31,Q 24-31\n")
    result = gelog.learn(table, target="y", **QUICK)
    new = write("new.csv", "day,n\n24/1,9\n25/1,9\n")
    assert result.alternatives(new) == [[], ["Q 25-9"]]


def test_best_pl_runs_alone_and_can_be_scored(stems, gelog, write):
    assert swipl('stem("a b.c", X), print(X)', stems.folder / "best.pl") == '"a b"'
    other = write("other.csv", "stem,size,file\nx,1,x.y\nwrong,2,z.y\n")
    scores = gelog("score", stems.folder / "best.pl", other, "--target", "stem")
    assert re.search(r"training +1 +1 +50.00%", scores)


def test_explain_takes_a_row_or_a_question(stems):
    assert stems.explain(5).startswith('stem("lease.docx", _A) gives "lease".')
    assert "About as likely programs" in stems.explain('stem("a.b.c", X)')
    with pytest.raises(GelogError, match="has no row 9"):
        stems.explain(9)


def test_a_frame_with_several_inputs_keeps_its_zeros():
    frame = pd.DataFrame(
        {
            "branch": ["007", "012", "300", "045"],
            "clerk": ["Ann", "Bob", "Cy", "Di"],
            "count": [5, 61, 7, None],
            "length": ["007/5", "012/61", "300/7", None],
        }
    )
    result = gelog.learn(frame, target="length", **QUICK)
    assert "(Branch, _, Count, Length)" in result.program
    with pytest.raises(GelogError, match="as a file or a data frame"):
        result.predict(frame["branch"])
    assert result.predict(pd.DataFrame({"count": [9], "branch": ["001"]})) == ["001/9"]


@pytest.mark.parametrize(
    ("rows", "computed"),
    [
        (["ada moss,AM", "bo li,BL", "cy ek,CE"], True),
        (["7,007", "42,042", "5,005"], True),
        (['1234,"1,234"', '56789.5,"56,789.50"', '100200,"100,200"'], True),
        (["3h5,03:05", "14h0,14:00", "9h45,09:45"], True),
        (["order 17,17", "order 230,230", "no. 5,5"], True),
        (["a@x.org,x.org", "b@x.org,x.org", "c@y.com,y.com"], True),
        (["1,a", "2,b"], False),
        (["red hat,red", "red cap,red", "tan hat,tan", "tan cap,tan"], False),
        ([f"{n},{n * 10}" for n in range(1, 30)], False),
        ([f'{n * n},"${n * 1371:,}"' for n in range(1, 30)], False),
    ],
)
def test_a_target_is_computed_if_it_is_a_text_that_hardly_repeats(write, rows, computed):
    assert bool(task_of(write("t.csv", "\n".join(["x,y", *rows]))).pairs) == computed


def test_the_kind_of_target_can_be_stated(write):
    assert task_of(write("t.csv", "x,y\n3.14159,3.14\n2.718,2.72\n"), target_kind="text").pairs
    assert task_of(write("t.csv", "x,y\n1,a\n2,b\n3,c\n"), target_kind="classes").classes


def test_cells_reach_prolog_as_they_are_typed(write):
    cells = [
        " 007 ",
        "NA",
        '"). halt. %',
        "a\\b\n'c'\t",
        "Ünï 日本 \U0001f600\u200b\U000e0001",
        "1e3",
    ]
    text = io.StringIO()
    csv.writer(text).writerows([["x", "y"], *([cell, f"<{cell}>"] for cell in cells)])
    (table := write("t.csv", "")).write_bytes(text.getvalue().encode())
    assert pairs_of(task_of(table)) == [(cell, f"<{cell}>") for cell in cells]


def test_an_accent_is_part_of_its_letter_however_it_is_stored(write, stems):
    table = write("t.csv", "x,y\nE\u0301mile,\u00c9.\n\u00c5sa,A\u030a.\n")
    assert pairs_of(task_of(table, target_kind="text")) == [("Émile", "É."), ("Åsa", "Å.")]
    assert stems.predict(write("new.csv", "file\ncafe\u0301.pdf\n")) == ["café"]


def test_spaces_that_align_a_file_are_no_part_of_its_cells(write):
    table = write("t.csv", "x  , y\nab , ab-1\nc  , c-1\n")
    assert pairs_of(task_of(table, target_kind="text")) == [("ab", "ab-1"), ("c", "c-1")]


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        ("x,y\nada moss,moss\nbo li,\n", {}, "two different rows"),
        ("x,y\na,ab\nc,cd\na,ax\n", {}, "rows 1 and 3 have the same inputs"),
        ("x,y\na,ab\nc,cd\ne,ef\n", {"columns": {"x": "number"}}, "x cannot be number"),
        ("x,y\na,ab\nc,cd\ne,ef\n", {"columns": {"x": "ignore"}}, "no column is left"),
        ("x,y\na,ab\nc,cd\n", {"target_kind": "text", "positive": "ab"}, "task.positive is not"),
    ],
)
def test_bad_pairs_are_refused_with_the_cause(write, text, changes, message):
    with pytest.raises(GelogError, match=message):
        task_of(write("t.csv", text), **changes)


def test_no_program_holds_an_output(write):
    rows = ["ada moss,moss", "bo lisle,lisle", "cy knox,knox", "di wirtz,wirtz", "e nair,nair"]
    table = write("t.csv", "\n".join(["x,y", *rows, "?,Unknown", "??,Unknown"]))
    result = gelog.learn(table, target="y", work=600_000, workers=1)
    assert "Unknown" not in result.program
    assert result.train.tp == 5
    assert 'The program misses y("?","Unknown")' in str(result)


CALLS = [
    ("upper_case", "ÿ", [], "Ÿ"),
    ("title_case", "mary-ann  o'NEIL", [], "Mary-Ann  O'Neil"),
    ("camel_case", "Unit price_NET", [], "unitPriceNet"),
    ("without_accents", "Åsa Núñez-Groß e\u0301", [], "Asa Nunez-Gross e"),
    ("removed", "www.a.org", ['"www."'], "a.org"),
    ("zero_padded", "A7", [4], "00A7"),
    ("zero_padded", "12345", [4], "12345"),
    ("two_digits", "7", [], "07"),
    ("two_digits", "x", [], None),
    ("unpadded", "AB-000", [], "AB-0"),
    ("thousands", "-1234567.8912 kg", ['","'], "-1,234,567.8912 kg"),
    ("thousands", "123", ['","'], "123"),
    ("rounded", "2.675", [2], "2.68"),
    ("rounded", "$0.996", [2], "$1.00"),
    ("rounded", "7", [1], "7.0"),
    ("rounded", "0.04", [0], "0"),
    ("ordinal", "112", [], "112th"),
    ("ordinal", "03", [], "3rd"),
    ("digits_as", "+1 415.555.0132", ['"(###) ###-####"'], "(415) 555-0132"),
    ("digits_as", "415-555-0132 x12", ['"###-###-####"'], None),
    ("digits_as", "555-0132", ['"###-###-####"'], None),
    ("month_name", "09", [], "September"),
    ("month_name", "13", [], None),
    ("short_month_name", "1 SEPT 2020", [], "Sep"),
    ("month_number", "4 July", [], "07"),
    ("initials", "ada b. moss", [], "[a,b,m]"),
    ("chunks", "abcde", [2], "[ab,cd,e]"),
    ("humps", "getHTTPCode2", [], "[get,HTTP,Code2]"),
]


def test_the_vocabulary_in_plain_prolog(write):
    goals = [f"{name}({', '.join([string(x), *map(str, more)])}, X)" for name, x, more, _ in CALLS]
    lines = [f":- ( {goal} -> write(X) ; write('None') ), nl." for goal in goals]
    start = ":- encoding(utf8).\n:- setlocale(ctype, _, 'C.UTF-8').\n"
    printed = swipl("true", *VOCABULARY, write("calls.pl", start + "\n".join(lines)))
    assert printed.splitlines() == [str(wanted) for *_, wanted in CALLS]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pairs", "new", "wanted"),
    [
        ({"3/9/2024": "9 Mar", "12/31/1999": "31 Dec", "7/4/2031": "4 Jul"}, "10/2/1987", "2 Oct"),
        ({"ada b moss": "A.B.M.", "bo li": "B.L.", "cy de la ek": "C.D.L.E."}, "x yz", "X.Y."),
        ({"1234": "$1,234", "56": "$56", "7654321": "$7,654,321"}, "100000", "$100,000"),
        (
            {"(415) 867-0132": "+1-415-867-0132", "1-808-555-0143": "+1-808-555-0143"},
            "212.253.0177",
            "+1-212-253-0177",
        ),
    ],
)
def test_what_people_do_in_spreadsheets(pairs, new, wanted):
    frame = pd.DataFrame({"x": list(pairs), "y": list(pairs.values())})
    result = gelog.learn(frame, target="y", workers=1)
    assert result.predict(pd.DataFrame({"x": [new]})) == [wanted]


@pytest.mark.slow
def test_a_run_resumes_after_gelog_has_moved_and_its_vocabulary_has_changed(gelog, write, tmp_path):
    for name in ("gelog", "kb"):
        shutil.copytree(ROOT / name, tmp_path / "older" / name)
    with (tmp_path / "older/kb/spreadsheets.pl").open("a") as file:
        file.write("% An older release.\n")
    table, own = write("pairs.csv", STEMS), write("own.pl", "unused(1).\n")
    older = {"PYTHONPATH": str(tmp_path / "older")}
    gelog("run", table, "--target", "stem", "--bk", own, "--out", "run", env=older)
    assert "An older release" in (tmp_path / "run/inputs/older/kb/spreadsheets.pl").read_text()
    shutil.rmtree(tmp_path / "older")
    gelog("resume", "run", "--generations", 1)
    assert rows_of(gelog("predict", "run", write("new.csv", "file\na.b\n")))[0]["prediction"] == "a"
    write("own.pl", "unused(2).\n")
    assert "own.pl has changed" in gelog("resume", "run", fails=True)


@pytest.mark.slow
def test_every_command_takes_the_shipped_table(gelog, tmp_path):
    source = BADGES, "--target", "badge"
    assert "4 rows to learn from" in gelog("check", *source)
    assert re.search(r"mean +100.00%", gelog("cv", *source, "--folds", "4", "--group", "name"))
    gelog("run", *source, "--out", "run")
    filled = gelog("predict", "run", BADGES)
    assert [(row["prediction"], row["unsure"]) for row in rows_of(filled)][4] == ("DUARTE-0093", "")
    assert rows_of(filled)[5]["unsure"] == "yes"
    gelog("resume", "run", "--generations", "1")
    gelog("run", "run/config.yaml", "--start", "run/best.pl", "--out", "again")
    assert gelog("predict", "again", BADGES) == gelog("predict", "run", BADGES) == filled
    gelog("report", "run")
    assert "zero_padded" in (tmp_path / "run" / "report.html").read_text()
