"""Runs one function of a suite and prints its answer and its time, excluding interpreter startup."""

import importlib
import json
import os
import runpy
import signal
import sys
import time


def main() -> None:
    """Runs the JSON-encoded call in `sys.argv[1]` with the timeout in seconds in `sys.argv[2]`."""
    suite_path, function_name, arguments, modules = json.loads(sys.argv[1])
    function = runpy.run_path(suite_path)[function_name]
    for module in modules:
        importlib.import_module(module)
    # Redirect the peer's stdout to stderr, so that stdout contains only the JSON result.
    result_file = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # The default action of SIGALRM terminates the process even inside native code.
    signal.setitimer(signal.ITIMER_REAL, float(sys.argv[2]))
    start = time.perf_counter()
    answer = function(*arguments)
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    with result_file:
        json.dump({"answer": answer, "seconds": seconds}, result_file, default=str)


if __name__ == "__main__":
    main()
