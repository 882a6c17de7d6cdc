import sys

from gelog.cli.main import main

sys.exit(main())
