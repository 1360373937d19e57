"""Sets `driftgate changes` beside Apache Otava with its defaults, on the same series.

    change_points.py DATA [tuning] [held-out]

DATA has the folders rtt and mozilla-talos. Needs `pip install apache-otava`.
"""

import json
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from common import run
from labelled_series import score, sets
from otava.analysis import compute_change_points
from otava.series import AnalysisOptions


def otava(series):
    options = AnalysisOptions()
    start = time.perf_counter()
    found = [
        compute_change_points(
            list(values),
            window_len=options.window_len,
            max_pvalue=options.max_pvalue,
            min_magnitude=options.min_magnitude,
        )[0]
        for values, _ in series
    ]
    return [[int(one.index) for one in changes] for changes in found], time.perf_counter() - start


def command(series):
    """As a user would: imports the series, and times the whole of `driftgate changes`."""
    with tempfile.TemporaryDirectory() as folder:
        with open(Path(folder) / "series.jsonl", "w") as lines:
            for number, (values, _) in enumerate(series):
                for i, value in enumerate(values):
                    row = {
                        "case_name": str(number),
                        "metric": "time",
                        "value": value,
                        "unit": "ns",
                        "verdict": "pass",
                        "commit_hash": f"{i:040x}",
                        "branch": "main",
                        "dirty": False,
                        "machine": "public",
                        "recorded_at": datetime.fromtimestamp(1.6e9 + i, UTC).isoformat(),
                    }
                    print(json.dumps(row), file=lines)
        run("driftgate", "import", "series.jsonl", "--db", "history.db", cwd=folder)
        done = run("driftgate", "changes", "--json", "--db", "history.db", cwd=folder)
    found = [[] for _ in series]
    for change in json.loads(done.stdout):
        found[int(change["case_name"])].append(int(change["commit_hash"], 16))
    return [sorted(places) for places in found], done.seconds


def detector(series):
    """Like Otava's figure, this one leaves out starting, reading and printing."""
    values = json.dumps([values for values, _ in series]).encode()
    result = json.loads(subprocess.check_output(["history_driver", "detect"], input=values))
    return result["found"], result["seconds"]


def describe(series, found):
    hits, misses, alarms = score(series, found)
    if hits + misses == 0:
        return f"an alarm on {sum(map(bool, found))} of {len(series)} series"
    f1 = 2 * hits / (2 * hits + misses + alarms)
    return f"F1 {f1:.3f}, {misses} misses + {alarms} false alarms = {misses + alarms}"


if __name__ == "__main__":
    print("Otava", version("apache-otava"))
    for part in sys.argv[2:] or ["tuning", "held-out"]:
        for name, series in sets(Path(sys.argv[1]), part).items():
            print(f"{part}, {name}: {sum(len(values) for values, _ in series)} values")
            theirs, their_seconds = otava(series)
            ours, seconds = command(series)
            alone, alone_seconds = detector(series)
            assert alone == ours
            print(f"  Otava      {describe(series, theirs)}; {their_seconds:.2f} s")
            print(
                f"  driftgate  {describe(series, ours)}; "
                f"detector {1000 * alone_seconds:.1f} ms ({their_seconds / alone_seconds:.0f}x), "
                f"command {1000 * seconds:.0f} ms ({their_seconds / seconds:.0f}x)"
            )
