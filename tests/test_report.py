"""The report on a run and on a study, as text and in Chromium."""

import html
import re
import shutil
import subprocess

import pytest

from gelog.errors import GelogError
from gelog.files import csv_text
from gelog.logic.printing import clause_lengths, program_text, split_text
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.report.ancestry import ancestry, last_searches
from gelog.report.logs import Statistic, read_log
from gelog.report.page import write_report
from tests.conftest import GELOG, summary
from tests.studies import rows, write_study, write_task

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"
CLASSES = (MARKUP, "=1+1 {{7*7}}", r"é $\frac$ 日本")
BLIND = """
    task: {kb: task/kb.pl, examples: task/examples.pl, holdout: 0.3}
    evolution: {mu: 8, lambda: 8, generations: 25, operators: [blind], selection: lexicase}
    stop: {early: false}
    """


@pytest.fixture(scope="module")
def classes_run(tmp_path_factory):
    """Three classes with awkward names, one row that no rule explains, and a kb that leaves a mark."""
    home = tmp_path_factory.mktemp("classes")
    lines = [f"{n},{CLASSES[(n >= 20) + (n >= 50) - (n == 70) * 2]}" for n in range(100)]
    lines += lines[65:70] + lines[71:76] + [f"70,{CLASSES[2]}"] * 3
    (home / "data.csv").write_text("\n".join(["size,kind", *lines]), encoding="utf-8")
    (home / "kb.pl").write_text(f":- open('{home}/mark', write, S), close(S).\n")
    words = ["run", "data.csv", "--target", "kind", "--bk", "kb.pl", "--out", "run"]
    subprocess.run([GELOG, *words], cwd=home, check=True, capture_output=True)
    (home / "mark").unlink()
    return home / "run"


@pytest.fixture
def blind_run(gelog, write, tmp_path):
    def run(*words):
        write_task(write)
        gelog("run", write("blind.yaml", BLIND), "--out", "run", *words)
        return tmp_path / "run"

    return run


def section(page, name):
    inner = re.search(rf'<section id="{name}">(.*?)</section>', page, re.S)[1]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inner)).split())


def winners_ancestry(folder):
    ((name, tradeoffs),) = summary(folder)["tradeoffs"].items()
    winner = next(each["program"] for each in tradeoffs if each["chosen"])
    searches = last_searches(read_log(folder / "statistics.csv", Statistic))
    return winner, ancestry(folder, searches[name], winner)


@pytest.mark.slow
def test_classes_stay_text_and_nothing_of_the_run_is_executed(classes_run, gelog, tmp_path):
    shutil.copytree(classes_run, tmp_path / "moved")
    assert "moved/report.html" in gelog("report", "moved", env={"PATH": ""})
    page = (tmp_path / "moved/report.html").read_text(encoding="utf-8")
    assert not (classes_run.parent / "mark").exists()
    assert "<script" not in page
    assert "<img src=x" not in page
    for name, answers in summary(classes_run)["train"]["classes"].items():
        assert " ".join([name, *map(str, answers.values())]) in section(page, "scores")
    assert f"{CLASSES[2]} otherwise" in section(page, "rules")
    assert f"{MARKUP} {CLASSES[2]} no rule" in section(page, "mistakes")
    assert all(name in section(page, "ancestry") for name in CLASSES[:2])


@pytest.mark.slow
def test_the_ancestry_runs_from_a_founder_to_the_winner(blind_run):
    folder = blind_run("--set", "output.building_blocks=true", "--set", "schemata.discover=2")
    winner, (line, whole, pruned) = winners_ancestry(folder)
    logs = [rows(path) for path in sorted((folder / "generations").iterdir())]
    parents = {int(row["individual"]): row["parents"].split() for log in logs for row in log}

    def ancestors(number):
        found, waiting = set(), [number]
        while waiting:
            new = set(map(int, parents[waiting.pop()])) - found
            found |= new
            waiting += new
        return found

    assert whole
    assert len(line) > 2
    assert (line[0].generation, line[0].member.parents) == (0, "")
    assert line[-1].member.fitness == max(float(row["fitness"]) for log in logs for row in log)
    assert pruned == (line[-1].member.program != winner)
    for older, younger in zip(line, line[1:]):  # noqa: RUF007
        number = younger.member.individual
        assert older.member.individual in ancestors(number)
        present = [any(row["individual"] == str(number) for row in log) for log in logs]
        assert younger.generation == present.index(True)
    page = write_report(folder).read_text(encoding="utf-8")
    assert ("simplified" if pruned else winner) in section(page, "ancestry")
    assert rows(folder / "schemata.csv")[-1]["schema"].lstrip("'") in section(page, "schemata")
    assert rows(folder / "building_blocks.csv")[0]["block"] in section(page, "blocks")


