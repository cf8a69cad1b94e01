"""Runs a command, then writes its status, seconds and peak bytes as a last line of standard error.

Linux starts a child's ru_maxrss at the size of its parent, so the parent must be small: this script
imports next to nothing, and is run with `python -I -S`.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    seconds = time.perf_counter() - start
    print(f"\n{os.waitstatus_to_exitcode(status)} {seconds} {usage.ru_maxrss * 1024}", file=sys.stderr)
