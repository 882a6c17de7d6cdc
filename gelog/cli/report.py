"""gelog report"""

from argparse import Namespace
from pathlib import Path

from gelog.report.page import write_report


def command(args: Namespace) -> None:
    print(f"The report is {write_report(Path(args.run), args.out and Path(args.out))}")
