"""The child process: starts SWI-Prolog through pyswip and hands control to server.pl.

It is run as a script or in a fork, and imports nothing of gelog, to start quickly.
"""

import _thread
import os
import signal
import sys


def main(requests: str, replies: str, lifeline: str, site: str, server: str) -> None:
    def die_with_parent() -> None:
        os.read(int(lifeline), 1)
        os.killpg(0, signal.SIGKILL)

    _thread.start_new_thread(die_with_parent, ())
    sys.path.append(site)
    from pyswip import Prolog

    goal = f"load_files({server}, []), gelog:serve({requests}, {replies})"
    list(Prolog.query(goal, maxresult=1))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