@pytest.mark.slow
@pytest.mark.parametrize("every", [0, 10])
def test_a_thinned_run_shows_what_is_left(blind_run, every):
    folder = blind_run("--set", f"output.every={every}")
    assert not winners_ancestry(folder)[1].whole
    assert "files do not hold" in section(write_report(folder).read_text("utf-8"), "ancestry")


def test_the_ancestry_is_found_among_islands(blind_run):
    winner, (line, *_) = winners_ancestry(blind_run("--islands", 3, "--workers", 1))
    assert line[-1].member.program == winner


def test_only_the_last_search_for_a_target_counts(write):
    figures = dict.fromkeys(Statistic.__struct_fields__, 0) | {"target": "=a"}
    logged = [figures | {"generation": g, "evaluations": n} for g, n in enumerate([4, 12, 4, 12])]
    path = write("statistics.csv", csv_text([figures, *(row.values() for row in logged)]))
    searches = last_searches(read_log(path, Statistic))
    assert [row.generation for row in searches["=a"][0]] == [2, 3]


def test_a_full_stop_within_a_constant_ends_no_clause():
    head, test = Literal(Predicate("p", 1), (0,)), Predicate("q", 2)
    constants = r"'a. it\'s. b'", '"c. d"'
    program = Program(tuple(Clause(head, (Literal(test, (0, each)),)) for each in constants))
    clauses = [f"p(A) :- q(A, {each})." for each in constants]
    assert split_text(program_text(program), clause_lengths(program)) == clauses


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.yaml", None, "is not a run folder"),
        ("summary.json", None, "gelog resume"),
        ("summary.json", "{", r"summary\.json is damaged"),
        ("statistics.csv", "generation\nx", r"statistics\.csv is damaged"),
        ("schemata.csv", "generation,island\n0,0", r"schemata\.csv is damaged"),
        ("shapes.csv", "generation,island\nx,0", r"shapes\.csv is damaged"),
    ],
)
def test_a_broken_folder_is_one_error(classes_run, tmp_path, name, content, message):
    file = shutil.copytree(classes_run, tmp_path / "run") / name
    file.unlink() if content is None else file.write_text(content)
    with pytest.raises(GelogError, match=message):
        write_report(tmp_path / "run")


@pytest.mark.slow
def test_each_class_keeps_its_schemata_and_a_new_folder_gets_the_page(classes_run, gelog, tmp_path):
    words = "--target", "kind", "--set", "schemata.follow=['kind(=) :- size(=, =).']"
    gelog("run", classes_run.parent / "data.csv", *words, "--out", "run")
    assert write_report(tmp_path / "run", tmp_path / "new") == tmp_path / "new/report.html"
    page = (tmp_path / "new/report.html").read_text(encoding="utf-8")
    assert all(name in section(page, "schemata") for name in CLASSES[:2])


def test_it_overwrites_nothing_but_a_page(classes_run):
    with pytest.raises(GelogError, match="is not a page"):
        write_report(classes_run, classes_run / "best.pl")


@pytest.mark.slow
def test_an_unfinished_study_says_so(gelog, write, tmp_path):
    gelog("study", write_study(write), "--out", "out", "--workers", 1)
    log = tmp_path / "out/finished.jsonl"
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:3]))
    page = write_report(tmp_path / "out", tmp_path / "new/page.html").read_text(encoding="utf-8")
    assert "3 of 6 runs are done" in page
    errors = [100 * float(row["test_error"]) for row in rows(tmp_path / "out/runs.csv")]
    assert f"none {(errors[0] + errors[1]) / 2:.2f} ±" in section(page, "tables")


@pytest.mark.slow
def test_in_chromium(classes_run, gelog, write, tmp_path):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on the PATH")
    names = "".join(f"  '{name}': {{adaptation.method: none}}\n" for name in CLASSES)
    task = f"{{source: '{classes_run.parent}/data.csv', target: kind, holdout: 0.3}}"
    text = f"tasks: {{'{MARKUP}': {task}, b: {task}}}\nseeds: 2\nvariants:\n{names}"
    gelog("study", write("study.yaml", text), "--out", "study")
    reports = [write_report(classes_run, tmp_path / "run.html"), write_report(tmp_path / "study")]
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=offline)
        for report in reports:
            page, heard = browser.new_page(offline=True), []
            for event in ("request", "dialog", "console", "pageerror"):
                page.on(event, lambda what, heard=heard: heard.append(getattr(what, "url", what)))
            page.goto(report.as_uri())
            assert heard == [report.as_uri()]
            assert page.locator("script").count() == 0
            assert all(name in page.inner_text("main") for name in CLASSES)
            for fold in page.locator("summary").all():
                fold.click()
            images = page.locator("img").all()
            assert len(images) >= 2
            assert all(
                each.is_visible() and each.evaluate("e => e.naturalWidth") for each in images
            )
            for link in page.locator("a").all():
                assert page.locator(link.get_attribute("href")).count() == 1
            for width in (1280, 400):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= width
        browser.close()
