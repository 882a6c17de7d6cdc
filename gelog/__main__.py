import sys

from gelog.cli.main import program

sys.exit(program())
