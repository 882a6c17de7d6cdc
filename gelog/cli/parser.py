"""The commands and their options."""

import argparse

from gelog import __version__

SOURCE = "a config, a Popper folder, an Aleph file, a table, a folder of tables or a database"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gelog", description="Learns readable Prolog programs from examples by evolving them."
    )
    parser.add_argument("--version", action="version", version=f"gelog {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, **arguments: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        for argument, meaning in arguments.items():
            own.add_argument(argument, metavar=argument.upper(), help=meaning)
        return own

    run = command("run", "learn a program", source=SOURCE)
    _task_options(run)
    _search_options(run)
    run.add_argument("--test", metavar="PATH", help="held-out examples: a file, or a folder")
    run.add_argument("--out", metavar="DIR", help="the run folder (default: a new one in runs/)")

    resume = command(
        "resume", "go on with a stopped run, or extend a finished one", run="a run folder"
    )
    resume.add_argument("--generations", type=_count, metavar="N", help="run this many more")
    _effort_options(resume)
    _set_option(resume)
    _worker_options(resume)

    check = command("check", "explain a task and look for faults, without learning", source=SOURCE)
    _task_options(check)

    predict = command(
        "predict",
        "answer for new examples, as CSV",
        run="a run folder",
        new_data="examples or tables, or one fact",
    )
    predict.add_argument("--out", metavar="FILE", help="write here, not to standard output")
    predict.add_argument(
        "--probabilities", action="store_true", help="add a column p_CLASS for each class"
    )
    predict.add_argument(
        "--reasons", action="store_true", help="add the variables that speak most for each answer"
    )
    predict.add_argument(
        "--raw",
        action="store_true",
        help="exact text: put no apostrophe before cells that a spreadsheet would run",
    )

    explain = command(
        "explain",
        "show why an example is proved or not",
        run="a run folder",
        example="a fact, or a row's key",
    )
    explain.add_argument("--data", metavar="NEW_DATA", help="the tables that hold the row")
    for each in (predict, explain):
        each.add_argument(
            "--bk", action="append", default=[], metavar="FILE", help="facts about new examples"
        )

    score = command("score", "score any Prolog theory", program="a Prolog file", source=SOURCE)
    _task_options(score)
    score.add_argument("--test", metavar="PATH", help="held-out examples: a file, or a folder")

    cv = command("cv", "cross-validate", source=SOURCE)
    _task_options(cv)
    _search_options(cv)
    cv.add_argument(
        "--folds", default="5", metavar="K", help="how many, or a file or column that gives them"
    )
    cv.add_argument(
        "--group",
        metavar="BY",
        help="keep together examples that share this argument (from 1) or column",
    )
    cv.add_argument("--out", metavar="FILE", help="also write a row for each fold, as CSV")

    study = command(
        "study", "run a grid of settings and seeds, and compare them", study="a study file"
    )
    study.add_argument("--out", metavar="DIR", help="the study folder; use it again to go on")
    _worker_options(study)

    report = command("report", "write report.html", run="a run or study folder")
    report.add_argument("--out", metavar="FILE", help="write here, not in the folder")

    init = command("init", "write a small project that runs", dir="a new or empty folder")
    init.add_argument(
        "--example", default="family", help="family (the default), badges, krk, shop or strings"
    )
    for each in (run, resume, check, cv, study):
        each.add_argument(
            "--plugin",
            action="append",
            metavar="FILE",
            help="run this Python file, which registers operators or adaptation methods",
        )
    return parser


def _task_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bias", metavar="FILE", help="a Popper bias or Aleph modes to use instead"
    )
    parser.add_argument("--target", metavar="COLUMN", help="for tables: COLUMN or TABLE.COLUMN")
    parser.add_argument(
        "--positive", action="append", metavar="VALUE", help="one class against the rest"
    )
    parser.add_argument(
        "--bk", action="append", metavar="FILE", help="Prolog to add to the task's own"
    )
    parser.add_argument("--seed", metavar="N", help="the same seed gives the same run (default: 1)")
    _set_option(parser)


def _search_options(parser: argparse.ArgumentParser) -> None:
    _effort_options(parser)
    parser.add_argument("--start", metavar="PROGRAM.pl", help="a theory to begin from")
    parser.add_argument(
        "--islands", metavar="N", help="populations that exchange their best programs"
    )
    _worker_options(parser)


def _effort_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", metavar="N", help="search for so long at most, in all")
    parser.add_argument("--work", metavar="N", help="the same in counted work, which repeats")


def _set_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="any setting, such as evolution.mu=20",
    )


def _worker_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=_count, metavar="N", help="processes (default: one a core)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
