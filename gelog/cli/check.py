"""gelog check"""

from argparse import Namespace

from gelog.cli.options import settings_of
from gelog.diagnosis.checking import check
from gelog.session import Session


def command(args: Namespace) -> int:
    settings = settings_of(args)
    with Session(settings, args.process) as session:
        lines, findings = check(session, settings)
    print(*lines, "", sep="\n")
    print(*([f"- {finding.text}" for finding in findings] or ["No faults found."]), sep="\n")
    return int(any(finding.fatal for finding in findings))
