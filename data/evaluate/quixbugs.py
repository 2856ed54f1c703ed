"""Grades one QuixBugs program in the workspace against the set's own cases."""

import json
import runpy
import signal
import sys
import types
from pathlib import Path

TESTS = Path(__file__).parent
NAME = sys.argv[1]
REFERENCE_SECONDS = 1
SECONDS = 8


def time_out(*_):
    raise TimeoutError("it took too long")


def call(function, line, seconds):
    """The result as JSON would hold it, so that a tuple or a generator equals a list."""
    signal.alarm(seconds)
    try:
        result = function(*json.loads(line)[0])
        return json.loads(json.dumps(list(result) if isinstance(result, types.GeneratorType) else result))
    finally:
        signal.alarm(0)


def is_quick(line):
    try:
        call(correct, line, REFERENCE_SECONDS)
    except (TimeoutError, MemoryError):
        return False
    return True


signal.signal(signal.SIGALRM, time_out)
correct = runpy.run_path(str(TESTS / "correct.py"))[NAME]
lines = [line for line in (TESTS / "cases.jsonl").read_text().splitlines() if line.strip() and is_quick(line)]
try:
    mended = runpy.run_path(f"{NAME}.py")[NAME]
    for line in lines:
        arguments, expected = json.loads(line)
        result = call(mended, line, SECONDS)
        # The last argument of sqrt is the error that it may have.
        is_right = abs(result - expected) <= arguments[-1] if NAME == "sqrt" else result == expected
        if not is_right:
            raise AssertionError(f"{NAME}{tuple(arguments)} gave {result}, and not {expected}")
# A program that exits early must not pass for that.
except BaseException as error:
    sys.exit(f"{type(error).__name__}: {error}"[:1000])
print(f"{len(lines)} cases pass.")
