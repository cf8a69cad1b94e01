"""The `kstep` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command line on this process's arguments, and return its exit status."""
    # Python's own handler would only take note of Ctrl-C, until the command had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run(["kstep", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
