"""The command `reductio`."""

import os
import signal
import sys

from . import _native


def main() -> None:
    """Run the command with the arguments of the process."""
    # The command installs its own handler, and must not also raise KeyboardInterrupt.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command(os.path.abspath(sys.argv[0]), sys.argv[1:]))
