"""Measures driftgate's GPU targets on one card in one run, beside NVBench and Triton.

Exits with 0 if no target was missed, 1 if one was or a part failed, and 77 without a GPU.
"""

import argparse
import sys
import tempfile
import time
import traceback
from pathlib import Path

import against_nvbench
import detection
import whole_tests
from session import Failed, OutOfTime, Session, problem

# Each part may use this share of the time that is left when it starts.
PARTS = (
    ("Against NVBench", against_nvbench.run, 0.35),
    ("Whole tests, and against Triton", whole_tests.run, 0.55),
    ("Detection", detection.run, 1.0),
)


def measure(session: Session) -> int:
    end = session.deadline
    first = session.gate(session.own_build, "steered", DRIFTGATE_METRICS="gpu.kernels")
    if first["verdict"] == "skipped":
        print(f"Nothing was measured: {first['reason']}")
        return 77
    if first["verdict"] == "error":
        print(problem(first))
    print(first["metrics"]["gpu.kernels"]["machine"], first["toolchain"])

    failed = False
    for title, part, share in PARTS:
        print(f"\n## {title}")
        now = time.monotonic()
        session.deadline = now + share * (end - now)
        try:
            part(session)
        except OutOfTime:
            print("This part's time is up.")
        except (Failed, KeyError, TypeError, ValueError, OSError):
            # The other parts do not depend on this one, and time on a GPU host is scarce.
            traceback.print_exc(file=sys.stdout)
            failed = True
    print("\n## Targets")
    for state, target in session.targets:
        print(f"{state:10}{target}")
    return int(failed or any(state == "MISSED" for state, _ in session.targets))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a build of cuda_checks")
    parser.add_argument("--seconds", type=float, default=7200, help="the time budget")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        deadline = time.monotonic() + options.seconds
        try:
            return measure(Session(options.build.resolve(), Path(scratch), deadline))
        except OutOfTime:
            print("Nothing was measured: the budget is too small.")
        except Failed as failure:
            print(f"Nothing was measured: {failure}")
        return 1


if __name__ == "__main__":
    sys.exit(main())
